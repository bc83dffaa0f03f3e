//! Says a circuit again in another set of gates: `a & ~b` is one gate in some sets and two in others.

use crate::{BITS, Circuit, Gate, GateSet, INPUTS, Listing, Op, Problem, Step, Truth, Verified};

/// The three operands of a gate, as functions in a `lut3`'s order.
const OPERANDS: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// For each function of three operands, its smallest formula's size, last gate and that gate's operands.
type Formulas = [Option<(u32, Op, u8, u8)>; 256];

fn formulas(gates: GateSet) -> Formulas {
    let mut best: Formulas = [None; 256];
    for free in OPERANDS.into_iter().chain([0, 0xff]) {
        best[usize::from(free)] = Some((0, if free == 0 { Op::Zero } else { Op::One }, 0, 0));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let known: Vec<(u8, u32)> = (0..=255)
            .filter_map(|f| Some((f, best[usize::from(f)]?.0)))
            .collect();
        for op in gates.iter().filter(|&op| op != Op::Lut3) {
            for &(a, left) in &known {
                for &(b, right) in if op == Op::Not { &[(0, 0)] } else { &known[..] } {
                    let size = 1 + left + if a == b { 0 } else { right };
                    let slot = &mut best[usize::from(op.apply([a.into(), b.into(), 0], 0) as u8)];
                    if slot.is_none_or(|(old, ..)| size < old) {
                        (*slot, changed) = (Some((size, op, a, b)), true);
                    }
                }
            }
        }
    }
    best
}

struct Builder {
    gates: Vec<Gate>,
    truths: Vec<Truth>,
    /// Whether any earlier signal with the right function will do, though it may be deeper.
    shares_functions: bool,
}

impl Builder {
    fn add(&mut self, gate: Gate) -> usize {
        let truth = gate.evaluate(&self.truths);
        let same = match self.shares_functions {
            true => self.truths.iter().position(|&other| other == truth),
            false => self
                .gates
                .iter()
                .position(|&other| other == gate)
                .map(|k| BITS + k),
        };
        same.unwrap_or_else(|| {
            self.gates.push(gate);
            self.truths.push(truth);
            self.truths.len() - 1
        })
    }

    fn formula(
        &mut self,
        formulas: &Formulas,
        function: u8,
        operands: [usize; 3],
    ) -> Option<usize> {
        if let Some(k) = OPERANDS.iter().position(|&operand| operand == function) {
            return Some(operands[k]);
        }
        let (_, op, a, b) = formulas[usize::from(function)]?;
        let mut signals = [0; 2];
        for (signal, function) in signals.iter_mut().zip([a, b]).take(op.arity()) {
            *signal = self.formula(formulas, function, operands)?;
        }
        Some(self.add(Gate::binary(op, signals[0], signals[1])))
    }
}

/// One gate of the set that computes `truth` from these signals.
fn single_gate(gates: GateSet, truth: Truth, leaves: &[usize], truths: &[Truth]) -> Option<Gate> {
    let pairs = leaves
        .iter()
        .flat_map(|&a| leaves.iter().map(move |&b| (a, b)));
    let small = pairs.flat_map(|(a, b)| {
        gates
            .iter()
            .filter(|&op| op != Op::Lut3)
            .map(move |op| Gate::binary(op, a, b))
    });
    let operands = std::array::from_fn(|k| leaves.get(k).or(leaves.first()).copied().unwrap_or(0));
    let tables = (0..=255)
        .filter(|_| gates.contains(Op::Lut3) && leaves.len() <= 3)
        .map(|imm| Gate::new(Op::Lut3, operands, imm));
    small
        .chain(tables)
        .find(|gate| gate.evaluate(truths) == truth)
}

/// Lets each gate take in the NOTs before it, and the gates that nothing else reads, where the set has one gate for both.
fn fuse(circuit: &Circuit, gates: GateSet, truths: &[Truth]) -> Circuit {
    let mut readers = vec![0; truths.len()];
    circuit
        .gates
        .iter()
        .flat_map(Gate::operands)
        .chain(&circuit.outputs)
        .for_each(|&signal| readers[signal] += 1);
    let mut fused = circuit.clone();
    for k in 0..fused.gates.len() {
        let gate = fused.gates[k];
        // Each bit of `opened` says that one operand gives way to its own operands.
        let mut choices: Vec<u8> = (0..1 << gate.op().arity()).collect();
        choices.sort_by_key(|opened| opened.count_zeros());
        let gate_with = |opened: &u8| {
            let mut leaves = Vec::new();
            for (position, &operand) in gate.operands().iter().enumerate() {
                match opened >> position & 1 {
                    0 => leaves.push(operand),
                    _ => {
                        let inner = &fused.gates[operand.checked_sub(BITS)?];
                        (inner.op() == Op::Not || readers[operand] == 1).then_some(())?;
                        leaves.extend(inner.operands());
                    }
                }
            }
            leaves.sort_unstable();
            leaves.dedup();
            single_gate(gates, truths[BITS + k], &leaves, truths).filter(|_| !leaves.is_empty())
        };
        if let Some(better) = choices.iter().find_map(gate_with) {
            gate.operands()
                .iter()
                .for_each(|&signal| readers[signal] -= 1);
            better
                .operands()
                .iter()
                .for_each(|&signal| readers[signal] += 1);
            fused.gates[k] = better;
        }
    }
    fused.without_dead_gates()
}

