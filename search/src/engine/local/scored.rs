//! The walk for costs that a move cannot foresee: it makes the move, scores the circuit, and goes back
//! if the Metropolis rule rejects it.

use std::ops::ControlFlow;

use gatesmith_sboxes::{Circuit, Gate, Op, Problem, VerifyError};

use super::moves::Mover;
use super::net::{FIRST, Net, Snapshot};
use super::record::Record;
use super::two_input::{TwoInput, table};
use super::{REPORT, Report, STRIDE, Unit};
use crate::form::Form;
use crate::simd::Simd;
use crate::two_operand::{Graph, MAX_GATES, Order};

/// How far above its least energy the walk should stay, on average.
const EXCESS: f64 = 2.3;
/// A move may add a gate at least this often in 2^32, however cold the walk: the gate may save a copy.
const LEAST_CLIMB: u32 = u32::MAX / 10;

pub(super) trait Score {
    /// Called now and then. Says whether energies have changed their meaning, and if so, whether the
    /// walk has strayed so far that it should go back to its last circuit that fitted.
    fn adapt(&mut self) -> Option<bool> {
        None
    }

    /// Whether the net that was scored last solves the problem.
    fn fits(&self) -> bool {
        true
    }

    /// The net's energy, if that is at most `limit`.
    fn energy(&mut self, net: &Net<TwoInput>, limit: u32) -> Option<u32>;

    /// The circuit of the net that was scored last, if `record` admits it.
    fn circuit(
        &self,
        net: &Net<TwoInput>,
        family: &TwoInput,
        record: &mut Record,
    ) -> Option<Circuit>;
}

/// Fewest nonlinear gates, then fewest gates.
pub(super) struct Ands<'a>(pub &'a Problem);

impl Ands<'_> {
    /// More than any gates that a move could save.
    const WEIGHT: u32 = 256;

    #[inline(always)]
    fn of(net: &Net<TwoInput>) -> u32 {
        let ands = (FIRST as u8..net.end).filter(|&gate| TwoInput::is_nonlinear(net.cells[gate]));
        Self::WEIGHT * ands.count() as u32 + net.gates() as u32
    }
}

impl Score for Ands<'_> {
    #[inline(always)]
    fn energy(&mut self, net: &Net<TwoInput>, limit: u32) -> Option<u32> {
        Some(Self::of(net)).filter(|&energy| energy <= limit)
    }

    #[inline(always)]
    fn circuit(
        &self,
        net: &Net<TwoInput>,
        family: &TwoInput,
        record: &mut Record,
    ) -> Option<Circuit> {
        let rank = (Self::of(net), net.depth().into(), 0);
        record.admit(rank, net).then(|| net.circuit(family, self.0))
    }
}

/// Fewest two-operand instructions. A circuit that needs too many registers is only penalised, so
/// that the walk can pass through it.
pub(super) struct Instructions<'a> {
    problem: &'a Problem,
    /// The gate that each cell table stands for, over operands 0 and 1.
    gates: [Gate; 16],
    graph: Graph,
    /// The energy of each copy that finds no free register.
    penalty: u32,
    /// The circuits accepted since the penalty was last looked at, and those that fitted the registers.
    accepted: u32,
    fitted: u32,
    order: Option<Order>,
}

impl<'a> Instructions<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut gates = [Gate::binary(Op::Not, 0, 0); 16];
        for form in Form::all(problem.gates) {
            gates[usize::from(table(form))] = form.gate(0, 1);
        }
        Self {
            problem,
            gates,
            graph: Graph::new(problem),
            penalty: 2,
            accepted: 0,
            fitted: 0,
            order: None,
        }
    }
}

