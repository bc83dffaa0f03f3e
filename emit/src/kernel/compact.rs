//! Short addresses for AVX2.
//!
//! A core's cache of decoded instructions, and its decoders, are limited by bytes of code as well as by instructions. A
//! displacement takes one byte instead of four only within 128 bytes of its base, which is eight vectors. So the idle general
//! registers point into the busiest stretches of `x`, and `k` is moved along its table.

use std::cmp::Reverse;

use super::{Kernel, Place};

const VECTOR: usize = 32;
const REACH: usize = 128;
const SLOTS_PER_BASE: usize = 2 * REACH / VECTOR;
/// The first three take a shorter prefix.
const BASES: [&str; 7] = ["rax", "rcx", "rdx", "r8", "r9", "r10", "r11"];
/// Fewer accesses than this do not repay the instruction that sets a base.
const WORTH_A_BASE: usize = 12;

pub(super) struct Addresses {
    /// The stretch of `x` that each base points into.
    stretches: Vec<usize>,
    /// How far `rsi` is past `k`.
    advanced: i64,
}

impl Addresses {
    /// Appends the instructions that set the bases.
    pub fn new(kernel: &Kernel, lines: &mut Vec<String>) -> Addresses {
        let mut accesses = vec![0; kernel.slots().div_ceil(SLOTS_PER_BASE)];
        for place in kernel.places() {
            match place {
                Place::Slot(slot) if VECTOR * slot >= REACH => accesses[slot / SLOTS_PER_BASE] += 1,
                _ => {}
            }
        }
        let mut stretches: Vec<usize> = (0..accesses.len())
            .filter(|&n| accesses[n] >= WORTH_A_BASE)
            .collect();
        stretches.sort_by_key(|&n| Reverse(accesses[n]));
        stretches.truncate(BASES.len());
        for (stretch, base) in stretches.iter().zip(BASES) {
            lines.push(format!("lea {}(%rdi), %{base}", (2 * stretch + 1) * REACH));
        }
        Addresses {
            stretches,
            advanced: 0,
        }
    }

    /// The address of a slot or a table word, after appending any instruction that it needs. `None` leaves the plain one.
    pub fn of(&mut self, place: Place, lines: &mut Vec<String>) -> Option<String> {
        let reach = REACH as i64;
        match place {
            Place::Slot(slot) if VECTOR * slot >= REACH => {
                let base = self
                    .stretches
                    .iter()
                    .position(|&stretch| stretch == slot / SLOTS_PER_BASE)?;
                Some(format!(
                    "{}(%{})",
                    (slot % SLOTS_PER_BASE * VECTOR) as i64 - reach,
                    BASES[base]
                ))
            }
            Place::Table(index) => {
                let offset = 4 * i64::from(index);
                if !(-reach..reach).contains(&(offset - self.advanced)) {
                    // Tables are mostly read in one direction, so most of the new reach lies ahead.
                    let centre = offset + (offset - self.advanced).signum() * reach / 2;
                    lines.push(format!("add ${}, %rsi", centre - self.advanced));
                    self.advanced = centre;
                }
                Some(format!("{}(%rsi)", offset - self.advanced))
            }
            _ => None,
        }
    }
}