/// Builds each gate that the set lacks from those that it has.
fn expand(
    circuit: &Circuit,
    gates: GateSet,
    formulas: &Formulas,
    shares_functions: bool,
) -> Option<Circuit> {
    let truths = (0..BITS).map(|bit| {
        if circuit.negated_inputs[bit] {
            !INPUTS[bit]
        } else {
            INPUTS[bit]
        }
    });
    let mut builder = Builder {
        gates: Vec::new(),
        truths: truths.collect(),
        shares_functions,
    };
    let mut signals: Vec<usize> = (0..BITS).collect();
    for gate in &circuit.gates {
        let gate = gate.renumbered(|signal| signals[signal]);
        let operands = std::array::from_fn(|k| gate.operands().get(k).copied().unwrap_or(0));
        let function = gate.op().apply(OPERANDS.map(Truth::from), gate.imm()) as u8;
        signals.push(match gates.contains(gate.op()) {
            true => builder.add(gate),
            false if gates.contains(Op::Lut3) => {
                builder.add(Gate::new(Op::Lut3, operands, function))
            }
            false => builder.formula(formulas, function, operands)?,
        });
    }
    let outputs = circuit.outputs.map(|signal| signals[signal]);
    Some(
        Circuit {
            gates: builder.gates,
            outputs,
            ..circuit.clone()
        }
        .without_dead_gates(),
    )
}

/// The listing, with the copies at its end that bring each output to its pinned register.
fn pinned(listing: &Listing, pins: [usize; BITS]) -> Listing {
    let (mut steps, mut at) = (listing.steps.clone(), listing.output_registers);
    while let Some(stray) = (0..BITS).find(|&bit| at[bit] != pins[bit]) {
        let free = (0..BITS).find(|&bit| {
            at[bit] != pins[bit] && !(0..BITS).any(|other| other != bit && at[other] == pins[bit])
        });
        // A cycle is broken through a register that holds no output.
        let spare = (0..)
            .find(|register| !at.contains(register))
            .unwrap_or(BITS);
        let (bit, to) = free.map_or((stray, spare), |bit| (bit, pins[bit]));
        steps.push(Step::copy(to, at[bit]));
        at[bit] = to;
        if steps.len() > listing.steps.len() + 4 * BITS {
            break;
        }
    }
    Listing {
        steps,
        output_registers: at,
    }
}

impl Problem {
    /// The circuit in this problem's gates, in each of a few ways, as starts for a search. Gates
    /// that the set lacks are built from those that it has, and pairs that it has one gate for are
    /// merged. The limits on depth are not checked. Empty if the table is another, or a gate cannot be built.
    pub fn rewrite(&self, given: &Verified) -> Vec<Verified> {
        if given.sbox() != self.sbox {
            return Vec::new();
        }
        let mut relaxed = Problem::new(self.sbox);
        (relaxed.gates, relaxed.free_not) = (self.gates, self.free_not);
        let listing = given.listing().map(|listing| {
            self.pinned
                .map_or_else(|| listing.clone(), |pins| pinned(listing, pins))
        });
        let listing = listing.filter(|listing| {
            listing
                .steps
                .iter()
                .filter_map(|step| step.op)
                .all(|op| self.gates.contains(op))
        });
        let circuit = Circuit {
            listing,
            ..given.circuit().clone()
        };
        let formulas = formulas(if self.gates.contains(Op::Lut3) {
            GateSet::from_iter([])
        } else {
            self.gates
        });
        let mut versions = vec![circuit.without_dead_gates()];
        for start in [circuit.clone(), fuse(&circuit, self.gates, given.values())] {
            versions.extend(
                [false, true]
                    .into_iter()
                    .filter_map(|shares| expand(&start, self.gates, &formulas, shares)),
            );
        }
        let mut verified: Vec<Verified> = versions
            .into_iter()
            .filter_map(|circuit| relaxed.verify(circuit).ok())
            .collect();
        verified.dedup();
        verified
    }
}
