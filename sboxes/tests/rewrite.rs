//! Imported circuits as starts for a search in other gates and registers.

mod code;

use code::{circuit, import, in_place, serpent};
use gatesmith_sboxes::{Cost, Problem, Verified};

#[test]
fn a_circuit_is_rewritten_for_each_gate_set() {
    let fewest = |given: &Verified, gates: &str| {
        let mut problem = Problem::new(given.sbox());
        problem.gates = gates.parse().unwrap();
        let versions = problem.rewrite(given).into_iter();
        versions
            .map(|version| {
                problem
                    .verify(version.circuit().clone())
                    .unwrap()
                    .gate_count()
            })
            .min()
    };
    let sample = |text| circuit(&import(text, &[]).unwrap(), 0).clone();
    let words = sample(include_str!("samples/circuits/03-words.txt"));
    // One of its six NOTs is written twice.
    assert_eq!(
        [
            fewest(&words, "and,or,xor,not"),
            fewest(&words, "and,or,xor,not,andn"),
            fewest(&words, "thumb2")
        ],
        [Some(21), Some(17), Some(16)]
    );
    assert!(fewest(&words, "lut3").unwrap() <= 12);
    assert_eq!(
        fewest(
            &sample(include_str!("samples/circuits/06-assigns.v")),
            "xor,not,nor"
        ),
        Some(10)
    );
    assert_eq!(
        fewest(
            &sample(include_str!("samples/circuits/09-thumb2.s")),
            "and,or,xor,not"
        )
        .map(|gates| gates <= 17),
        Some(true)
    );
    let ternary = sample(include_str!("samples/circuits/08-ternary.c"));
    for gates in ["and,or,xor,not", "nand", "and,xor", "andn,xnor", "lut3"] {
        assert!(
            fewest(&ternary, gates).is_some() && fewest(&words, gates).is_some(),
            "{gates}"
        );
    }
    assert_eq!(fewest(&words, "xor,not"), None);
}

#[test]
fn a_listing_gets_the_copies_that_pinned_outputs_need() {
    for given in serpent() {
        let listing = in_place(&given);
        let mut problem = Problem::new(given.sbox());
        let given = problem.verify(listing.circuit().unwrap()).unwrap();
        (problem.cost, problem.registers, problem.pinned) = (
            Cost::Instructions,
            Some(listing.registers()),
            Some([0, 1, 2, 3]),
        );
        let pinned = problem
            .verify(problem.rewrite(&given)[0].circuit().clone())
            .unwrap();
        assert!(pinned.instructions().unwrap() as usize <= listing.steps.len() + 6);
    }
}
