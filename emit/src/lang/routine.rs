//! One circuit made ready for a printer: lowered, put in registers if need be, checked again, and described.

use gatesmith_sboxes::{BITS, Circuit, Op, Problem, Verified};
use minijinja::{Value, context};

use super::allocate::allocate;
use super::code::Code;
use super::language::all_gates;
use super::lower::{Lowering, with_nots};
use super::names::Names;
use super::{Error, Language, Options, Style};
use crate::c::comment_text;

/// What all the circuits of a file share.
pub(super) struct Job<'a> {
    pub(super) language: &'a Language,
    pub(super) options: &'a Options,
    pub(super) names: &'a Names,
    pub(super) lowering: Lowering,
    /// The type of a word.
    pub(super) word: &'a str,
}

pub(super) struct Routine<'a> {
    pub(super) name: &'a str,
    pub(super) label: &'a str,
    pub(super) given: &'a Verified,
    /// What the printed form counts and how it differs from the given one, where that is worth saying.
    figures: Option<String>,
    /// Whether the language made it change.
    pub(super) is_changed: bool,
}

/// Code in registers, and the names that they have in a macro.
pub(super) struct InRegisters {
    pub(super) code: Code,
    pub(super) names: Vec<String>,
}

impl InRegisters {
    /// Where the inputs and outputs are.
    pub(super) fn places(&self) -> String {
        let outputs = self.code.outputs.map(|register| &*self.names[register]);
        format!(
            "in, low bit first: {}; out, low bit first: {}",
            self.names[..BITS].join(", "),
            outputs.join(", ")
        )
    }
}

impl<'a> Routine<'a> {
    pub(super) fn new(name: &'a str, label: &'a str, given: &'a Verified) -> Self {
        Routine {
            name,
            label,
            given,
            figures: None,
            is_changed: false,
        }
    }

    /// The gate types that the language lacks, as a list.
    fn lacking(&self, job: &Job) -> Option<String> {
        let is_used = |op: &Op| {
            self.given
                .circuit()
                .gates
                .iter()
                .any(|gate| gate.op() == *op)
        };
        let lacking = all_gates()
            .iter()
            .filter(is_used)
            .filter(|&op| !job.language.repertoire().contains(op));
        Some(lacking.map(Op::name).collect::<Vec<_>>().join("/")).filter(|list| !list.is_empty())
    }

    /// Lowers a form of the given circuit, and verifies the result.
    pub(super) fn lower(&mut self, job: &Job, circuit: &Circuit) -> Verified {
        let mut problem = Problem::new(self.given.sbox());
        (problem.gates, problem.free_not) = (job.language.repertoire(), true);
        let lowered = problem.verify(job.lowering.apply(circuit));
        let lowered = lowered
            .unwrap_or_else(|fault| panic!("lowering is at fault in {}: {fault}", self.name));
        let count = lowered.gate_count() as usize + free_nots(circuit);
        self.figures = self
            .lacking(job)
            .map(|gates| format!("{count} operations with {gates} lowered"));
        self.is_changed = self.figures.is_some();
        lowered
    }

    /// The circuit in the language's gates, with any free NOTs written out.
    pub(super) fn netlist(&mut self, job: &Job) -> Circuit {
        self.lower(job, &with_nots(self.given.circuit()))
            .circuit()
            .clone()
    }

