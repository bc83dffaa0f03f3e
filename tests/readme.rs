//! The README's commands run, and its table is the catalogue's.

mod support;

use std::path::Path;
use std::process::Command;

use support::results::Results;
use support::{Scratch, outside};

const README: &str = include_str!("../README.md");

#[test]
fn the_quick_commands_run() {
    let scratch = Scratch::new();
    let folder = Path::new(env!("CARGO_BIN_EXE_gatesmith")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let lines = README
        .split("```sh\n")
        .skip(1)
        .flat_map(|rest| rest.lines().take_while(|&line| line != "```"));
    let commands = lines.map(|line| line.replace("cargo run --release --", "gatesmith"));
    let commands: Vec<String> = commands
        .filter(|line| line.starts_with("gatesmith "))
        .collect();
    assert!(commands.len() >= 8, "{commands:?}");
    for command in commands {
        if command.contains("make") && outside::tool("make").and(outside::tool("cc")).is_none() {
            continue;
        }
        let mut shell = Command::new("sh");
        shell.args(["-ec", &command]).env("PATH", &path);
        scratch.output(shell, "");
    }
}

#[test]
fn the_table_is_the_catalogues() {
    let results = Scratch::new().results("show serpent");
    for (forward, inverse) in results[..8].iter().zip(&results[8..]) {
        let cells = [forward, inverse].map(|result| {
            let proven = if result["proven"] == true {
                "yes"
            } else {
                "no"
            };
            format!(
                "{} | {} | {proven}",
                result["gate_count"], result["lower_bound"]
            )
        });
        let row = format!(
            "| `{}` | {} |\n",
            forward["name"].as_str().unwrap(),
            cells.join(" | ")
        );
        assert!(README.contains(&row), "{row}");
    }
}
