//! Assembly for the GNU assembler and Clang: a function that C can call, or a macro on the caller's registers.

use gatesmith_sboxes::{BITS, INPUTS};
use minijinja::context;
use serde::{Deserialize, Deserializer};

use super::code::{Code, Value};
use super::language::fill;
use super::routine::{Job, Routine};
use super::{Error, Style};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Architecture {
    #[serde(rename = "x86-64")]
    X86,
    Aarch64,
    Thumb2,
    Riscv,
}

/// A calling convention, and the instructions that are not gates.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Machine {
    architecture: Architecture,
    #[serde(default)]
    directives: Vec<String>,
    /// The registers that point to the argument and to the stack.
    array: String,
    stack: String,
    copy: String,
    /// Move the stack pointer by up to `max_frame` bytes.
    reserve: String,
    release: String,
    max_frame: usize,
    /// The last of a word's registers belong to the caller. These are their full names.
    #[serde(default, deserialize_with = "register_list")]
    saved: Vec<String>,
    #[serde(default)]
    push: String,
    #[serde(default)]
    pop: String,
    leave: Vec<String>,
    /// The default comes first.
    pub(super) words: Vec<Word>,
}

/// The registers of one width.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Word {
    /// Its type in C.
    pub(super) name: String,
    bytes: usize,
    #[serde(deserialize_with = "register_list")]
    registers: Vec<String>,
    /// Their names in loads and stores, where those differ.
    #[serde(default, deserialize_with = "register_list")]
    in_transfers: Vec<String>,
    load: String,
    store: String,
}

/// Reads `v0..2.16b r7` as `v0.16b`, `v1.16b`, `v2.16b` and `r7`.
fn register_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let range = |text: &str| -> Option<Vec<String>> {
        let (head, tail) = text.split_once("..")?;
        let (stem, first) = head.split_at(head.find(|letter: char| letter.is_ascii_digit())?);
        let (last, suffix) = tail.split_at(tail.find('.').unwrap_or(tail.len()));
        Some(
            (first.parse::<u8>().ok()?..=last.parse().ok()?)
                .map(|number| format!("{stem}{number}{suffix}"))
                .collect(),
        )
    };
    let list = String::deserialize(deserializer)?;
    Ok(list
        .split(' ')
        .flat_map(|text| range(text).unwrap_or_else(|| vec![text.into()]))
        .collect())
}

impl Machine {
    fn self_test(&self) -> &'static str {
        match self.architecture {
            Architecture::X86 => include_str!("../../templates/lang/self_test-x86-64.s.j2"),
            Architecture::Aarch64 => include_str!("../../templates/lang/self_test-aarch64.s.j2"),
            Architecture::Thumb2 => include_str!("../../templates/lang/self_test-thumb2.s.j2"),
            Architecture::Riscv => include_str!("../../templates/lang/self_test-riscv.s.j2"),
        }
    }

    /// Whether a function or macro of this name would be taken for an instruction or a register that is printed here.
    pub(super) fn reserves(&self, name: &str) -> bool {
        let of_words = self
            .words
            .iter()
            .flat_map(|word| word.registers.iter().chain([&word.load, &word.store]));
        let own = [
            &self.array,
            &self.stack,
            &self.copy,
            &self.reserve,
            &self.release,
            &self.push,
            &self.pop,
        ];
        let lines = own
            .into_iter()
            .chain(&self.leave)
            .chain(of_words)
            .map(String::as_str)
            .chain(self.self_test().lines());
        lines
            .filter_map(|line| line.split_whitespace().next())
            .any(|word| word.eq_ignore_ascii_case(name))
    }
}

/// An instruction, with its mnemonic in a column of its own.
fn aligned(instruction: &str) -> String {
    match instruction.split_once(' ') {
        Some((mnemonic, operands)) => format!("{mnemonic:<7} {operands}"),
        None => instruction.into(),
    }
}

struct Printer<'a> {
    job: &'a Job<'a>,
    machine: &'a Machine,
    word: &'a Word,
}

