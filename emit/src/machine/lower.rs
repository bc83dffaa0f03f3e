//! Rewrites a program into the instructions that a machine has.
//!
//! Each instruction takes the first of the machine's rules that matches it; failing that it stays, if the machine has it;
//! failing that it takes a portable rule. What a rule produces is lowered in turn, but never again by a rule that led to
//! it, so lowering ends. Rules come from users, so every value is also simulated on a few samples, and a rule whose two
//! sides differ is refused.

use std::array;
use std::sync::LazyLock;

use super::file::{MAX_RULES, rules_of};
use super::rule::{Bindings, Pattern, Rule};
use super::{Machine, copies};
use crate::ir::{Builder, Instruction, Op, Operand, Program};
use crate::passes::lut3;
use crate::schedule::Lowered;

const MAX_INSTRUCTIONS: usize = 2_000_000;
/// A bound on the length of any schedule, and so on the scheduler's memory.
const MAX_SERIAL_CYCLES: u64 = 5_000_000;

static PORTABLE: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    rules_of(include_str!("portable.toml")).expect("the portable rules are well formed")
});

/// Why a program cannot run on a machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum LowerError {
    #[error("the machine has no `{op}.{}`, and no rule replaces it", if *.constant { "const" } else { "var" })]
    Missing { op: Op, constant: bool },
    #[error("the machine's rule for {rule:?} is wrong: {fault}")]
    Rule { rule: String, fault: String },
    #[error(
        "on this machine the program passes {MAX_INSTRUCTIONS} instructions or {MAX_SERIAL_CYCLES} cycles in series"
    )]
    TooLong,
}

impl Machine {
    /// The same function in this machine's instructions, ready to be scheduled.
    pub fn lower(&self, program: &Program) -> Result<Lowered<'_>, LowerError> {
        let mut lowering = Lowering {
            machine: self,
            source: Builder::reopen(program.clone()),
            nodes: Vec::new(),
            target: Builder::like(program),
        };
        lowering.simulate_new(0);
        for (position, instruction) in program.instructions().iter().enumerate() {
            lowering.target.section_of(instruction);
            lowering.lower(Operand::Result(position as u32))?;
        }
        let outputs: Result<Vec<_>, _> = program
            .outputs()
            .iter()
            .map(|&output| lowering.lower(output))
            .collect();
        let program = copies::insert(self, lowering.target.finish(&outputs?));

        let timing = |instruction: &Instruction| {
            let (op, constant) = (instruction.op, instruction.has_constant());
            self.timing(instruction)
                .ok_or(LowerError::Missing { op, constant })
        };
        let timings = program
            .instructions()
            .iter()
            .map(timing)
            .collect::<Result<Vec<_>, _>>()?;
        if timings
            .iter()
            .map(|timing| u64::from(timing.span()))
            .sum::<u64>()
            > MAX_SERIAL_CYCLES
        {
            return Err(LowerError::TooLong);
        }
        Ok(Lowered {
            machine: self,
            program,
            timings,
        })
    }
}

type Samples = [u32; 8];

/// What is known of one instruction of the source.
struct Node {
    samples: Samples,
    /// The rules that led to it: the machine's, then from bit `MAX_RULES` the portable ones.
    spent_rules: u128,
    lowered: Option<Operand>,
}

struct Lowering<'a> {
    machine: &'a Machine,
    /// The program, followed by all that the rules have produced.
    source: Builder,
    nodes: Vec<Node>,
    target: Builder,
}

