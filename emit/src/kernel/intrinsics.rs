//! A kernel as C statements, one for each instruction. Variables stand for the registers, so a compiler has little to spill.

use super::{Isa, Kernel, Place, Source, Step};
use crate::ir::Op;

pub(super) fn body(kernel: &Kernel) -> Vec<String> {
    let isa = kernel.isa;
    let statement = |step: &Step| match step {
        Step::Load { to, from } => format!("r{to} = {};", operand(isa, Source::Place(*from))),
        Step::Store { slot, from } => format!("x[{slot}] = r{from};"),
        Step::Compute { op, to, from } => {
            let operands: Vec<_> = from.iter().map(|&source| operand(isa, source)).collect();
            let expression = match op {
                Op::Mov => operands.concat(),
                _ if isa == Isa::Neon => neon(*op, &operands),
                _ => x86(isa, *op, operands),
            };
            format!("r{to} = {expression};")
        }
    };
    kernel.steps.iter().map(statement).collect()
}

fn operand(isa: Isa, source: Source) -> String {
    match source {
        Source::Register(number) => format!("r{number}"),
        Source::Immediate(number) => number.to_string(),
        Source::Indexed { .. } => unreachable!("vectors look nothing up"),
        Source::Place(Place::Slot(slot)) => format!("x[{slot}]"),
        Source::Place(Place::Table(index)) => format!("ALL(k[{index}])"),
        Source::Place(Place::Const(word)) => format!("ALL({word:#010x}u)"),
        Source::Place(place @ Place::Shuffle(_)) => {
            let words = place
                .words()
                .expect("a constant")
                .map(|word| format!("{word:#010x}"))
                .join(", ");
            if isa == Isa::Neon {
                format!("((vector){{{words}}})")
            } else {
                format!("_mm256_setr_epi32({words}, {words})")
            }
        }
    }
}

fn x86(isa: Isa, op: Op, mut operands: Vec<String>) -> String {
    let bits = 32 * isa.lanes();
    let name = match op {
        Op::And | Op::Or | Op::Xor => format!("{op}_si{bits}"),
        Op::Andn => {
            operands.reverse();
            format!("andnot_si{bits}")
        }
        Op::Add | Op::Sub => format!("{op}_epi32"),
        Op::Shl => "slli_epi32".into(),
        Op::Shr => "srli_epi32".into(),
        Op::Rotl => if isa.shuffles() {
            "shuffle_epi8"
        } else {
            "rol_epi32"
        }
        .into(),
        Op::Lut3 => "ternarylogic_epi32".into(),
        _ => unreachable!("{op} is never selected"),
    };
    let width = if bits == 128 {
        String::new()
    } else {
        bits.to_string()
    };
    format!("_mm{width}_{name}({})", operands.join(", "))
}

fn neon(op: Op, operands: &[String]) -> String {
    let name = match op {
        Op::And => "vandq_u32",
        Op::Or => "vorrq_u32",
        Op::Xor => "veorq_u32",
        Op::Andn => "vbicq_u32",
        Op::Orn => "vornq_u32",
        Op::Not => "vmvnq_u32",
        Op::Add => "vaddq_u32",
        Op::Sub => "vsubq_u32",
        Op::Shl => "vshlq_n_u32",
        Op::Shr => "vshrq_n_u32",
        Op::Sri => "vsriq_n_u32",
        Op::Rotl => "SHUFFLE",
        _ => unreachable!("{op} is never selected"),
    };
    format!("{name}({})", operands.join(", "))
}
