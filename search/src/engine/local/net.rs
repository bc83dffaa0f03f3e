//! The circuit that the local search rewrites: small, flat and always in topological order.

use std::marker::PhantomData;

use gatesmith_sboxes::{BITS, Circuit, Gate, INPUTS, Op, Problem, Truth};

use super::family::{Cell, Divisors, Family};

/// Signals are numbered by a byte, so that indexing needs no check.
const CAPACITY: usize = 256;
pub(super) const ZERO: u8 = BITS as u8;
pub(super) const ONE: u8 = ZERO + 1;
/// The first signal that is a gate.
pub(super) const FIRST: usize = BITS + 2;
/// The most gates that one move adds.
const MAX_ADDED: usize = 3;
/// The most gates in a net that a move may still be tried on.
pub(super) const MAX_GATES: usize = CAPACITY - FIRST - MAX_ADDED - 1;

/// One value for each signal.
#[derive(Clone)]
pub(super) struct PerSignal<T>([T; CAPACITY]);

impl<T> std::ops::Index<u8> for PerSignal<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, signal: u8) -> &T {
        &self.0[usize::from(signal)]
    }
}

impl<T> std::ops::IndexMut<u8> for PerSignal<T> {
    #[inline(always)]
    fn index_mut(&mut self, signal: u8) -> &mut T {
        &mut self.0[usize::from(signal)]
    }
}

impl<T: Copy + Default> Default for PerSignal<T> {
    fn default() -> Self {
        Self([T::default(); CAPACITY])
    }
}

/// New gates that take the place of one. They are numbered from the net's end.
#[derive(Clone, Copy, Default)]
pub(super) struct Rewrite {
    pub cells: [Cell; MAX_ADDED],
    pub added: u8,
    /// The signal that the old gate's readers read from now on.
    pub signal: u8,
}

/// All that a net needs to go back to an earlier circuit.
#[derive(Clone, Default)]
pub(super) struct Snapshot {
    cells: PerSignal<Cell>,
    inputs: [Truth; BITS],
    outputs: [u8; BITS],
    end: u8,
}

/// In [`Net::flipped`]: the signal depends on the gate that was flipped.
const DEPENDENT: u32 = 1 << 16;

pub(super) struct Net<F> {
    pub cells: PerSignal<Cell>,
    pub values: PerSignal<Truth>,
    pub depths: PerSignal<u16>,
    /// When each signal must be ready. Kept only under a depth limit.
    pub required: PerSignal<u16>,
    /// How many gates read each signal.
    pub readers: PerSignal<u8>,
    /// One past the last signal.
    pub end: u8,
    pub outputs: [u8; BITS],
    pub due: Option<[u16; BITS]>,
    /// Each signal's value with one gate flipped, from the last [`Net::window`].
    flipped: PerSignal<u32>,
    /// The signals that depend on that gate, in order.
    dependents: PerSignal<u8>,
    dependent_count: u8,
    /// The gates that do not.
    others: PerSignal<u8>,
    other_count: u8,
    spare: PerSignal<Cell>,
    number: PerSignal<u8>,
    family: PhantomData<F>,
}

impl<F: Family> Net<F> {
    /// `circuit` must solve the problem with at most [`MAX_GATES`] gates.
    pub fn new(problem: &Problem, circuit: &Circuit) -> Self {
        let mut net = Self {
            cells: PerSignal::default(),
            values: PerSignal::default(),
            depths: PerSignal::default(),
            required: PerSignal::default(),
            readers: PerSignal::default(),
            end: FIRST as u8,
            outputs: [0; BITS],
            due: problem.due().map(|due| due.map(|time| time as u16)),
            flipped: PerSignal::default(),
            dependents: PerSignal::default(),
            dependent_count: 0,
            others: PerSignal::default(),
            other_count: 0,
            spare: PerSignal::default(),
            number: PerSignal::default(),
            family: PhantomData,
        };
        for (input, function) in INPUTS.into_iter().enumerate() {
            net.values.0[input] = if circuit.negated_inputs[input] {
                !function
            } else {
                function
            };
            net.depths.0[input] = problem.arrival[input] as u16;
        }
        net.values[ONE] = !0;
        let mut number: Vec<u8> = (0..ZERO).collect();
        for gate in &circuit.gates {
            number.push(match gate.op() {
                Op::Zero => ZERO,
                Op::One => ONE,
                _ => {
                    net.cells[net.end] = F::cell(&gate.renumbered(|signal| number[signal].into()));
                    net.end += 1;
                    net.end - 1
                }
            });
        }
        net.outputs = circuit.outputs.map(|signal| number[signal]);
        net.refresh();
        net
    }

    pub fn circuit(&self, family: &F, problem: &Problem) -> Circuit {
        let constants = [Op::Zero, Op::One].map(|op| Gate::binary(op, 0, 0));
        let gates = self.cells.0[FIRST..self.end.into()]
            .iter()
            .map(|&cell| family.gate(cell));
        let wanted = problem.sbox.outputs();
        let circuit = Circuit {
            gates: constants.into_iter().chain(gates).collect(),
            outputs: self.outputs.map(usize::from),
            negated_inputs: std::array::from_fn(|input| self.values.0[input] != INPUTS[input]),
            negated_outputs: std::array::from_fn(|bit| {
                self.values[self.outputs[bit]] != wanted[bit]
            }),
            listing: None,
        };
        circuit.without_dead_gates()
    }

    #[inline(always)]
    pub fn gates(&self) -> usize {
        usize::from(self.end) - FIRST
    }

    #[inline(always)]
    pub fn depth(&self) -> u16 {
        self.outputs
            .iter()
            .fold(0, |depth, &output| depth.max(self.depths[output]))
    }

