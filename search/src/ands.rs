//! The fewest nonlinear gates, exactly.
//!
//! Linear gates are free, so all that matters about a partial circuit is the GF(2) span of its signals
//! and the constant 1. Every nonlinear gate of two inputs is the product of its operands plus a
//! member of that span. So the search goes from span to span, adding one product of two members, until
//! the span holds the outputs. It is complete, with three rules:
//!
//! 1. A product adds one dimension. So the gates needed are the dimensions that the outputs lack, plus
//!    the *detours*: products outside the span of the signals and the outputs together.
//! 2. A product that is no detour is taken at once. Any solution's last span holds it, so taking it
//!    first makes one of that solution's later products redundant.
//! 3. A span is searched once. Its detours so far follow from the span itself.

use std::collections::HashSet;

use gatesmith_sboxes::{BITS, Circuit, Gate, INPUTS, Op, Problem, Sbox, Truth};
use rand::{SeedableRng, seq::SliceRandom};

use crate::{Rng, form::Form};

/// A basis in reduced echelon form, so that equal spans are equal values. Row `i` leads with bit `i`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Space([Truth; 16]);

impl Space {
    fn reduce(&self, function: Truth) -> Truth {
        let used = |bit: usize| self.0[bit] & (function >> bit & 1).wrapping_neg();
        (0..16).fold(function, |rest, bit| rest ^ used(bit))
    }

    fn with(mut self, function: Truth) -> Self {
        let new = self.reduce(function);
        if let Some(lead) = new.checked_ilog2() {
            for row in self.0.iter_mut().filter(|row| **row >> lead & 1 == 1) {
                *row ^= new;
            }
            self.0[lead as usize] = new;
        }
        self
    }

    /// One of each complementary pair of members, the constants aside.
    fn members(&self) -> Vec<Truth> {
        let mut members = vec![0];
        for &row in self.0[..15].iter().filter(|&&row| row != 0) {
            members.extend(members.clone().into_iter().map(|member| member ^ row));
        }
        members.split_off(1)
    }
}

struct Search<'a> {
    outputs: [Truth; BITS],
    seen: HashSet<Space>,
    products: Vec<[Truth; 2]>,
    rng: &'a mut Rng,
}

impl Search<'_> {
    /// Whether the outputs can be reached from `built`. If so, `products` has the way.
    fn reaches(&mut self, built: Space, detours: u32) -> bool {
        let goal = self.outputs.into_iter().fold(built, Space::with);
        if goal == built {
            return true;
        }
        if !self.seen.insert(built) {
            return false;
        }
        let mut members = built.members();
        members.shuffle(self.rng);
        let all = members
            .iter()
            .flat_map(|&a| members.iter().map(move |&b| [a, b]));
        // Up to the span, a·b, a·(a + b) and b·(a + b) are one product.
        let pairs = all.filter(|&[a, b]| a < b && b < a ^ b);
        let mut step = |pair @ [a, b]: [Truth; 2], detours: u32| {
            self.products.push(pair);
            self.reaches(built.with(a & b), detours) || self.products.pop().is_none()
        };
        let mut new = pairs.filter(|[a, b]| built.reduce(a & b) != 0);
        match new.clone().find(|[a, b]| goal.reduce(a & b) == 0) {
            Some(pair) => step(pair, detours),
            None => detours > 0 && new.any(|pair| step(pair, detours - 1)),
        }
    }
}

/// The operands of each product in a random circuit with the fewest.
fn fewest_products(sbox: Sbox, rng: &mut Rng) -> Vec<[Truth; 2]> {
    let affine = INPUTS
        .into_iter()
        .fold(Space::default().with(!0), Space::with);
    let mut search = Search {
        outputs: sbox.outputs(),
        seen: HashSet::new(),
        products: Vec::new(),
        rng,
    };
    let mut detours = 0;
    while !search.reaches(affine, detours) {
        search.seen.clear();
        detours += 1;
    }
    search.products
}

/// The multiplicative complexity of a table: no circuit of two-input gates has fewer nonlinear ones.
pub(crate) fn least(sbox: Sbox) -> u32 {
    fewest_products(sbox, &mut Rng::seed_from_u64(0)).len() as u32
}

/// Builds members of a span as sums.
struct Builder {
    gates: Vec<Gate>,
    values: Vec<Truth>,
    /// The inputs and the products.
    terms: Vec<usize>,
    xor: Op,
}

const ZERO: usize = BITS;
const ONE: usize = BITS + 1;

impl Builder {
    fn push(&mut self, gate: Gate) -> usize {
        self.values.push(gate.evaluate(&self.values));
        self.gates.push(gate);
        self.values.len() - 1
    }

