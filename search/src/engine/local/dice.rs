//! The few kinds of random draw in the hot loop, each from one 64-bit word.

use rand::RngCore;

use crate::Rng;

pub(super) struct Dice(pub Rng);

impl Dice {
    #[inline(always)]
    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// Biased by at most `bound` in 2^32, which a search does not mind.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.word()) * bound as u64) >> 32) as usize
    }

    /// Picks evenly among choices that come in groups: whether this group, a bit for each choice,
    /// displaces the winner of the `tickets` before it.
    #[inline(always)]
    pub fn takes_lead(&mut self, tickets: &mut usize, group: u32) -> bool {
        let count = group.count_ones() as usize;
        *tickets += count;
        count != 0 && self.below(*tickets) < count
    }

    /// One of the bits of `set`, which must not be empty.
    #[inline(always)]
    pub fn member(&mut self, mut set: u32) -> usize {
        let mut rank = self.below(set.count_ones() as usize) as u32;
        let mut position = 0;
        for width in [16, 8, 4, 2, 1] {
            let below = (set & ((1 << width) - 1)).count_ones();
            let skip = u32::from(rank >= below).wrapping_neg();
            rank -= below & skip;
            set >>= width & skip;
            position += width & skip;
        }
        position as usize
    }
}
