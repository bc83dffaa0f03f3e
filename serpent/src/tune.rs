//! Times libraries on this machine.

use std::fs;
use std::process::{Command, Output};

use gatesmith_emit::render;
use minijinja::context;

use crate::{Library, LibraryError, Platform};

/// A library's nanoseconds for a block, each the mean of both directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// One block after the other, which the circuits of a [`Variant`](crate::Variant) decide.
    pub single: f64,
    /// In messages of 16 KiB, which the [`Layout`](crate::Layout) decides.
    pub bulk: f64,
}

/// Why libraries could not be timed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum TimingError {
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error("cannot write the candidates to a temporary folder: {0}")]
    Folder(#[from] std::io::Error),
    #[error("cannot run {0}: {1}")]
    Start(&'static str, std::io::Error),
    #[error("{0} failed: {1}")]
    Failed(&'static str, String),
}

/// Builds the candidates with `make`, which heeds `CC` and `CFLAGS`, and times them by turns in one process. Each must pass
/// its self-test first.
pub fn time_libraries(candidates: &[(Library, Platform)]) -> Result<Vec<Timing>, TimingError> {
    let folder = tempfile::tempdir()?;
    let names: Vec<_> = (0..candidates.len())
        .map(|number| format!("candidate{number}"))
        .collect();
    for ((library, platform), name) in candidates.iter().zip(&names) {
        fs::create_dir(folder.path().join(name))?;
        for (file, text) in (Library {
            prefix: name,
            ..*library
        })
        .files_for(platform)?
        {
            fs::write(folder.path().join(name).join(file), text)?;
        }
    }
    let templates = [
        ("Makefile", include_str!("../templates/tune/Makefile.j2")),
        ("race.c", include_str!("../templates/tune/race.c.j2")),
    ];
    for (file, template) in templates {
        fs::write(
            folder.path().join(file),
            render(file, template, &context! { names }),
        )?;
    }
    let jobs = std::thread::available_parallelism().map_or(1, usize::from);
    run(
        "make",
        Command::new("make")
            .current_dir(&folder)
            .args(["-s", &format!("-j{jobs}")]),
    )?;
    let printed = run(
        "the timing program",
        &mut Command::new(folder.path().join("race")),
    )?;
    let timing = |line: &str| {
        let (single, bulk) = line.split_once(' ')?;
        Some(Timing {
            single: single.parse().ok()?,
            bulk: bulk.parse().ok()?,
        })
    };
    let timings = printed.lines().map(timing).collect::<Option<Vec<_>>>();
    timings
        .filter(|timings| timings.len() == names.len())
        .ok_or(TimingError::Failed("the timing program", printed))
}

fn run(name: &'static str, command: &mut Command) -> Result<String, TimingError> {
    let Output {
        status,
        stdout,
        stderr,
    } = command
        .output()
        .map_err(|cause| TimingError::Start(name, cause))?;
    if status.success() {
        return Ok(String::from_utf8_lossy(&stdout).into_owned());
    }
    let errors = String::from_utf8_lossy(&stderr);
    let cause = errors
        .lines()
        .find(|line| line.contains("error"))
        .or(errors.lines().next());
    Err(TimingError::Failed(
        name,
        cause.map_or(status.to_string(), str::to_owned),
    ))
}
