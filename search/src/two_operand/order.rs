//! The order of gates with the fewest copies, by branch and bound.
//!
//! A gate that needs no copy runs as soon as it can: it takes no register, and can only bring its other
//! operand's last reader nearer. So the only choice is which gate gets the next copy.

use super::{BITS, CALLER, FIRST, Graph, SIGNALS};
use crate::simd::ones;

/// Choices tried after the first complete order. Circuits near the best need fewer.
const PATIENCE: u32 = 24;

/// An order of a graph's gates.
#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub(super) gates: [u8; SIGNALS],
    pub copies: u32,
    /// How many of the copies find no free register. Only an order with none is code.
    pub overflows: u32,
}

struct Search<'a> {
    graph: &'a Graph,
    /// What an overflow costs beyond its copy.
    penalty: u32,
    /// An order must cost less than this.
    limit: u32,
    patience: u32,
    path: Order,
    best: Option<Order>,
}

impl Search<'_> {
    /// `left` are the gates still to run, with the caller. `live` registers hold what they need.
    fn extend(
        &mut self,
        mut left: u64,
        mut live: usize,
        mut placed: usize,
        copies: u32,
        overflows: u32,
    ) {
        let graph = self.graph;
        let ends = |signal: u8, gate: usize, left: u64| {
            graph.readers[usize::from(signal) % SIGNALS] & left == 1 << gate
        };
        let waiting = loop {
            let (before, mut waiting) = (left, 0_u64);
            for gate in ones(left & !CALLER) {
                let node = graph.nodes[gate % SIGNALS];
                let ready = left & !CALLER & (1 << node.dst | 1 << node.src) == 0;
                let dst = ends(node.dst, gate, left);
                let src = ends(node.src, gate, left) & (node.src != node.dst);
                let runs = ready & (dst | src & node.commutes);
                self.path.gates[placed % SIGNALS] = gate as u8;
                placed += usize::from(runs);
                live -= usize::from(ready & dst & src);
                left ^= u64::from(runs) << gate;
                waiting |= u64::from(ready) << gate;
            }
            if left == before {
                break waiting;
            }
        };
        if waiting == 0 {
            self.limit = copies + self.penalty * overflows;
            self.best = Some(Order {
                copies,
                overflows,
                ..self.path
            });
            return;
        }
        let overflows = overflows + u32::from(live >= graph.registers);
        for (turn, gate) in ones(waiting).enumerate() {
            if copies + 1 + self.penalty * overflows >= self.limit || turn > 0 && self.patience == 0
            {
                return;
            }
            self.patience -= u32::from(turn > 0);
            self.path.gates[placed % SIGNALS] = gate as u8;
            let freed = usize::from(ends(graph.nodes[gate].src, gate, left));
            self.extend(
                left ^ 1 << gate,
                live + 1 - freed,
                placed + 1,
                copies + 1,
                overflows,
            );
        }
    }
}

impl Graph {
    /// The best order found whose copies, and `penalty` for each overflow, come to at most `most`.
    #[inline(always)]
    pub fn order(&self, penalty: u32, most: u32) -> Option<Order> {
        let mut search = Search {
            graph: self,
            penalty,
            limit: most.saturating_add(1),
            patience: PATIENCE,
            path: Order {
                gates: [0; SIGNALS],
                copies: 0,
                overflows: 0,
            },
            best: None,
        };
        let gates = (FIRST..self.end).fold(CALLER, |set, gate| set | 1 << gate);
        let live = self.readers[..BITS]
            .iter()
            .filter(|&&readers| readers != 0)
            .count();
        search.extend(gates, live, 0, 0, 0);
        search.best
    }
}
