//! The key schedule, as a program.

use std::array;

use gatesmith_emit::{Builder, Op, Operand, Program};

use crate::{Direction, PHI, ROUNDS, Rounds};

/// A program from the eight words of a padded key to the table `K` of each of `readers`, one after the other. It uses the
/// circuits of `encryption`.
///
/// # Panics
/// If `encryption` decrypts.
pub fn key_schedule(encryption: &Rounds, readers: &[Rounds]) -> Program {
    assert_eq!(encryption.direction, Direction::Encrypt);
    let mut builder = Builder::new(8);
    let mut prekeys: Vec<Operand> = (0..8).map(|word| builder.input(word)).collect();
    let mut tables = vec![Vec::new(); readers.len()];
    for number in 0..=ROUNDS {
        builder.section(format!("key {number}"));
        let words = array::from_fn(|word| {
            let i = 4 * number + word;
            let terms = [
                (PHI ^ i as u32).into(),
                prekeys[i + 3],
                prekeys[i + 5],
                prekeys[i + 7],
            ];
            let sum = terms
                .into_iter()
                .fold(prekeys[i], |sum, term| builder.push(Op::Xor, &[sum, term]));
            prekeys.push(builder.push(Op::Rotl, &[sum, 11.into()]));
            prekeys[i + 8]
        });
        // Keys 0, 1, 2, 3, 4 ... pass through S3, S2, S1, S0, S7 ...
        let key = builder.sbox(encryption.circuits[(ROUNDS + 3 - number) % 8], words);
        for (table, reader) in tables.iter_mut().zip(readers) {
            table.extend(reader.stored_key(&mut builder, number, key));
        }
    }
    builder.finish(&tables.concat())
}