impl Printer<'_> {
    fn instruction(&self, register: usize, value: Value, name: impl Fn(usize) -> String) -> String {
        let pattern = match value {
            Value::Copy(source) => fill(&self.machine.copy, &[("a", &name(source))]),
            Value::Gate(gate) => self.job.language.spell(&gate, &name),
        };
        aligned(&fill(&pattern, &[("d", &name(register))]))
    }

    fn transfer(&self, pattern: &str, register: usize, base: &str, slot: usize) -> String {
        let register = self
            .word
            .in_transfers
            .get(register)
            .unwrap_or(&self.word.registers[register]);
        aligned(&fill(
            pattern,
            &[
                ("register", register),
                ("base", base),
                ("offset", &(slot * self.word.bytes).to_string()),
            ],
        ))
    }

    /// How many of the code's registers are the machine's. If it has too few, the rest are on the stack, and three stay free
    /// to hold an instruction's operands.
    fn kept(&self, code: &Code) -> usize {
        let count = self.word.registers.len();
        if code.registers() <= count {
            count
        } else {
            count - 3
        }
    }

    fn body(&self, code: &Code) -> Vec<String> {
        let (kept, stack) = (self.kept(code), &self.machine.stack);
        let mut lines = Vec::new();
        for &(register, value) in &code.steps {
            let mut spilled = match value {
                Value::Copy(source) => vec![source],
                Value::Gate(gate) => gate.operands().to_vec(),
            };
            spilled.retain(|&operand| operand >= kept);
            spilled.sort_unstable();
            spilled.dedup();
            let real = |own: usize| {
                if own < kept {
                    own
                } else {
                    kept + spilled.binary_search(&own).unwrap_or(0)
                }
            };
            lines.extend(spilled.iter().map(|&operand| {
                self.transfer(&self.word.load, real(operand), stack, operand - kept)
            }));
            lines.push(self.instruction(register, value, |own| {
                self.word.registers[real(own)].clone()
            }));
            lines.extend(
                register
                    .checked_sub(kept)
                    .map(|slot| self.transfer(&self.word.store, real(register), stack, slot)),
            );
        }
        lines
    }

    /// The lines of `void name(word x[4])` around a body that runs `code`, or `None` if its frame would be too large.
    fn function(&self, code: &Code, body: Vec<String>) -> Option<Vec<String>> {
        let (machine, word, kept) = (self.machine, self.word, self.kept(code));
        let frame = (code.registers().saturating_sub(kept) * word.bytes).next_multiple_of(16);
        let adjust = |pattern: &str| {
            (frame > 0).then(|| aligned(&fill(pattern, &[("bytes", &frame.to_string())])))
        };
        let unused = word.registers.len().saturating_sub(code.registers());
        let saved = &machine.saved[..machine.saved.len().saturating_sub(unused)];
        let each = |pattern: &str| {
            let lines = saved.iter().map(|name| {
                aligned(&fill(
                    pattern,
                    &[("each", name), ("all", &saved.join(", "))],
                ))
            });
            lines
                .take(if pattern.contains("{all}") {
                    1
                } else {
                    saved.len()
                })
                .collect::<Vec<_>>()
        };

        let mut lines = each(&machine.push);
        lines.extend(adjust(&machine.reserve));
        lines.extend((0..BITS).map(|bit| self.transfer(&word.load, bit, &machine.array, bit)));
        lines.push(String::new());
        lines.extend(body);
        lines.push(String::new());
        for (bit, register) in code.outputs.into_iter().enumerate() {
            lines.extend(
                register
                    .checked_sub(kept)
                    .map(|slot| self.transfer(&word.load, kept, &machine.stack, slot)),
            );
            lines.push(self.transfer(&word.store, register.min(kept), &machine.array, bit));
        }
        lines.extend(adjust(&machine.release));
        lines.extend(each(&machine.pop).into_iter().rev());
        lines.extend(machine.leave.iter().map(|line| aligned(line)));
        (frame <= machine.max_frame).then_some(lines)
    }
}

pub(super) fn print(job: &Job, routines: &mut [Routine]) -> Result<String, Error> {
    let machine = job
        .language
        .machine
        .as_ref()
        .expect("assembly has a machine");
    let word = machine
        .words
        .iter()
        .find(|word| word.name == job.word)
        .expect("the word was checked");
    let printer = Printer { job, machine, word };
    let is_macro = job.options.style != Style::Function;
    let mut contexts = Vec::new();
    for (number, routine) in routines.iter_mut().enumerate() {
        let registers = routine.in_registers(job, word.registers.len())?;
        let (code, parameters) = (&registers.code, &registers.names);
        let parameter = |register: usize| format!("\\{}", parameters[register]);
        let in_macro: Vec<String> = code
            .steps
            .iter()
            .map(|&(register, value)| printer.instruction(register, value, parameter))
            .collect();
        // A macro's self-test uses it in a function of its own.
        let (function, body) = match is_macro {
            true => {
                let arguments: Vec<&str> = word
                    .registers
                    .iter()
                    .take(parameters.len())
                    .map(String::as_str)
                    .collect();
                (
                    format!("self_test_{number}"),
                    vec![format!("{} {}", routine.name, arguments.join(", "))],
                )
            }
            false => (routine.name.to_owned(), printer.body(code)),
        };
        let lines = printer
            .function(code, body)
            .ok_or_else(|| Error::Registers {
                label: routine.label.into(),
                needed: code.registers(),
                allowed: printer.kept(code) + machine.max_frame / word.bytes,
            })?;
        contexts.push(context! {
            function, lines, in_macro, parameters,
            places => registers.places(),
            offset => number * BITS * word.bytes,
            ..routine.context()
        });
    }
    let values = context! {
        bytes => contexts.len() * BITS * word.bytes,
        routines => contexts,
        is_macro,
        word_bytes => word.bytes,
        register => word.registers[0],
        directives => machine.directives,
        planes => INPUTS.map(|plane| format!("{plane:#06x}")),
    };
    let main = job.render(machine.self_test(), values.clone());
    Ok(job.render(
        include_str!("../../templates/lang/sboxes.s.j2"),
        context! { main, ..values },
    ))
}