impl Lowering<'_> {
    fn lower(&mut self, operand: Operand) -> Result<Operand, LowerError> {
        let Some(position) = operand.producer() else {
            return Ok(operand);
        };
        if let Some(lowered) = self.nodes[position].lowered {
            return Ok(lowered);
        }
        if self.nodes.len() > MAX_INSTRUCTIONS {
            return Err(LowerError::TooLong);
        }
        let lowered = match self.replacement(position)? {
            Some(replacement) => self.lower(replacement)?,
            None => {
                let instruction = self.source.instructions()[position];
                let operands: Result<Vec<_>, _> = instruction
                    .operands()
                    .iter()
                    .map(|&o| self.lower(o))
                    .collect();
                self.target
                    .try_push(instruction.op, &operands?)
                    .map_err(|fault| {
                        // The source was well formed, so a rule has turned a word into a table or a bad index.
                        LowerError::Rule {
                            rule: format!("an operand of {}", instruction.op),
                            fault,
                        }
                    })?
            }
        };
        self.nodes[position].lowered = Some(lowered);
        Ok(lowered)
    }

    /// Appends to the source what the instruction is to be replaced by, if anything.
    fn replacement(&mut self, position: usize) -> Result<Option<Operand>, LowerError> {
        let machine = self.machine;
        let instruction = self.source.instructions()[position];
        let spent = self.nodes[position].spent_rules;
        let is_native = machine.timing(&instruction).is_some();
        let portable = if is_native { &[] } else { &PORTABLE[..] };
        let found = (machine
            .rules
            .iter()
            .enumerate()
            .chain((MAX_RULES..).zip(portable)))
        .filter(|(number, _)| spent >> number & 1 == 0)
        .find_map(|(number, rule)| {
            Some((
                number,
                rule,
                rule.bind(self.source.instructions(), position)?,
            ))
        });

        if let Some((number, rule, bindings)) = found {
            let wrong = |fault: String| LowerError::Rule {
                rule: rule.text.clone(),
                fault,
            };
            let replacement = self.instantiate(&rule.to, &bindings).map_err(wrong)?;
            self.simulate_new(spent | 1 << number);
            if matches!(replacement, Operand::Table(_))
                || self.samples(replacement) != self.nodes[position].samples
            {
                return Err(wrong("its two sides give different values".into()));
            }
            return Ok(Some(replacement));
        }
        // The last bit stands for this built-in rule.
        if let (Op::Lut3, &[a, b, c, Operand::Const(imm)], false, 0) = (
            instruction.op,
            instruction.operands(),
            is_native,
            spent >> 127,
        ) {
            let replacement = lut3::build(&mut self.source, imm as u8, [a, b, c]);
            self.simulate_new(spent | 1 << 127);
            return Ok(Some(replacement));
        }
        Ok(None)
    }

    fn instantiate(&mut self, pattern: &Pattern, bindings: &Bindings) -> Result<Operand, String> {
        match pattern {
            Pattern::Number(number) => Ok(Operand::Const(*number)),
            Pattern::Variable { number, .. } => {
                Ok(bindings[*number].expect("a match binds every variable"))
            }
            Pattern::Call(op, parts) => {
                let operands: Result<Vec<_>, _> = parts
                    .iter()
                    .map(|part| self.instantiate(part, bindings))
                    .collect();
                self.source.try_push(*op, &operands?)
            }
        }
    }

    /// Makes the nodes of the instructions that have none yet.
    fn simulate_new(&mut self, spent_rules: u128) {
        for instruction in &self.source.instructions()[self.nodes.len()..] {
            let (op, operands) = (instruction.op, instruction.operands());
            let operands: [Samples; 4] =
                array::from_fn(|n| operands.get(n).map_or([0; 8], |&o| self.samples(o)));
            let samples = array::from_fn(|lane| {
                let words = operands.map(|samples| samples[lane]);
                // A table holds noise, by byte offset.
                let offset = if op == Op::Load {
                    words[1] << 2
                } else {
                    words[1] & !3
                };
                op.apply(words).unwrap_or_else(|| noise(!words[0], offset))
            });
            self.nodes.push(Node {
                samples,
                spent_rules,
                lowered: None,
            });
        }
    }

    fn samples(&self, operand: Operand) -> Samples {
        match operand {
            Operand::Input(number) => array::from_fn(|lane| {
                if lane == 0 {
                    0
                } else {
                    noise(number, lane as u32)
                }
            }),
            Operand::Result(position) => self.nodes[position as usize].samples,
            Operand::Const(word) | Operand::Table(word) => [word; 8],
        }
    }
}

fn noise(a: u32, b: u32) -> u32 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (u64::from(a) << 32 | u64::from(b))
        .wrapping_add(1)
        .wrapping_mul(ODD);
    ((mixed ^ mixed >> 29).wrapping_mul(ODD) >> 32) as u32
}
