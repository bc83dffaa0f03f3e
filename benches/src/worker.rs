//! Talks to the programs that `c/harness/worker.c` is the main routine of.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};

/// The seconds that one command may take.
const PATIENCE: u32 = 30;

/// One contestant of one program.
#[derive(Clone, Debug)]
pub(crate) struct Worker {
    pub program: PathBuf,
    pub number: usize,
    /// The processor to pin it to.
    pub cpu: Option<u32>,
    pub environment: Option<(&'static str, &'static str)>,
}

/// The error of a contestant that this machine, or this version of a library, does not have.
#[derive(Debug, thiserror::Error)]
#[error("it does not exist here")]
pub(crate) struct Absent;

impl Worker {
    /// Runs commands in a new process, and returns the line that each printed.
    pub fn ask(&self, commands: &[String]) -> Result<Vec<String>> {
        let mut process = Command::new(&self.program);
        process
            .args(
                [
                    self.number as i64,
                    self.cpu.map_or(-1, i64::from),
                    PATIENCE.into(),
                ]
                .map(|n| n.to_string()),
            )
            .args(commands.iter().flat_map(|command| command.split(' ')))
            .envs(self.environment);
        let lines = lines_of(&mut process, &self.program)?;
        ensure!(lines != ["absent"], Absent);
        ensure!(
            lines.len() == commands.len(),
            "it ended its process before it had finished"
        );
        Ok(lines)
    }
}

/// What a program says of itself.
pub(crate) struct Listing {
    /// `tsc` or `nanoseconds`.
    pub counter: String,
    /// The processor that it ran on, if the system can pin a thread.
    pub cpu: Option<u32>,
    pub version: String,
    pub contestants: Vec<Listed>,
}

pub(crate) struct Listed {
    pub cipher: String,
    pub hardware: bool,
    pub counter_mode: bool,
    pub decrypts: bool,
    pub key_sizes: Vec<u32>,
}

pub(crate) fn list(program: &Path) -> Result<Listing> {
    let lines = lines_of(Command::new(program).arg("list"), program)?;
    let listed = |line: &String| {
        let mut words = line.split(' ');
        let (cipher, traits) = (words.next()?.into(), words.next()?.parse::<u32>().ok()?);
        // The bits are those of `enum traits` in contestant.h.
        let has = |bit: u32| traits & bit != 0;
        let sizes = [(128, false), (192, has(4)), (256, has(8))];
        Some(Listed {
            cipher,
            hardware: has(1),
            counter_mode: has(2),
            decrypts: words.next()? == "1",
            key_sizes: sizes
                .into_iter()
                .filter(|(_, lacks)| !lacks)
                .map(|(bits, _)| bits)
                .collect(),
        })
    };
    let [counter, cpu, version, contestants @ ..] = &lines[..] else {
        bail!("it does not list its contestants");
    };
    Ok(Listing {
        counter: counter.clone(),
        cpu: cpu.parse().ok(),
        version: version.clone(),
        contestants: contestants
            .iter()
            .map(listed)
            .collect::<Option<_>>()
            .context("its list is garbled")?,
    })
}

/// Runs in the program's own folder, because packages of 1998 may write files.
fn lines_of(process: &mut Command, program: &Path) -> Result<Vec<String>> {
    let folder = program.parent().expect("a program is in a folder");
    let output = process.current_dir(folder).stdin(Stdio::null()).output();
    let output = output
        .context("it cannot be started (if the temporary folder forbids programs, set TMPDIR)")?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(
            crash(output.status).unwrap_or_else(|| match errors.lines().last() {
                Some(reason) => anyhow!("{}", reason.trim()),
                None => anyhow!("it ended with {}", output.status),
            }),
        );
    }
    Ok(String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(String::from)
        .collect())
}

#[cfg(unix)]
fn crash(status: ExitStatus) -> Option<anyhow::Error> {
    const SIGALRM: i32 = 14;
    Some(
        match std::os::unix::process::ExitStatusExt::signal(&status)? {
            SIGALRM => anyhow!("it hangs: one step took more than {PATIENCE} s"),
            _ => anyhow!("it crashed with {status}"),
        },
    )
}

#[cfg(not(unix))]
fn crash(_: ExitStatus) -> Option<anyhow::Error> {
    None
}
