//! A partial circuit and every gate that could come next, with cheap undo.
//!
//! Candidates go on a list that only grows. A search that picks each gate beyond the position of
//! the last meets every set of functions once. Under a depth limit a candidate is a function *and*
//! its depth: a function is listed again whenever it can be had sooner, so a circuit is met with
//! each of its functions at the least depth that the others allow.

mod last_helper;
mod next_to_last;
mod rules;
mod span;

use std::sync::Arc;

use gatesmith_sboxes::{BITS, Circuit, Gate, INPUTS, Op, ROWS, Truth};

use crate::depth::{Polarity, negated_inputs};
use crate::{fault::Fault, simd::ones};
pub(crate) use next_to_last::Lookahead;
pub(crate) use rules::Rules;
use span::Span;

/// The inputs and the two constants.
const GIVEN: usize = BITS + 2;
const UNSEEN: u32 = u32::MAX;
const BUILT: u32 = u32::MAX - 1;

/// A gate that could be added, or has been.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Step {
    pub function: Truth,
    /// Always 0 where there is no depth limit.
    pub depth: u16,
    pub operands: [u8; 3],
    /// Which form, or the table of a `lut3`.
    code: u8,
}

/// A point to undo to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    signals: usize,
    candidates: usize,
    changes: usize,
    ranks: (usize, usize),
    open: u8,
    enclosed: u8,
}

pub(crate) struct Walk {
    rules: Arc<Rules>,
    polarity: Polarity,
    signals: Vec<Step>,
    candidates: Vec<Step>,
    /// For each function, where its shallowest candidate is, or `UNSEEN` or `BUILT`.
    position: Box<[u32; 1 << ROWS]>,
    /// What `position` held before each change.
    changes: Vec<(Truth, u32)>,
    /// The targets not yet built, one bit each.
    open: u8,
    /// The targets whose nonlinear gate some signal could be an operand of.
    enclosed: u8,
    /// The span of the signals, and that of the signals and the outputs.
    built: Span,
    wanted: Span,
}

impl Walk {
    /// A walk with no signals. Call [`Walk::start`] next.
    pub fn new(rules: &Arc<Rules>) -> Self {
        Self {
            rules: rules.clone(),
            polarity: 0,
            signals: Vec::new(),
            candidates: Vec::new(),
            position: Box::new([UNSEEN; 1 << ROWS]),
            changes: Vec::new(),
            open: 0,
            enclosed: 0,
            built: Span::default(),
            wanted: Span::default(),
        }
    }

    /// Goes back to just the inputs, taken in this polarity, and the constants.
    pub fn start(&mut self, polarity: Polarity) {
        self.undo(Mark::default());
        self.polarity = polarity;
        self.open = (1 << self.rules.targets.len()) - 1;
        self.rules
            .targets
            .iter()
            .for_each(|&target| self.wanted.insert(target));
        let arrival = self.rules.feasible.problem.arrival;
        for (input, negated) in negated_inputs(polarity).into_iter().enumerate() {
            let function = if negated {
                !INPUTS[input]
            } else {
                INPUTS[input]
            };
            self.record(Step {
                function,
                depth: arrival[input] as u16 * self.rules.delay,
                ..Step::default()
            });
        }
        for function in [0, !0] {
            self.record(Step {
                function,
                ..Step::default()
            });
        }
        // A gate that reads a constant is a wire, a constant or a NOT, so none is nonlinear.
        self.enclosed = self.signals[..BITS].iter().fold(0, |all, input| {
            all | self.rules.allowance.operand_of[usize::from(input.function)]
        });
        (0..BITS).for_each(|input| self.offer_gates(input));
    }

