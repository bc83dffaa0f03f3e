//! The verifier: the only maker of a [`Verified`] circuit.

use thiserror::Error;

use crate::{BITS, Circuit, Cost, INPUTS, Listing, MAX_REGISTERS, Op, Problem, Sbox, Truth};

/// Why a circuit does not solve a problem.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum VerifyError {
    #[error("gate {gate} reads signal {signal}, which does not come before it")]
    LaterSignal { gate: usize, signal: usize },
    #[error("output {bit} is signal {signal}, which does not exist")]
    MissingOutput { bit: usize, signal: usize },
    #[error("gate {gate} is {}, which is not in the gate set", op.name())]
    ForeignGate { gate: usize, op: Op },
    #[error("the circuit complements an input or output, and NOT is not free")]
    Negated,
    #[error("the circuit computes {computed}, not {wanted}: they differ at inputs {:?}", computed.differences(wanted))]
    WrongTable { computed: Sbox, wanted: Sbox },
    #[error("output {bit} is ready at {ready} but due at {due}")]
    Late { bit: usize, ready: u32, due: u32 },
    #[error("it has no two-operand listing")]
    NoListing,
    #[error("the listing reads register {register} while it is empty")]
    EmptyRegister { register: usize },
    #[error("{} is not a two-operand instruction", op.name())]
    NoInstruction { op: Op },
    #[error("the listing uses {used} registers, and {allowed} are allowed")]
    Registers { used: usize, allowed: usize },
    #[error("the listing leaves its outputs in registers {found:?}, not {pinned:?}")]
    Unpinned {
        found: [usize; BITS],
        pinned: [usize; BITS],
    },
    #[error("in the listing, {0}")]
    Listing(Box<VerifyError>),
}

/// A circuit that was simulated on every input, with its figures recounted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verified {
    circuit: Circuit,
    sbox: Sbox,
    values: Vec<Truth>,
    ready: [u32; BITS],
}

fn complement_if(value: Truth, negated: bool) -> Truth {
    if negated { !value } else { value }
}

/// When each output is ready. `None` marks a signal that no path reaches.
fn output_times(
    circuit: &Circuit,
    inputs: [Option<u32>; BITS],
    constants: Option<u32>,
) -> [Option<u32>; BITS] {
    let mut times = inputs.to_vec();
    for gate in &circuit.gates {
        let latest = gate.operands().iter().map(|&signal| times[signal]).max();
        times.push(latest.map_or(constants, |time| time.map(|t| t.saturating_add(1))));
    }
    circuit.outputs.map(|signal| times[signal])
}

impl Problem {
    /// Checks that `circuit` computes the table, from the allowed gates and within the limits.
    /// So must its listing, if it has one.
    pub fn verify(&self, mut circuit: Circuit) -> Result<Verified, VerifyError> {
        let listing = circuit.listing.take();
        let mut verified = self.verify_netlist(circuit)?;
        match &listing {
            Some(listing) => self.verify_listing(listing, &verified.circuit)?,
            None if self.cost == Cost::Instructions => return Err(VerifyError::NoListing),
            None => {}
        }
        verified.circuit.listing = listing;
        Ok(verified)
    }

    fn verify_listing(&self, listing: &Listing, circuit: &Circuit) -> Result<(), VerifyError> {
        let netlist = Circuit {
            negated_inputs: circuit.negated_inputs,
            negated_outputs: circuit.negated_outputs,
            ..listing.circuit()?
        };
        self.verify_netlist(netlist)
            .map_err(|cause| VerifyError::Listing(cause.into()))?;
        let (used, allowed) = (listing.registers(), self.registers.unwrap_or(MAX_REGISTERS));
        if used > allowed {
            return Err(VerifyError::Registers { used, allowed });
        }
        let found = listing.output_registers;
        match self.pinned.filter(|&pinned| pinned != found) {
            Some(pinned) => Err(VerifyError::Unpinned { found, pinned }),
            None => Ok(()),
        }
    }

    /// As [`Problem::verify`], but drops any listing and asks for none. A search needs no more to
    /// start from.
    pub fn verify_netlist(&self, mut circuit: Circuit) -> Result<Verified, VerifyError> {
        circuit.listing = None;
        let inputs = (0..BITS).map(|i| complement_if(INPUTS[i], circuit.negated_inputs[i]));
        let mut values: Vec<Truth> = inputs.collect();
        for (gate, each) in circuit.gates.iter().enumerate() {
            if let Some(&signal) = each.operands().iter().find(|&&s| s >= values.len()) {
                return Err(VerifyError::LaterSignal { gate, signal });
            }
            if !self.gates.contains(each.op()) {
                return Err(VerifyError::ForeignGate {
                    gate,
                    op: each.op(),
                });
            }
            values.push(each.evaluate(&values));
        }
        let mut outputs = [0; BITS];
        for (bit, signal) in circuit.outputs.into_iter().enumerate() {
            let value = values
                .get(signal)
                .ok_or(VerifyError::MissingOutput { bit, signal })?;
            outputs[bit] = complement_if(*value, circuit.negated_outputs[bit]);
        }
        let (computed, wanted) = (Sbox::from_outputs(outputs), self.sbox);
        if computed != wanted {
            return Err(VerifyError::WrongTable { computed, wanted });
        }
        let negated =
            circuit.negated_inputs.contains(&true) || circuit.negated_outputs.contains(&true);
        if negated && !self.free_not {
            return Err(VerifyError::Negated);
        }
        let ready = output_times(&circuit, self.arrival.map(Some), Some(0)).map(|t| t.unwrap_or(0));
        for (bit, due) in self.due().into_iter().flatten().enumerate() {
            if ready[bit] > due {
                return Err(VerifyError::Late {
                    bit,
                    ready: ready[bit],
                    due,
                });
            }
        }
        Ok(Verified {
            circuit,
            sbox: computed,
            values,
            ready,
        })
    }
}

impl Verified {
    /// The netlist.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// The table that it computes.
    pub fn sbox(&self) -> Sbox {
        self.sbox
    }

    /// The function of every signal.
    pub fn values(&self) -> &[Truth] {
        &self.values
    }

    /// The number of gates. Constants are free.
    pub fn gate_count(&self) -> u32 {
        let gates = self.circuit.gates.iter();
        gates.filter(|gate| gate.op().arity() > 0).count() as u32
    }

    /// The number of gates that are not linear.
    pub fn and_count(&self) -> u32 {
        let gates = self.circuit.gates.iter();
        gates.filter(|gate| !gate.op().is_linear()).count() as u32
    }

    /// Its two-operand code, if it has any.
    pub fn listing(&self) -> Option<&Listing> {
        self.circuit.listing.as_ref()
    }

    /// The length of that code, copies included.
    pub fn instructions(&self) -> Option<u32> {
        Some(self.listing()?.steps.len() as u32)
    }

    /// When each output is ready, given the arrival times that it was verified with.
    pub fn ready(&self) -> [u32; BITS] {
        self.ready
    }

    /// When the last output is ready.
    pub fn depth(&self) -> u32 {
        self.ready.into_iter().max().unwrap_or(0)
    }

    /// `delays()[i][o]` is the longest path from input `i` to output `o`, if there is one.
    pub fn delays(&self) -> [[Option<u32>; BITS]; BITS] {
        std::array::from_fn(|input| {
            let start = std::array::from_fn(|i| (i == input).then_some(0));
            output_times(&self.circuit, start, None)
        })
    }
}
