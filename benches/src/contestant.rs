//! One implementation of one cipher: admitted, timed pass by pass, and summed up.

use anyhow::{Context, Result, bail};

use crate::answers::{self, Layout};
use crate::cipher::Cipher;
use crate::compiler::Compiler;
use crate::entries::{Design, Entry, Group};
use crate::host;
use crate::method::{Job, Method, Operation};
use crate::report::{Excluded, Identity, Row};
use crate::statistics::{Statistic, median};
use crate::worker::{self, Absent, Listed, Worker};

const LONGEST_CALL_NS: f64 = 1e8;
/// A cycle longer than so many usual ones is a disturbed calibration, and not a slower clock.
const SLOWEST_CLOCK: f64 = 1.25;

pub(crate) struct Contestant {
    pub identity: Identity,
    pub design: Design,
    worker: Worker,
    records: Vec<Record>,
    /// The fewest blocks in a call that is left out because it would take too long.
    pub too_slow_for: Option<usize>,
}

/// A job, and what each pass made of it.
struct Record {
    job: Job,
    batches: Vec<Batch>,
}

/// One reply to `time`. Times are those of one call.
struct Batch {
    ticks_per_cycle: f64,
    /// The time of the null function, or just of reading the counter.
    baseline: f64,
    samples: Vec<f64>,
}

/// What every contestant is admitted to.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a> {
    pub jobs: &'a [Job],
    pub cpu: Option<u32>,
    /// Whether names must say which compiler built them.
    pub several_compilers: bool,
}

impl Rules<'_> {
    /// Builds an entry and tests each of its contestants. If one fails, the entry's second try takes its place.
    pub fn admit(&self, entry: &Entry, compiler: &Compiler) -> Vec<Result<Contestant, Excluded>> {
        let first = self.admit_once(entry, compiler);
        match &entry.second_try {
            Some(second) if first.iter().any(Result::is_err) => {
                let second = self.admit_once(second, compiler);
                if second.iter().all(Result::is_ok) {
                    second
                } else {
                    first
                }
            }
            _ => first,
        }
    }

    fn admit_once(&self, entry: &Entry, compiler: &Compiler) -> Vec<Result<Contestant, Excluded>> {
        let suffix = match self.several_compilers && entry.group != Group::Libraries {
            true => format!(" [{}]", compiler.name),
            false => String::new(),
        };
        let built = compiler.build(entry).context("it does not build");
        let (listing, program) =
            match built.and_then(|program| Ok((worker::list(&program)?, program))) {
                Ok(listed) => listed,
                Err(cause) => {
                    return vec![Err(Excluded::failed(
                        entry.cipher,
                        entry.name.clone() + &suffix,
                        &cause,
                    ))];
                }
            };
        let admit = |(number, listed): (usize, &Listed)| {
            let mut name = format!("{} {}", entry.name, listing.version)
                .trim_end()
                .to_owned();
            name.extend(listed.counter_mode.then_some(", CTR"));
            name.extend(listed.hardware.then_some(", hardware AES"));
            name += &suffix;
            let worker = Worker {
                program: program.clone(),
                number,
                cpu: None,
                environment: entry.without_hardware.filter(|_| !listed.hardware),
            };
            let (cipher, longest) = match self.test(&worker, listed) {
                Ok(tested) => tested,
                Err(cause) if cause.is::<Absent>() => return None,
                Err(cause) => {
                    return Some(Err(Excluded::failed(
                        Cipher::named(&listed.cipher),
                        name,
                        &cause,
                    )));
                }
            };
            let record = |&job| Record {
                job,
                batches: Vec::new(),
            };
            Some(Ok(Contestant {
                identity: Identity {
                    cipher,
                    implementation: name,
                    group: entry.group,
                    portable_c: entry.portable_c,
                    hardware_aes: listed.hardware,
                    compiler: compiler.name.clone(),
                },
                design: entry.design.clone(),
                worker: Worker {
                    cpu: self.cpu,
                    ..worker
                },
                records: self
                    .jobs
                    .iter()
                    .filter(|job| can_do(listed, job) && job.measure.blocks() <= longest)
                    .map(record)
                    .collect(),
                too_slow_for: self
                    .jobs
                    .iter()
                    .map(|job| job.measure.blocks())
                    .filter(|&blocks| blocks > longest)
                    .min(),
            }))
        };
        let listed = listing.contestants.iter().enumerate();
        listed
            .filter(|(_, listed)| !listed.hardware || host::has("aes"))
            .filter_map(admit)
            .collect()
    }

    /// Tests every length that will be timed. Says which cipher it is, and the most blocks that it has time for.
    fn test(&self, worker: &Worker, listed: &Listed) -> Result<(Cipher, usize)> {
        let ((cipher, layout), longest) = match Cipher::named(&listed.cipher) {
            Some(cipher) => ((cipher, Layout::default()), usize::MAX),
            None => (answers::identify(worker)?, longest_call(worker)?),
        };
        for &bits in &listed.key_sizes {
            let timed = self
                .jobs
                .iter()
                .filter(|job| job.key_bits == bits && job.measure.blocks() <= longest);
            let mut lengths: Vec<_> = timed.map(|job| job.measure.blocks().max(1)).collect();
            lengths.sort_unstable();
            lengths.dedup();
            answers::check(worker, cipher, layout, bits, &lengths)?;
        }
        Ok((cipher, longest))
    }
}

