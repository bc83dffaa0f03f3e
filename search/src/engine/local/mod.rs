//! Annealing by resubstitution.
//!
//! The circuit is correct at every step. A step picks a gate, flips its value to learn on which
//! rows it matters, and rebuilds it on those rows from signals that do not depend on it. Most
//! steps keep the size and only wander. A few may add a gate, and how few is set by a thermostat
//! that holds the circuit a little above the best size so far. That serves every gate set without a
//! temperature tuned for each.
//!
//! A work unit is one such walk from a fresh start, and depends only on the seed and its number.

mod dice;
mod family;
mod fork;
mod moves;
mod net;
mod three_input;
mod two_input;

use std::ops::ControlFlow;

use gatesmith_sboxes::{Circuit, Op};
use rand::{Rng as _, RngCore, SeedableRng};

use crate::simd::{Backend, Simd, with_simd};
use crate::{Rng, depth::Feasible};
use dice::Dice;
use family::Family;
use moves::Mover;
use net::{MAX_GATES, Net};

/// The steps between two adjustments of the heat, and between two reports.
const STRIDE: u64 = 64;
const REPORT: u64 = 64 * STRIDE;

/// One walk.
pub(crate) struct Unit<'a> {
    pub feasible: &'a Feasible,
    pub backend: Backend,
    pub seed: u64,
    pub index: u64,
    pub steps: u64,
    /// The user's circuit, from which every other unit starts.
    pub from: Option<&'a Circuit>,
}

/// The usual length of unit `index`. A few are long, for problems that need it.
pub(crate) fn unit_steps(feasible: &Feasible, index: u64) -> u64 {
    let short = feasible.problem.due().is_some() || feasible.problem.gates.contains(Op::Lut3);
    (if short { 60_000 } else { 250_000 }) << ((index + 1).trailing_zeros() / 3).min(4)
}

/// Hears of a unit's progress: the steps so far, and the circuit if it is the unit's best yet.
pub(crate) type Report<'a> = &'a mut dyn FnMut(u64, Option<Circuit>) -> ControlFlow<()>;

impl Unit<'_> {
    pub fn run(&self, report: Report) -> ControlFlow<()> {
        let stream = Rng::seed_from_u64(self.seed).next_u64();
        let mut rng = Rng::seed_from_u64(stream.wrapping_add(self.index));
        let start = match self.from.filter(|_| self.index.is_multiple_of(2)) {
            Some(circuit) => circuit.without_dead_gates(),
            None => self.feasible.construct(&mut rng),
        };
        report(0, Some(start.clone()))?;
        if start.gates.len() > MAX_GATES {
            return report(self.steps, None);
        }
        let gates = self.feasible.problem.gates;
        with_simd!(self.backend, simd => if gates.contains(Op::Lut3) {
            self.anneal(simd, three_input::ThreeInput, rng.random_range(0.4..1.0), &start, rng, report)
        } else {
            self.anneal(simd, two_input::TwoInput::new(gates), rng.random_range(2.5..4.0), &start, rng, report)
        })
    }

    /// `excess` is how many gates above its best the walk should stay, on average.
    fn anneal<S: Simd, F: Family>(
        &self,
        simd: S,
        family: F,
        excess: f64,
        start: &Circuit,
        rng: Rng,
        report: Report,
    ) -> ControlFlow<()> {
        let problem = &self.feasible.problem;
        let mut mover = Mover::new(
            simd,
            family,
            Net::new(problem, start),
            problem.free_not,
            Dice(rng),
        );
        let mut best = (mover.net.gates(), mover.net.depth());
        let (mut heat, mut threshold) = (if F::ARITY == 3 { 0.005 } else { 0.05 }, 0);
        simd.enabled(
            #[inline(always)]
            || {
                for step in 0..self.steps {
                    if best.0 == 0 {
                        break;
                    }
                    if step % STRIDE == 0 {
                        let error = excess - (mover.net.gates() - best.0) as f64;
                        heat = f64::clamp(heat * (1.0 + 0.0015 * error.max(-4.0)), 0.001, 0.9);
                        threshold = (heat * f64::from(u32::MAX)) as u32;
                        if step % REPORT == 0 {
                            report(step, None)?;
                        }
                    }
                    let changed = mover.step(threshold);
                    if changed
                        && mover.net.gates() <= best.0
                        && (mover.net.gates(), mover.net.depth()) < best
                    {
                        best = (mover.net.gates(), mover.net.depth());
                        report(step + 1, Some(mover.net.circuit(&mover.family, problem)))?;
                    }
                }
                report(self.steps, None)
            },
        )
    }
}
