//! S-box circuits as programs. Each bit position of the four words is one use of the S-box.

use gatesmith_sboxes::{self as sboxes, BITS, Verified};

use crate::ir::{Builder, Op, Operand, Program};

impl Builder {
    /// Appends a circuit's gates as they are. Where it takes an input or gives an output complemented, the caller must
    /// make up for that; [`Self::sbox`] does.
    pub fn gates(&mut self, circuit: &Verified, inputs: [Operand; BITS]) -> [Operand; BITS] {
        let mut signals = inputs.to_vec();
        for gate in &circuit.circuit().gates {
            let mut operands: Vec<Operand> = gate
                .operands()
                .iter()
                .map(|&signal| signals[signal])
                .collect();
            signals.push(match gate.op() {
                sboxes::Op::Zero => Operand::Const(0),
                sboxes::Op::One => Operand::Const(u32::MAX),
                other => {
                    let op = Op::named(other.name())
                        .expect("every gate is an operation of the same name");
                    if op == Op::Lut3 {
                        operands.push(Operand::Const(gate.imm().into()));
                    }
                    self.push(op, &operands)
                }
            });
        }
        circuit.circuit().outputs.map(|signal| signals[signal])
    }

    /// Appends exactly the circuit's table, with a NOT for each input or output that it has complemented.
    pub fn sbox(&mut self, circuit: &Verified, inputs: [Operand; BITS]) -> [Operand; BITS] {
        let inputs = self.complement(inputs, circuit.circuit().negated_inputs);
        let outputs = self.gates(circuit, inputs);
        self.complement(outputs, circuit.circuit().negated_outputs)
    }

    fn complement(&mut self, words: [Operand; BITS], chosen: [bool; BITS]) -> [Operand; BITS] {
        std::array::from_fn(|bit| {
            if chosen[bit] {
                self.push(Op::Not, &[words[bit]])
            } else {
                words[bit]
            }
        })
    }
}

/// Exactly the circuit's table, with any NOTs that it takes as free in sections of their own.
impl From<&Verified> for Program {
    fn from(circuit: &Verified) -> Program {
        let mut builder = Builder::new(BITS);
        let inputs = std::array::from_fn(|bit| builder.input(bit));
        let netlist = circuit.circuit();
        builder.section("The circuit takes these inputs complemented.");
        let inputs = builder.complement(inputs, netlist.negated_inputs);
        builder.section("");
        let outputs = builder.gates(circuit, inputs);
        builder.section("The circuit gives these outputs complemented.");
        let outputs = builder.complement(outputs, netlist.negated_outputs);
        builder.finish(&outputs)
    }
}
