//! A kernel in the vector registers of x86-64, in AT&T syntax. `x` is in `rdi` and `k` in `rsi`.

use super::compact::Addresses;
use super::{Isa, Kernel, Place, Repeat, Source, Step};
use crate::ir::Op;

pub(super) fn body(kernel: &Kernel) -> Vec<String> {
    let isa = kernel.isa;
    let mut lines = Vec::new();
    // AVX-512 scales its displacements by the size of a vector, so they are short already. A loop is decoded only once.
    let compacts = isa == Isa::Avx2 && kernel.repeat.is_none();
    let mut addresses = compacts.then(|| Addresses::new(kernel, &mut lines));
    for step in &kernel.steps {
        let text = |source| match (source, &mut addresses) {
            (Source::Place(place), Some(addresses)) => addresses
                .of(place, &mut lines)
                .unwrap_or_else(|| operand(isa, source)),
            _ => operand(isa, source),
        };
        let line = instruction(isa, step, text);
        lines.push(line);
    }
    if let Some(Repeat {
        times,
        slots,
        words,
    }) = kernel.repeat
    {
        lines.splice(
            ..0,
            [format!("mov ${times}, %eax"), ".p2align 5\n1:".into()],
        );
        lines.push(format!(
            "add ${}, %rdi",
            4 * isa.lanes() * usize::from(slots)
        ));
        lines.push(format!("add ${}, %rsi", 4 * usize::from(words)));
        lines.extend(["dec %eax".into(), "jnz 1b".into()]);
    }
    lines
}

fn operand(isa: Isa, source: Source) -> String {
    match (source, isa.lanes()) {
        (Source::Register(number), 4) => format!("%xmm{number}"),
        (Source::Register(number), 8) => format!("%ymm{number}"),
        (Source::Register(number), _) => format!("%zmm{number}"),
        (Source::Immediate(number), _) => format!("${number}"),
        (Source::Place(Place::Slot(slot)), lanes) => format!("{}(%rdi)", 4 * lanes * slot),
        (Source::Place(Place::Table(index)), _) => format!("{}(%rsi)", 4 * u64::from(index)),
        (Source::Place(place), _) => format!("{}(%rip)", place.label()),
        (Source::Indexed { .. }, _) => unreachable!("vectors look nothing up"),
    }
}

fn instruction(isa: Isa, step: &Step, mut text: impl FnMut(Source) -> String) -> String {
    let (v, copy, d) = match isa {
        Isa::Sse2 => ("", "movdqa", ""),
        Isa::Avx2 => ("v", "vmovdqa", ""),
        _ => ("v", "vmovdqa32", "d"),
    };
    let register = |number: &usize| operand(isa, Source::Register(*number));
    let (op, to, from) = match step {
        Step::Load { to, from } => {
            let (source, to) = (text(Source::Place(*from)), register(to));
            return match from {
                Place::Table(_) if isa == Isa::Sse2 => {
                    format!("movd {source}, {to}; pshufd $0, {to}, {to}")
                }
                Place::Table(_) => format!("vpbroadcastd {source}, {to}"),
                _ => format!("{copy} {source}, {to}"),
            };
        }
        Step::Store { slot, from } => {
            return format!(
                "{copy} {}, {}",
                register(from),
                text(Source::Place(Place::Slot(*slot)))
            );
        }
        Step::Compute { op, to, from } => (*op, register(to), from),
    };
    let name = match op {
        Op::Mov => copy.into(),
        Op::And | Op::Or | Op::Xor | Op::Andn => format!("{v}p{op}{d}"),
        Op::Add | Op::Sub => format!("{v}p{op}d"),
        Op::Shl => format!("{v}pslld"),
        Op::Shr => format!("{v}psrld"),
        Op::Rotl if isa.shuffles() => "vpshufb".into(),
        Op::Rotl => "vprold".into(),
        Op::Lut3 => "vpternlogd".into(),
        _ => unreachable!("{op} is never selected"),
    };
    let text = |&source: &Source| match source {
        Source::Place(Place::Table(_)) => format!("{}{{1to{}}}", text(source), isa.lanes()),
        _ => text(source),
    };
    let mut operands: Vec<String> = from.iter().map(text).collect();
    if let Some(position) = isa.overwritten(op, true) {
        operands.remove(position);
    }
    // AT&T syntax reverses the operands. So does `vpandn`, which complements its first. And a low register in the last
    // place saves a byte of prefix.
    let shorter =
        op.commutes() && matches!(from[..], [Source::Register(..8), Source::Register(8..)]);
    if op != Op::Andn && !shorter {
        operands.reverse();
    }
    format!("{name} {}, {to}", operands.join(", "))
}
