//! What a library runs on, and what it is written in.

use std::{fmt, str::FromStr};

use gatesmith_emit::kernel::Isa;

use crate::layout::{Batch, Layout};

/// The instruction sets that a library has code for. It picks among them at run time, and all but [`Self::Portable`] need
/// gcc or clang.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// C99 for any processor, one block at a time.
    Portable,
    /// SSE2, AVX2 and AVX-512, and single blocks as [`Self::Scalar`].
    X86_64,
    /// The general registers of x86-64, with BMI where the processor has it.
    Scalar,
    /// As [`Self::Scalar`], and SSE2.
    Sse2,
    /// As [`Self::Scalar`], and AVX2.
    Avx2,
    /// As [`Self::Scalar`], and AVX-512.
    Avx512,
    /// NEON on little-endian AArch64, and single blocks in C.
    Neon,
}

/// What the cipher's rounds are written in. The modes and the key schedule are always C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C, with intrinsics for vectors.
    C,
    /// Assembly for ELF systems.
    Assembly,
}

impl Target {
    /// Every target.
    pub const ALL: [Target; 7] = [
        Target::Portable,
        Target::X86_64,
        Target::Scalar,
        Target::Sse2,
        Target::Avx2,
        Target::Avx512,
        Target::Neon,
    ];

    /// The one with every instruction set of this program's own architecture. Windows gets portable C.
    pub const NATIVE: Target = if cfg!(windows) {
        Target::Portable
    } else if cfg!(target_arch = "x86_64") {
        Target::X86_64
    } else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
        Target::Neon
    } else {
        Target::Portable
    };

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Target::Portable => "portable",
            Target::X86_64 => "x86-64",
            Target::Scalar => "x86-64-scalar",
            Target::Sse2 => "sse2",
            Target::Avx2 => "avx2",
            Target::Avx512 => "avx512",
            Target::Neon => "neon",
        }
    }

    /// Whether it can be had as [`Language::Assembly`].
    pub fn has_assembly(self) -> bool {
        self != Target::Portable
    }

    /// Whether any of its code has a [`Layout`](crate::Layout) other than words.
    pub fn has_layouts(self) -> bool {
        let mut batches = self
            .vectors()
            .iter()
            .flat_map(|&isa| Batch::all(isa, Layout::Bits));
        batches.any(|batch| batch.layout != Layout::Words)
    }

    pub(crate) fn is_x86(self) -> bool {
        !matches!(self, Target::Portable | Target::Neon)
    }

    /// Its vector instruction sets, in the order that they are tried.
    pub(crate) fn vectors(self) -> &'static [Isa] {
        match self {
            Target::Portable | Target::Scalar => &[],
            Target::X86_64 => &[Isa::Avx512Vl, Isa::Avx512, Isa::Avx2, Isa::Sse2],
            Target::Sse2 => &[Isa::Sse2],
            Target::Avx2 => &[Isa::Avx2],
            Target::Avx512 => &[Isa::Avx512Vl, Isa::Avx512],
            Target::Neon => &[Isa::Neon],
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = Target::ALL
            .into_iter()
            .find(|target| target.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            format!(
                "possible values: {}",
                Target::ALL.map(Target::name).join(", ")
            )
        })
    }
}