    pub fn mark(&self) -> Mark {
        Mark {
            signals: self.signals.len(),
            candidates: self.candidates.len(),
            changes: self.changes.len(),
            ranks: (self.built.rank, self.wanted.rank),
            open: self.open,
            enclosed: self.enclosed,
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (function, position) in self.changes.drain(mark.changes..).rev() {
            self.position[usize::from(function)] = position;
        }
        self.signals.truncate(mark.signals);
        self.candidates.truncate(mark.candidates);
        (self.built.rank, self.wanted.rank) = mark.ranks;
        (self.open, self.enclosed) = (mark.open, mark.enclosed);
    }

    #[inline]
    fn place(&mut self, function: Truth, position: u32) {
        let old = std::mem::replace(&mut self.position[usize::from(function)], position);
        self.changes.push((function, old));
    }

    /// The open target that this step would build in time, as a bit, or 0.
    #[inline]
    pub fn closes(&self, step: &Step) -> u8 {
        let target = self.rules.target_of[usize::from(step.function)] & self.open;
        if target != 0 && step.depth <= self.rules.due[target.trailing_zeros() as usize] {
            target
        } else {
            0
        }
    }

    fn record(&mut self, step: Step) {
        self.open &= !self.closes(&step);
        self.enclosed |= self.rules.allowance.operand_of[usize::from(step.function)];
        self.built.insert(step.function);
        self.wanted.insert(step.function);
        self.place(step.function, BUILT);
        self.signals.push(step);
    }

    #[inline(always)]
    fn offer(&mut self, step: Step) {
        let is_news = match self.position[usize::from(step.function)] {
            UNSEEN => true,
            BUILT => false,
            at => {
                self.rules.delay != 0
                    && step.depth < self.candidates[at as usize].depth
                    && !Fault::NoSecondOffer.on()
            }
        };
        // Sound: a helper feeds some output, so it is ready before the last of them is due.
        if is_news && (step.depth < self.rules.horizon || self.closes(&step) != 0) {
            self.place(step.function, self.candidates.len() as u32);
            self.candidates.push(step);
        }
    }

    /// Offers every gate that reads signal `a` and otherwise only older ones.
    fn offer_gates(&mut self, a: usize) {
        let (new, delay, forms) = (self.signals[a], self.rules.delay, self.rules.forms.len());
        let older = (0..a.min(BITS)).chain(GIVEN..a);
        if self.rules.has_lut3 {
            for (b, c) in older.clone().chain([a]).flat_map(|b| {
                older
                    .clone()
                    .take_while(move |&c| c < b)
                    .chain([b])
                    .map(move |c| (b, c))
            }) {
                let steps = [a, b, c].map(|signal| self.signals[signal]);
                let depth = new.depth.max(steps[1].depth).max(steps[2].depth) + delay;
                for code in 0..=u8::MAX {
                    let function = Op::Lut3.apply(steps.map(|step| step.function), code);
                    self.offer(Step {
                        function,
                        depth,
                        operands: [a as u8, b as u8, c as u8],
                        code,
                    });
                }
            }
            return;
        }
        for b in older {
            let other = self.signals[b];
            let (depth, operands) = (new.depth.max(other.depth) + delay, [a as u8, b as u8, 0]);
            for code in 0..forms {
                let function = self.rules.forms[code].apply(new.function, other.function);
                self.offer(Step {
                    function,
                    depth,
                    operands,
                    code: code as u8,
                });
            }
        }
        if let Some((_, constant)) = self.rules.inverter {
            let operands = [a as u8, (BITS + usize::from(constant != 0)) as u8, 0];
            self.offer(Step {
                function: !new.function,
                depth: new.depth + delay,
                operands,
                code: forms as u8,
            });
        }
    }

    /// Adds a gate.
    pub fn push(&mut self, step: Step) {
        self.record(step);
        self.offer_gates(self.signals.len() - 1);
    }

    /// Starts again with these signals: the inputs, then gates, each within reach of those before.
    pub fn load(&mut self, signals: &[Truth]) -> Option<()> {
        self.start(
            (0..BITS)
                .filter(|&input| signals[input] != INPUTS[input])
                .map(|input| 1 << input)
                .sum(),
        );
        for &function in &signals[BITS..] {
            self.push(self.candidates[self.find(function)?]);
        }
        Some(())
    }

    /// The gates so far.
    pub fn steps(&self) -> &[Step] {
        &self.signals[GIVEN..]
    }

    /// The functions of the inputs and the gates.
    pub fn functions(&self) -> Vec<Truth> {
        self.signals[..BITS]
            .iter()
            .chain(self.steps())
            .map(|step| step.function)
            .collect()
    }

    pub fn candidates(&self) -> &[Step] {
        &self.candidates
    }

    /// Where the shallowest candidate for a function is.
    #[inline]
    pub fn find(&self, function: Truth) -> Option<usize> {
        let position = self.position[usize::from(function)];
        (position < BUILT).then_some(position as usize)
    }

    /// Whether a candidate is neither built nor outdone by a shallower one.
    #[inline]
    pub fn is_current(&self, index: usize) -> bool {
        self.position[usize::from(self.candidates[index].function)] == index as u32
    }

    pub fn open_targets(&self) -> u32 {
        self.open.count_ones()
    }

    /// The functions that would build an open target.
    fn open_functions(&self) -> impl Iterator<Item = Truth> + Clone {
        let polarities = 1 + usize::from(self.rules.feasible.problem.free_not);
        let targets = self.rules.targets.iter().enumerate();
        let open = targets.filter(|(class, _)| self.open >> class & 1 == 1);
        open.flat_map(move |(_, &target)| [target, !target].into_iter().take(polarities))
    }

    /// The candidates that would build an open target in time.
    pub fn outputs_in_reach(&self) -> impl Iterator<Item = Step> {
        let steps = self
            .open_functions()
            .filter_map(|function| Some(self.candidates[self.find(function)?]));
        steps.filter(|step| self.closes(step) != 0)
    }

    /// An output that some smallest circuit with these signals builds next.
    pub fn eager_output(&self) -> Option<Step> {
        self.outputs_in_reach().find(|step| {
            let class = self.closes(step).trailing_zeros() as usize;
            self.rules.eager_depth[class].is_some_and(|depth| step.depth <= depth)
        })
    }

    /// Whether an output may be in reach and yet not be taken at once.
    pub fn outputs_may_wait(&self) -> bool {
        let waits = |class: usize| {
            self.rules.eager_depth[class]
                .is_none_or(|depth| self.rules.delay != 0 && depth < self.rules.due[class])
        };
        ones(self.open).any(waits)
    }

    /// Whether the span bound lets `helpers` more finish the circuit, after one that is `helper`.
    #[inline]
    pub fn span_allows(&self, helper: Truth, helpers: u32) -> bool {
        let missing = (self.wanted.rank - self.built.rank) as u32;
        if missing <= helpers || self.rules.has_lut3 {
            return true;
        }
        let allowance = &self.rules.allowance;
        let enclosed = self.enclosed | allowance.operand_of[usize::from(helper)];
        let reach = helpers + allowance.nonlinear_outputs(self.open, enclosed, helpers);
        missing <= reach
            || missing == reach + 1 && self.wanted.contains(helper) && !self.built.contains(helper)
    }

    /// Whether `output` depends on each of the last `helpers` gates.
    pub fn uses_all(&self, output: &Step, helpers: usize) -> bool {
        let reads = |step: &Step| {
            step.operands
                .iter()
                .fold(0_u128, |set, &signal| set | 1 << (signal % 128))
        };
        let mut needed = reads(output);
        (self.signals.len() - helpers..self.signals.len())
            .rev()
            .all(|signal| {
                needed |= reads(&self.signals[signal]);
                needed >> (signal % 128) & 1 == 1
            })
    }

    /// The circuit, once no target is open.
    pub fn circuit(&self) -> Circuit {
        let rules = &*self.rules;
        let gate = |step: &Step| {
            let operands = step.operands.map(usize::from);
            let form = rules
                .forms
                .get(usize::from(step.code))
                .or(rules.inverter.as_ref().map(|(form, _)| form));
            match form.filter(|_| !rules.has_lut3) {
                Some(form) => form.gate(operands[0], operands[1]),
                None => Gate::new(Op::Lut3, operands, step.code),
            }
        };
        let wanted = rules.feasible.problem.sbox.outputs();
        let outputs = wanted.map(|output| {
            let target_of = |function: Truth| rules.target_of[usize::from(function)];
            let same = (0..self.signals.len())
                .filter(|&s| target_of(self.signals[s].function) == target_of(output));
            same.min_by_key(|&s| self.signals[s].depth).unwrap_or(0)
        });
        let constants = [Op::Zero, Op::One].map(|op| Gate::binary(op, 0, 0));
        let circuit = Circuit {
            gates: constants
                .into_iter()
                .chain(self.steps().iter().map(gate))
                .collect(),
            outputs,
            negated_inputs: negated_inputs(self.polarity),
            listing: None,
            negated_outputs: std::array::from_fn(|bit| {
                self.signals[outputs[bit]].function != wanted[bit]
            }),
        };
        circuit.without_dead_gates()
    }
}
