//! Whole source files of kernels. The fixed parts are in `templates/`.

use std::collections::BTreeSet;

use minijinja::context;

use super::{Isa, Kernel, aarch64, intrinsics as c, scalar, x86};
use crate::render;

/// A file for the C preprocessor and the GNU assembler or clang's: position-independent ELF, System V's calling convention.
/// The functions are hidden from other shared objects. `None` unless there are kernels, all for one architecture.
pub fn assembly(kernels: &[Kernel]) -> Option<String> {
    let arm = kernels.first()?.isa == Isa::Neon;
    if kernels
        .iter()
        .any(|kernel| (kernel.isa == Isa::Neon) != arm)
    {
        return None;
    }
    let lanes = kernels.iter().map(|kernel| kernel.isa.lanes()).max()?;
    let vectors = kernels.iter().filter(|kernel| kernel.isa.lanes() > 1);
    let places: BTreeSet<_> = vectors.flat_map(Kernel::places).collect();
    let constants = places.into_iter().filter_map(|place| {
        place
            .words()
            .map(|words| (place.label(), words.repeat(lanes / 4)))
    });
    let row = |words: &[u32]| {
        words
            .iter()
            .map(|word| format!("{word:#010x}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let data: Vec<_> = constants
        .chain(kernels.iter().filter_map(scalar::own_tables))
        .map(|(label, words)| context! { label, rows => words.chunks(8).map(row).collect::<Vec<_>>() })
        .collect();
    let function = |kernel: &Kernel| {
        let lines = match kernel.isa {
            Isa::X86_64 | Isa::Bmi => scalar::body(kernel),
            Isa::Neon => aarch64::body(kernel),
            _ => x86::body(kernel),
        };
        context! { name => kernel.name, lanes => kernel.isa.lanes(), slots => kernel.slots(), body => lines.join("\n\t") }
    };
    let functions: Vec<_> = kernels.iter().map(function).collect();
    let values = context! { arm, data, functions };
    Some(render(
        "kernels.S",
        include_str!("../../templates/kernels.S.j2"),
        &values,
    ))
}

/// A C file of intrinsics for gcc and clang, which needs no `-m` flag. `None` unless all kernels are for one vector set.
pub fn intrinsics(kernels: &[Kernel]) -> Option<String> {
    let isa = kernels.first()?.isa;
    if isa.lanes() == 1 || kernels.iter().any(|kernel| kernel.isa != isa) {
        return None;
    }
    let function = |kernel: &Kernel| {
        let registers: Vec<_> = (0..kernel.registers())
            .map(|register| format!("r{register}"))
            .collect();
        let repeat = kernel.repeat.map(|repeat| context! { times => repeat.times, slots => repeat.slots, words => repeat.words });
        let body = c::body(kernel).join(if repeat.is_some() {
            "\n        "
        } else {
            "\n    "
        });
        context! { name => kernel.name, slots => kernel.slots(), registers => registers.join(", "), repeat, body }
    };
    let functions: Vec<_> = kernels.iter().map(function).collect();
    let values = context! { isa => isa.name(), bits => 32 * isa.lanes(), functions };
    Some(render(
        "kernels.c",
        include_str!("../../templates/kernels.c.j2"),
        &values,
    ))
}
