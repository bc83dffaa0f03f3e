//! Hands the local search's units to the threads, in order.
//!
//! The units lie end to end on one line of steps, and of equal circuits the earliest on that line
//! wins. So a search of a given effort has one result, whoever ran which unit.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Mutex, atomic::Ordering};

use gatesmith_sboxes::{Outcome, Truth, Verified};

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
    /// The question and its bound, with no circuit.
    blank: Outcome,
    /// Each circuit that would be among the results if the line ended with it.
    finds: Vec<Find>,
}

#[derive(Clone)]
struct Find {
    /// Counts from 1. What was known before is at 0.
    step: u64,
    unit_end: u64,
    /// Circuits are distinct if their gates compute different functions.
    functions: BTreeSet<Truth>,
    result: Outcome,
    rank: (u32, u32, u32),
}

impl Find {
    fn new(step: u64, unit_end: u64, result: Outcome) -> Option<Self> {
        let circuit = result.circuit.as_ref()?;
        let functions = circuit.values().iter().copied().collect();
        let rank = result.problem.rank(circuit);
        Some(Self {
            step,
            unit_end,
            functions,
            result,
            rank,
        })
    }
}

/// Up to `count` distinct finds of the best cost, best first.
fn leaders<'a>(finds: impl Iterator<Item = &'a Find>, count: usize) -> Vec<&'a Find> {
    let mut finds: Vec<&Find> = finds.collect();
    finds.sort_by_key(|find| (find.rank, find.step));
    let (cost, mut seen) = (finds.first().map(|find| find.rank.0), BTreeSet::new());
    finds.retain(|find| Some(find.rank.0) == cost && seen.insert(&find.functions));
    finds.truncate(count);
    finds
}

impl Queue {
    /// Returns the results so far, best first, if this find may have changed them.
    fn record(
        &mut self,
        job: &Job,
        step: u64,
        circuit: &Verified,
        unit_end: u64,
    ) -> Option<Vec<Outcome>> {
        let (count, mut result) = (job.options.variants, self.blank.clone());
        job.credit(&mut result, circuit, step);
        self.finds.push(Find::new(step, unit_end, result)?);
        let up_to = |end: u64| {
            leaders(
                self.finds.iter().filter(move |find| find.step <= end),
                count,
            )
        };
        let leads = |find: &Find| {
            up_to(find.step)
                .iter()
                .any(|other| std::ptr::eq(*other, find))
        };
        if !self.finds.last().is_some_and(leads) {
            self.finds.pop();
            return None;
        }
        let kept: Vec<Find> = self
            .finds
            .iter()
            .filter(|find| leads(find))
            .cloned()
            .collect();
        for find in kept.iter().filter(|find| find.step >= step) {
            let leaders = up_to(find.step);
            let Some(last) = leaders
                .get(count - 1)
                .and_then(|last| last.result.circuit.as_ref())
            else {
                continue;
            };
            if job.meets_stop(last) {
                self.end = self.end.min(find.step);
            } else if job.is_least(last, self.blank.lower_bound) {
                // The rest of that unit may still lower the depth.
                self.end = self.end.min(find.unit_end);
            }
        }
        self.finds = kept;
        // Another thread may have run past the end. What it found there is not reproducible.
        let wanted = self
            .finds
            .iter()
            .filter(|find| find.step <= self.end || job.effort.is_none());
        Some(
            leaders(wanted, count)
                .into_iter()
                .map(|find| find.result.clone())
                .collect(),
        )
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
        variants: job.options.variants,
    };
    let mut counted = 0;
    unit.run(&mut |step, circuit| {
        let circuit = circuit.and_then(|circuit| job.verify(circuit));
        let (mut board, mut queue) = (lock(job.board), lock(queue));
        board.state.steps += step - std::mem::replace(&mut counted, step);
        let at = offset + step.max(1);
        let results = circuit.and_then(|circuit| queue.record(job, at, &circuit, offset + whole));
        if let Some([best, variants @ ..]) = results.as_deref() {
            (board.state.best, board.state.variants) = (best.clone(), variants.to_vec());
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
    let mut blank = state.best.clone();
    blank.circuit = None;
    let known = std::iter::once(state.best).chain(state.variants);
    let queue = Mutex::new(Queue {
        next: (state.next_unit, state.settled_steps),
        running: BTreeSet::new(),
        end: job.effort.unwrap_or(u64::MAX),
        blank,
        finds: known.filter_map(|result| Find::new(0, 0, result)).collect(),
    });
    rayon::broadcast(|_| {
        while let Some((place, end)) = take(job, &queue) {
            if run_unit(job, &queue, place, end).is_break() {
                break;
            }
        }
    });
}
