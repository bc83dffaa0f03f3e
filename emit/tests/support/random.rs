//! Seeded random programs that use every operation.
#![allow(dead_code, reason = "each test program uses its own part")]

use gatesmith_emit::{Builder, Op, Operand, Program, Table};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// A program of four inputs and six outputs. Without `look_ups`, its table reads and shifts are by constants only.
pub fn program(seed: u64, steps: usize, look_ups: bool) -> Program {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut builder = Builder::new(4);
    let words = Some((0..256).map(|_| rng.random()).collect());
    let table = builder.table(Table {
        name: "T".into(),
        len: 256,
        words,
    });
    let mut values: Vec<Operand> = (0..4).map(|number| builder.input(number)).collect();
    for _ in 0..steps {
        let recent = &values[values.len().saturating_sub(8)..];
        let [a, b, c] = [(); 3].map(|()| match rng.random_range(0..16) {
            0 => Operand::Const(*[0, 1, 32, 255, u32::MAX, rng.random()].choose(rng).unwrap()),
            _ => *recent.choose(rng).unwrap(),
        });
        let variable = look_ups && rng.random();
        let mut below = |limit: u32| Operand::Const(rng.random_range(0..limit));
        let op = Op::ALL[below(Op::ALL.len() as u32).constant().unwrap() as usize];
        let operands = match op {
            Op::Load | Op::Fetch => {
                let index = if variable {
                    builder.push(Op::Byte, &[a, below(4)])
                } else {
                    below(256)
                };
                vec![
                    table,
                    builder.push(
                        Op::Shl,
                        &[index, if op == Op::Fetch { 2 } else { 0 }.into()],
                    ),
                ]
            }
            Op::Shl | Op::Shr | Op::Rotl | Op::Rotr => {
                vec![a, if variable { b } else { below(70) }]
            }
            Op::Byte => vec![a, below(4)],
            Op::Lut3 => vec![a, b, c, below(256)],
            Op::AddShl | Op::XorShl | Op::XorRotl | Op::Sri => vec![a, b, below(32)],
            _ => [a, b][..op.arity()].to_vec(),
        };
        let result = builder.push(op, &operands);
        // Mixing results into older values keeps them from dying, and the words from running down to zero.
        let older = values[values.len() - 4];
        values.extend([
            result,
            builder.push(
                *[Op::Xor, Op::Xor, Op::Add].choose(rng).unwrap(),
                &[older, result],
            ),
        ]);
    }
    let mut outputs = values[values.len() - 4..].to_vec();
    outputs.extend([*values.choose(rng).unwrap(), values[rng.random_range(0..4)]]);
    builder.finish(&outputs)
}

pub const INPUTS: [[u32; 4]; 4] = [
    [0; 4],
    [u32::MAX; 4],
    [0x0123_4567, 0x89ab_cdef, 0xdead_beef, 32],
    [0x8000_0000, 0x3c6e_f372, 0xa54f_f53a, 0x510e_527f],
];

/// What a program gives for each of [`INPUTS`].
pub fn outputs(program: &Program) -> Vec<Vec<u32>> {
    INPUTS
        .iter()
        .map(|inputs| program.run(inputs, &[]).unwrap())
        .collect()
}
