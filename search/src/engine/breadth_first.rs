//! Gladman's breadth-first search: all partial solutions with one output, then with two, and so on.
//!
//! A round of width `w` keeps, at each level, the distinct partial solutions within `w` gates of the
//! level's cheapest. They are made in order of size, so a full memory drops the dearest.

use std::collections::HashSet;
use std::ops::ControlFlow;

use gatesmith_sboxes::Truth;

use super::extend::{Crew, Partial};
use super::widening::{Best, Round, helper_cap};
use crate::depth::Polarity;
use crate::walk::Step;

/// How many partial solutions are extended side by side.
const BATCH: usize = 256;

/// Two partial solutions with the same signals have the same future.
type Key = (Polarity, Box<[(Truth, u16)]>);

struct Level {
    partials: Vec<Partial>,
    seen: HashSet<Key>,
    free_bytes: usize,
    dropped: u64,
}

impl Level {
    fn insert(&mut self, partial: Partial) {
        let mut signals: Box<[_]> = partial
            .steps
            .iter()
            .map(|step| (step.function, step.depth))
            .collect();
        signals.sort_unstable();
        // Both containers may be half empty, and each allocation has a header.
        let bytes = 2 * (size_of::<Partial>() + size_of::<Key>() + 16)
            + size_of_val(&*signals)
            + signals.len() * size_of::<Step>();
        let key = (partial.polarity, signals);
        if self.seen.contains(&key) {
            return;
        }
        match self.free_bytes.checked_sub(bytes) {
            Some(left) => {
                self.free_bytes = left;
                self.seen.insert(key);
                self.partials.push(partial);
            }
            None => self.dropped += 1,
        }
    }
}

/// The partial solutions with one more output.
fn next_level(
    crew: &mut Crew,
    best: &mut Best,
    level: &[Partial],
    width: u32,
    memory: usize,
    round: &mut Round,
) -> ControlFlow<(), Vec<Partial>> {
    // Two levels are in memory at once.
    let mut next = Level {
        partials: Vec::new(),
        seen: HashSet::new(),
        free_bytes: memory / 2,
        dropped: 0,
    };
    let mut size = level.first().map_or(u32::MAX, Partial::committed);
    while size <= best.limit() {
        if next.dropped > 0
            || next
                .partials
                .first()
                .is_some_and(|cheapest| size > cheapest.committed() + width)
        {
            round.complete = false;
            break;
        }
        let affordable = &level[..level.partition_point(|partial| partial.committed() <= size)];
        let too_far = |partial: &Partial| {
            !partial.steps.is_empty() && size - partial.committed() > helper_cap(width)
        };
        let affordable = match affordable.partition_point(too_far) {
            0 => affordable,
            skipped => {
                round.complete = false;
                &affordable[skipped..]
            }
        };
        // The dearest need the fewest helpers, and so are quickest to extend.
        for batch in affordable.rchunks(BATCH) {
            if size > best.limit() || next.dropped > 0 {
                break;
            }
            let jobs: Vec<_> = batch
                .iter()
                .map(|partial| (partial, size - partial.committed()))
                .collect();
            let (solved, unsolved): (Vec<_>, Vec<_>) = crew
                .extend(&jobs, best.limit())?
                .into_iter()
                .partition(|partial| partial.open == 0);
            unsolved
                .into_iter()
                .for_each(|partial| next.insert(partial));
            let circuits = crew
                .batch(&solved[..solved.len().min(BATCH)], |extender, solution| {
                    ControlFlow::Continue(extender.circuit(solution))
                })?;
            best.offer(circuits, crew.steps)?;
        }
        size += 1;
    }
    round.dropped += next.dropped;
    round.complete &= next.dropped == 0;
    ControlFlow::Continue(next.partials)
}

pub(super) fn round(
    crew: &mut Crew,
    best: &mut Best,
    width: u32,
    memory: usize,
) -> ControlFlow<(), Round> {
    let mut round = Round {
        complete: true,
        dropped: 0,
    };
    let mut level = crew.roots();
    while !level.is_empty() {
        let dropped = round.dropped;
        level = next_level(crew, best, &level, width, memory, &mut round)?;
        best.dropped(round.dropped - dropped);
    }
    ControlFlow::Continue(round)
}
