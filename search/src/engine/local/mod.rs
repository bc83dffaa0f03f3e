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
mod record;
mod scored;
mod three_input;
mod two_input;

use std::ops::ControlFlow;

use gatesmith_sboxes::{Circuit, Cost, Op};
use rand::{Rng as _, RngCore, SeedableRng};

use crate::simd::{Backend, Simd, with_simd};
use crate::{Rng, ands, depth::Feasible, two_operand::reversible};
use dice::Dice;
use family::Family;
use moves::Mover;
use net::{MAX_GATES, Net};
use record::Record;
use scored::{Ands, Instructions};
use three_input::ThreeInput;
use two_input::TwoInput;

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
    /// How many distinct circuits of its best cost it reports.
    pub variants: usize,
}

/// The usual length of unit `index`. A few are long, for problems that need it.
pub(crate) fn unit_steps(feasible: &Feasible, index: u64) -> u64 {
    let problem = &feasible.problem;
    let short =
        problem.due().is_some() || problem.gates.contains(Op::Lut3) || problem.cost == Cost::Ands;
    (if short { 60_000 } else { 250_000 }) << ((index + 1).trailing_zeros() / 3).min(4)
}

/// Hears of a unit's progress: the steps so far, and the circuit if it is the unit's best yet.
pub(crate) type Report<'a> = &'a mut dyn FnMut(u64, Option<Circuit>) -> ControlFlow<()>;

/// The thermostat: warms a walk that is `error` below where it should be. Returns the heat in 2^32.
#[inline(always)]
fn adjust(heat: &mut f64, error: f64) -> u32 {
    *heat = f64::clamp(*heat * (1.0 + 0.0015 * error.max(-4.0)), 0.001, 0.9);
    (*heat * f64::from(u32::MAX)) as u32
}

impl Unit<'_> {
    fn start(&self, rng: &mut Rng) -> Circuit {
        let problem = &self.feasible.problem;
        if let Some(circuit) = self.from.filter(|_| self.index.is_multiple_of(2)) {
            return Circuit {
                listing: None,
                ..circuit.without_dead_gates()
            };
        }
        let special = match problem.cost {
            Cost::Ands => ands::construct(problem, rng),
            Cost::Instructions if self.index.is_multiple_of(4) => {
                reversible::construct(problem.sbox)
            }
            _ => None,
        };
        let fits = |circuit: &Circuit| problem.verify_netlist(circuit.clone()).is_ok();
        special
            .filter(fits)
            .unwrap_or_else(|| self.feasible.construct(rng))
    }

    fn mover<S: Simd, F: Family>(
        &self,
        simd: S,
        family: F,
        start: &Circuit,
        rng: Rng,
    ) -> Mover<S, F> {
        let problem = &self.feasible.problem;
        Mover::new(
            simd,
            family,
            Net::new(problem, start),
            problem.free_not,
            Dice(rng),
        )
    }

    pub fn run(&self, report: Report) -> ControlFlow<()> {
        let stream = Rng::seed_from_u64(self.seed).next_u64();
        let mut rng = Rng::seed_from_u64(stream.wrapping_add(self.index));
        let (problem, start) = (&self.feasible.problem, self.start(&mut rng));
        report(
            0,
            (problem.cost != Cost::Instructions).then(|| start.clone()),
        )?;
        if start.gates.len() > MAX_GATES {
            return report(self.steps, None);
        }
        with_simd!(self.backend, simd => self.walk(simd, &start, rng, report))
    }

    fn walk<S: Simd>(
        &self,
        simd: S,
        start: &Circuit,
        mut rng: Rng,
        report: Report,
    ) -> ControlFlow<()> {
        let problem = &self.feasible.problem;
        if problem.gates.contains(Op::Lut3) {
            let excess = rng.random_range(0.4..1.0);
            return self.anneal(
                simd,
                self.mover(simd, ThreeInput, start, rng),
                excess,
                report,
            );
        }
        let excess = rng.random_range(2.5..4.0);
        let mover = self.mover(simd, TwoInput::new(problem.gates), start, rng);
        match problem.cost {
            Cost::Ands => self.anneal_scored(simd, mover, Ands(problem), report),
            Cost::Instructions => {
                self.anneal_scored(simd, mover, Instructions::new(problem), report)
            }
            _ => self.anneal(simd, mover, excess, report),
        }
    }

    /// `excess` is how many gates above its best the walk should stay, on average.
    fn anneal<S: Simd, F: Family>(
        &self,
        simd: S,
        mut mover: Mover<S, F>,
        excess: f64,
        report: Report,
    ) -> ControlFlow<()> {
        let problem = &self.feasible.problem;
        let rank = |net: &Net<F>| (net.gates() as u32, net.depth().into(), 0);
        let mut record = Record::new(rank(&mover.net), self.variants);
        let (mut heat, mut threshold) = (if F::ARITY == 3 { 0.005 } else { 0.05 }, 0);
        simd.enabled(
            #[inline(always)]
            || {
                for step in 0..self.steps {
                    if record.best.0 == 0 {
                        break;
                    }
                    if step % STRIDE == 0 {
                        threshold = adjust(
                            &mut heat,
                            excess - f64::from(mover.net.gates() as u32 - record.best.0),
                        );
                        if step % REPORT == 0 {
                            report(step, None)?;
                        }
                    }
                    let changed = mover.step(threshold);
                    if changed
                        && mover.net.gates() as u32 <= record.best.0
                        && record.may_admit(rank(&mover.net))
                        && record.admit(rank(&mover.net), &mover.net)
                    {
                        report(step + 1, Some(mover.net.circuit(&mover.family, problem)))?;
                    }
                }
                report(self.steps, None)
            },
        )
    }
}
