//! The cycle search on NVIDIA GPUs.
//!
//! `kernel/` is the CUDA source, with the PTX made from it. It walks the very tree that the CPU
//! walks, so the two can share work and check each other. `layout` is the data that crosses to it,
//! `driver` launches it, `search` cuts subtrees into short launches and adds up the pieces, and
//! `check` compares a GPU with the CPU. `docs/gpu.md` is the manual.

mod check;
mod driver;
mod layout;
mod search;
#[cfg(test)]
mod tests;

pub use check::Speeds;
pub(crate) use check::speed;
pub use driver::Gpu;
pub(crate) use search::{Search, Verdict};
