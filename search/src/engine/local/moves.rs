//! One step of the local search: pick a gate, and rebuild it another way.

use gatesmith_sboxes::BITS;

use super::dice::Dice;
use super::family::{Divisors, Family, Goal};
use super::net::{FIRST, MAX_GATES, Net, ONE, Rewrite, ZERO};
use crate::simd::Simd;

/// How often a move that may use two gates does so, in percent.
const TWO_GATES: usize = 90;
/// How many random chains a move tries before it gives up.
const CHAIN_TRIES: usize = 12;

pub(super) struct Mover<S, F> {
    simd: S,
    pub family: F,
    pub net: Net<F>,
    free_not: bool,
    /// How often a move that may use three gates does so, and how often as a fork, in percent.
    three_gates: usize,
    forks: usize,
    divisors: Divisors,
    pub dice: Dice,
}

impl<S: Simd, F: Family> Mover<S, F> {
    pub fn new(simd: S, family: F, net: Net<F>, free_not: bool, dice: Dice) -> Self {
        let (three_gates, forks) = if net.due.is_some() {
            (60, 80)
        } else {
            (30, 40)
        };
        Self {
            simd,
            family,
            net,
            free_not,
            three_gates,
            forks,
            divisors: Divisors::new(),
            dice,
        }
    }

    /// The divisors that are ready `levels` before `gate` is needed. Moves keep within the limits.
    #[inline(always)]
    fn ready(&self, all: u32, gate: u8, levels: usize) -> u32 {
        match self.net.due {
            None => all,
            Some(_) => self.divisors.ready(
                self.simd,
                all,
                i32::from(self.net.required[gate]) - levels as i32,
            ),
        }
    }

    #[inline(always)]
    fn try_signal(&mut self, set: u32, goal: Goal) -> Option<Rewrite> {
        let equal = self.divisors.matching(self.simd, set, goal);
        let signal = match goal.value & goal.care {
            0 => ZERO,
            ones if ones == goal.care => ONE,
            _ if equal != 0 => self.divisors.signals[self.dice.member(equal)],
            _ => return None,
        };
        Some(Rewrite {
            signal,
            ..Rewrite::default()
        })
    }

    /// Peels random gates off the goal, then looks for one gate that makes what is left.
    #[inline(always)]
    fn try_chain(&mut self, gate: u8, all: u32, mut goal: Goal, length: usize) -> Option<Rewrite> {
        let added = length as u8;
        let mut rewrite = Rewrite {
            added,
            signal: self.net.end + added - 1,
            ..Rewrite::default()
        };
        for level in 1..length {
            let (set, inner) = (self.ready(all, gate, level), rewrite.signal - level as u8);
            (rewrite.cells[length - level], goal) =
                self.family
                    .peel(self.simd, &self.divisors, set, goal, inner, &mut self.dice)?;
        }
        let set = self.ready(all, gate, length);
        rewrite.cells[0] =
            self.family
                .one_gate(self.simd, &self.divisors, set, goal, &mut self.dice)?;
        Some(rewrite)
    }

    #[inline(always)]
    fn try_fork(&mut self, gate: u8, all: u32, goal: Goal) -> Option<Rewrite> {
        let (set, end) = (self.ready(all, gate, 2), self.net.end);
        let cells = self
            .family
            .fork(self.simd, &self.divisors, set, goal, end, &mut self.dice)?;
        Some(Rewrite {
            cells,
            added: 3,
            signal: end + 2,
        })
    }

    /// The gates that only this one needs, itself included, looking two levels down.
    #[inline(always)]
    fn owned(&self, gate: u8) -> usize {
        let net = &self.net;
        let private =
            |s: u8| (usize::from(s) >= FIRST) & (net.readers[s] == 1) & !net.outputs.contains(&s);
        let mut count = 1;
        for &operand in &net.cells[gate].operands[..F::ARITY] {
            let mut below = 1;
            for &next in &net.cells[operand].operands[..F::ARITY] {
                below += usize::from(private(next));
            }
            count += below * usize::from(private(operand));
        }
        count
    }

    /// Looks for a rewrite with no more gates than would die, or one more if it may `climb`.
    #[inline(always)]
    fn propose(&mut self, gate: u8, goal: Goal, climb: bool) -> Option<Rewrite> {
        let all = self.divisors.trim(&mut self.dice);
        if let Some(rewrite) = self.try_signal(self.ready(all, gate, 0), goal) {
            return Some(rewrite);
        }
        let room = self.owned(gate) + usize::from(climb);
        let (length, tries) = if room == 1 || !climb && self.dice.below(100) >= TWO_GATES {
            (1, 1)
        } else if room == 2 || self.dice.below(100) >= self.three_gates {
            (2, CHAIN_TRIES)
        } else if self.dice.below(100) >= self.forks {
            (3, CHAIN_TRIES)
        } else {
            return self.try_fork(gate, all, goal);
        };
        for _ in 0..tries {
            if let Some(rewrite) = self.try_chain(gate, all, goal, length) {
                return Some(rewrite);
            }
        }
        None
    }

    /// With free NOTs: whether to aim for the complement of an output that nothing reads, and
    /// which input, read by this gate alone, to complement.
    #[inline(always)]
    fn flips(&mut self, gate: u8) -> (bool, Option<u8>) {
        if !self.free_not || self.dice.below(4) != 0 {
            return (false, None);
        }
        let net = &self.net;
        let operand = net.cells[gate].operands[self.dice.below(F::ARITY)];
        let private = usize::from(operand) < BITS
            && net.readers[operand] == 1
            && !net.outputs.contains(&operand);
        (
            net.readers[gate] == 0 && self.dice.below(2) == 0,
            private.then_some(operand),
        )
    }

    /// Tries one move, and says whether the net changed. `heat` in 2^32 may add a gate.
    ///
    /// This is the Metropolis rule with the draw made first, which spares the moves that it would
    /// reject.
    #[inline(always)]
    pub fn step(&mut self, heat: u32) -> bool {
        let gate = (FIRST + self.dice.below(self.net.gates())) as u8;
        let climb = self.dice.word() < heat;
        let (flip_output, flip_input) = self.flips(gate);
        let value = if flip_output {
            !self.net.values[gate]
        } else {
            self.net.values[gate]
        };
        let care = self.net.window(gate, &mut self.divisors);
        if let Some(input) = flip_input {
            self.divisors.values[usize::from(input)] ^= !0;
        }
        let Some(rewrite) = self.propose(gate, Goal { value, care }, climb) else {
            return false;
        };
        let (old, new) = (self.net.cells[gate], rewrite.cells[0]);
        let same_operands = new.operands[..F::ARITY]
            .iter()
            .all(|s| old.operands[..F::ARITY].contains(s));
        if rewrite.added == 1 && new.table == old.table && same_operands && flip_input.is_none() {
            return false;
        }
        let limit = (self.net.gates() + usize::from(climb)).min(MAX_GATES);
        self.net.rewrite(gate, &rewrite, limit, flip_input)
    }
}
