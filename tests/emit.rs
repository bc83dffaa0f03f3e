//! `gatesmith emit`: the text that it prints is compiled, and run on all sixteen inputs.

mod support;

use std::process::Command;

use serde_json::json;
use support::{Scratch, outside};

const MAIN: &str = r#"#include <stdio.h>
#include "sbox.h"
int main(void)
{
    uint32_t x[4] = {0xaaaa0000u, 0xcccc0000u, 0xf0f00000u, 0xff000000u};
    int i;
    SBOX(x);
    for (i = 16; i < 32; i++)
        printf("%x", (unsigned)((x[0] >> i & 1) | (x[1] >> i & 1) << 1 | (x[2] >> i & 1) << 2 | (x[3] >> i & 1) << 3));
    return 0;
}
"#;

fn assert_computes(scratch: &Scratch, arguments: &str, function: &str, table: &str) {
    scratch.write(
        "sbox.h",
        &scratch.run(&format!("emit {arguments} --lang c")),
    );
    scratch.write("main.c", MAIN);
    for compiler in ["gcc", "clang"].into_iter().filter_map(outside::tool) {
        scratch.output(
            compiler,
            &format!(
                "{} -DSBOX={function} main.c -o main",
                outside::STRICT_C.join(" ")
            ),
        );
        assert_eq!(
            scratch.output(Command::new(scratch.path("main")), ""),
            table,
            "{arguments}"
        );
    }
}

#[test]
fn catalogued_circuits_compute_their_tables() {
    let scratch = Scratch::new();
    assert_computes(
        &scratch,
        "serpent",
        "sbox_serpent_s0_inv",
        "d3b0a65c1e47f982",
    );
    for options in [
        "--max-depth 4",
        "--gates lut3",
        "--gates and,or,xor,not,andn --free-not",
    ] {
        assert_computes(
            &scratch,
            &format!("serpent-s2 {options}"),
            "sbox_serpent_s2",
            "86793cafd1e40b52",
        );
    }
}

#[test]
fn other_tables_are_searched_for() {
    let scratch = Scratch::new();
    // Outputs that are wires in another order, constants, and equal to each other.
    for (table, gates) in [
        ("02461357".repeat(2), "xor"),
        ("8b".repeat(8), "and"),
        ("0132457689bacdfe".into(), "nand,nor,orn,xnor"),
    ] {
        assert_computes(
            &scratch,
            &format!("{table} --gates {gates}"),
            &format!("sbox_{table}"),
            &table,
        );
    }
}

#[test]
fn a_result_file_is_printed_as_it_is_and_its_names_stay_text() {
    let scratch = Scratch::new();
    let result = json!({
        "name": "*/ x\n#error \\", "table": "0132457689bacdfe", "gate_set": ["xor", "not"], "cost": "gates",
        "gates": [{"op": "not", "in": [0]}, {"op": "not", "in": [1]}, {"op": "xor", "in": [4, 5]}],
        "outputs": [6, 1, 2, 3], "gate_count": 3, "depth": 2, "lower_bound": 0, "proven": false,
    });
    let document = json!({"format": 1, "results": [result, result]}).to_string();
    scratch.write("mine.json", &document);
    assert_computes(&scratch, "mine.json", "sbox_x_error__2", "0132457689bacdfe");
    assert_eq!(scratch.read("sbox.h").matches('~').count(), 4);

    scratch.ends("emit mine.json --max-depth 1", 2, "leave out --max-depth 1");
    scratch.write("wrong.json", &document.replace("[4,5]", "[4,1]"));
    scratch.ends("emit wrong.json", 2, "wrong.json");
}

#[test]
fn refusals_have_their_status() {
    let scratch = Scratch::new();
    scratch.ends("emit presnt", 2, "present");
    scratch.ends("emit present --lang cobol", 2, "possible values: c");
    scratch.ends("emit present --gates xor", 1, "no circuit");
}
