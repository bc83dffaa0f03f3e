//! The tiny language: what it accepts, and what it says of the rest.

use std::time::{Duration, Instant};

use gatesmith_emit::{Program, RunError};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const SAMPLE: &str = "\
// A comment
#constant TURN add(2, 2)
#table K[2]
#table S[4] = { 10, 0x14,
                30, 40, }

#begin mix (a, b, table, i) -> (b, a)
  (a) = rotl(xor(a, b), TURN); a = add(a, load(table, i))
#end mix

#begin main (a, b) -> (a, b, load(S, and(a, 3)))
  (a, b) = mix(a, b, K, 0)
  (a, b) = mix(a, b, S, 1)
  (a, b) = (b, a)
#end main
";

#[test]
fn routines_expand_like_macros_whatever_the_line_ends() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    for text in [
        SAMPLE,
        &windows,
        &SAMPLE.replace('\n', "\r"),
        SAMPLE.trim_end(),
    ] {
        let program: Program = text.parse().unwrap();
        assert_eq!(program.instructions().len(), 10);
        // (1 ^ 2) << 4 = 48, plus 5; then (2 ^ 53) << 4 = 880, plus 20.
        assert_eq!(
            program.run(&[1, 2], &[("K", &[5, 6])]).unwrap(),
            [900, 53, 10]
        );
    }
}

#[test]
fn the_interpreter_refuses_what_does_not_fit() {
    let program: Program = SAMPLE.parse().unwrap();
    assert_eq!(
        program.run(&[1], &[]),
        Err(RunError::Inputs {
            wanted: 2,
            given: 1
        })
    );
    assert_eq!(
        program.run(&[1, 2], &[]),
        Err(RunError::MissingTable("K".into()))
    );
    assert_eq!(
        program.run(&[1, 2], &[("S", &[0; 4])]),
        Err(RunError::UnwantedTable("S".into()))
    );
    assert!(matches!(
        program.run(&[1, 2], &[("K", &[0])]),
        Err(RunError::TableLength { wanted: 2, .. })
    ));
    let wild: Program = SAMPLE.replace("and(a, 3)", "a").parse().unwrap();
    assert!(matches!(
        wild.run(&[1, 2], &[("K", &[5, 6])]),
        Err(RunError::OutOfRange { address: 900, .. })
    ));
}

#[test]
fn errors_give_line_column_and_cause() {
    let cases = [
        (
            "rotl(xor",
            "rotll(xor",
            "8:9: `rotll` is not an operation or a routine; did you mean `rotl`?",
        ),
        (
            "b), TURN",
            "b), TRUN",
            "8:25: `TRUN` has no value here; did you mean `TURN`?",
        ),
        (
            "xor(a, b)",
            "xor(a)",
            "8:14: `xor` takes 2 operand(s), not 1",
        ),
        ("xor(a, b)", "a ^ b", "8:16: unexpected `^`"),
        (
            "xor(a, b)",
            "byte(a, b)",
            "8:14: operand 2 of `byte` must be a constant from 0 to 3",
        ),
        (
            "K, 0)",
            "K, 2)",
            "8:43: `load` at 2 is not one of the 2 words of `K`, in `mix` called from line 12",
        ),
        (
            "K, 0)",
            "7, 0)",
            "8:43: operand 1 of `load` must be a table",
        ),
        (
            "30, 40,",
            "30,",
            "4:8: `S` is declared with 4 words, but 3 are given",
        ),
        ("0x14", "014", "4:21: \"014\" has a leading zero"),
        (
            "0x14",
            "0x100000000",
            "4:21: \"0x100000000\" is not a 32-bit number",
        ),
        ("K[2]", "K[0]", "3:8: a table holds 1 to"),
        ("K[2]", "TURN[2]", "3:8: `TURN` is already defined"),
        ("#end mix", "#end max", "9:6: expected `mix`, found `max`"),
        ("#end mix", "", "11:1: expected `#end mix`, found `#begin`"),
        (
            "(a, b) = (b, a)",
            "(a, a) = (b, a)",
            "14:7: `a` is in this list twice",
        ),
        (
            "(a, b) = (b, a)",
            "(a, b) = b",
            "14:12: this gives 1 value(s), where 2 must stand",
        ),
        (
            "(a, b) = (b, a)",
            "a = (b, a)",
            "14:3: 2 values are assigned to 1 name(s)",
        ),
        (
            "(a, b) = (b, a)",
            "TURN = a",
            "14:3: `TURN` is a constant or a table",
        ),
        (
            "(a, b) = (b, a)",
            "b = K",
            "11:27: `main` must return words",
        ),
        (
            "S, 1)",
            "S, 1",
            "14:3: expected `,` or the `)` for the `(` in line 13",
        ),
        ("main", "other", "16:1: there is no routine `main`"),
        (
            "(a) = rotl",
            "(a, b) = mix(a, b, K, i); a = rotl",
            "8:12: `mix` must end above this call",
        ),
        (
            "(a) = rotl",
            "(a, b, i) = main(a, b); a = rotl",
            "8:15: `main` must end above this call",
        ),
    ];
    for (good, bad, message) in cases {
        let error = SAMPLE
            .replace(good, bad)
            .parse::<Program>()
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(message), "{bad}: {error}");
    }
}

#[test]
fn huge_expansions_and_deep_nesting_are_refused_at_once() {
    let tower = |first: &str, calls: usize, height: usize| {
        let call = |level: usize| format!("a = r{level}(a)\n").repeat(calls);
        let routine = |n: usize| format!("#begin r{n} (a) -> (a)\n{}#end r{n}\n", call(n - 1));
        let routines: String = (1..=height).map(routine).collect();
        format!(
            "#begin r0 (a) -> ({first})\n#end r0\n{routines}#begin main (a) -> (a)\n{}#end main",
            call(height)
        )
    };
    let nested = format!("#constant C {}1", "not(".repeat(100_000));
    let cases = [
        (tower("not(a)", 10, 30), "expands"),
        (tower("a", 2, 60), "expands"),
        (tower("a", 1, 5000), "nest"),
        (nested, "nest"),
        (" ".repeat(17 << 20), "16 MiB"),
    ];
    for (text, cause) in cases {
        let start = Instant::now();
        let error = text.parse::<Program>().unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert!(start.elapsed() < Duration::from_secs(1));
    }
    assert_eq!(
        tower("not(a)", 10, 3)
            .parse::<Program>()
            .unwrap()
            .instructions()
            .len(),
        10_000
    );
}

#[test]
fn damaged_text_never_panics() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let pieces: Vec<&str> = SAMPLE
        .split_inclusive(|letter: char| !letter.is_alphanumeric())
        .collect();
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut text = pieces.clone();
        for _ in 0..rng.random_range(1..3) {
            text[rng.random_range(0..pieces.len())] = pieces[rng.random_range(0..pieces.len())];
        }
        if let Ok(program) = text.concat().parse::<Program>() {
            accepted += usize::from(program.run(&[1, 2], &[("K", &[5, 6])]).is_ok());
        }
    }
    assert!((100..19_000).contains(&accepted), "{accepted}");
}