impl Score for Instructions<'_> {
    /// Keeps the penalty just high enough that some of the walk's circuits fit.
    fn adapt(&mut self) -> Option<bool> {
        if self.accepted < 4000 {
            return None;
        }
        let (before, strayed) = (self.penalty, self.fitted == 0);
        self.penalty = match 100 * self.fitted / self.accepted {
            0 => (before + 1).min(16),
            50.. => (before - 1).max(1),
            _ => before,
        };
        (self.accepted, self.fitted) = (0, 0);
        (strayed || self.penalty != before).then_some(strayed)
    }

    #[inline(always)]
    fn fits(&self) -> bool {
        self.order.is_some()
    }

    #[inline(always)]
    fn energy(&mut self, net: &Net<TwoInput>, limit: u32) -> Option<u32> {
        self.order = None;
        let mut energy = net.gates() as u32;
        if net.gates() > MAX_GATES {
            return Some(energy * (self.penalty + 2)).filter(|&energy| energy <= limit);
        }
        let gates = (FIRST as u8..net.end).map(|signal| {
            let cell = net.cells[signal];
            self.gates[usize::from(cell.table % 16)].renumbered(|slot| cell.operands[slot].into())
        });
        self.graph.load(gates, net.outputs.map(usize::from));
        energy += self.penalty * self.graph.constant_readers();
        let order = self.graph.order(self.penalty, limit.checked_sub(energy)?)?;
        self.order = (order.overflows + self.graph.constant_readers() == 0).then_some(order);
        self.accepted += 1;
        self.fitted += u32::from(self.order.is_some());
        Some(energy + order.copies + self.penalty * order.overflows)
    }

    #[inline(always)]
    fn circuit(
        &self,
        net: &Net<TwoInput>,
        family: &TwoInput,
        record: &mut Record,
    ) -> Option<Circuit> {
        let order = self.order.as_ref()?;
        let rank = |length: u32| (length, net.gates() as u32, net.depth().into());
        if !record.may_admit(rank(net.gates() as u32 + order.copies)) {
            return None;
        }
        let listing = self.graph.listing(self.problem, order)?;
        let rank = rank(listing.steps.len() as u32);
        if !record.may_admit(rank) {
            return None;
        }
        let netlist = net.circuit(family, self.problem);
        let circuit = Circuit {
            negated_inputs: netlist.negated_inputs,
            negated_outputs: netlist.negated_outputs,
            ..listing
                .circuit()
                .expect("a listing reads only what it has written")
        };
        // The instructions that make constants and swap outputs were not timed.
        let late = matches!(
            self.problem.verify(circuit.clone()),
            Err(VerifyError::Late { .. })
        );
        (!late && record.admit(rank, net)).then_some(circuit)
    }
}

impl Unit<'_> {
    pub(super) fn anneal_scored<S: Simd>(
        &self,
        simd: S,
        mut mover: Mover<S, TwoInput>,
        mut score: impl Score,
        report: Report,
    ) -> ControlFlow<()> {
        let mut record = Record::new((u32::MAX, 0, 0), self.variants);
        let mut energy = score.energy(&mover.net, u32::MAX).unwrap_or(u32::MAX);
        report(0, score.circuit(&mover.net, &mover.family, &mut record))?;
        let (mut least, mut last) = (energy, Snapshot::default());
        mover.net.save(&mut last);
        // Only a walk that starts within the registers is held there. That serves tables for which
        // few circuits fit, and the free walks are faster on the rest.
        let mut fitting = score.fits().then(|| last.clone());
        let (mut heat, mut threshold) = (0.05, 0);
        simd.enabled(
            #[inline(always)]
            || {
                for step in 0..self.steps {
                    if mover.net.gates() == 0 {
                        break;
                    }
                    if step % STRIDE == 0 {
                        threshold = super::adjust(&mut heat, EXCESS - f64::from(energy - least));
                        if step % REPORT == 0 {
                            report(step, None)?;
                            if let Some(strayed) = score.adapt() {
                                if let Some(fitting) = fitting.as_ref().filter(|_| strayed) {
                                    mover.net.restore(fitting);
                                    mover.net.save(&mut last);
                                }
                                energy = score.energy(&mover.net, u32::MAX).unwrap_or(u32::MAX);
                                least = energy;
                            }
                        }
                    }
                    if !mover.step(threshold.max(LEAST_CLIMB)) {
                        continue;
                    }
                    let mut limit = energy;
                    while mover.dice.word() < threshold {
                        limit += 1;
                    }
                    let Some(new) = score.energy(&mover.net, limit) else {
                        mover.net.restore(&last);
                        continue;
                    };
                    (energy, least) = (new, least.min(new));
                    mover.net.save(&mut last);
                    if let Some(fitting) = fitting.as_mut().filter(|_| score.fits()) {
                        mover.net.save(fitting);
                    }
                    if let Some(circuit) = score.circuit(&mover.net, &mover.family, &mut record) {
                        report(step + 1, Some(circuit))?;
                    }
                }
                report(self.steps, None)
            },
        )
    }
}
