//! Hands the local search's units to the threads, in order.
//!
//! The units lie end to end on one line of steps, and of equal circuits the earliest on that line
//! wins. So a search of a given effort has one result, whoever ran which unit.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Mutex, atomic::Ordering};

use gatesmith_sboxes::{Outcome, Verified};

use super::Job;
use super::local::{Unit, unit_steps};
use crate::lock;

/// A unit's number, and the steps before it.
type Place = (u64, u64);

struct Queue {
    next: Place,
    /// The units that have begun and not finished.
    running: BTreeSet<Place>,
    /// No later step is wanted.
    end: u64,
    /// What was known before this run.
    known: Outcome,
    /// Each circuit that beats all those before it on the line, with its step.
    finds: Vec<(u64, Verified)>,
}

impl Queue {
    /// Returns the best result so far, if this find may have changed it.
    fn record(
        &mut self,
        job: &Job,
        step: u64,
        circuit: Verified,
        unit_end: u64,
    ) -> Option<Outcome> {
        let rank = |circuit: &Verified| self.known.problem.rank(circuit);
        if self
            .finds
            .iter()
            .any(|(at, other)| *at <= step && rank(other) <= rank(&circuit))
        {
            return None;
        }
        if job.meets_stop(&circuit) {
            self.end = self.end.min(step);
        } else if circuit.gate_count() <= job.least_gates {
            // The rest of this unit may still lower the depth.
            self.end = self.end.min(unit_end);
        }
        self.finds
            .retain(|(at, other)| *at < step || rank(other) < rank(&circuit));
        self.finds.push((step, circuit));
        // Another thread may have run past the end. What it found there is not reproducible.
        let wanted = self
            .finds
            .iter()
            .filter(|(at, _)| *at <= self.end || job.effort.is_none());
        let (at, circuit) = wanted.min_by_key(|(_, circuit)| rank(circuit))?;
        let mut best = self.known.clone();
        job.credit(&mut best, circuit, *at);
        Some(best)
    }
}

fn run_unit(job: &Job, queue: &Mutex<Queue>, (index, offset): Place, end: u64) -> ControlFlow<()> {
    let whole = unit_steps(job.feasible, index);
    let steps = whole.min(end - offset);
    let unit = Unit {
        feasible: job.feasible,
        backend: job.backend,
        seed: job.options.seed,
        index,
        steps,
        from: job.from,
    };
    let mut counted = 0;
    unit.run(&mut |step, circuit| {
        let circuit = circuit.and_then(|circuit| job.verify(circuit));
        let (mut board, mut queue) = (lock(job.board), lock(queue));
        board.state.steps += step - std::mem::replace(&mut counted, step);
        let at = offset + step.max(1);
        if let Some(best) =
            circuit.and_then(|circuit| queue.record(job, at, circuit, offset + whole))
        {
            board.state.best = best;
        }
        if step == whole {
            queue.running.remove(&(index, offset));
            (board.state.next_unit, board.state.settled_steps) =
                queue.running.first().copied().unwrap_or(queue.next);
        }
        match offset + step >= queue.end || job.stop.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    })
}

fn take(job: &Job, queue: &Mutex<Queue>) -> Option<(Place, u64)> {
    let mut queue = lock(queue);
    let place @ (index, offset) = queue.next;
    (offset < queue.end).then(|| {
        queue.running.insert(place);
        queue.next = (index + 1, offset + unit_steps(job.feasible, index));
        (place, queue.end)
    })
}

pub(super) fn run(job: &Job) {
    let state = lock(job.board).state.clone();
    let queue = Mutex::new(Queue {
        next: (state.next_unit, state.settled_steps),
        running: BTreeSet::new(),
        end: job.effort.unwrap_or(u64::MAX),
        known: state.best,
        finds: Vec::new(),
    });
    rayon::broadcast(|_| {
        while let Some((place, end)) = take(job, &queue) {
            if run_unit(job, &queue, place, end).is_break() {
                break;
            }
        }
    });
}
