//! `--table`: Markdown goes through cmark-gfm, LaTeX through pdflatex, and CSV through a reader.

mod support;

use serde_json::{Value, json};
use support::{Scratch, outside};

const NAMES: [&str; 9] = [
    "[1] */ x",
    "<script>alert(1)</script>",
    "=1+1",
    "@a|b `c` **d** _e_ [f](g) &lt; ~~h~~",
    "* \\input{x} $y^2$ % & # --",
    "a,\"b\";=2",
    " -3",
    "line\nbreak",
    "Ø é σ",
];

/// One gate is proven minimal, by a plain bound. Three are not.
fn with_names() -> Scratch {
    let one = json!({"table": "0132457689bacdfe", "gates": [{"op": "xor", "in": [0, 1]}], "outputs": [4, 1, 2, 3]});
    let gates =
        json!([{"op": "not", "in": [0]}, {"op": "not", "in": [2]}, {"op": "xor", "in": [4, 5]}]);
    let three = json!({"table": "0123547689abdcfe", "gates": gates, "outputs": [6, 1, 2, 3]});
    let result = |(number, name): (usize, &&str)| {
        let mut result = [&one, &three][number % 2].clone();
        (result["name"], result["gate_set"], result["cost"]) =
            (json!(name), json!(["xor", "not"]), json!("gates"));
        result
    };
    let results: Vec<Value> = NAMES.iter().enumerate().map(result).collect();
    let scratch = Scratch::new();
    scratch.write(
        "names.json",
        &json!({"format": 1, "results": results}).to_string(),
    );
    scratch
}

fn records(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

#[test]
fn markdown_shows_names_as_they_are_and_proven_costs_in_bold() {
    let scratch = with_names();
    scratch.write(
        "table.md",
        &scratch.run("verify names.json --table markdown"),
    );
    let Some(cmark) = outside::tool("cmark-gfm") else {
        return;
    };
    let page = scratch.output(
        cmark,
        "--unsafe -e table -e strikethrough -e autolink table.md",
    );
    let rows: Vec<&str> = page.split("<tr>\n").skip(2).collect();
    for (number, name) in NAMES.iter().enumerate() {
        let name = name
            .trim()
            .replace('\n', "\\n")
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;");
        assert!(
            rows[number].starts_with(&format!("<td>{name}</td>")),
            "{}",
            rows[number]
        );
        assert_eq!(
            rows[number].contains("<strong>1</strong>") && rows[number].contains(">yes<"),
            number % 2 == 0
        );
    }
    assert_eq!(page.matches("<strong>").count(), 5);
    assert!(rows[9].starts_with("<td>total</td>") && rows[9].contains(">17<"));
}

#[test]
fn latex_compiles_and_shows_names_as_they_are() {
    let scratch = with_names();
    let table = scratch.run("verify names.json --table latex");
    assert_eq!(table.matches("\\textbf{1}").count(), 5);
    scratch.write("paper.tex", &format!("\\documentclass{{article}}\\pdfpagewidth=40cm\\begin{{document}}\n{table}\\end{{document}}"));
    let (Some(pdflatex), Some(pdftotext)) = (outside::tool("pdflatex"), outside::tool("pdftotext"))
    else {
        return;
    };
    scratch.output(pdflatex, "-halt-on-error -interaction=batchmode paper.tex");
    let text = scratch
        .output(pdftotext, "-layout paper.pdf -")
        .replace(' ', "");
    for name in [0, 1, 2, 4, 5]
        .map(|number| NAMES[number])
        .into_iter()
        .chain(["(U+03C3)"])
    {
        assert!(text.contains(&name.replace(' ', "")), "{name} in {text}");
    }
}

#[test]
fn csv_holds_no_formula() {
    let scratch = with_names();
    let rows = records(&scratch.run("verify names.json --table csv"));
    assert_eq!(rows.len(), NAMES.len());
    for (number, (row, name)) in rows.iter().zip(NAMES).enumerate() {
        let guard = if [2, 3, 6].contains(&number) { "'" } else { "" };
        assert_eq!(row[0], format!("{guard}{}", name.replace('\n', "\\n")));
    }
    assert_eq!(
        rows[0][1..],
        [
            "0132457689bacdfe",
            "gates xor,not",
            "1",
            "1",
            "",
            "",
            "1",
            "yes",
            "",
            ""
        ]
    );
    assert_eq!(
        records(&scratch.run("show 0123456701234567 --table csv"))[0][1],
        "'0123456701234567"
    );
}

#[test]
fn every_command_that_gives_results_gives_tables() {
    let scratch = Scratch::new();
    for command in [
        "search piccolo --effort 20000",
        "pareto piccolo --effort 20000",
        "prove piccolo --fresh",
        "show serpent",
    ] {
        let rows = records(&scratch.run(&format!("{command} --table csv -o results.json")));
        let document: Value = serde_json::from_str(&scratch.read("results.json")).unwrap();
        let results = document["results"].as_array().unwrap();
        assert_eq!(rows.len(), results.len());
        for (row, result) in rows.iter().zip(results) {
            assert_eq!(
                [3, 4, 7].map(|column| row[column].clone()),
                ["gate_count", "depth", "lower_bound"].map(|field| result[field].to_string())
            );
            assert_eq!(row[8] == "yes", result["proven"] == true);
        }
    }
    assert_eq!(
        records(&scratch.run("search present --time 90s --estimate --table csv"))[0][10],
        "90"
    );
    scratch.ends("show present --table csv --json", 2, "cannot be used with");
}
