//! Searches work units on the CPU.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use gatesmith_sboxes::Truth;

use super::plan::{Plan, Prover};
use super::progress::SizeState;
use super::tree::{Subtree, Tree};
use crate::lock;

/// What the workers on one size share.
pub(crate) struct Work<'a> {
    prover: &'a Prover,
    plan: &'a Plan,
    /// The units to search, each with the prefixes and nodes that it has behind it.
    queue: Vec<(usize, (usize, u64))>,
    taken: AtomicUsize,
    pub state: Mutex<SizeState>,
    /// The signals of a circuit, once one is found.
    pub found: Mutex<Option<Vec<Truth>>>,
}

impl<'a> Work<'a> {
    /// Work on those of `units` that `known` has not finished. Progress is added to `state`.
    pub fn new(
        prover: &'a Prover,
        plan: &'a Plan,
        units: impl Iterator<Item = usize>,
        known: &SizeState,
        state: SizeState,
    ) -> Self {
        let start = |unit: usize| {
            known
                .begun
                .get(&unit)
                .copied()
                .unwrap_or((0, plan.base_nodes(unit)))
        };
        let pending = units.filter(|unit| !known.done.contains_key(unit));
        let queue = pending.map(|unit| (unit, start(unit))).collect();
        Self {
            prover,
            plan,
            queue,
            taken: AtomicUsize::new(0),
            state: Mutex::new(state),
            found: Mutex::new(None),
        }
    }

    /// Works on every thread of the current rayon pool until the units are done, a circuit is
    /// found, or `stop` is set.
    pub fn run(&self, stop: &AtomicBool) {
        rayon::broadcast(|_| {
            let mut tree = None;
            while let Some(&(unit, start)) =
                self.queue.get(self.taken.fetch_add(1, Ordering::Relaxed))
            {
                let tree = tree.get_or_insert_with(|| self.prover.tree(self.plan.gates));
                if !self.search_unit(&mut **tree, unit, start, stop) {
                    break;
                }
            }
        });
    }

    /// Says whether the unit was finished.
    fn search_unit(
        &self,
        tree: &mut dyn Tree,
        unit: usize,
        (mut prefixes, mut nodes): (usize, u64),
        stop: &AtomicBool,
    ) -> bool {
        let mut clock = Instant::now();
        for prefix in self.plan.unit(unit).skip(prefixes) {
            if stop.load(Ordering::Relaxed) {
                return false;
            }
            tree.go_to(prefix.path());
            match tree.exhaust(stop) {
                Subtree::Empty(count) => (prefixes, nodes) = (prefixes + 1, nodes + count),
                Subtree::Stopped => return false,
                Subtree::Solved => {
                    *lock(&self.found) = Some(tree.signals());
                    stop.store(true, Ordering::Relaxed);
                    return false;
                }
            }
            let milliseconds = clock.elapsed().as_millis() as u64;
            if milliseconds > 0 {
                clock += Duration::from_millis(milliseconds);
                let mut state = lock(&self.state);
                state.milliseconds += milliseconds;
                state.begun.insert(unit, (prefixes, nodes));
            }
        }
        let mut state = lock(&self.state);
        state.begun.remove(&unit);
        state.done.insert(unit, nodes);
        true
    }
}
