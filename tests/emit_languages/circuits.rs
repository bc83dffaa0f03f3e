//! Circuits that between them reach every path of the printers. The one at index 7 is named `c7`, whatever follows that.

use gatesmith_sboxes::{
    BITS, Catalogue, Circuit, Gate, INPUTS, Listing, Op, Outcome, Problem, Sbox, Step, Truth,
    write_document,
};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::Scratch;

const OPS: [Op; 12] = {
    use Op::*;
    [
        And, Or, Xor, Not, Andn, Orn, Nand, Nor, Xnor, Lut3, Zero, One,
    ]
};

/// Ends comments, strings and lines in every language. It has no letter or digit, so it leaves a function's name alone.
const HOSTILE: &str = " */ \" ' \\\n# @ ; // <> &é ??/ \\";

pub fn result(name: &str, circuit: Circuit) -> Outcome {
    let flip = |value: Truth, negated: bool| if negated { !value } else { value };
    let mut values: Vec<Truth> = (0..BITS)
        .map(|bit| flip(INPUTS[bit], circuit.negated_inputs[bit]))
        .collect();
    for gate in &circuit.gates {
        values.push(gate.evaluate(&values));
    }
    let outputs =
        std::array::from_fn(|bit| flip(values[circuit.outputs[bit]], circuit.negated_outputs[bit]));
    let mut problem = Problem::new(Sbox::from_outputs(outputs));
    (problem.gates, problem.free_not) = (OPS.into_iter().collect(), true);
    let mut result = Outcome::new(Some(name.into()), problem);
    result.circuit = Some(problem.verify(circuit).unwrap());
    result
}

/// Operands may repeat and be constants; outputs may be wires, constants and each other.
fn random_netlist(random: &mut impl Rng) -> Circuit {
    let count = random.random_range(0..24);
    let gate = |k| {
        Gate::new(
            *OPS.choose(random).unwrap(),
            [0; 3].map(|_| random.random_range(0..BITS + k)),
            random.random(),
        )
    };
    let gates = (0..count).map(gate).collect();
    Circuit::new(
        gates,
        [0; BITS].map(|_| random.random_range(count / 2..BITS + count)),
    )
}

fn random_listing(random: &mut impl Rng, ops: &[Op]) -> Circuit {
    let mut steps = vec![Step::copy(4, 2)];
    for _ in 0..12 {
        let dst = random.random_range(0..5);
        let step = Step::gate(
            *ops.choose(random).unwrap(),
            dst,
            (dst + random.random_range(1..5)) % 5,
        );
        steps.push(Step {
            swapped: random.random(),
            ..step
        });
    }
    let output_registers = [0; BITS].map(|_| random.random_range(0..5));
    Listing {
        steps,
        output_registers,
    }
    .circuit()
    .unwrap()
}

/// `width` values are live at once in any order, since one chain reads them all before the other starts.
pub fn wide(width: usize) -> Circuit {
    let mut gates: Vec<Gate> = (0..width)
        .map(|k| Gate::new(OPS[k % 10], [k + 3, k % 3, k / 2 + 1], 0x9a))
        .collect();
    for (step, k) in (0..width).chain((0..width).rev()).enumerate() {
        let op = if step == width - 1 { Op::Andn } else { Op::Xor };
        gates.push(Gate::binary(op, BITS + gates.len() - 1, BITS + k));
    }
    let last = BITS + gates.len() - 1;
    Circuit::new(
        gates,
        [last, last - width / 2, BITS + width - 1, last - width],
    )
}

pub struct Corpus(pub Vec<Outcome>);

impl Corpus {
    /// Writes `all.json`. With `spills`, some of its circuits need more registers than any machine has.
    pub fn save(scratch: &Scratch, spills: bool) -> Corpus {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(8);
        let four =
            |gate: &dyn Fn(usize) -> Gate| Circuit::new((0..4).map(gate).collect(), [4, 5, 6, 7]);
        // Each gate with its operands dying in turn, so that every operand order shows.
        let mut circuits: Vec<Circuit> = OPS
            .iter()
            .map(|&op| four(&|k| Gate::new(op, [k, (k + 1) % 4, (k + 2) % 4], 0xd8)))
            .collect();
        circuits.extend((0..64).map(|n| {
            four(&|k| {
                Gate::new(
                    Op::Lut3,
                    [(k + n) % 4, (k + n + 1) % 4, (k + n + 3) % 4],
                    (4 * n + k) as u8,
                )
            })
        }));
        circuits.push(Circuit::new(Vec::new(), [1, 0, 3, 2]));
        for number in 0..48 {
            let mut circuit = match number % 4 {
                0 => random_listing(random, &OPS[..4 + number / 4 % 6]),
                _ => random_netlist(random),
            };
            if number % 3 == 0 {
                (circuit.negated_inputs, circuit.negated_outputs) = random.random();
            }
            circuits.push(circuit);
        }
        let shipped = Catalogue::shipped().circuits("86793cafd1e40b52".parse().unwrap());
        circuits.extend(shipped.take(12).map(|circuit| circuit.circuit().clone()));
        circuits.extend(
            [6, 9, 12, 16, 36, 50]
                .into_iter()
                .filter(|_| spills)
                .map(wide),
        );

        let named = circuits
            .into_iter()
            .enumerate()
            .map(|(number, circuit)| result(&format!("c{number}{HOSTILE}"), circuit));
        let results: Vec<Outcome> = named.collect();
        scratch.write("all.json", &write_document(&results));
        Corpus(results)
    }

    pub fn tables(&self) -> Vec<Sbox> {
        self.0.iter().map(|result| result.problem.sbox).collect()
    }

    /// A C program that calls `void sbox_cN(word x[4])` for every circuit, after `prelude` has declared them. Its exit
    /// status is 0, or one more than the number of a wrong circuit.
    pub fn driver(&self, word_bytes: usize, prelude: &str) -> String {
        let case = |(number, table): (usize, &Sbox)| format!("CASE({number}, \"{table}\")\n");
        let cases: String = self.tables().iter().enumerate().map(case).collect();
        format!(
            "#define WORD_BYTES {word_bytes}\n#define CASES {}\n{prelude}\n{}",
            cases.replace('\n', " "),
            include_str!("driver.c")
        )
    }
}
