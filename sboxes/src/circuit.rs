//! A netlist that nobody has checked yet.

use crate::{BITS, Gate, Listing};

/// Gates in topological order, and the signals that are the outputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Circuit {
    /// Gate `k` is signal `4 + k`.
    pub gates: Vec<Gate>,
    /// The signal of each output bit, least significant first.
    pub outputs: [usize; BITS],
    /// The inputs that the circuit takes complemented.
    pub negated_inputs: [bool; BITS],
    /// The outputs that the circuit delivers complemented.
    pub negated_outputs: [bool; BITS],
    /// Two-operand code for the same table, with the same complements.
    pub listing: Option<Listing>,
}

impl Circuit {
    /// A circuit with no complemented input or output.
    pub fn new(gates: Vec<Gate>, outputs: [usize; BITS]) -> Self {
        Self {
            gates,
            outputs,
            negated_inputs: [false; BITS],
            negated_outputs: [false; BITS],
            listing: None,
        }
    }

    /// The same circuit without the gates that no output depends on.
    ///
    /// # Panics
    ///
    /// If a gate or an output reads a signal that does not exist.
    pub fn without_dead_gates(&self) -> Self {
        let mut live = vec![false; BITS + self.gates.len()];
        for output in self.outputs {
            live[output] = true;
        }
        for (k, gate) in self.gates.iter().enumerate().rev() {
            for &operand in gate.operands() {
                live[operand] |= live[BITS + k];
            }
        }
        let mut number: Vec<usize> = (0..live.len()).collect();
        let mut gates = Vec::new();
        for (k, gate) in self.gates.iter().enumerate() {
            if live[BITS + k] {
                number[BITS + k] = BITS + gates.len();
                gates.push(gate.renumbered(|signal| number[signal]));
            }
        }
        let outputs = self.outputs.map(|signal| number[signal]);
        Self {
            gates,
            outputs,
            listing: self.listing.clone(),
            ..*self
        }
    }
}
