//! Sixteen truth tables at a time. Every back end gives the same values, so the same results.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use std::ops::{BitAnd, BitOr, BitXor};

use gatesmith_sboxes::Truth;

#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::Avx2;
pub(crate) use portable::Portable;

pub(crate) const LANES: usize = 16;

/// A vector of truth tables.
pub(crate) trait Lanes:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// `self & !other`
    fn and_not(self, other: Self) -> Self;
    /// All ones in the lanes that are equal, else zero.
    fn equals(self, other: Self) -> Self;
    /// The unsigned minimum.
    fn min(self, other: Self) -> Self;
    /// One bit for each lane of a comparison's result.
    fn bits(self) -> u32;
    /// Writes the first sixteen elements.
    fn store(self, to: &mut [Truth]);
}

/// Proof that an instruction set is present, and the maker of its vectors.
pub(crate) trait Simd: Copy + Send + Sync + 'static {
    type Lanes: Lanes;

    fn splat(self, value: Truth) -> Self::Lanes;
    /// Reads the first sixteen elements.
    fn load(self, from: &[Truth]) -> Self::Lanes;
    /// Runs `kernel` with the instruction set enabled. It must be inlined, with all that it calls.
    fn enabled<R>(self, kernel: impl FnOnce() -> R) -> R;

    /// All ones in the first `count` lanes, else zero.
    #[inline(always)]
    fn first_lanes(self, count: usize) -> Self::Lanes {
        const STEP: [[Truth; LANES]; 2] = [[!0; LANES], [0; LANES]];
        self.load(&STEP.as_flattened()[LANES - count.min(LANES)..])
    }
}

/// The instruction set of the hot loops.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Backend {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
}

impl Backend {
    /// The fastest one on this CPU, unless `GATESMITH_SIMD=portable`.
    pub fn detect() -> Self {
        if std::env::var_os("GATESMITH_SIMD").is_some_and(|choice| choice == "portable") {
            return Self::Portable(Portable);
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::detect() {
            return Self::Avx2(avx2);
        }
        Self::Portable(Portable)
    }
}

/// The name of the instruction set that the engines use on this machine.
pub fn instruction_set() -> &'static str {
    match Backend::detect() {
        Backend::Portable(_) => "portable",
        #[cfg(target_arch = "x86_64")]
        Backend::Avx2(_) => "AVX2",
    }
}

/// Evaluates `$body` with `$simd` bound to the back end's [`Simd`] value.
macro_rules! with_simd {
    ($backend:expr, $simd:ident => $body:expr) => {
        match $backend {
            $crate::simd::Backend::Portable($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Backend::Avx2($simd) => $body,
        }
    };
}
pub(crate) use with_simd;

/// The first `count` lanes, as bits.
#[inline(always)]
pub(crate) fn first_lanes(count: usize) -> u32 {
    (1 << count.min(LANES)) - 1
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn ones(bits: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let position = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
