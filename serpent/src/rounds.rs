//! One direction of the cipher, as a program.

use std::array;

use gatesmith_emit::{Builder, Op, Operand, Program, Table, balance_xors};
use gatesmith_sboxes::{Sbox, Verified};

use crate::linear::{EarlyKeys, Layer, Words, no_key};
use crate::reference::SBOXES;
use crate::{KEY_WORDS, ROUNDS};

/// Encryption or decryption.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Direction {
    Encrypt,
    Decrypt,
}

impl Direction {
    /// The table of S-box `number`, from 0 to 7, or its inverse.
    pub(crate) fn sbox(self, number: usize) -> Sbox {
        let sbox = Sbox::new(SBOXES[number]).expect("four-bit entries");
        match self {
            Direction::Encrypt => sbox,
            Direction::Decrypt => sbox.inverse().expect("a permutation"),
        }
    }

    pub(crate) fn sbox_name(self, number: usize) -> String {
        format!(
            "serpent-s{number}{}",
            if self == Direction::Decrypt {
                "-inv"
            } else {
                ""
            }
        )
    }
}

/// A circuit for each S-box of one direction, and the places where the round keys go in. Made by a [`Pool`](crate::Pool).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounds<'a> {
    pub(crate) direction: Direction,
    pub(crate) circuits: [&'a Verified; 8],
    pub(crate) early_keys: EarlyKeys,
}

impl<'a> Rounds<'a> {
    /// The circuits for S0 to S7, or for their inverses.
    pub fn circuits(&self) -> [&'a Verified; 8] {
        self.circuits
    }

    /// The gates of all eight circuits.
    pub fn gate_count(&self) -> u32 {
        self.circuits
            .iter()
            .map(|circuit| circuit.gate_count())
            .sum()
    }

    /// The cipher on the four words of a block. It reads the table `K`, which [`key_schedule`](crate::key_schedule) computes.
    pub fn program(&self) -> Program {
        self.shortened(ROUNDS)
    }

    /// The cipher with only its first so many rounds.
    pub(crate) fn shortened(&self, rounds: usize) -> Program {
        let mut builder = Builder::new(4);
        let table = builder.table(Table {
            name: "K".into(),
            len: KEY_WORDS as u32,
            words: None,
        });
        let mut x: Words = array::from_fn(|word| builder.input(word));
        for step in 0..=rounds {
            // Layer n lies between the S-boxes of rounds n - 1 and n.
            let layer = if self.direction == Direction::Encrypt {
                step
            } else {
                rounds - step
            };
            let key = |builder: &mut Builder, word| {
                builder.push(Op::Load, &[table, ((4 * layer + word) as u32).into()])
            };
            let linear = if step == 0 || step == rounds {
                ""
            } else {
                "linear layer and "
            };
            builder.section(format!("{linear}key {layer}"));
            match self.direction {
                Direction::Encrypt => self.layer(layer, rounds).apply(&mut builder, &mut x, key),
                Direction::Decrypt => self.layer(layer, rounds).undo(&mut builder, &mut x, key),
            }
            if step < rounds {
                let round = if self.direction == Direction::Encrypt {
                    layer
                } else {
                    layer - 1
                };
                builder.section(format!(
                    "round {round}: {}",
                    self.direction.sbox_name(round % 8)
                ));
                x = builder.gates(self.circuits[round % 8], x);
            }
        }
        balance_xors(&builder.finish(&x))
    }

    fn layer(&self, number: usize, rounds: usize) -> Layer {
        if number == 0 || number == rounds {
            Layer::key_only()
        } else {
            Layer::full(self.early_keys)
        }
    }

    /// Appends the computation of the words that the program reads in place of round key `number`. They also make up for
    /// every input and output that the circuits on either side have complemented.
    pub(crate) fn stored_key(&self, builder: &mut Builder, number: usize, key: Words) -> Words {
        let layer = self.layer(number, ROUNDS);
        let mut before = number
            .checked_sub(1)
            .map_or([Operand::Const(0); 4], |round| self.complements(round)[1]);
        let after = if number < ROUNDS {
            self.complements(number)[0]
        } else {
            [Operand::Const(0); 4]
        };
        layer.apply(builder, &mut before, no_key);
        let key = array::from_fn(|word| {
            let mask = builder.push(Op::Xor, &[before[word], after[word]]);
            builder.push(Op::Xor, &[key[word], mask])
        });
        layer.stored_key(builder, key)
    }

    /// The words that a round's circuit has complemented, as masks: on the plaintext's side, then on the ciphertext's.
    fn complements(&self, round: usize) -> [Words; 2] {
        let circuit = self.circuits[round % 8].circuit();
        let sides = match self.direction {
            Direction::Encrypt => [circuit.negated_inputs, circuit.negated_outputs],
            Direction::Decrypt => [circuit.negated_outputs, circuit.negated_inputs],
        };
        sides.map(|side| side.map(|negated| Operand::Const(if negated { u32::MAX } else { 0 })))
    }

    /// Whether the two read the same stored keys.
    pub(crate) fn shares_keys_with(&self, other: &Rounds) -> bool {
        self.early_keys == other.early_keys
            && (0..8).all(|round| self.complements(round) == other.complements(round))
    }
}
