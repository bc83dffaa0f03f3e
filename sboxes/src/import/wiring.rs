//! Makes a verified circuit of a unit that ran, by settling its inputs and outputs.

use std::collections::HashMap;

use super::hints::Hints;
use super::infer::Candidates;
use super::ports::Outputs;
use super::trace::Id;
use super::{Code, Fault, ImportOptions, MAX_GATES, SourceCircuit, in_place};
use crate::read::error::{excerpt, some_of};
use crate::{BITS, Circuit, GateSet, Op, Outcome, Problem, Sbox, Truth, names};

pub(super) struct Wiring<'w> {
    options: &'w ImportOptions,
    /// The file in lower case, and whether it mentions each cipher that was looked for.
    text: String,
    mentions: HashMap<&'static str, bool>,
}

fn four<T: Copy + Default>(values: impl Iterator<Item = T>) -> [T; BITS] {
    let mut four = [T::default(); BITS];
    four.iter_mut()
        .zip(values)
        .for_each(|(slot, value)| *slot = value);
    four
}

/// The gates of the classic set and all that the circuit uses; or `lut3`, if it uses no other.
fn gate_set(circuit: &Circuit) -> GateSet {
    let steps = circuit
        .listing
        .iter()
        .flat_map(|listing| &listing.steps)
        .filter_map(|step| step.op);
    let used: GateSet = circuit
        .gates
        .iter()
        .map(|gate| gate.op())
        .chain(steps)
        .collect();
    match used.iter().eq([Op::Lut3]) {
        true => used,
        false => used.iter().chain(GateSet::CLASSIC.iter()).collect(),
    }
}

impl<'w> Wiring<'w> {
    pub fn new(text: &str, options: &'w ImportOptions) -> Self {
        Self {
            options,
            text: text.to_ascii_lowercase(),
            mentions: HashMap::new(),
        }
    }

    /// The unit's circuit, and whether it is plainly an S-box rather than, say, a copy of four words.
    pub fn circuit(
        &mut self,
        codes: Vec<Code>,
        comments: &[(u32, String)],
        label: &str,
        line: u32,
    ) -> Result<(SourceCircuit, bool), Fault> {
        let hints = Hints::new(comments);
        let tables = [self.options.tables.clone(), hints.tables()].concat();
        let is_assembly = codes.iter().any(|code| code.is_assembly);
        let mut readings = Vec::new();
        for mut code in codes {
            code.trace.line = line;
            readings.push(self.wire_copies(code, &hints, &tables, label));
        }
        // Of two readings, the right one makes a wanted table, or at least a permutation.
        let table = |reading: &Result<(SourceCircuit, bool), Fault>| {
            reading
                .as_ref()
                .ok()
                .map(|(circuit, _)| circuit.result.problem.sbox)
        };
        let merit =
            |reading| table(reading).map(|sbox| (tables.contains(&sbox), sbox.inverse().is_some()));
        if let [usual, other] = &readings[..] {
            if merit(other) > merit(usual) {
                readings.swap(0, 1);
            } else if merit(other) == merit(usual) && table(other) != table(usual) && !is_assembly {
                return Err(Fault {
                    line,
                    cause: "'+' may be XOR or OR; give the table with --sbox, or write xor or or"
                        .to_owned(),
                });
            }
        }
        readings.swap_remove(0)
    }

    /// Code that runs one box on several sets of words at once counts as one of those copies.
    fn wire_copies(
        &mut self,
        code: Code,
        hints: &Hints,
        tables: &[Sbox],
        label: &str,
    ) -> Result<(SourceCircuit, bool), Fault> {
        let copies = if self.options.inputs.is_none() {
            code.copies()
        } else {
            Vec::new()
        };
        let copies: Result<Vec<_>, _> = copies
            .into_iter()
            .map(|copy| self.wire(copy, hints, tables, label))
            .collect();
        match copies {
            Ok(mut copies)
                if !copies.is_empty()
                    && copies
                        .iter()
                        .all(|(copy, _)| copy.result.problem == copies[0].0.result.problem) =>
            {
                let remark = format!(
                    "it interleaves {} copies; the figures are those of the first",
                    copies.len()
                );
                copies[0].0.remarks.push(remark);
                Ok(copies.swap_remove(0))
            }
            _ => self.wire(code, hints, tables, label),
        }
    }

