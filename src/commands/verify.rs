//! `verify`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use gatesmith_sboxes::{DocumentError, NamedSbox, Outcome};

use crate::exit::Exit;
use crate::output::{OutputArgs, note};
use crate::{input, report};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gatesmith verify serpent.json\n  gatesmith verify mine.json --sbox present"
)]
pub struct Args {
    /// A result file, or `-` for standard input
    file: PathBuf,
    /// The table that each circuit should compute; with several, any one of them
    #[arg(long)]
    sbox: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

/// Says so if the result's table is none of those wanted.
fn matches_table(result: &Outcome, wanted: &[NamedSbox]) -> bool {
    let differences = wanted
        .iter()
        .map(|table| (table.sbox, result.problem.sbox.differences(&table.sbox)));
    match differences.min_by_key(|(_, inputs)| inputs.len()) {
        Some((nearest, inputs)) if !inputs.is_empty() => {
            note(&format!(
                "{} computes {}, not {nearest}: they differ at inputs {inputs:?}",
                result.label(),
                result.problem.sbox
            ));
            false
        }
        _ => true,
    }
}

/// Simulation cannot check a bound, so the file's gives way to what is known. Says whether the
/// file's could be true.
fn recount_bound(result: &mut Outcome) -> bool {
    let (label, claimed) = (result.label(), result.lower_bound);
    let Ok(known) = super::show::known(&result.problem) else {
        return true;
    };
    let refuted = known.cost().filter(|&cost| cost < claimed);
    if let Some(cost) = refuted {
        note(&format!(
            "{label}: the bound of {claimed} is wrong: the catalogue has a circuit of cost {cost}"
        ));
    } else if claimed > known.lower_bound {
        note(&format!(
            "{label}: the file's bound of {claimed} was not checked; `gatesmith prove` can confirm it"
        ));
    }
    (result.lower_bound, result.proof, result.nodes) = (known.lower_bound, known.proof, None);
    refuted.is_none()
}

pub fn run(args: Args) -> Result<Exit> {
    let wanted = args
        .sbox
        .as_deref()
        .map_or(Ok(Vec::new()), input::argument_sboxes)?;
    let mut results = match input::read_results(&args.file) {
        Err(error) if matches!(error.downcast_ref(), Some(DocumentError::Wrong { .. })) => {
            note(&format!("{error:#}"));
            return Ok(Exit::No);
        }
        results => results?,
    };
    ensure!(
        results.iter().any(|result| result.circuit.is_some()),
        "{} holds no circuit",
        args.file.display()
    );
    let mut right = true;
    for result in &mut results {
        right &= matches_table(result, &wanted) & recount_bound(result);
    }
    args.output
        .deliver(&results, || report::results(&results))?;
    Ok(if right { Exit::Done } else { Exit::No })
}
