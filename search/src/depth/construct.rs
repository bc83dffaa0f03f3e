//! Random circuits in which every gate has the least depth of its function.
//!
//! They are large, but they meet any limits that can be met, so they are where searches start.

use gatesmith_sboxes::{BITS, Circuit, Gate, INPUTS, Op, Truth};
use rand::{Rng as _, seq::SliceRandom};

use super::closure::{Closure, with_negated_input};
use super::{Feasible, negated_inputs, seen_in};
use crate::{Rng, form::Form, lut3};

struct Builder<'a> {
    closure: &'a Closure,
    forms: Vec<Form>,
    has_lut3: bool,
    has_not: bool,
    values: Vec<Truth>,
    gates: Vec<Gate>,
    rng: &'a mut Rng,
}

impl Builder<'_> {
    /// The signal that computes `target`, which the gate set must be able to build.
    fn signal(&mut self, target: Truth) -> usize {
        if let Some(signal) = self.values.iter().position(|&value| value == target) {
            return signal;
        }
        let time = self.closure.depth(target);
        let (gate, operands) = match self.has_lut3 {
            true => self.split_in_three(target, time),
            false => self.split_in_two(target, time),
        }
        .expect("the closure reached this function by some gate");
        let gate = gate.renumbered(|slot| self.signal(operands[slot]));
        self.gates.push(gate);
        self.values.push(target);
        self.values.len() - 1
    }

    /// A gate over operand slots 0 and 1, and the functions for them. Prefers what is built.
    fn split_in_two(&mut self, target: Truth, time: u32) -> Option<(Gate, [Truth; 3])> {
        let in_time = |f: &Truth| self.closure.depth(*f) < time;
        if self.has_not && in_time(&!target) {
            return Some((Gate::binary(Op::Not, 0, 0), [!target; 3]));
        }
        let mut built: Vec<Truth> = self.values.iter().copied().filter(in_time).collect();
        built.shuffle(self.rng);
        self.forms.shuffle(self.rng);
        let ready = self.closure.before(time);
        let (front, back) = ready.split_at(self.rng.random_range(0..ready.len()));
        let split = |b: &Truth, form: &Form| {
            let pattern = form.left_operand(target, *b)?;
            let a = pattern
                .functions()
                .filter(in_time)
                .min_by_key(|&a| (!built.contains(&a), self.closure.depth(a)))?;
            Some((form.gate(0, 1), [a, *b, *b]))
        };
        let mut rights = built.iter().chain(back).chain(front);
        rights.find_map(|b| self.forms.iter().find_map(|form| split(b, form)))
    }

    fn split_in_three(&mut self, target: Truth, time: u32) -> Option<(Gate, [Truth; 3])> {
        let mut inputs: Vec<usize> = (0..BITS).collect();
        inputs.shuffle(self.rng);
        let multiplexers = inputs.into_iter().map(|input| {
            let half = |rows: Truth| target & rows | with_negated_input(target & rows, input);
            [INPUTS[input], half(INPUTS[input]), half(!INPUTS[input])]
        });
        let ready = self.closure.before(time);
        let pairs = ready
            .iter()
            .flat_map(|&a| ready.iter().map(move |&b| (a, b)));
        let triples = pairs.flat_map(|(a, b)| ready.iter().map(move |&c| [a, b, c]));
        let in_time =
            |operands: &[Truth; 3]| operands.iter().all(|&f| self.closure.depth(f) < time);
        multiplexers
            .filter(in_time)
            .chain(triples)
            .find_map(|operands| {
                let imm = lut3::solve(operands, target, !0, 0)?;
                Some((Gate::new(Op::Lut3, [0, 1, 2], imm), operands))
            })
    }
}

impl Feasible {
    /// A random circuit that meets the limits.
    pub fn construct(&self, rng: &mut Rng) -> Circuit {
        let problem = &self.problem;
        let polarity = self.polarities[rng.random_range(0..self.polarities.len())];
        let mut order: [usize; BITS] = std::array::from_fn(|bit| bit);
        order.shuffle(rng);
        let mut builder = Builder {
            closure: &self.closure,
            forms: Form::all(problem.gates),
            has_lut3: problem.gates.contains(Op::Lut3),
            has_not: problem.gates.contains(Op::Not),
            values: [&INPUTS[..], &[0, !0]].concat(),
            gates: vec![Gate::binary(Op::Zero, 0, 0), Gate::binary(Op::One, 0, 0)],
            rng,
        };
        let (mut outputs, mut negated_outputs) = ([0; BITS], [false; BITS]);
        for bit in order {
            let target = seen_in(polarity, problem.sbox.outputs()[bit]);
            // Where there is a choice, 0 goes to 0: AND, OR and XOR need no NOT for that.
            let key = |f: Truth| (self.closure.depth(f) > self.due()[bit], f & 1);
            negated_outputs[bit] = problem.free_not && key(!target) < key(target);
            outputs[bit] = builder.signal(if negated_outputs[bit] {
                !target
            } else {
                target
            });
        }
        let negated_inputs = negated_inputs(polarity);
        Circuit {
            gates: builder.gates,
            outputs,
            negated_inputs,
            negated_outputs,
            listing: None,
        }
        .without_dead_gates()
    }
}
