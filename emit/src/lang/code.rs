//! A circuit as instructions on numbered registers. The inputs start in registers 0 to 3.

use gatesmith_sboxes::{BITS, Gate, INPUTS, Op, Sbox, Verified};

use super::Language;

/// Which operand of a gate its result must overwrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tie {
    None,
    Operand(usize),
    Either,
}

impl Tie {
    /// The gate, with its operands exchanged if need be, such that its result may overwrite one that is `spare`; and that one.
    pub(super) fn arrange(
        self,
        gate: Gate,
        spare: impl Fn(usize) -> bool,
    ) -> Option<(Gate, usize)> {
        let (op, operands) = (gate.op(), gate.operands());
        let first_spare = operands.iter().position(|&operand| spare(operand))?;
        let Tie::Operand(tied) = self else {
            return Some((gate, operands[first_spare]));
        };
        if spare(operands[tied]) {
            return Some((gate, operands[tied]));
        }
        if matches!(op, Op::Andn | Op::Orn) {
            return None;
        }
        let (mut exchanged, mut variables) = ([0; 3], [0xf0, 0xcc, 0xaa]);
        exchanged[..operands.len()].copy_from_slice(operands);
        exchanged.swap(tied, first_spare);
        variables.swap(tied, first_spare);
        Some((
            Gate::new(op, exchanged, Op::Lut3.apply(variables, gate.imm()) as u8),
            operands[first_spare],
        ))
    }
}

/// What an instruction writes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Copy(usize),
    /// A gate whose operands are registers.
    Gate(Gate),
}

#[derive(Clone, Debug)]
pub(super) struct Code {
    /// Each destination, and what is written there.
    pub(super) steps: Vec<(usize, Value)>,
    pub(super) outputs: [usize; BITS],
}

impl Code {
    /// The circuit's own listing, if it has one and the language has an instruction for each step.
    pub(super) fn listed(circuit: &Verified, language: &Language) -> Option<Code> {
        let (listing, netlist) = (circuit.listing()?, circuit.circuit());
        let outputs = listing.output_registers;
        let not = |register| (register, Value::Gate(Gate::binary(Op::Not, register, 0)));
        let mut steps: Vec<_> = (0..BITS)
            .filter(|&bit| netlist.negated_inputs[bit])
            .map(not)
            .collect();
        for step in &listing.steps {
            let value = match step.op {
                None => Value::Copy(step.src),
                Some(op) if !language.repertoire().contains(op) => return None,
                Some(op) => {
                    let (a, b) = if step.swapped && op != Op::Not {
                        (step.src, step.dst)
                    } else {
                        (step.dst, step.src)
                    };
                    Value::Gate(
                        language
                            .tie(op)
                            .arrange(Gate::binary(op, a, b), |register| register == step.dst)?
                            .0,
                    )
                }
            };
            steps.push((step.dst, value));
        }
        for bit in 0..BITS {
            let first = outputs
                .iter()
                .position(|&register| register == outputs[bit])?;
            if netlist.negated_outputs[first] != netlist.negated_outputs[bit] {
                return None;
            }
            steps.extend((first == bit && netlist.negated_outputs[bit]).then(|| not(outputs[bit])));
        }
        Some(Code { steps, outputs })
    }

    /// One more than the highest register in use.
    pub(super) fn registers(&self) -> usize {
        self.steps
            .iter()
            .map(|(register, _)| register + 1)
            .fold(BITS, usize::max)
    }

    /// Appends the copies that bring the outputs into four different `targets`.
    pub(super) fn move_outputs(&mut self, targets: [usize; BITS]) {
        while self.outputs != targets {
            let outputs = self.outputs;
            let mut pending = (0..BITS).filter(|&bit| outputs[bit] != targets[bit]);
            match pending
                .clone()
                .find(|&bit| !outputs.contains(&targets[bit]))
            {
                Some(bit) => {
                    self.steps.push((targets[bit], Value::Copy(outputs[bit])));
                    self.outputs[bit] = targets[bit];
                }
                // Every target is in the way of another, so one value steps aside.
                None => {
                    let blocker = targets[pending.next().expect("an output is out of place")];
                    let aside = (0..)
                        .find(|free| !outputs.contains(free) && !targets.contains(free))
                        .expect("registers do not end");
                    self.steps.push((aside, Value::Copy(blocker)));
                    self.outputs =
                        outputs.map(|register| if register == blocker { aside } else { register });
                }
            }
        }
    }

    /// Turns each NOT into an XOR with one more register, which is first set to all ones.
    pub(super) fn xor_for_not(&mut self) {
        let (ones, mut is_needed) = (self.registers(), false);
        for (_, value) in &mut self.steps {
            if let Value::Gate(gate) = value
                && gate.op() == Op::Not
            {
                (*gate, is_needed) = (Gate::binary(Op::Xor, gate.operands()[0], ones), true);
            }
        }
        if is_needed {
            self.steps
                .insert(0, (ones, Value::Gate(Gate::binary(Op::One, 0, 0))));
        }
    }

    /// The table that it computes.
    pub(super) fn table(&self) -> Sbox {
        let mut registers = INPUTS.to_vec();
        registers.resize(self.registers(), 0x1bd8);
        for &(register, value) in &self.steps {
            registers[register] = match value {
                Value::Copy(source) => registers[source],
                Value::Gate(gate) => gate.evaluate(&registers),
            };
        }
        Sbox::from_outputs(self.outputs.map(|register| registers[register]))
    }
}
