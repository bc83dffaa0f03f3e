//! Orders instructions for an out-of-order core with few registers.
//!
//! The scheduler of [`Machine`](crate::Machine) keeps any number of values alive, which here would mean spills. This one
//! fills the cycles of a generic core too, but looks only a short way ahead in the source.

use std::cmp::Reverse;

use crate::ir::{Op, Program};

/// How to order a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    /// How many instructions of the source are candidates at a time. A window of 1 changes nothing.
    pub window: usize,
    /// How many independent ones make a cycle, of which half may be shifts.
    pub width: usize,
    /// Whether those with the longest path ahead go first, for latency, or the earliest in the source, for throughput.
    pub urgent_first: bool,
}

impl Order {
    /// The order of the source.
    pub const SOURCE: Order = Order {
        window: 1,
        width: 1,
        urgent_first: false,
    };

    /// The positions of all instructions but table reads at fixed places, which the allocator places.
    pub(super) fn apply(self, program: &Program) -> Vec<usize> {
        let instructions = program.instructions();
        let (window, width) = (self.window.max(1), self.width.max(1));
        let mut height = vec![0; instructions.len()];
        if self.urgent_first {
            for (position, instruction) in instructions.iter().enumerate().rev() {
                for producer in instruction.producers() {
                    height[producer] = height[producer].max(height[position] + 1);
                }
            }
        }
        let is_placed_later = |position: usize| {
            instructions[position].op == Op::Load && instructions[position].has_constant()
        };
        let mut done: Vec<bool> = (0..instructions.len()).map(is_placed_later).collect();
        let mut source = (0..done.len()).filter(|&position| !is_placed_later(position));
        let (mut order, mut waiting) = (Vec::new(), Vec::new());
        loop {
            waiting.extend(source.by_ref().take(window - waiting.len()));
            if waiting.is_empty() {
                return order;
            }
            let mut ready = waiting.clone();
            ready.retain(|&position| {
                instructions[position]
                    .producers()
                    .all(|producer| done[producer])
            });
            ready.sort_by_key(|&position| Reverse(height[position]));
            let mut shifts = 0;
            ready.retain(|&position| {
                let shifts_too = matches!(
                    instructions[position].op,
                    Op::Shl | Op::Shr | Op::Rotl | Op::Sri
                );
                shifts += usize::from(shifts_too);
                !shifts_too || shifts <= width.div_ceil(2)
            });
            for position in ready.into_iter().take(width) {
                done[position] = true;
                order.push(position);
            }
            waiting.retain(|&position| !done[position]);
        }
    }
}