    fn wire(
        &mut self,
        mut code: Code,
        hints: &Hints,
        tables: &[Sbox],
        label: &str,
    ) -> Result<(SourceCircuit, bool), Fault> {
        if code.trace.gates().count() > MAX_GATES {
            return Err(code.trace.too_large());
        }
        if code.trace.writes.is_empty() && code.inputs.is_none() && tables.is_empty() {
            return Err(code.trace.fault("it assigns nothing"));
        }
        let (inputs, are_certain) = code.find_inputs(self.options.inputs.as_deref(), hints)?;
        let input_ids = four(inputs.iter().map(|input| code.trace.initial(input)));
        let (truths, trace) = (code.trace.truths(input_ids), &code.trace);
        let ids = |places: &[String]| -> [Id; BITS] {
            four(places.iter().filter_map(|place| trace.value(place)))
        };
        let table = |places: &[String]| Sbox::from_outputs(ids(places).map(|id| truths[id]));
        let candidates = |places| {
            Candidates::new(
                <[String]>::iter(places)
                    .filter_map(|place| Some((place, truths[trace.value(place)?])))
                    .collect::<Vec<(_, Truth)>>(),
            )
        };
        let mut remarks: Vec<String> = trace.remarks.iter().cloned().collect();
        let found = code.find_outputs(&inputs, self.options.outputs.as_deref(), hints);
        let (outputs, is_inferred, are_apart) = match &found {
            Err(_) if !are_certain => return Err(code.too_few_inputs()),
            Err(fault) => return Err(fault.clone()),
            Ok(Outputs::Stated(outputs)) => {
                let order = tables
                    .iter()
                    .find_map(|wanted| candidates(outputs).holding(wanted.outputs()));
                let is_unknown = tables.is_empty() && table(outputs).identify().is_none();
                let known = || {
                    candidates(outputs)
                        .known()
                        .pop()
                        .filter(|_| is_unknown)
                        .map(|(_, order)| order)
                };
                if let Some(order) = order
                    .or_else(known)
                    .filter(|_| !tables.contains(&table(outputs)))
                {
                    remarks.push(format!(
                        "it would compute {} with --wires-out {}",
                        table(&order)
                            .identify()
                            .unwrap_or_else(|| table(&order).to_string()),
                        order.join(",")
                    ));
                }
                (
                    outputs.clone(),
                    false,
                    !outputs.iter().any(|output| inputs.contains(output)),
                )
            }
            Ok(Outputs::Open {
                places,
                guess,
                is_safe,
            }) => {
                let candidates = candidates(places);
                let wanted = tables.contains(&table(guess)).then(|| guess.clone());
                let wanted = wanted.or_else(|| {
                    tables
                        .iter()
                        .find_map(|wanted| candidates.holding(wanted.outputs()))
                });
                if wanted.is_none() && !are_certain {
                    return Err(code.too_few_inputs());
                }
                let is_known = *is_safe && names::short_name(&table(guess)).is_some();
                let known = || {
                    if is_known {
                        Ok(Some(guess.clone()))
                    } else {
                        self.known(&candidates, &code)
                    }
                };
                let outputs = match wanted.map_or_else(known, |wanted| Ok(Some(wanted)))? {
                    Some(outputs) => outputs,
                    None if *is_safe
                        && (self.options.tables.is_empty() || table(guess).inverse().is_some()) =>
                    {
                        remarks.push(
                            "it does not state its outputs; if they are others, give --wires-out"
                                .to_owned(),
                        );
                        guess.clone()
                    }
                    None => {
                        remarks.push("no four of its variables hold a wanted table; these outputs come nearest".to_owned());
                        let cause = "it does not say where it leaves its outputs, and no four of its variables hold a known S-box; \
                                     give the table with --sbox, or the outputs with --wires-out";
                        candidates
                            .nearest(&self.options.tables)
                            .ok_or_else(|| trace.fault(cause))?
                    }
                };
                let is_inferred = outputs != *guess || !is_safe;
                (outputs, is_inferred, false)
            }
        };
        let (sbox, output_ids) = (table(&outputs), ids(&outputs));
        if !are_certain && !are_apart && !tables.contains(&sbox) {
            return Err(code.too_few_inputs());
        }
        if let Some(stray) = outputs
            .iter()
            .zip(output_ids)
            .find(|(_, id)| trace.gate_at(*id).is_none() && !input_ids.contains(id))
        {
            return Err(trace.fault(format!(
                "the output {} is not computed from the inputs",
                excerpt(stray.0)
            )));
        }
        match trace.dead_gates(&output_ids) {
            0 => {}
            dead => remarks.push(format!("no output depends on {dead} of its gates")),
        }
        let mut circuit = trace.circuit(input_ids, output_ids);
        circuit.listing = in_place::listing(trace, input_ids, output_ids);
        let is_nonlinear = circuit.gates.iter().any(|gate| !gate.op().is_linear());
        let is_plain = tables.contains(&sbox)
            || code.inputs.is_some()
            || is_nonlinear && are_certain && (code.outputs.is_some() || code.changed().len() >= 3);
        let name =
            names::short_name(&sbox).or(Some(excerpt(label)).filter(|label| !label.is_empty()));
        let mut result = Outcome::new(name, Problem::new(sbox));
        result.problem.gates = gate_set(&circuit);
        result.circuit = Some(
            result
                .problem
                .verify(circuit)
                .map_err(|cause| trace.fault(cause.to_string()))?,
        );
        let (label, line) = (excerpt(label), trace.line);
        Ok((
            SourceCircuit {
                result,
                label,
                line,
                inputs,
                outputs,
                is_inferred,
                remarks,
            },
            is_plain,
        ))
    }

    /// The outputs that make a known S-box. Between several, the cipher that the file mentions decides.
    fn known(
        &mut self,
        candidates: &Candidates,
        code: &Code,
    ) -> Result<Option<Vec<String>>, Fault> {
        let mut found = candidates.known();
        let all: Vec<String> = found
            .iter()
            .map(|(name, places)| format!("{name} (in {})", places.join(",")))
            .collect();
        if found.len() > 1 {
            found.retain(|(name, _)| {
                let cipher = name
                    .rsplit_once("-s")
                    .map_or(name.split('-').next().unwrap_or(name), |(cipher, _)| cipher);
                *self
                    .mentions
                    .entry(cipher)
                    .or_insert_with(|| self.text.contains(cipher))
            });
        }
        match found.len() {
            1 => Ok(found.pop().map(|(_, places)| places)),
            _ if all.is_empty() => Ok(None),
            _ => Err(code.trace.fault(format!("by the choice of its outputs it computes {}; give the table with --sbox, or the outputs with --wires-out", some_of(&all)))),
        }
    }
}
