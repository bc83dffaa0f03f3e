//! Checks ordered and allocated code against its program, sharing nothing with the allocator.
//!
//! Both are run on symbols. Equal expressions get equal numbers, so the code is right for all inputs if each output slot
//! ends with the number of the program's output.

use std::collections::HashMap;

use super::{Isa, Kernel, Place, Source, Step, table_start};
use crate::ir::{Op, Operand, Program};

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Term {
    /// What a place holds on entry.
    Initial(Place),
    LookUp {
        table: u32,
        index: usize,
    },
    Apply(Op, Vec<usize>, Option<u32>),
}

#[derive(Default)]
struct Terms(HashMap<Term, usize>);

impl Terms {
    fn number(&mut self, term: Term) -> usize {
        let next = self.0.len();
        *self.0.entry(term).or_insert(next)
    }

    /// Numbers an operation, alike for every order of operands that means the same.
    fn apply(&mut self, op: Op, mut operands: Vec<usize>, immediate: Option<u32>) -> usize {
        if op.commutes() {
            operands.sort_unstable();
        }
        match (op, immediate) {
            (Op::Mov | Op::Load, _) => operands[0],
            (Op::Lut3, Some(table)) => {
                let mut sorted = operands.clone();
                sorted.sort_unstable();
                let column = |n: usize| {
                    [0xf0, 0xcc, 0xaa][sorted.partition_point(|&other| other < operands[n])]
                };
                let table = op
                    .apply([column(0), column(1), column(2), table])
                    .map(|word| word & 255);
                self.number(Term::Apply(op, sorted, table))
            }
            _ => self.number(Term::Apply(op, operands, immediate)),
        }
    }
}

/// The error is a sentence about the first fault.
pub(super) fn check(kernel: &Kernel, program: &Program) -> Result<(), String> {
    let mut terms = Terms::default();
    let wanted = outputs(program, kernel.isa, &mut terms);
    let mut registers = vec![None; kernel.isa.registers() - kernel.reserved.count()];
    let mut slots: Vec<Option<usize>> = (0..kernel.slots().max(program.inputs()))
        .map(|slot| {
            (slot < program.inputs()).then(|| terms.number(Term::Initial(Place::Slot(slot))))
        })
        .collect();
    for (number, step) in kernel.steps.iter().enumerate() {
        let fault = |what: &str| format!("step {number}, {step:?}, {what}");
        let mut read = |source: Source| {
            let register = |number: usize| registers.get(number).copied().flatten();
            let term = match source {
                Source::Register(number) => register(number),
                Source::Indexed {
                    table,
                    register: number,
                } => register(number).map(|index| terms.number(Term::LookUp { table, index })),
                Source::Place(Place::Slot(slot)) => slots.get(slot).copied().flatten(),
                Source::Place(place) => Some(terms.number(Term::Initial(place))),
                Source::Immediate(_) => None,
            };
            term.ok_or_else(|| fault("reads what was never written"))
        };
        let (term, target) = match step {
            Step::Load { to, from } => (read(Source::Place(*from))?, registers.get_mut(*to)),
            Step::Store { slot, from } => (read(Source::Register(*from))?, slots.get_mut(*slot)),
            Step::Compute { op, to, from } => {
                let (words, immediate) = match &from[..] {
                    [words @ .., Source::Immediate(immediate)] => (words, Some(*immediate)),
                    words => (words, None),
                };
                let misplaced = |(position, source): (usize, &Source)| match *source {
                    Source::Place(place) => !kernel.isa.reads_directly(*op, position, place),
                    Source::Indexed { .. } => position + 1 != from.len(),
                    _ => false,
                };
                let overwritten = kernel.isa.overwritten(*op, immediate.is_some());
                if overwritten.is_some_and(|position| from[position] != Source::Register(*to))
                    || from.iter().enumerate().any(misplaced)
                {
                    return Err(fault("cannot be encoded"));
                }
                let operands = words
                    .iter()
                    .map(|&source| read(source))
                    .collect::<Result<_, _>>()?;
                (
                    terms.apply(*op, operands, immediate),
                    registers.get_mut(*to),
                )
            }
        };
        *target.ok_or_else(|| fault("writes out of range"))? = Some(term);
    }
    match (0..wanted.len()).find(|&slot| slots.get(slot) != Some(&Some(wanted[slot]))) {
        Some(slot) => Err(format!("output {slot} is wrong")),
        None => Ok(()),
    }
}

