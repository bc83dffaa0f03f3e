//! The whole contest: build, test, then time in turns.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use gatesmith_emit::Machine;
use gatesmith_serpent::{Pool, Target, Variant};
use rayon::prelude::*;

use crate::compiler::Compiler;
use crate::contestant::{Contestant, Rules};
use crate::entries::{self, Entry, Group};
use crate::method::Method;
use crate::report::{Clock, Excluded, Report, Setting};
use crate::worker::{self, Worker};
use crate::{host, statistics};

const FULL_PASSES: usize = 50;
const QUICK_PASSES: usize = 16;

/// What to time, and how. An empty list means all, or the usual.
pub struct Contest<'a> {
    /// Fewer samples, only 128-bit keys, and only some of the generated libraries.
    pub quick: bool,
    /// How to measure.
    pub methods: Vec<Method>,
    /// Each a program and its flags.
    pub compilers: Vec<String>,
    /// Who takes part.
    pub groups: Vec<Group>,
    /// Folders that hold packages with NIST's API.
    pub references: Vec<PathBuf>,
    /// The sets of circuits to generate Serpent from.
    pub circuits: Vec<Circuits<'a>>,
    /// The variants to generate, by name.
    pub variants: Vec<(String, Variant<'a>)>,
    /// The targets to generate them for.
    pub targets: Vec<Target>,
    /// The model of scalar code that predicts cycles.
    pub machine: &'a Machine,
    /// The processor to pin to, by default the one that the contest starts on.
    pub cpu: Option<u32>,
}

/// Circuits to generate Serpent from.
pub struct Circuits<'a> {
    /// What to call them, unless they are the catalogue's.
    pub name: Option<String>,
    /// The circuits.
    pub pool: &'a Pool<'a>,
}

/// Follows a contest, and may stop it.
pub trait Observer: Sync {
    /// So many steps of a stage are done.
    fn progress(&self, stage: &str, done: usize, total: usize);
    /// Whether to stop, and report what has been measured.
    fn interrupted(&self) -> bool;
}

impl Contest<'_> {
    /// Fails only if there is no compiler, an argument is bad, or nothing can be timed. Contestants that fail are listed
    /// in the report.
    pub fn run(&self, observer: &dyn Observer) -> Result<Report> {
        let started = Instant::now();
        let mut methods = Method::ALL.to_vec();
        methods.retain(|method| self.methods.is_empty() || self.methods.contains(method));
        let jobs: Vec<_> = methods
            .iter()
            .flat_map(|method| method.jobs(self.quick))
            .collect();

        let folder = tempfile::Builder::new()
            .prefix("gatesmith-bench-")
            .tempdir()
            .context("cannot make a temporary folder")?;
        let compilers = self.find_compilers(&std::path::absolute(folder.path())?)?;
        let (counter, cpu) = self.probe(&compilers[0])?;
        observer.progress("generating", 0, 1);
        let (entries, mut excluded) = entries::gather(self, &compilers[0])?;
        let rules = Rules {
            jobs: &jobs,
            cpu,
            several_compilers: compilers.len() > 1,
        };
        let mut contestants = Vec::new();
        for outcome in admit(&entries, &compilers, rules, observer) {
            outcome.map_or_else(
                |reason| excluded.push(reason),
                |contestant| contestants.push(contestant),
            );
        }
        contestants.sort_by_key(|contestant| {
            (contestant.identity.cipher, contestant.identity.hardware_aes)
        });
        self.take_turns(&methods, &mut contestants, &mut excluded, observer);

        if contestants.is_empty() && !observer.interrupted() {
            let reasons: Vec<_> = excluded
                .iter()
                .map(|excluded| format!("; {excluded}"))
                .collect();
            bail!("there is nothing to time{}", reasons.concat());
        }
        let calibrations: Vec<_> = contestants
            .iter()
            .flat_map(Contestant::calibrations)
            .collect();
        let setting = Setting {
            version: env!("CARGO_PKG_VERSION"),
            processor: host::processor(),
            pinned_to: cpu,
            clock: Clock {
                counter,
                ticks_per_cycle: (!calibrations.is_empty())
                    .then(|| statistics::median(&calibrations)),
            },
            compilers,
            model: self.machine.name.clone(),
            quick: self.quick,
            interrupted: observer.interrupted(),
            seconds: started.elapsed().as_secs_f64(),
        };
        Ok(Report::new(setting, &contestants, excluded))
    }

    fn find_compilers(&self, folder: &std::path::Path) -> Result<Vec<Compiler>> {
        if self.compilers.is_empty() {
            return Ok(vec![Compiler::usual(folder)?]);
        }
        let compiler = |(number, name): (usize, &String)| {
            ensure!(
                !self.compilers[..number].contains(name),
                "the compiler {name:?} is given twice"
            );
            Compiler::new(name, &folder.join(number.to_string()))
        };
        self.compilers.iter().enumerate().map(compiler).collect()
    }

    /// Runs the harness with no contestant, to learn its counter and where it can be pinned.
    fn probe(&self, compiler: &Compiler) -> Result<(String, Option<u32>)> {
        let unfit = || {
            format!(
                "a program from the C compiler {:?} does not run",
                compiler.name
            )
        };
        let program = compiler.build(&entries::nobody()).with_context(unfit)?;
        let listing = worker::list(&program).with_context(unfit)?;
        let cpu = self.cpu.or(listing.cpu);
        let worker = Worker {
            program,
            number: 0,
            cpu,
            environment: None,
        };
        worker
            .ask(&[])
            .with_context(|| format!("cannot use processor {}", cpu.unwrap_or_default()))?;
        Ok((listing.counter, cpu))
    }

    /// In each pass every contestant has a short turn at each method, so that all meet the same disturbances.
    fn take_turns(
        &self,
        methods: &[Method],
        contestants: &mut Vec<Contestant>,
        excluded: &mut Vec<Excluded>,
        observer: &dyn Observer,
    ) {
        let passes = if self.quick {
            QUICK_PASSES
        } else {
            FULL_PASSES
        };
        for pass in 0..passes {
            observer.progress("timing", pass, passes);
            for &method in methods.iter().filter(|method| pass % method.stride() == 0) {
                contestants.retain_mut(|contestant| {
                    let result = if observer.interrupted() {
                        Ok(())
                    } else {
                        contestant.time(method)
                    };
                    // Ctrl-C also ends the contestant whose turn it is.
                    let failure = result.err().filter(|_| !observer.interrupted());
                    let who = &contestant.identity;
                    excluded.extend(failure.iter().map(|cause| {
                        Excluded::failed(Some(who.cipher), who.implementation.clone(), cause)
                    }));
                    failure.is_none()
                });
            }
        }
    }
}

/// Builds and tests on every core. A library is built only once, since its own code does not depend on the compiler.
fn admit(
    entries: &[Entry],
    compilers: &[Compiler],
    rules: Rules,
    observer: &dyn Observer,
) -> Vec<Result<Contestant, Excluded>> {
    let builds: Vec<_> = entries
        .iter()
        .flat_map(|entry| {
            let count = if entry.group == Group::Libraries {
                1
            } else {
                compilers.len()
            };
            compilers[..count]
                .iter()
                .map(move |compiler| (entry, compiler))
        })
        .collect();
    let done = AtomicUsize::new(0);
    let outcomes = builds
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(|(entry, compiler)| {
            let outcomes = if observer.interrupted() {
                Vec::new()
            } else {
                rules.admit(entry, compiler)
            };
            observer.progress(
                "building and testing",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                builds.len(),
            );
            outcomes.into_iter().filter(|_| !observer.interrupted())
        });
    outcomes.collect()
}
