//! The cycle bound: the fast prover, for any two-input gate set with no depth limit.
//!
//! Take a partial circuit and any way to finish it with `r` more helpers. Draw a graph with a
//! vertex for each of those helpers and one more, the *ground*, for everything else. Each open
//! output is an edge between its two operands. With `k` edges on `r + 1` vertices, the graph has at
//! least `k - r` independent cycles. Now forget that the helpers must be gates, and let them be any
//! functions at all. A cycle is still a rare coincidence between the outputs and two signals, so
//! the cycles that are possible can be listed, and they bound `r` from below.
//!
//! `chains` finds what makes a cycle possible, `savings` turns possible cycles into a bound,
//! `tables` and `ground` make the test fast, and `cursor` is the search. `docs/proofs.md` has the
//! whole argument.

mod chains;
mod cursor;
mod ground;
mod savings;
mod tables;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use cursor::Cursor;
pub(crate) use savings::{LOOPS, WITHIN};
pub(crate) use tables::{MAX_PIVOTS, Tables};
