//! The costs of real machines: presets, nonlinear gates, two-operand code, and variants to time.

mod support;

use std::collections::BTreeSet;

use serde_json::{Value, json};
use support::Scratch;
use support::results::{Results, figures, known_optima};

const IN_PLACE: &str = "--fresh --cost instructions";

#[test]
fn presets_stand_for_their_machines_gates() {
    let scratch = Scratch::new();
    for (preset, more) in [
        ("sse2", "andn"),
        ("AVX2", "andn"),
        ("avx512", "andn lut3"),
        ("neon", "andn orn"),
        ("thumb2", "andn orn"),
        ("rv32i", ""),
        ("rv32-zbb", "andn orn xnor"),
        ("cuda", "lut3"),
        ("rv32i,nand", "nand"),
    ] {
        let results = scratch.results(&format!(
            "search gift --fresh --gates {preset} --effort 5000"
        ));
        let gates: Vec<_> = ["and", "or", "xor", "not"]
            .into_iter()
            .chain(more.split_whitespace())
            .collect();
        assert_eq!(results[0]["gate_set"], json!(gates));
    }
}

#[test]
fn the_fewest_ands_are_the_known_optima() {
    let scratch = Scratch::new();
    for (gates, tables, optima) in known_optima("ands") {
        let results = scratch.results(&format!(
            "search {tables}--fresh --cost ands --gates {gates} --effort 2000"
        ));
        assert_eq!(figures(&results, "ands"), optima);
        assert_eq!(figures(&results, "lower_bound"), optima);
    }
    let proved = &scratch.results("prove present --fresh --cost ands")[0];
    assert_eq!([&proved["ands"], &proved["gate_count"]], [4, 14]);
    // A depth limit may cost more ANDs, and then the bound is not met.
    let shallow = &scratch
        .results("search serpent-s2-inv --fresh --cost ands --max-depth 3 --effort 100000")[0];
    assert_eq!([&shallow["lower_bound"], &shallow["depth"]], [4, 3]);
    assert_eq!(shallow["proven"], false);
}

#[test]
fn two_operand_code_meets_the_reference_counts() {
    let scratch = Scratch::new();
    for (name, count) in [("serpent-s0", 16), ("serpent-s2", 15), ("serpent-s5", 17)] {
        let options = format!("{IN_PLACE} --registers 5 --effort 20000000 --stop-at {count}");
        let result = &scratch.results(&format!("search {name} {options}"))[0];
        assert!(result["listing"].as_array().unwrap().len() <= count);
    }
}

#[test]
fn two_operand_code_serves_every_kind_of_table_and_limit() {
    let scratch = Scratch::new();
    // A permutation that is hard in five registers; wires; constants; repeats; a swap.
    let tables = "prince 0123456789abcdef 0000000000000000 5555777755557777 0f0f0f0f0f0f0ff0 02134657a8b9cedf";
    for (options, registers) in [
        ("--registers 5", 5),
        ("--registers 5 --output-registers 1,0,4,2", 5),
        (
            "--registers 7 --output-registers 6,5,4,3 --free-not --gates neon",
            7,
        ),
        ("--max-depth 6 --gates sse2", 256),
    ] {
        for result in scratch.results(&format!(
            "search {tables} {IN_PLACE} {options} --effort 30000"
        )) {
            for step in result["listing"].as_array().unwrap() {
                assert!(step["dst"].as_u64().unwrap() < registers);
                let complements = step["op"] == "andn" || step["op"] == "orn";
                assert_eq!(step["swapped"] == true, complements);
            }
            assert_eq!(
                result["pinned_registers"].is_null(),
                !options.contains("--output-")
            );
            if !result["pinned_registers"].is_null() {
                assert_eq!(result["output_registers"], result["pinned_registers"]);
            }
        }
    }
    let swap =
        format!("search 0123456789abcdef {IN_PLACE} --registers 4 --output-registers 1,0,2,3");
    assert_eq!(scratch.results(&swap)[0]["instructions"], 3);
    scratch.ends(
        &format!("search present {IN_PLACE} --registers 4"),
        1,
        "needs 5",
    );
    let hopeless = format!("search prince {IN_PLACE} --registers 5 --max-depth 4 --effort 100");
    scratch.ends(&hopeless, 3, "no code was found");
}

