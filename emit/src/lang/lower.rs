//! Rewrites a circuit in the gates that a language has.
//!
//! A gate that it lacks becomes a cheapest formula in those that it has. Any part of that formula which the circuit has
//! computed already is used again.

use std::cell::OnceCell;
use std::collections::HashMap;

use gatesmith_sboxes::{BITS, Circuit, Gate, GateSet, INPUTS, Op, Truth};

/// The truth tables of a formula's three variables, as `lut3` numbers them.
const VARIABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// How to get a function of three variables.
#[derive(Clone, Copy)]
enum Recipe {
    Variable(usize),
    /// A gate over cheaper functions.
    Gate(Op, [u8; 3]),
}

/// The gates to lower to.
pub(super) struct Lowering {
    gates: GateSet,
    /// The price of a gate that is not linear, where the others cost 1.
    nonlinear_price: u32,
    recipes: OnceCell<[Recipe; 256]>,
}

impl Lowering {
    pub(super) fn new(gates: GateSet, nonlinear_price: u32) -> Self {
        Self {
            gates,
            nonlinear_price,
            recipes: OnceCell::new(),
        }
    }

    fn cheapest_recipes(&self) -> [Recipe; 256] {
        const UNKNOWN: u32 = 1 << 20;
        let lut3_price = if self.gates.contains(Op::Lut3) {
            2
        } else {
            UNKNOWN
        };
        let mut best = [(lut3_price, Recipe::Gate(Op::Lut3, VARIABLES)); 256];
        for (number, table) in VARIABLES.into_iter().enumerate() {
            best[usize::from(table)] = (0, Recipe::Variable(number));
        }
        (best[0], best[255]) = (
            (1, Recipe::Gate(Op::Zero, [0; 3])),
            (1, Recipe::Gate(Op::One, [0; 3])),
        );
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for op in self.gates.iter().filter(|&op| op != Op::Lut3) {
                let price = if op.is_linear() {
                    1
                } else {
                    self.nonlinear_price
                };
                let last = if op == Op::Not { 0 } else { u8::MAX };
                for (a, b) in (0..=u8::MAX).flat_map(|a| (0..=last).map(move |b| (a, b))) {
                    let parts: u32 = [a, b][..op.arity()]
                        .iter()
                        .map(|&part| best[usize::from(part)].0)
                        .sum();
                    let table = usize::from(op.apply([a.into(), b.into(), 0], 0) as u8);
                    if price + parts < best[table].0 {
                        best[table] = (price + parts, Recipe::Gate(op, [a, b, 0]));
                        improved = true;
                    }
                }
            }
        }
        best.map(|(_, recipe)| recipe)
    }

    /// The circuit in these gates, with none dead and none that reads a constant. Complemented inputs and outputs stay so.
    pub(super) fn apply(&self, circuit: &Circuit) -> Circuit {
        let values: Vec<Truth> = INPUTS.into();
        let known = values.iter().copied().zip(0..).collect();
        let mut net = Net {
            gates: Vec::new(),
            values,
            known,
        };
        let mut signals: Vec<usize> = (0..BITS).collect();
        for gate in &circuit.gates {
            let gate = gate.renumbered(|signal| signals[signal]);
            let is_plain = self.gates.contains(gate.op())
                && gate
                    .operands()
                    .iter()
                    .all(|&signal| net.constant(signal).is_none());
            signals.push(if is_plain {
                net.push(gate)
            } else {
                self.replace(&mut net, gate)
            });
        }
        let mut lowered = Circuit::new(net.gates, circuit.outputs.map(|signal| signals[signal]));
        (lowered.negated_inputs, lowered.negated_outputs) =
            (circuit.negated_inputs, circuit.negated_outputs);
        lowered.without_dead_gates()
    }

    fn replace(&self, net: &mut Net, gate: Gate) -> usize {
        let operands = gate.operands();
        let mut tables = [0; 3];
        for (table, &signal) in tables.iter_mut().zip(operands) {
            let first = operands
                .iter()
                .take_while(|&&other| other != signal)
                .count();
            *table = net.constant(signal).unwrap_or(VARIABLES[first].into());
        }
        // A variable that the function ignores may stand for any signal but a constant.
        let live = |signal: &&usize| net.constant(**signal).is_none();
        let filler = operands.iter().find(live).unwrap_or(&0);
        let variables =
            std::array::from_fn(|number| *operands.get(number).filter(live).unwrap_or(filler));
        self.build(net, gate.op().apply(tables, gate.imm()) as u8, variables)
    }

    fn build(&self, net: &mut Net, table: u8, variables: [usize; 3]) -> usize {
        let value = Op::Lut3.apply(variables.map(|signal| net.values[signal]), table);
        match (
            self.recipes.get_or_init(|| self.cheapest_recipes())[usize::from(table)],
            net.known.get(&value),
        ) {
            (Recipe::Variable(number), _) => variables[number],
            (_, Some(&signal)) => signal,
            (Recipe::Gate(op, parts), None) => {
                let mut operands = [0; 3];
                for (operand, &part) in operands.iter_mut().zip(&parts[..op.arity()]) {
                    *operand = self.build(net, part, variables);
                }
                net.push(Gate::new(op, operands, table))
            }
        }
    }
}

/// A circuit under construction.
struct Net {
    gates: Vec<Gate>,
    values: Vec<Truth>,
    /// The first signal that has each value.
    known: HashMap<Truth, usize>,
}

impl Net {
    fn push(&mut self, gate: Gate) -> usize {
        let (signal, value) = (self.values.len(), gate.evaluate(&self.values));
        self.gates.push(gate);
        self.values.push(value);
        self.known.entry(value).or_insert(signal);
        signal
    }

    fn constant(&self, signal: usize) -> Option<Truth> {
        let gate = self.gates.get(signal.checked_sub(BITS)?)?;
        gate.operands().is_empty().then_some(self.values[signal])
    }
}

/// The circuit with a NOT gate for each input and output that it has complemented.
pub(super) fn with_nots(circuit: &Circuit) -> Circuit {
    fn complement(gates: &mut Vec<Gate>, signal: usize, negated: bool) -> usize {
        if !negated {
            return signal;
        }
        gates.push(Gate::binary(Op::Not, signal, 0));
        BITS + gates.len() - 1
    }
    let mut gates = Vec::new();
    let mut signals: Vec<usize> = (0..BITS)
        .map(|bit| complement(&mut gates, bit, circuit.negated_inputs[bit]))
        .collect();
    for gate in &circuit.gates {
        gates.push(gate.renumbered(|signal| signals[signal]));
        signals.push(BITS + gates.len() - 1);
    }
    let outputs = std::array::from_fn(|bit| {
        complement(
            &mut gates,
            signals[circuit.outputs[bit]],
            circuit.negated_outputs[bit],
        )
    });
    Circuit::new(gates, outputs)
}
