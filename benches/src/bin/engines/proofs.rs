//! Benchmarks of the prover.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use gatesmith_sboxes::{Problem, Sbox};
use gatesmith_search::ProofOptions;

use crate::{Timed, random_tables, tables, timed};

/// All of `prove --fresh --up-to`: its own search for a circuit, its tables and every smaller size.
fn prove(sbox: Sbox, gates: u32, threads: usize) -> Result<Timed> {
    let mut options = ProofOptions::default();
    options.up_to = Some(gates);
    timed(Problem::new(sbox), threads, |run| {
        run.prove(&options).map(drop)
    })
}

fn other_prover(program: &Path, sbox: Sbox, gates: u32, every: u32) -> Result<f64> {
    let arguments = [sbox.to_string(), gates.to_string(), every.to_string()];
    let output = Command::new(program)
        .args(arguments)
        .output()
        .with_context(|| format!("cannot run {}", program.display()))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let seconds = text
        .split_whitespace()
        .nth_back(1)
        .and_then(|word| word.parse().ok());
    seconds.with_context(|| format!("{} printed no time: {text:?}", program.display()))
}

pub fn rule_out(gates: u32, against: Option<&Path>, every: u32) -> Result<()> {
    let serpent = [tables("serpent-s2")?, tables("serpent-s0")?].concat();
    println!("table                   nodes  seconds    other   ratio");
    for sbox in serpent.into_iter().chain(random_tables().skip(2).take(3)) {
        let proof = prove(sbox, gates, 1)?;
        if proof.outcome.lower_bound <= gates {
            println!(
                "{sbox} has a circuit of {} gates",
                proof.outcome.lower_bound
            );
            continue;
        }
        print!(
            "{sbox} {:12} {:8.2}",
            proof.outcome.nodes.unwrap_or(0),
            proof.seconds
        );
        if let Some(program) = against {
            let other = other_prover(program, sbox, gates, every)?;
            print!(" {other:8.0} {:7.0}", other / proof.seconds);
        }
        println!();
    }
    Ok(())
}

/// Two separate runs of one thread share nothing, so they show what the machine's two cores can give.
pub fn threads() -> Result<()> {
    let sbox = tables("serpent-s4")?[0];
    let rate = |threads: usize| -> Result<f64> {
        let proof = prove(sbox, 14, threads)?;
        Ok(proof.outcome.nodes.unwrap_or(0) as f64 / proof.seconds)
    };
    let [mut one, mut two, mut apart] = [0.0_f64; 3];
    for _ in 0..3 {
        one = one.max(rate(1)?);
        two = two.max(rate(2)?);
        let (first, second) = rayon::join(|| rate(1), || rate(1));
        apart = apart.max(first? + second?);
    }
    println!(
        "proof: {one:.2e} nodes/s on one thread, {two:.2e} on two: {:.2}x; two separate runs: {:.2}x",
        two / one,
        apart / one
    );
    Ok(())
}