fn outputs(program: &Program, isa: Isa, terms: &mut Terms) -> Vec<usize> {
    let mut results = Vec::new();
    let read = |terms: &mut Terms, results: &[usize], operand: Operand| match operand {
        Operand::Input(number) => terms.number(Term::Initial(Place::Slot(number as usize))),
        Operand::Result(position) => results[position as usize],
        Operand::Const(word) | Operand::Table(word) => {
            terms.number(Term::Initial(Place::Const(word)))
        }
    };
    for instruction in program.instructions() {
        let operands = instruction.operands();
        let mut words: Vec<_> = operands
            .iter()
            .map(|&operand| read(terms, &results, operand))
            .collect();
        let last = operands[words.len() - 1].constant();
        results.push(match (instruction.op, operands[0], last) {
            (_, Operand::Table(table), Some(index)) => terms.number(Term::Initial(Place::Table(
                table_start(program.tables(), table) + index,
            ))),
            (_, Operand::Table(table), None) => terms.number(Term::LookUp {
                table,
                index: words[1],
            }),
            (Op::Rotl, _, Some(bits)) if isa.shuffles() => {
                words[1] = terms.number(Term::Initial(Place::Shuffle(bits)));
                terms.apply(Op::Rotl, words, None)
            }
            (op @ (Op::Shl | Op::Shr | Op::Rotl | Op::Sri | Op::Lut3 | Op::Byte), _, Some(_))
                if !isa.counts_in_register(op) =>
            {
                words.pop();
                terms.apply(op, words, last)
            }
            (op, ..) => terms.apply(op, words, None),
        });
    }
    program
        .outputs()
        .iter()
        .map(|&output| read(terms, &results, output))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::{Order, select::select};
    use super::*;
    use crate::Builder;

    /// More live values than any instruction set has registers.
    fn crowded() -> Program {
        let mut builder = Builder::new(40);
        let mut x: Vec<_> = (0..40).map(|number| builder.input(number)).collect();
        for step in 0..120 {
            let [a, b, c] = [0, 7, 18].map(|offset| x[(step + offset) % 40]);
            let mixed = builder.push(Op::Lut3, &[b, c, a, 0xd2.into()]);
            x[step % 40] = builder.push(Op::Rotl, &[mixed, 8.into()]);
        }
        builder.finish(&x)
    }

    #[test]
    fn a_missing_step_or_a_wrong_operand_is_noticed() {
        for isa in [Isa::Bmi, Isa::Sse2, Isa::Avx2, Isa::Avx512] {
            let program = select(&crowded(), isa).unwrap();
            let good = Kernel::compile(
                "f",
                &crowded(),
                isa,
                Order {
                    window: 8,
                    width: 4,
                    urgent_first: false,
                },
            )
            .unwrap();
            assert!(good.slots() > 40, "nothing was spilled");
            for number in (0..good.steps.len()).step_by(3) {
                let mut bad = good.clone();
                match &mut bad.steps[number] {
                    Step::Compute {
                        op: Op::Lut3, from, ..
                    } => from.swap(1, 2),
                    Step::Compute {
                        op: op @ Op::Xor, ..
                    } => *op = Op::Or,
                    _ => drop(bad.steps.remove(number)),
                }
                assert!(
                    check(&bad, &program).is_err(),
                    "{isa:?}: {:?}",
                    good.steps[number]
                );
            }
        }
    }
}
