//! Rewrites a program into the operations that an instruction set has.

use super::{Isa, KernelError, ternary};
use crate::ir::{Builder, Op, Operand, Program};
use crate::passes::{expand_lut3, rewrite};

/// What a program takes in an instruction set, without loads, stores and copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// All its instructions.
    pub instructions: usize,
    /// Those on its longest path.
    pub depth: usize,
}

/// Measures a program in an instruction set.
pub fn size(program: &Program, isa: Isa) -> Result<Size, KernelError> {
    let (mut instructions, mut depths) = (0, Vec::new());
    for instruction in select(program, isa)?.instructions() {
        let counted = usize::from(!matches!(instruction.op, Op::Load | Op::Mov));
        let start = instruction
            .producers()
            .map(|producer| depths[producer])
            .max();
        depths.push(start.unwrap_or(0) + counted);
        instructions += counted;
    }
    Ok(Size {
        instructions,
        depth: depths.into_iter().max().unwrap_or(0),
    })
}

pub(super) fn select(program: &Program, isa: Isa) -> Result<Program, KernelError> {
    for instruction in program.instructions() {
        let op = instruction.op;
        let varies = (op.reads_memory() || is_shift(op)) && !instruction.has_constant();
        if isa.lanes() > 1 && (op == Op::Mul || varies) {
            return Err(KernelError::Unsupported(op));
        }
    }
    let program = if isa.is_ternary() {
        ternary::absorb_nots(program)
    } else {
        expand_lut3(program)
    };
    let mut selected = rewrite(
        &program,
        |builder, _, instruction, operands| match *operands {
            [Operand::Table(table), Operand::Const(address)] => {
                let index = instruction
                    .op
                    .word_index(address)
                    .expect("a well-formed program");
                match &program.tables()[table as usize].words {
                    Some(words) => words[index as usize].into(),
                    None => builder.push(Op::Load, &[operands[0], index.into()]),
                }
            }
            _ => Selector { builder, isa }.push(instruction.op, operands),
        },
    );
    if isa.is_ternary() {
        selected = ternary::fuse_xors(&selected);
    }
    Ok(copy_moved_inputs(selected))
}

/// Whether its second operand is a count.
pub(super) fn is_shift(op: Op) -> bool {
    matches!(op, Op::Shl | Op::Shr | Op::Rotl | Op::Rotr)
}

struct Selector<'a> {
    builder: &'a mut Builder,
    isa: Isa,
}

impl Selector<'_> {
    fn push(&mut self, op: Op, operands: &[Operand]) -> Operand {
        use Op::*;
        let (isa, scalar) = (self.isa, self.isa.lanes() == 1);
        let (a, b) = (operands[0], operands[1 % operands.len()]);
        let constant = operands[operands.len() - 1].constant();
        let n = constant.unwrap_or(0) % 32;
        let rotates = scalar || isa.is_ternary() || isa.shuffles() && n.is_multiple_of(8);
        match op {
            Mov | Xfer => a,
            Not if !scalar && isa != Isa::Neon => self.push(Xor, &[a, u32::MAX.into()]),
            Andn if isa == Isa::X86_64 => self.with_inner(And, a, Not, &[b]),
            Orn if isa != Isa::Neon => self.with_inner(Or, a, Not, &[b]),
            Nand | Nor | Xnor => {
                let plain = match op {
                    Nand => And,
                    Nor => Or,
                    _ => Xor,
                };
                let inner = self.push(plain, operands);
                self.push(Not, &[inner])
            }
            Fetch => self.with_inner(Load, a, Shr, &[b, 2.into()]),
            _ if is_shift(op) && constant.is_none() => self.builder.push(op, operands),
            Rotr => self.push(Rotl, &[a, (32 - n).into()]),
            Rotl if n != 0 && !rotates => {
                let (high, rest) = (self.push(Shl, &[a, n.into()]), (32 - n).into());
                if isa == Isa::Neon {
                    self.push(Sri, &[high, a, rest])
                } else {
                    self.with_inner(Or, high, Shr, &[a, rest])
                }
            }
            // More ports add than shift.
            Shl if n == 1 && !scalar => self.push(Add, &[a, a]),
            Shl | Shr | Rotl => self.builder.push(op, &[a, n.into()]),
            Byte if n == 3 => self.push(Shr, &[a, 24.into()]),
            Byte if scalar => {
                // `rorx` needs no copy of its operand.
                let down = self.push(
                    if isa == Isa::Bmi { Rotr } else { Shr },
                    &[a, (8 * n).into()],
                );
                self.builder.push(Byte, &[down, 0.into()])
            }
            Byte => self.with_inner(And, 255.into(), Shr, &[a, (8 * n).into()]),
            AddShl => self.with_inner(Add, a, Shl, &operands[1..]),
            XorShl => self.with_inner(Xor, a, Shl, &operands[1..]),
            XorRotl => self.with_inner(Xor, a, Rotl, &operands[1..]),
            Sri if isa != Isa::Neon || n == 0 => {
                let top = self.push(And, &[a, (!(u32::MAX >> n)).into()]);
                self.with_inner(Or, top, Shr, &operands[1..])
            }
            _ => self.builder.push(op, operands),
        }
    }

    /// `outer(a, inner(operands))`
    fn with_inner(&mut self, outer: Op, a: Operand, inner: Op, operands: &[Operand]) -> Operand {
        let b = self.push(inner, operands);
        self.push(outer, &[a, b])
    }
}

/// Outputs overwrite inputs, so an input that goes to another slot is copied out of harm's way.
fn copy_moved_inputs(program: Program) -> Program {
    let mut outputs = program.outputs().to_vec();
    let mut builder = Builder::reopen(program);
    for (slot, output) in (0..).zip(&mut outputs) {
        if matches!(*output, Operand::Input(number) if number != slot) {
            *output = builder.push(Op::Mov, &[*output]);
        }
    }
    builder.finish(&outputs)
}
