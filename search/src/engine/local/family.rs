//! What the local search needs to know about a kind of gate.

use gatesmith_sboxes::{Gate, Truth};

use super::dice::Dice;
use crate::simd::{LANES, Lanes, Simd};

/// A gate: its operands, and its truth table over them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(4))]
pub(super) struct Cell {
    pub operands: [u8; 3],
    pub table: u8,
}

/// A function that is wanted on the rows of `care` only.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub value: Truth,
    pub care: Truth,
}

/// The most signals that one move considers. Only the first steps from a large start have more.
pub(super) const MAX_DIVISORS: usize = 2 * LANES;

/// The signals that a gate may be rebuilt from. A set of them is a bit mask.
pub(super) struct Divisors {
    pub values: [Truth; 256],
    pub depths: [u16; 256],
    pub signals: [u8; 256],
    len: u8,
}

impl Divisors {
    pub fn new() -> Self {
        Self {
            values: [0; 256],
            depths: [0; 256],
            signals: [0; 256],
            len: 0,
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, signal: u8, value: Truth, depth: u16) {
        let at = usize::from(self.len);
        (self.signals[at], self.values[at], self.depths[at]) = (signal, value, depth);
        self.len += u8::from(wanted);
    }

    /// Drops random ones until they fit, and returns the set of the rest.
    #[inline(always)]
    pub fn trim(&mut self, dice: &mut Dice) -> u32 {
        while usize::from(self.len) > MAX_DIVISORS {
            let (gone, last) = (dice.below(self.len.into()), usize::from(self.len - 1));
            self.signals[gone] = self.signals[last];
            self.values[gone] = self.values[last];
            self.depths[gone] = self.depths[last];
            self.len -= 1;
        }
        ((1_u64 << self.len) - 1) as u32
    }

    /// Those of `set` that are ready by `time`.
    #[inline(always)]
    pub fn ready<S: Simd>(&self, simd: S, set: u32, time: i32) -> u32 {
        let limit = simd.splat(time as u16);
        let half = |base: usize| {
            let depths = simd.load(&self.depths[base..]);
            depths.min(limit).equals(depths).bits() << base
        };
        if time < 0 {
            0
        } else {
            set & (half(0) | half(LANES))
        }
    }

    /// Those of `set` that meet the goal as they are.
    #[inline(always)]
    pub fn matching<S: Simd>(&self, simd: S, set: u32, goal: Goal) -> u32 {
        let (care, value) = (simd.splat(goal.care), simd.splat(goal.value & goal.care));
        let low = (simd.load(&self.values) & care).equals(value).bits();
        if set >> LANES == 0 {
            return set & low;
        }
        set & (low
            | (simd.load(&self.values[LANES..]) & care)
                .equals(value)
                .bits()
                << LANES)
    }
}

pub(super) trait Family {
    const ARITY: usize;

    fn evaluate(table: u8, operands: [Truth; 3]) -> Truth;
    fn cell(gate: &Gate) -> Cell;
    fn gate(&self, cell: Cell) -> Gate;

    /// A random gate over the divisors in `set` that meets the goal.
    fn one_gate<S: Simd>(
        &self,
        simd: S,
        divisors: &Divisors,
        set: u32,
        goal: Goal,
        dice: &mut Dice,
    ) -> Option<Cell>;

    /// A random gate that reads the signal `inner` and divisors in `set`, and what `inner` must be
    /// for that gate to meet the goal.
    fn peel<S: Simd>(
        &self,
        simd: S,
        divisors: &Divisors,
        set: u32,
        goal: Goal,
        inner: u8,
        dice: &mut Dice,
    ) -> Option<(Cell, Goal)>;

    /// Two random gates over the divisors in `set`, to be signals `first` and `first + 1`, and a
    /// third over them that meets the goal.
    fn fork<S: Simd>(
        &mut self,
        _simd: S,
        _divisors: &Divisors,
        _set: u32,
        _goal: Goal,
        _first: u8,
        _dice: &mut Dice,
    ) -> Option<[Cell; 3]> {
        None
    }
}