#[test]
fn a_search_from_a_file_keeps_its_code_or_makes_some() {
    let scratch = Scratch::new();
    let question = format!("search serpent-s2 {IN_PLACE} --registers 5");
    scratch.run(&format!(
        "{question} --effort 20000000 --stop-at 15 -o code.json"
    ));
    assert_eq!(
        scratch.results(&format!("{question} --effort 1 --from code.json"))[0]["instructions"],
        15
    );
    scratch.run("search serpent-s2 -o gates.json");
    let made = scratch.results(&format!(
        "search serpent-s2 {IN_PLACE} --effort 1 --from gates.json"
    ));
    assert_eq!(made[0]["gate_count"], 13);
    let plain = scratch.results("search serpent-s2 --fresh --effort 1 --from code.json");
    assert!(plain[0]["gate_count"].as_u64() < Some(15) && plain[0]["listing"].is_null());
}

#[test]
fn a_damaged_listing_is_caught() {
    let scratch = Scratch::new();
    let good = scratch.run(&format!(
        "search gift {IN_PLACE} --registers 5 --effort 50000 --json"
    ));
    let fails = |edit: &dyn Fn(&mut Value), status, message| {
        let mut document: Value = serde_json::from_str(&good).unwrap();
        edit(&mut document["results"][0]);
        scratch.write("edited.json", &document.to_string());
        scratch.ends("verify edited.json", status, message);
    };
    fails(
        &|result| result["output_registers"] = json!([0, 0, 0, 0]),
        1,
        "in the listing",
    );
    fails(
        &|result| result["listing"][0] = json!({"op": "xor", "dst": 0, "src": 9}),
        1,
        "register 9",
    );
    fails(
        &|result| result["registers"] = 4.into(),
        1,
        "uses 5 registers",
    );
    fails(
        &|result| result["listing"][0]["op"] = "add".into(),
        2,
        "\"add\" is not an instruction",
    );
    fails(
        &|result| result["instructions"] = 3.into(),
        2,
        "`instructions` is 3",
    );
    fails(
        &|result| result["listing"] = Value::Null,
        2,
        "both `listing` and",
    );
}

#[test]
fn variants_are_distinct_best_and_reproducible() {
    let scratch = Scratch::new();
    for (options, cost) in [
        ("--effort 600000", "gate_count"),
        ("--effort 9000000 --stop-at 14", "gate_count"),
        ("--effort 200000 --cost ands", "ands"),
        (
            "--effort 9000000 --stop-at 17 --cost instructions --registers 6",
            "instructions",
        ),
    ] {
        let command = format!("search present --fresh --variants 5 {options}");
        let results = scratch.results(&format!("{command} --threads 1"));
        assert_eq!(results, scratch.results(&format!("{command} --threads 3")));
        let circuits: BTreeSet<_> = results
            .iter()
            .map(|result| result["gates"].to_string())
            .collect();
        assert_eq!(circuits.len(), 5);
        assert_eq!(
            figures(&results, cost),
            [results[0][cost].as_u64().unwrap(); 5]
        );
        let again = results[4]["command"]
            .as_str()
            .unwrap()
            .strip_prefix("gatesmith ")
            .unwrap();
        assert!(scratch.results(again).contains(&results[4]));
    }
    // A proven circuit in the catalogue does not end the search, and a resumed run keeps its variants.
    let kept = "search present --variants 3 --effort 600000 --state run";
    let results = scratch.results(kept);
    assert_eq!(figures(&results, "lower_bound"), [14; 3]);
    assert_eq!(scratch.results(kept), results);
    scratch.ends(
        "search 0132457689bacdfe --variants 3 --effort 9000",
        0,
        "1 of 3 variants",
    );
}

#[test]
fn options_that_do_not_go_together_are_refused() {
    let scratch = Scratch::new();
    for (arguments, message) in [
        (
            "search present --registers 5",
            "only with --cost instructions",
        ),
        (
            "search present --cost instructions --registers 3",
            "from 4 to 256 registers",
        ),
        (
            "search present --cost instructions --gates avx512",
            "has lut3",
        ),
        (
            "search present --cost instructions --gates nand",
            "needs `not`",
        ),
        (
            "search present --cost instructions --registers 5 --output-registers 0,1,2,5",
            "register 5",
        ),
        (
            "search present --cost instructions --output-registers 0,1,1,2",
            "two outputs",
        ),
        (
            "search 0101010101010101 --cost instructions --gates and,not",
            "constant output",
        ),
        ("search present --cost ands --gates and,not", "needs xor"),
        (
            "search present --cost ands --engine depth-first",
            "--engine local",
        ),
        (
            "search present --variants 2 --engine breadth-first",
            "--engine local",
        ),
        ("search present --variants 0", "--variants"),
        ("pareto present --variants 2", "--max-depth"),
        ("prove present --cost instructions", "cannot settle"),
        (
            "prove serpent-s2-inv --cost ands --max-depth 3",
            "cannot settle",
        ),
    ] {
        scratch.ends(arguments, 2, message);
    }
}
