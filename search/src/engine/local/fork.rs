//! Rebuilds a function as one gate over two new ones, trying every such pair at once.
//!
//! Under a tight depth limit a chain of three gates rarely fits where this shape does.

use gatesmith_sboxes::Truth;

use super::dice::Dice;
use super::family::{Cell, Divisors, Goal};
use super::two_input::{And, table};
use crate::form::Form;
use crate::simd::{LANES, Lanes, Simd, first_lanes, ones};

/// Nine forms over the pairs of sixteen divisors, and a vector to spare.
const MAX_BRANCHES: usize = 2048;
const INDEX_BITS: u32 = 12;

/// Every gate over some divisors.
pub(super) struct Branches {
    values: [Truth; MAX_BRANCHES],
    len: usize,
    signals: [u8; LANES],
    /// A hash table of positions in `values`. Entries are checked on use, so it is never cleared.
    index: [u16; 1 << INDEX_BITS],
}

fn hash(value: Truth) -> usize {
    (u32::from(value).wrapping_mul(0x9e37_79b1) >> (32 - INDEX_BITS)) as usize
}

impl Branches {
    pub fn new() -> Self {
        Self {
            values: [0; MAX_BRANCHES],
            len: 0,
            signals: [0; LANES],
            index: [0; 1 << INDEX_BITS],
        }
    }

    /// Lists the gates over `set`, or over sixteen of its members.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        forms: &[Form],
        divisors: &Divisors,
        mut set: u32,
        dice: &mut Dice,
    ) {
        while set.count_ones() as usize > LANES {
            set &= !(1 << dice.member(set));
        }
        let mut operands = [0; LANES];
        for (slot, divisor) in ones(set).enumerate() {
            (operands[slot], self.signals[slot]) =
                (divisors.values[divisor], divisors.signals[divisor]);
        }
        let others = simd.load(&operands);
        self.len = 0;
        for (count, &a) in operands[..set.count_ones() as usize]
            .iter()
            .enumerate()
            .skip(1)
        {
            for form in forms {
                let gates = (others & simd.splat(a & form.both ^ form.right))
                    ^ simd.splat(a & form.left ^ form.one);
                gates.store(&mut self.values[self.len..]);
                self.len += count;
            }
        }
    }

    /// The gate at a position, found by retracing [`Branches::fill`].
    pub fn cell(&self, forms: &[Form], mut position: usize) -> Cell {
        let mut count = 1;
        while position >= count * forms.len() {
            position -= count * forms.len();
            count += 1;
        }
        let operands = [self.signals[count], self.signals[position % count], 0];
        Cell {
            operands,
            table: table(forms[position / count]),
        }
    }

    /// Two positions whose XOR meets the goal.
    #[inline(always)]
    pub fn xor(&mut self, goal: Goal, dice: &mut Dice) -> Option<[usize; 2]> {
        let values = &self.values[..self.len];
        for (position, value) in values.iter().enumerate() {
            self.index[hash(value & goal.care)] = position as u16;
        }
        let start = dice.below(values.len());
        for range in [start..values.len(), 0..start] {
            for a in range {
                let wanted = (values[a] ^ goal.value) & goal.care;
                let b = usize::from(self.index[hash(wanted)]);
                if (self.values[b % MAX_BRANCHES] & goal.care == wanted) & (b < self.len) {
                    return Some([a, b]);
                }
            }
        }
        None
    }

    /// A random position that meets the goal.
    #[inline(always)]
    fn matching<S: Simd>(&self, simd: S, goal: Goal, dice: &mut Dice) -> Option<usize> {
        let (care, value) = (simd.splat(goal.care), simd.splat(goal.value & goal.care));
        let (mut tickets, mut winner) = (0, None);
        for base in (0..self.len).step_by(LANES) {
            let found = (simd.load(&self.values[base..]) & care)
                .equals(value)
                .bits()
                & first_lanes(self.len - base);
            if dice.takes_lead(&mut tickets, found) {
                winner = Some(base + dice.member(found));
            }
        }
        winner
    }

    /// Two positions from which this gate meets the goal.
    #[inline(always)]
    pub fn and<S: Simd>(
        &self,
        simd: S,
        and: And,
        goal: Goal,
        dice: &mut Dice,
    ) -> Option<[usize; 2]> {
        let b = self.matching(simd, and.second(goal), dice)?;
        Some([
            self.matching(simd, and.first(goal, self.values[b]), dice)?,
            b,
        ])
    }
}
