//! Which of the circuits on a walk are worth reporting.

use super::family::Family;
use super::net::{FIRST, Net};

/// The figure that a walk minimises, then those that break ties.
pub(super) type Rank = (u32, u32, u32);

/// The best rank so far, and the circuits reported at its first figure.
pub(super) struct Record {
    pub best: Rank,
    wanted: usize,
    seen: Vec<u64>,
}

impl Record {
    /// Reports each better circuit, and up to `variants` distinct ones of the best cost.
    pub fn new(best: Rank, variants: usize) -> Self {
        Self {
            best,
            wanted: if variants > 1 { variants } else { 0 },
            seen: Vec::new(),
        }
    }

    /// Whether a circuit of this rank could be reported.
    #[inline(always)]
    pub fn may_admit(&self, rank: Rank) -> bool {
        rank < self.best || rank.0 == self.best.0 && self.seen.len() < self.wanted
    }

    /// Takes note of a circuit, and says whether to report it.
    pub fn admit<F: Family>(&mut self, rank: Rank, net: &Net<F>) -> bool {
        if !self.may_admit(rank) {
            return false;
        }
        if rank.0 < self.best.0 {
            self.seen.clear();
        }
        let hash = |signal: u8| (u64::from(net.values[signal]) | 1 << 16).wrapping_pow(7);
        let functions = (FIRST as u8..net.end).map(hash).fold(0, u64::wrapping_add);
        let is_new = !self.seen.contains(&functions);
        self.seen.extend(is_new.then_some(functions));
        let is_better = rank < self.best;
        self.best = self.best.min(rank);
        is_new || is_better
    }
}
