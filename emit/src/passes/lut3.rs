//! A smallest formula in and, or, xor and not for each function of three bits.

use std::sync::LazyLock;

use crate::ir::{Builder, Op, Operand};

/// How to get a truth table from those of cheaper formulas.
#[derive(Clone, Copy)]
enum Recipe {
    Operand(usize),
    Const(u32),
    Not(u8),
    Gate(Op, u8, u8),
}

static RECIPES: LazyLock<[Recipe; 256]> = LazyLock::new(|| {
    let mut recipes = [None; 256];
    let mut by_size: Vec<Vec<u8>> = Vec::new();
    let mut candidates = vec![
        (0xf0, Recipe::Operand(0)),
        (0xcc, Recipe::Operand(1)),
        (0xaa, Recipe::Operand(2)),
        (0x00, Recipe::Const(0)),
        (0xff, Recipe::Const(u32::MAX)),
    ];
    while recipes.iter().any(Option::is_none) {
        let mut newest = Vec::new();
        for (table, recipe) in candidates.drain(..) {
            if recipes[usize::from(table)].is_none() {
                recipes[usize::from(table)] = Some(recipe);
                newest.push(table);
            }
        }
        candidates.extend(newest.iter().map(|&table| (!table, Recipe::Not(table))));
        by_size.push(newest);
        // Every split of the gates so far between the two sides of one more gate.
        for (left, right) in by_size.iter().zip(by_size.iter().rev()) {
            for (&a, &b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let gates = [(a & b, Op::And), (a | b, Op::Or), (a ^ b, Op::Xor)];
                candidates.extend(gates.map(|(table, op)| (table, Recipe::Gate(op, a, b))));
            }
        }
    }
    recipes.map(|recipe| recipe.expect("the loop ends when all are found"))
});

/// Appends the formula for `lut3(operands, imm)`.
pub(crate) fn build(builder: &mut Builder, imm: u8, operands: [Operand; 3]) -> Operand {
    match RECIPES[usize::from(imm)] {
        Recipe::Operand(number) => operands[number],
        Recipe::Const(word) => word.into(),
        Recipe::Not(inner) => {
            let inner = build(builder, inner, operands);
            builder.push(Op::Not, &[inner])
        }
        Recipe::Gate(op, left, right) => {
            let sides = [left, right].map(|side| build(builder, side, operands));
            builder.push(op, &sides)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_formula_has_its_truth_table() {
        for imm in 0..=255 {
            let mut builder = Builder::new(3);
            let inputs = [0, 1, 2].map(|number| builder.input(number));
            let output = build(&mut builder, imm, inputs);
            let words = builder
                .finish(&[output])
                .run(&[0xf0, 0xcc, 0xaa], &[])
                .unwrap();
            assert_eq!(words[0] as u8, imm);
        }
    }
}