    /// The listing if the language can print it, or else the gates in registers: at most `limit` if that can be done.
    pub(super) fn in_registers(&mut self, job: &Job, limit: usize) -> Result<InRegisters, Error> {
        let (language, options) = (job.language, job.options);
        let has_not = language.ops.contains_key(&Op::Not);
        let mut names: Vec<String> = job
            .names
            .inputs
            .iter()
            .chain(options.temps.iter().flatten())
            .cloned()
            .collect();
        let limit = if options.temps.is_some() {
            limit.min(names.len())
        } else {
            limit
        };
        let mut how = String::new();
        let mut code = Code::listed(self.given, language).unwrap_or_else(|| {
            let netlist = self.netlist(job);
            how.extend(
                self.lacking(job)
                    .map(|gates| format!(" with {gates} lowered")),
            );
            if self.given.listing().is_some() {
                how += ", in place of a listing that does not suit this language";
                self.is_changed = true;
            }
            let needs_ones = !has_not && netlist.gates.iter().any(|gate| gate.op() == Op::Not);
            allocate(
                &netlist,
                &|op| language.tie(op),
                limit - usize::from(needs_ones),
            )
        });

        if options.temps.is_none() {
            // The names of outputs that are not inputs become the first of the other registers.
            names.extend(
                options
                    .outputs
                    .iter()
                    .flatten()
                    .filter(|name| !job.names.inputs.contains(name))
                    .cloned(),
            );
        }
        if let Some(outputs) = &options.outputs {
            let mut targets = [0; BITS];
            for (target, name) in targets.iter_mut().zip(outputs) {
                *target = names
                    .iter()
                    .position(|own| own == name)
                    .ok_or_else(|| Error::NotARegister(name.clone()))?;
            }
            code.move_outputs(targets);
        }
        if !has_not {
            code.xor_for_not();
        }
        assert_eq!(
            code.table(),
            self.given.sbox(),
            "register allocation is at fault in {}",
            self.name
        );

        let needed = code.registers();
        // Only a function has a stack to spill to.
        if needed > limit && options.style != Style::Function {
            return Err(Error::Registers {
                label: self.label.into(),
                needed,
                allowed: limit,
            });
        }
        names.extend(
            job.names
                .fresh("r", names.len())
                .take(needed.saturating_sub(names.len())),
        );
        self.figures = Some(format!(
            "{} instructions in {needed} registers{how}",
            code.steps.len()
        ));
        Ok(InRegisters { code, names })
    }

    /// A line about the circuit, after its label.
    pub(super) fn summary(&self) -> String {
        let nots = if free_nots(self.given.circuit()) > 0 {
            ", and the NOTs that the search took as free"
        } else {
            ""
        };
        let figures = self
            .figures
            .as_ref()
            .map(|figures| format!("; {figures}"))
            .unwrap_or_default();
        format!(
            "table {}, {} gates{nots}{figures}",
            self.given.sbox(),
            self.given.gate_count()
        )
    }

    /// What every template knows about a circuit. Ask for it once the circuit has its printed form.
    pub(super) fn context(&self) -> Value {
        context! {
            name => self.name,
            summary => format!("{}: {}", comment_text(self.label), self.summary()),
            table => self.given.sbox().to_string(),
            entries => self.given.sbox().entries(),
            planes => self.given.sbox().outputs().map(|plane| format!("{plane:#06x}")),
        }
    }
}

impl Job<'_> {
    /// Fills in the template of a whole file.
    pub(super) fn render(&self, template: &str, values: Value) -> String {
        let values = context! {
            command => comment_text(&self.options.command),
            self_test => self.options.self_test,
            word => self.word,
            flags => self.language.flags,
            ..values
        };
        crate::render(self.language.name(), template, &values)
    }

    /// The name of every signal: those of the inputs, then new ones.
    pub(super) fn signals(
        &self,
        inputs: impl IntoIterator<Item = String>,
        stem: &str,
        circuit: &Circuit,
    ) -> Vec<String> {
        inputs
            .into_iter()
            .chain(self.names.fresh(stem, 0).take(circuit.gates.len()))
            .collect()
    }
}

/// Whether a gate or an output reads the signal.
pub(super) fn is_read(circuit: &Circuit, signal: usize) -> bool {
    circuit.outputs.contains(&signal)
        || circuit
            .gates
            .iter()
            .any(|gate| gate.operands().contains(&signal))
}

fn free_nots(circuit: &Circuit) -> usize {
    circuit
        .negated_inputs
        .iter()
        .chain(&circuit.negated_outputs)
        .filter(|&&not| not)
        .count()
}
