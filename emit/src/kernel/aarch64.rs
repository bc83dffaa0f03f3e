//! A kernel in AArch64 NEON assembly. `x` is in `x0` and `k` in `x1`; `x9` holds addresses, and `w10` counts a loop.

use super::{Kernel, Place, Repeat, Source, Step};
use crate::ir::Op;

pub(super) fn body(kernel: &Kernel) -> Vec<String> {
    let mut lines: Vec<_> = kernel.steps.iter().map(instruction).collect();
    if let Some(Repeat {
        times,
        slots,
        words,
    }) = kernel.repeat
    {
        lines.insert(0, format!("mov w10, #{times}\n1:"));
        lines.push(format!("add x0, x0, #{}", 16 * usize::from(slots)));
        lines.push(format!("add x1, x1, #{}", 4 * usize::from(words)));
        lines.extend(["subs w10, w10, #1".into(), "b.ne 1b".into()]);
    }
    lines
}

/// Skips v8 to v15, which belong to the caller.
fn register(number: usize) -> usize {
    if number < 8 { number } else { number + 8 }
}

/// Puts `base + offset` in `x9`. An addition takes twelve bits of the offset.
fn address(base: &str, offset: usize) -> String {
    match offset {
        ..4096 => format!("add x9, {base}, #{offset}"),
        _ => format!(
            "mov x9, #{}; movk x9, #{}, lsl #16; add x9, x9, {base}",
            offset & 0xffff,
            offset >> 16
        ),
    }
}

fn transfer(name: &str, number: usize, slot: usize) -> String {
    match slot {
        ..4096 => format!("{name} q{}, [x0, #{}]", register(number), 16 * slot),
        _ => format!(
            "{}; {name} q{}, [x9]",
            address("x0", 16 * slot),
            register(number)
        ),
    }
}

fn instruction(step: &Step) -> String {
    let (op, to, from) = match *step {
        Step::Store { slot, from } => return transfer("str", from, slot),
        Step::Load {
            to,
            from: Place::Slot(slot),
        } => return transfer("ldr", to, slot),
        Step::Load {
            to,
            from: Place::Table(index),
        } => {
            return format!(
                "{}; ld1r {{v{}.4s}}, [x9]",
                address("x1", 4 * index as usize),
                register(to)
            );
        }
        Step::Load { to, from } => {
            return format!(
                "adrp x9, {0}; ldr q{1}, [x9, :lo12:{0}]",
                from.label(),
                register(to)
            );
        }
        Step::Compute { op, to, ref from } => (op, register(to), from),
    };
    let (name, lanes) = match op {
        Op::And | Op::Orn | Op::Mov => (op.name(), "16b"),
        Op::Or => ("orr", "16b"),
        Op::Xor => ("eor", "16b"),
        Op::Andn => ("bic", "16b"),
        Op::Not => ("mvn", "16b"),
        Op::Rotl => ("tbl", "16b"),
        Op::Add | Op::Sub | Op::Shl | Op::Sri => (op.name(), "4s"),
        Op::Shr => ("ushr", "4s"),
        _ => unreachable!("{op} is never selected"),
    };
    let text = |source: &Source| match *source {
        Source::Register(number) => format!("v{}.{lanes}", register(number)),
        Source::Immediate(count) => format!("#{count}"),
        Source::Place(_) | Source::Indexed { .. } => unreachable!("only loads read memory"),
    };
    let mut operands: Vec<String> = from
        .iter()
        .skip(usize::from(op == Op::Sri))
        .map(text)
        .collect();
    if op == Op::Rotl {
        operands[0] = format!("{{{}}}", operands[0]);
    }
    format!("{name} v{to}.{lanes}, {}", operands.join(", "))
}
