//! `emit`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use gatesmith_emit::c;
use gatesmith_sboxes::{Catalogue, NamedSbox, Outcome, read_document, read_sboxes};
use gatesmith_search::{Run, SearchOptions};

use crate::exit::Exit;
use crate::input;
use crate::options::ProblemArgs;
use crate::output::{note, print};

/// The search for a circuit that the catalogue lacks. It counts steps, so the same command prints the same code.
const EFFORT: u64 = 2_000_000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    /// Portable C99
    C,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  gatesmith emit serpent-s3 --max-depth 5
  gatesmith search present --time 10s -o present.json && gatesmith emit present.json")]
pub struct Args {
    /// A result file, whose circuits are printed as they are; or an S-box as for `search`, whose
    /// circuit comes from the catalogue or from a short search
    #[arg(value_name = "SBOX|FILE")]
    source: String,
    /// The language
    #[arg(long, value_enum, ignore_case = true, default_value_t = Language::C)]
    lang: Language,
    #[command(flatten)]
    problem: ProblemArgs,
}

impl Args {
    /// The results to print, and the problem options that chose them.
    fn results(&self) -> Result<(Vec<Outcome>, String)> {
        let path = Path::new(&self.source);
        let is_file = path == "-" || path.exists() && !path.is_dir();
        if !is_file || read_sboxes(&self.source).is_ok() {
            return self.solve(input::argument_sboxes(&self.source)?);
        }
        let text = input::read_text(path)?;
        if !input::is_document(&text) {
            return self.solve(read_sboxes(&text).context(self.source.clone())?);
        }
        let results = read_document(&text).context(self.source.clone())?;
        ensure!(!results.is_empty(), "{} holds no results", self.source);
        for result in &results {
            ensure!(
                result.circuit.is_some(),
                "{} holds no circuit for {}",
                self.source,
                result.label()
            );
            let options = self.problem.problem(result.problem.sbox)?.options();
            ensure!(
                options.is_empty(),
                "a result file's circuits are printed as they are; leave out{options}"
            );
        }
        Ok((results, String::new()))
    }

    fn solve(&self, tables: Vec<NamedSbox>) -> Result<(Vec<Outcome>, String)> {
        let (mut results, mut options) = (Vec::new(), String::new());
        for table in tables {
            let mut result = Catalogue::shipped().look_up(&self.problem.problem(table.sbox)?);
            result.name = table.name.or(result.name);
            options = result.problem.options();
            if result.circuit.is_none() {
                note(&format!(
                    "{}: not in the catalogue, so searching briefly; `search -o FILE` can take longer",
                    result.label()
                ));
                let (mut search, mut quiet) = (SearchOptions::default(), ());
                (search.effort, search.time) = (Some(EFFORT), None);
                let mut run = Run::new(vec![result], 1, &mut quiet)?;
                run.search(&search)?;
                result = run.outcomes().remove(0);
            }
            results.push(result);
        }
        Ok((results, options))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let (results, options) = args.results()?;
    let mut circuits = Vec::new();
    for result in &results {
        let Some(circuit) = &result.circuit else {
            note(&format!(
                "{}: no circuit within the limits was found",
                result.label()
            ));
            return Ok(Exit::Unsettled);
        };
        circuits.push((result.label(), circuit));
    }
    let command = format!(
        "gatesmith emit {}{options}",
        shlex::try_quote(&args.source)?
    );
    print(&match args.lang {
        Language::C => c::sbox_functions(&circuits, &format!("{command} --lang c")),
    })?;
    Ok(Exit::Done)
}