    /// A signal that is `target` or its complement.
    fn sum(&mut self, target: Truth) -> usize {
        let terms = self.terms.clone();
        let chosen = |set: u32| crate::simd::ones(set).map(|index| terms[index]);
        let value = |set: u32| chosen(set).fold(0, |sum, term| sum ^ self.values[term]);
        let set = (0..1 << terms.len()).find(|&set| value(set) == target || value(set) == !target);
        let sum = chosen(set.expect("the search only uses members of the span"));
        sum.reduce(|a, b| self.push(Gate::binary(self.xor, a, b)))
            .unwrap_or(ZERO)
    }
}

/// A random circuit with the fewest nonlinear gates. It heeds no depth limit.
pub(crate) fn construct(problem: &Problem, rng: &mut Rng) -> Option<Circuit> {
    let xor = [Op::Xor, Op::Xnor]
        .into_iter()
        .find(|&op| problem.gates.contains(op))?;
    let (inverter, constant) = Form::inverter(problem.gates)?;
    let mut ands: Vec<Op> = problem.gates.iter().filter(|op| !op.is_linear()).collect();
    let mut builder = Builder {
        gates: vec![Gate::binary(Op::Zero, 0, 0), Gate::binary(Op::One, 0, 0)],
        values: [&INPUTS[..], &[0, !0]].concat(),
        terms: (0..BITS).collect(),
        xor,
    };
    for [a, b] in fewest_products(problem.sbox, rng) {
        let mut operands = [a, b, a ^ b];
        operands.shuffle(rng);
        ands.shuffle(rng);
        let [a, b] = [0, 1].map(|slot| builder.sum(operands[slot]));
        let product = builder.push(Gate::binary(*ands.first()?, a, b));
        builder.terms.push(product);
    }
    let outputs = problem
        .sbox
        .outputs()
        .map(|output| match builder.sum(output) {
            signal if builder.values[signal] == output => signal,
            ZERO => ONE,
            signal => builder.push(inverter.gate(signal, if constant == 0 { ZERO } else { ONE })),
        });
    Some(Circuit::new(builder.gates, outputs).without_dead_gates())
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng as _;

    /// Every sequence of `left` products, with no rule.
    fn plainly_reaches(members: &[Truth], outputs: [Truth; BITS], left: u32) -> bool {
        let mut products = members
            .iter()
            .flat_map(|a| members.iter().map(move |b| a & b));
        let mut tried: HashSet<Truth> = members.iter().copied().collect();
        outputs.iter().all(|output| members.contains(output))
            || left > 0
                && products.any(|product| {
                    let coset: Vec<Truth> = members.iter().map(|member| member ^ product).collect();
                    !tried.contains(&product) && {
                        tried.extend(&coset);
                        plainly_reaches(&[members, &coset].concat(), outputs, left - 1)
                    }
                })
    }

    fn span(basis: &[Truth]) -> Vec<Truth> {
        let sum = |set: u32| crate::simd::ones(set).fold(0, |sum, index| sum ^ basis[index]);
        (0..1 << basis.len()).map(sum).collect()
    }

    #[test]
    fn planted_circuits_are_never_beaten_by_the_bound() {
        let mut rng = Rng::seed_from_u64(1);
        let affine = [&INPUTS[..], &[!0]].concat();
        let mut counts = [0; 7];
        for case in 0..600 {
            let (planted, mut basis) = (case % 7, affine.clone());
            for _ in 0..planted {
                let members = span(&basis);
                let [a, b] = [0; 2].map(|_| members[rng.random_range(0..members.len())]);
                basis.push(a & b);
            }
            let members = span(&basis);
            // Few outputs need the most detours.
            let outputs = std::array::from_fn(|bit| match bit <= case as usize % BITS {
                true => members[rng.random_range(0..members.len())],
                false => 0,
            });
            let mut problem = Problem::new(Sbox::from_outputs(outputs));
            problem.gates = ["and,xor", "nor,xnor", "avx2"][case as usize % 3]
                .parse()
                .unwrap();
            let least = least(problem.sbox);
            assert!(least <= planted, "{}", problem.sbox);
            let circuit = construct(&problem, &mut rng).unwrap();
            assert_eq!(problem.verify(circuit).unwrap().and_count(), least);
            if (1..=3).contains(&least) {
                assert!(!plainly_reaches(&span(&affine), outputs, least - 1));
            }
            counts[least as usize] += 1;
        }
        assert!(counts[..6].iter().all(|&count| count > 0), "{counts:?}");
    }
}
