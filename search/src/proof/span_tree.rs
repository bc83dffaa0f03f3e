//! The search tree for any two-input problem: depth limits, free NOTs and every table.
//!
//! It prunes with the span bound and by solving for the last helper. It shares no rule with the
//! cycle search but the order of gates and the taking of outputs, so audits use it as a check.

use std::sync::{Arc, atomic::AtomicBool};

use gatesmith_sboxes::{BITS, Truth};

use super::tree::{Subtree, Tree, depth_first};
use crate::depth::Polarity;
use crate::fault::Fault;
use crate::walk::{Mark, Rules, Walk};

struct Level {
    /// The walk before this level's gates.
    mark: Mark,
    /// Where its children start in [`SpanTree::children`].
    first: usize,
}

/// The root's children are the polarities of the inputs, unless it was made from a prefix.
pub(crate) struct SpanTree {
    walk: Walk,
    gates: u32,
    polarities: Vec<Polarity>,
    /// Whether the span bound and the last-helper rule are on.
    prune: bool,
    levels: Vec<Level>,
    children: Vec<u32>,
}

impl SpanTree {
    /// The root of the search for circuits of at most `gates` gates.
    pub fn new(rules: &Arc<Rules>, gates: u32, prune: bool) -> Self {
        let polarities = rules.feasible.polarities.clone();
        let mut walk = Walk::new(rules);
        walk.start(polarities[0]);
        Self {
            walk,
            gates,
            polarities,
            prune,
            levels: Vec::new(),
            children: Vec::new(),
        }
    }

    /// Moves to a node with these signals, below which lies *every* circuit that has them.
    pub fn load(&mut self, signals: &[Truth]) -> Option<()> {
        self.go_to(&[]);
        self.walk.load(signals)?;
        self.open_level(self.walk.mark(), 0);
        Some(())
    }

    fn open_level(&mut self, mark: Mark, start: usize) {
        while let Some(output) = self.walk.eager_output() {
            self.walk.push(output);
        }
        let first = self.children.len();
        self.levels.push(Level { mark, first });
        let (walk, helpers) = (&self.walk, self.helpers());
        if walk.open_targets() == 0 || !self.fits() {
            return;
        }
        let may_wait = walk.outputs_may_wait();
        let later = start as u32..walk.candidates().len() as u32;
        if self.prune && helpers == 1 {
            walk.last_helpers(start, may_wait, &mut self.children);
        } else if helpers > 0 {
            self.children.extend(later);
        }
        let mut kept = first;
        for next in first..self.children.len() {
            let index = self.children[next] as usize;
            let step = &walk.candidates()[index];
            let is_helper = walk.is_current(index) && walk.closes(step) == 0;
            if is_helper && (!self.prune || walk.span_allows(step.function, helpers - 1)) {
                self.children[kept] = index as u32;
                kept += 1;
            }
        }
        self.children.truncate(kept);
        if may_wait {
            let outputs = walk
                .outputs_in_reach()
                .filter_map(|step| walk.find(step.function));
            self.children.extend(
                outputs
                    .filter(|&index| index >= start)
                    .map(|index| index as u32),
            );
            self.children[first..].sort_unstable();
        }
    }

    /// Each open output takes one gate.
    fn committed(&self) -> u32 {
        self.walk.steps().len() as u32 + self.walk.open_targets()
    }

    fn fits(&self) -> bool {
        self.committed() <= self.gates
    }
}

impl Tree for SpanTree {
    fn width(&self) -> usize {
        self.levels.last().map_or(self.polarities.len(), |level| {
            self.children.len() - level.first
        })
    }

    fn enter(&mut self, child: usize) {
        let Some(level) = self.levels.last() else {
            self.walk.start(self.polarities[child]);
            return self.open_level(self.walk.mark(), 0);
        };
        let (mark, index) = (
            self.walk.mark(),
            self.children[level.first + child] as usize,
        );
        self.walk.push(self.walk.candidates()[index]);
        self.open_level(mark, index + 1 + usize::from(Fault::SpanSkipsSibling.on()));
    }

    fn leave(&mut self) {
        if let Some(level) = self.levels.pop() {
            self.walk.undo(level.mark);
            self.children.truncate(level.first);
        }
    }

    fn level(&self) -> usize {
        self.levels.len()
    }

    fn solved(&self) -> bool {
        !self.levels.is_empty() && self.walk.open_targets() == 0 && self.fits()
    }

    fn helpers(&self) -> u32 {
        self.gates.saturating_sub(self.committed())
    }

    fn slack(&self) -> u32 {
        self.helpers()
    }

    fn signals(&self) -> Vec<Truth> {
        let mut signals = self.walk.functions();
        signals.truncate(if self.levels.is_empty() {
            BITS
        } else {
            usize::MAX
        });
        signals
    }

    fn exhaust(&mut self, stop: &AtomicBool) -> Subtree {
        depth_first(self, stop)
    }
}