/// A submission's reference code can be hundreds of times slower than its optimised code, and would take all day.
fn longest_call(worker: &Worker) -> Result<usize> {
    let reply = worker.ask(&["time encrypt 128 1 1 processor empty 10 100000".into()])?;
    let nanoseconds = net(&[Batch::read(&reply[0])?], None).concat();
    Ok((LONGEST_CALL_NS / Statistic::Minimum.of(&nanoseconds)).max(1.0) as usize)
}

impl Batch {
    fn read(reply: &str) -> Result<Batch> {
        let numbers: Result<Vec<f64>, _> = reply.split(' ').map(str::parse).collect();
        let Ok(&[ticks_per_cycle, repeats, baseline, ref samples @ ..]) = numbers.as_deref() else {
            bail!("its reply is garbled");
        };
        Ok(Batch {
            ticks_per_cycle,
            baseline: baseline / repeats,
            samples: samples.iter().map(|sample| sample / repeats).collect(),
        })
    }
}

/// Each batch's samples, less the least of all baselines: in ticks, or in core cycles for a statistic.
///
/// A batch whose baseline or calibration was disturbed looks faster than it was, and a minimum would seize on that. So
/// for a minimum no batch's clock is taken to be slower than the usual one.
fn net(batches: &[Batch], cycles_for: Option<Statistic>) -> Vec<Vec<f64>> {
    if batches.is_empty() {
        return Vec::new();
    }
    let usual = median(
        &batches
            .iter()
            .map(|batch| batch.ticks_per_cycle)
            .collect::<Vec<_>>(),
    );
    let unit = |batch: &Batch| match cycles_for {
        None => 1.0,
        Some(Statistic::Minimum) => batch.ticks_per_cycle.min(usual),
        Some(Statistic::MeanNearMedian) => batch.ticks_per_cycle.min(SLOWEST_CLOCK * usual),
    };
    let baseline = batches
        .iter()
        .map(|batch| batch.baseline / unit(batch))
        .fold(f64::INFINITY, f64::min);
    let samples = |batch: &Batch| {
        batch
            .samples
            .iter()
            .map(|sample| (sample / unit(batch) - baseline).max(0.01))
            .collect()
    };
    batches.iter().map(samples).collect()
}

fn can_do(listed: &Listed, job: &Job) -> bool {
    let operation = job.measure.operation;
    listed.key_sizes.contains(&job.key_bits)
        && (listed.decrypts || !operation.decrypts())
        // A key stream does not wait for the block before.
        && !(listed.counter_mode && operation == Operation::EncryptChained)
}

impl Contestant {
    /// Takes one pass of a method's samples.
    pub fn time(&mut self, method: Method) -> Result<()> {
        let records: Vec<_> = self
            .records
            .iter_mut()
            .filter(|record| record.job.measure.method == method)
            .collect();
        let commands: Vec<_> = records.iter().map(|record| record.job.command()).collect();
        for (record, reply) in records.into_iter().zip(self.worker.ask(&commands)?) {
            record.batches.push(Batch::read(&reply)?);
        }
        Ok(())
    }

    /// Every calibration, in ticks for each core cycle.
    pub fn calibrations(&self) -> impl Iterator<Item = f64> {
        self.records
            .iter()
            .flat_map(|record| &record.batches)
            .map(|batch| batch.ticks_per_cycle)
    }

    /// A row for each job that has had enough passes.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.records.iter().filter_map(|Record { job, batches }| {
            let (measure, statistic) = (job.measure, job.measure.method.statistic());
            let time =
                statistic.estimate(&net(batches, (!measure.is_rate()).then_some(statistic)))?;
            let [value, one_end, other_end] =
                [time.value, time.low, time.high].map(|time| measure.value(time));
            let ticks = net(batches, None).concat();
            Some(Row {
                identity: self.identity.clone(),
                measure,
                key_bits: job.key_bits,
                value,
                unit: measure.unit(),
                low: one_end.min(other_end),
                high: one_end.max(other_end),
                spread: (one_end - other_end).abs() / value,
                samples: ticks.len(),
                ticks: (!measure.is_rate()).then(|| measure.value(statistic.of(&ticks))),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_become_core_cycles_less_the_least_baseline() {
        // The second ran at twice the clock, and its baseline was disturbed. The last one's calibration was.
        let replies = [
            "1.0 2 20 220 420",
            "0.5 2 50 110",
            "1.0 1 10 110",
            "3.0 1 10 110",
        ];
        let batches = replies.map(|reply| Batch::read(reply).unwrap());
        assert_eq!(
            net(&batches, Some(Statistic::Minimum)).concat(),
            [100.0, 200.0, 100.0, 100.0, 100.0]
        );
        assert_eq!(
            net(&batches, None).concat(),
            [100.0, 200.0, 45.0, 100.0, 100.0]
        );
        assert!(Batch::read("1.0 two").is_err());
    }
}
