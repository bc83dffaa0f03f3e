//! What each instruction set can encode. How long instructions take is a matter for the machine models.

use super::Place;
use crate::ir::Op;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// The general registers of any x86-64.
    X86_64,
    /// The same, with `andn`, `rorx` and `shlx` from BMI1 and BMI2.
    Bmi,
    /// Four lanes.
    Sse2,
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes, with rotations and ternary logic. It needs only AVX-512F.
    Avx512,
    /// The same instructions on four lanes, for which Intel's cores have one more port.
    Avx512Vl,
    /// Four lanes, on little-endian AArch64.
    Neon,
}

impl Isa {
    /// Its name in lower case, fit for a part of an identifier.
    pub fn name(self) -> &'static str {
        match self {
            Isa::X86_64 => "x86_64",
            Isa::Bmi => "bmi",
            Isa::Sse2 => "sse2",
            Isa::Avx2 => "avx2",
            Isa::Avx512 => "avx512",
            Isa::Avx512Vl => "avx512vl",
            Isa::Neon => "neon",
        }
    }

    /// The 32-bit words in a register.
    pub fn lanes(self) -> usize {
        match self {
            Isa::X86_64 | Isa::Bmi => 1,
            Isa::Sse2 | Isa::Avx512Vl | Isa::Neon => 4,
            Isa::Avx2 => 8,
            Isa::Avx512 => 16,
        }
    }

    /// Whether any function of three bits is one instruction.
    pub fn is_ternary(self) -> bool {
        matches!(self, Isa::Avx512 | Isa::Avx512Vl)
    }

    /// The registers that a kernel may use. NEON leaves out the eight that a caller expects to keep.
    pub(super) fn registers(self) -> usize {
        match self {
            Isa::X86_64 | Isa::Bmi => 13,
            Isa::Sse2 | Isa::Avx2 => 16,
            Isa::Avx512 | Isa::Avx512Vl => 32,
            Isa::Neon => 24,
        }
    }

    /// Whether it rotates by whole bytes with a shuffle, and has no other rotation.
    pub(super) fn shuffles(self) -> bool {
        matches!(self, Isa::Avx2 | Isa::Neon)
    }

    /// Whether even a constant count is in a register, as with `shlx`, which spares a copy of the word.
    pub(super) fn counts_in_register(self, op: Op) -> bool {
        (self, op) == (Isa::Bmi, Op::Shl)
    }

    /// The operand that the result replaces, if any. `fixed` says that a count is a constant.
    pub(super) fn overwritten(self, op: Op, fixed: bool) -> Option<usize> {
        match (self, op) {
            (_, Op::Mov | Op::Load | Op::Byte) | (Isa::Bmi, Op::Andn | Op::Shl) => None,
            (Isa::Bmi, Op::Rotl) if fixed => None,
            (Isa::Sse2, Op::Andn) => Some(1),
            (Isa::X86_64 | Isa::Bmi | Isa::Sse2, _) | (_, Op::Lut3 | Op::Sri) => Some(0),
            _ => None,
        }
    }

    /// Whether this operand can be read straight from `place`. At most one operand of an instruction is.
    pub(super) fn reads_directly(self, op: Op, operand: usize, place: Place) -> bool {
        let position = match op {
            Op::And | Op::Or | Op::Xor | Op::Add | Op::Sub | Op::Mul | Op::Rotl => 1,
            Op::Andn => 0,
            Op::Lut3 => 2,
            _ => return false,
        };
        operand == position
            && match (self, place) {
                (Isa::Neon, _) | (Isa::Sse2 | Isa::Avx2, Place::Table(_)) => false,
                (Isa::Bmi, Place::Const(_)) => op != Op::Andn,
                _ => true,
            }
    }
}
