//! How round keys are stored.

use std::array;

use gatesmith_emit::{Builder, Op, Operand};
use gatesmith_sboxes::Verified;

use crate::linear::{KeyPlaces, Layer, Words, no_key};
use crate::{Direction, ROUNDS};

/// The words that an S-box takes or gives complemented: on the plaintext's side, then on the ciphertext's.
pub(crate) type Complements = [[bool; 4]; 2];

/// All that decides the stored words of the round keys. Code of one form can share a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyForm {
    pub places: KeyPlaces,
    /// For each S-box, the NOTs that are folded into the keys on either side of it.
    pub complements: [Complements; 8],
}

/// The NOTs that a circuit leaves out.
pub(crate) fn complements(circuit: &Verified, direction: Direction) -> Complements {
    let circuit = circuit.circuit();
    match direction {
        Direction::Encrypt => [circuit.negated_inputs, circuit.negated_outputs],
        Direction::Decrypt => [circuit.negated_outputs, circuit.negated_inputs],
    }
}

/// Appends a circuit, with a NOT wherever it disagrees with the complements that the keys provide.
pub(crate) fn adapted_gates(
    builder: &mut Builder,
    circuit: &Verified,
    direction: Direction,
    provided: Complements,
    x: Words,
) -> Words {
    let own = complements(circuit, direction);
    let adapt = |builder: &mut Builder, x: Words, side: usize| {
        array::from_fn(|word| {
            if own[side][word] == provided[side][word] {
                x[word]
            } else {
                builder.push(Op::Not, &[x[word]])
            }
        })
    };
    let first = usize::from(direction == Direction::Decrypt);
    let inputs = adapt(builder, x, first);
    let outputs = builder.gates(circuit, inputs);
    adapt(builder, outputs, 1 - first)
}

impl KeyForm {
    /// Layer `number` of a cipher of so many rounds. It lies between the S-boxes of rounds `number - 1` and `number`.
    pub fn layer(&self, number: usize, rounds: usize) -> Layer {
        if number == 0 || number == rounds {
            Layer::key_only()
        } else {
            Layer::full(self.places)
        }
    }

    /// Appends the computation of the words that are stored in place of round key `number`.
    pub fn stored_key(&self, builder: &mut Builder, number: usize, key: Words) -> Words {
        let masks = |round: Option<usize>, side: usize| {
            let negated = round.map_or([false; 4], |round| self.complements[round % 8][side]);
            negated.map(|negated| Operand::Const(if negated { u32::MAX } else { 0 }))
        };
        let layer = self.layer(number, ROUNDS);
        let mut before = masks(number.checked_sub(1), 1);
        let after = masks((number < ROUNDS).then_some(number), 0);
        layer.apply(builder, &mut before, no_key);
        let key = array::from_fn(|word| {
            let mask = builder.push(Op::Xor, &[before[word], after[word]]);
            builder.push(Op::Xor, &[key[word], mask])
        });
        layer.stored_key(builder, key)
    }
}

/// Where the words of the round keys lie in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyOrder {
    /// Key after key.
    Plain,
    /// The same word of keys n, n + 8, n + 16 ... side by side. Those pass through the same S-box, so a vector computes them
    /// together and is stored as it is. `key_index` in the C templates is the same function.
    Columns,
}

impl KeyOrder {
    pub fn index(self, number: usize, word: usize) -> usize {
        match (self, number % 8) {
            (KeyOrder::Plain, _) => 4 * number + word,
            (KeyOrder::Columns, 0) => 5 * word + number / 8,
            (KeyOrder::Columns, turn) => 4 + 16 * turn + 4 * word + number / 8,
        }
    }
}
