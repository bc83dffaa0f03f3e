//! Exhaustive search: is there a circuit of at most so many gates?
//!
//! A [`tree::Tree`] is the search space under one set of pruning rules. A [`Plan`] cuts it into
//! work units, [`Work`] searches them, and a [`SizeState`] says which are done.

mod audit;
mod crew;
mod cuda;
mod cycles;
mod plan;
mod progress;
mod sample;
mod span_tree;
#[cfg(test)]
pub(crate) mod tests;
mod tree;
mod work;

pub use audit::Audit;
pub(crate) use audit::audit;
pub(crate) use crew::Crew;
pub use cuda::{Gpu, Speeds};
pub(crate) use plan::{MAX_GATES, Plan, Prover, RULES_VERSION};
pub use progress::Shard;
pub(crate) use progress::SizeState;
pub use sample::Estimate;
pub(crate) use sample::estimate;
pub(crate) use work::Work;
