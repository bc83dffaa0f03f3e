//! What a ternary-logic instruction takes in for nothing: NOTs, and a second XOR.

use crate::ir::{Instruction, Op, Operand, Program};
use crate::passes::rewrite;

/// The truth tables of the three operands of `lut3`.
const COLUMNS: [u32; 3] = [0xf0, 0xcc, 0xaa];
const XOR3: u32 = 0x96;

fn is_gate(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        And | Or | Xor | Not | Andn | Orn | Nand | Nor | Xnor | Lut3
    )
}

/// For each instruction the operations that read it. An output counts as a copy.
pub(super) fn readers(program: &Program) -> Vec<Vec<Op>> {
    let mut readers = vec![Vec::new(); program.instructions().len()];
    for instruction in program.instructions() {
        instruction
            .producers()
            .for_each(|producer| readers[producer].push(instruction.op));
    }
    for producer in program
        .outputs()
        .iter()
        .filter_map(|output| output.producer())
    {
        readers[producer].push(Op::Mov);
    }
    readers
}

/// Folds each NOT into the gates that read it, or into the gate before it.
pub(super) fn absorb_nots(program: &Program) -> Program {
    let readers = readers(program);
    // Which results the new program holds complemented. Only gates read those.
    let mut flipped = vec![false; readers.len()];
    rewrite(
        program,
        |builder, position, instruction: &Instruction, operands| {
            let op = instruction.op;
            if !is_gate(op) {
                return builder.push(op, operands);
            }
            let old = instruction.operands();
            let flips = [0, 1, 2].map(|n| {
                old.get(n)
                    .and_then(|operand| operand.producer())
                    .is_some_and(|producer| flipped[producer])
            });
            let only_gates_read = readers[position].iter().all(|&reader| is_gate(reader));
            if op == Op::Not && (flips[0] || only_gates_read) {
                flipped[position] = !flips[0];
                return operands[0];
            }
            flipped[position] = only_gates_read && readers[position].contains(&Op::Not);
            let inverts = matches!(op, Op::Orn | Op::Nand | Op::Nor | Op::Xnor);
            if !flipped[position] && flips == [false; 3] && !inverts {
                return builder.push(op, operands);
            }
            let mask = |flip: bool| if flip { 255 } else { 0 };
            let [a, b, c] = [0, 1, 2].map(|n| COLUMNS[n] ^ mask(flips[n]));
            let old_table = old.get(3).and_then(|table| table.constant()).unwrap_or(0);
            let table =
                op.apply([a, b, c, old_table]).expect("a gate") & 255 ^ mask(flipped[position]);
            let [a, b, c] = [0, 1, 2].map(|n| *operands.get(n).unwrap_or(&operands[0]));
            builder.push(Op::Lut3, &[a, b, c, table.into()])
        },
    )
}

/// Makes one instruction of an XOR and another that only it reads. A sum is paired off from its end, where time is shortest.
pub(super) fn fuse_xors(program: &Program) -> Program {
    let (instructions, readers) = (program.instructions(), readers(program));
    let is_inner = |operand: Operand| {
        operand
            .producer()
            .filter(|&inner| instructions[inner].op == Op::Xor && readers[inner].len() == 1)
    };
    let (mut absorbed, mut sides) = (vec![false; readers.len()], vec![None; readers.len()]);
    for (position, instruction) in instructions.iter().enumerate().rev() {
        if instruction.op == Op::Xor && !absorbed[position] {
            let inner =
                (0..2).filter_map(|side| Some((is_inner(instruction.operands()[side])?, side)));
            if let Some((latest, side)) = inner.max() {
                (absorbed[latest], sides[position]) = (true, Some(side));
            }
        }
    }
    rewrite(program, |builder, position, instruction, operands| {
        let fused = sides[position].and_then(|side: usize| {
            // The builder may have folded the inner XOR away.
            let inner = builder.instructions()[operands[side].producer()?];
            (inner.op == Op::Xor).then(|| {
                [
                    inner.operands()[0],
                    inner.operands()[1],
                    operands[1 - side],
                    XOR3.into(),
                ]
            })
        });
        match fused {
            Some(fused) => builder.push(Op::Lut3, &fused),
            None => builder.push(instruction.op, operands),
        }
    })
}
