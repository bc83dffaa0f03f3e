//! Runs one of Gladman's searches in wider and wider rounds, until one is complete.

use std::ops::ControlFlow;

use gatesmith_sboxes::Circuit;
use rand::SeedableRng;

use super::extend::Crew;
use super::{Engine, Job, breadth_first, depth_first};
use crate::{Rng, lock};

pub(super) struct Round {
    /// Whether it ruled out every circuit smaller than the best.
    pub complete: bool,
    /// The partial solutions for which memory had no room.
    pub dropped: u64,
}

/// The most helpers for an output after the first. Without a cap, one poor partial solution would
/// take all the time.
pub(super) fn helper_cap(width: u32) -> u32 {
    4 + width / 3
}

/// A round's view of the best circuit.
pub(super) struct Best<'a> {
    job: &'a Job<'a>,
    gates: u32,
}

impl Best<'_> {
    /// The most gates that a better circuit has.
    pub fn limit(&self) -> u32 {
        self.gates.saturating_sub(1)
    }

    /// Reports circuits and progress. Breaks once the search has what it was asked for.
    pub fn offer(
        &mut self,
        circuits: impl IntoIterator<Item = Circuit>,
        steps: u64,
    ) -> ControlFlow<()> {
        let circuits: Vec<_> = circuits
            .into_iter()
            .filter_map(|circuit| self.job.verify(circuit))
            .collect();
        let state = &mut lock(self.job.board).state;
        circuits
            .iter()
            .for_each(|circuit| self.job.credit(&mut state.best, circuit, steps.max(1)));
        state.steps = steps;
        self.gates = state
            .best
            .circuit
            .as_ref()
            .map_or(self.gates, |best| best.gate_count());
        if self.job.is_met(&state.best) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn dropped(&mut self, states: u64) {
        lock(self.job.board).dropped += states;
    }
}

pub(super) fn run(job: &Job) -> ControlFlow<()> {
    let (first_round, steps) = {
        let state = &lock(job.board).state;
        (state.next_unit, state.settled_steps)
    };
    let mut crew = Crew::new(job, steps);
    let mut best = Best {
        job,
        gates: u32::MAX,
    };
    // Something to print if the budget ends before the first round does.
    best.offer(
        [job.feasible
            .construct(&mut Rng::seed_from_u64(job.options.seed))],
        steps,
    )?;
    for width in first_round as u32.. {
        let round = match job.options.engine {
            Engine::BreadthFirst => {
                breadth_first::round(&mut crew, &mut best, width, job.options.memory)
            }
            _ => depth_first::round(&mut crew, &mut best, width),
        };
        let mut board = lock(job.board);
        board.state.steps = crew.steps;
        let round = round?;
        (board.state.next_unit, board.state.settled_steps) = (u64::from(width) + 1, crew.steps);
        if round.complete {
            board.state.least_gates = best.gates;
        }
        // Once memory cuts every level short, a wider round would repeat this one.
        if round.complete || round.dropped > 0 && width >= best.gates {
            break;
        }
    }
    ControlFlow::Continue(())
}
