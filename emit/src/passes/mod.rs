//! Rewrites of a program that keep its meaning.

mod balance;
pub(crate) mod lut3;

pub use balance::balance_xors;

use crate::ir::{Builder, Instruction, MAX_OPERANDS, Op, Operand, Program};

/// Copies a program through `replace`, which is given each instruction's position and its operands in the new program.
pub(crate) fn rewrite(
    program: &Program,
    mut replace: impl FnMut(&mut Builder, usize, &Instruction, &[Operand]) -> Operand,
) -> Program {
    let mut builder = Builder::like(program);
    let mut results: Vec<Operand> = Vec::with_capacity(program.instructions().len());
    let translate = |results: &[Operand], old: Operand| {
        old.producer().map_or(old, |position| results[position])
    };
    for (position, instruction) in program.instructions().iter().enumerate() {
        let mut operands = [Operand::Const(0); MAX_OPERANDS];
        for (new, &old) in operands.iter_mut().zip(instruction.operands()) {
            *new = translate(&results, old);
        }
        builder.section_of(instruction);
        results.push(replace(
            &mut builder,
            position,
            instruction,
            &operands[..instruction.op.arity()],
        ));
    }
    let outputs: Vec<_> = program
        .outputs()
        .iter()
        .map(|&output| translate(&results, output))
        .collect();
    builder.finish(&outputs)
}

/// Replaces each `lut3` by and, or, xor and not.
pub(crate) fn expand_lut3(program: &Program) -> Program {
    rewrite(program, |builder, _, instruction, operands| {
        match (instruction.op, operands) {
            (Op::Lut3, &[a, b, c, Operand::Const(imm)]) => {
                lut3::build(builder, imm as u8, [a, b, c])
            }
            (op, _) => builder.push(op, operands),
        }
    })
}