    #[inline(always)]
    pub fn save(&self, snapshot: &mut Snapshot) {
        let end = usize::from(self.end);
        snapshot.cells.0[..end].copy_from_slice(&self.cells.0[..end]);
        snapshot.inputs.copy_from_slice(&self.values.0[..BITS]);
        (snapshot.outputs, snapshot.end) = (self.outputs, self.end);
    }

    #[inline(always)]
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let end = usize::from(snapshot.end);
        self.cells.0[..end].copy_from_slice(&snapshot.cells.0[..end]);
        self.values.0[..BITS].copy_from_slice(&snapshot.inputs);
        (self.outputs, self.end) = (snapshot.outputs, snapshot.end);
        self.refresh();
    }

    /// Recomputes everything that follows from the cells.
    #[inline(always)]
    fn refresh(&mut self) {
        self.readers.0[..FIRST].fill(0);
        for signal in FIRST as u8..self.end {
            let cell = self.cells[signal];
            let (mut values, mut depth) = ([0; 3], 0);
            for (value, &operand) in values.iter_mut().zip(&cell.operands[..F::ARITY]) {
                *value = self.values[operand];
                depth = depth.max(self.depths[operand]);
                self.readers[operand] = self.readers[operand].wrapping_add(1);
            }
            self.values[signal] = F::evaluate(cell.table, values);
            self.depths[signal] = depth + 1;
            self.readers[signal] = 0;
            self.required[signal] = u16::MAX;
        }
        let Some(due) = self.due else { return };
        for (output, due) in self.outputs.into_iter().zip(due) {
            self.required[output] = self.required[output].min(due);
        }
        for signal in (FIRST as u8..self.end).rev() {
            let time = self.required[signal] - 1;
            for &operand in &self.cells[signal].operands[..F::ARITY] {
                self.required[operand] = self.required[operand].min(time);
            }
        }
    }

    /// Flips `gate` to learn the rows on which it matters, and returns them. `divisors` gets the
    /// signals that it could be rebuilt from.
    #[inline(always)]
    pub fn window(&mut self, gate: u8, divisors: &mut Divisors) -> Truth {
        divisors.clear();
        for signal in 0..gate {
            self.flipped[signal] = self.values[signal].into();
            divisors.push_if(
                signal & !1 != ZERO,
                signal,
                self.values[signal],
                self.depths[signal],
            );
        }
        self.flipped[gate] = u32::from(!self.values[gate]) | DEPENDENT;
        let (mut dependents, mut others) = (0, 0);
        for signal in gate + 1..self.end {
            let cell = self.cells[signal];
            let (mut values, mut marks) = ([0; 3], 0);
            for (value, &operand) in values.iter_mut().zip(&cell.operands[..F::ARITY]) {
                *value = self.flipped[operand] as Truth;
                marks |= self.flipped[operand];
            }
            self.flipped[signal] = u32::from(F::evaluate(cell.table, values)) | marks & DEPENDENT;
            let free = marks & DEPENDENT == 0;
            divisors.push_if(free, signal, self.values[signal], self.depths[signal]);
            (self.dependents[dependents], self.others[others]) = (signal, signal);
            dependents += u8::from(!free);
            others += u8::from(free);
        }
        (self.dependent_count, self.other_count) = (dependents, others);
        let change = |output: u8| self.flipped[output] as Truth ^ self.values[output];
        self.outputs
            .iter()
            .fold(0, |care, &output| care | change(output))
    }

    /// Applies a rewrite of the gate of the last window and drops dead gates, unless more than
    /// `limit` gates would be left. Says whether it did. `flip_input` is complemented with it.
    #[inline(always)]
    pub fn rewrite(
        &mut self,
        gate: u8,
        rewrite: &Rewrite,
        limit: usize,
        flip_input: Option<u8>,
    ) -> bool {
        // The new order: what does not depend on the gate, the new gates, then what does.
        let mut order = [0_u8; CAPACITY];
        let mut count = 0_u8;
        let mut place = |signal: u8| {
            order[usize::from(count)] = signal;
            count += 1;
        };
        (FIRST as u8..gate).for_each(&mut place);
        (0..self.other_count).for_each(|i| place(self.others[i]));
        for (i, &cell) in rewrite.cells[..rewrite.added.into()].iter().enumerate() {
            self.cells[self.end + i as u8] = cell;
            place(self.end + i as u8);
        }
        (0..self.dependent_count).for_each(|i| place(self.dependents[i]));
        let order = &order[..count.into()];
        let redirect = |signal: u8| {
            if signal == gate {
                rewrite.signal
            } else {
                signal
            }
        };

        let mut live = PerSignal([0_u8; CAPACITY]);
        for output in self.outputs {
            live[redirect(output)] = 1;
        }
        let mut gates = 0;
        for &signal in order.iter().rev() {
            let is_live = live[signal];
            gates += usize::from(is_live);
            for &operand in &self.cells[signal].operands[..F::ARITY] {
                live[redirect(operand)] |= is_live;
            }
        }
        if gates > limit {
            return false;
        }

        for signal in 0..FIRST as u8 {
            self.number[signal] = signal;
        }
        let mut end = FIRST as u8;
        for &signal in order {
            let mut cell = self.cells[signal];
            for operand in &mut cell.operands[..F::ARITY] {
                *operand = self.number[redirect(*operand)];
            }
            self.spare[end] = cell;
            self.number[signal] = end;
            end += live[signal];
        }
        self.cells.0[..end.into()].copy_from_slice(&self.spare.0[..end.into()]);
        self.end = end;
        if let Some(input) = flip_input {
            self.values[input] ^= !0;
        }
        self.outputs = self.outputs.map(|output| self.number[redirect(output)]);
        self.refresh();
        true
    }
}
