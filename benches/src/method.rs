//! The papers' methods, as lists of jobs.

use serde::Serialize;

use crate::statistics::Statistic;

/// A way to measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// NIST's cycle count: key set-up and 1 to 32,768 blocks, as a mean without outliers
    #[value(alias = "nist-cycles", alias = "bassham")]
    Nist,
    /// NIST's timing test: keys and kilobits a second, which needs no cycle counter
    #[value(alias = "timing")]
    NistTiming,
    /// Aoki and Lipmaa's: the least of 500 runs of 8,000 blocks, less the null function
    #[value(alias = "aoki")]
    AokiLipmaa,
    /// Gladman's: whole messages by length, key set-up included
    Gladman,
}

/// The harness reads `key`, `decrypt` and `chained` in these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Operation {
    KeyEncrypt,
    KeyDecrypt,
    Encrypt,
    Decrypt,
    /// One block to a call, each the result of the one before.
    EncryptChained,
    KeyAndEncrypt,
}

impl Operation {
    pub fn decrypts(self) -> bool {
        matches!(self, Operation::KeyDecrypt | Operation::Decrypt)
    }
}

/// What is measured, apart from the size of the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Measure {
    pub method: Method,
    pub operation: Operation,
    /// The length of one call: 0 for key set-up.
    pub bytes: usize,
}

/// A measure, and how one pass samples it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    pub measure: Measure,
    pub key_bits: u32,
    /// The calls in one sample.
    repeats: usize,
    samples: usize,
    /// A pass stops sampling after this long.
    microseconds: usize,
}

pub(crate) const NIST_BLOCKS: [usize; 5] = [1, 16, 128, 1024, 32768];
pub(crate) const TIMING_BLOCKS: usize = 8192;
pub(crate) const AOKI_LIPMAA_BLOCKS: usize = 8000;
/// Gladman's bulk is over 100,000 bytes.
pub(crate) const GLADMAN_BULK: usize = 8192;

impl Method {
    pub(crate) const ALL: [Method; 4] = [
        Method::Nist,
        Method::NistTiming,
        Method::AokiLipmaa,
        Method::Gladman,
    ];

    /// One of its measures, of so many blocks to a call.
    pub(crate) const fn of(self, operation: Operation, blocks: usize) -> Measure {
        Measure {
            method: self,
            operation,
            bytes: 16 * blocks,
        }
    }

    pub(crate) fn statistic(self) -> Statistic {
        match self {
            Method::Nist | Method::NistTiming => Statistic::MeanNearMedian,
            Method::AokiLipmaa | Method::Gladman => Statistic::Minimum,
        }
    }

    /// It runs in every so many passes. A minimum gains most from being sampled at many moments.
    pub(crate) fn stride(self) -> usize {
        match self.statistic() {
            Statistic::MeanNearMedian => 2,
            Statistic::Minimum => 1,
        }
    }

    /// Over the 50 passes of a full run, the samples come to the papers' 1,000 and 500, if time allows.
    pub(crate) fn jobs(self, quick: bool) -> Vec<Job> {
        use Operation::*;
        let (samples, microseconds) = match (self, quick) {
            (Method::Nist | Method::NistTiming, false) => (40, 2000),
            (Method::AokiLipmaa, false) => (10, 100_000),
            (Method::Gladman, false) => (10, 1000),
            (Method::AokiLipmaa, true) => (10, 2500),
            (Method::Nist, true) => (100, 300),
            (_, true) => (10, 300),
        };
        let both = |blocks| [(Encrypt, blocks, 1), (Decrypt, blocks, 1)];
        let keys = |repeats| [(KeyEncrypt, 0, repeats), (KeyDecrypt, 0, repeats)];
        // The operation, its blocks, and the calls in a sample.
        let calls: Vec<(Operation, usize, usize)> = match self {
            Method::Nist => keys(1)
                .into_iter()
                .chain(NIST_BLOCKS.into_iter().flat_map(both))
                .collect(),
            Method::NistTiming => [keys(1000), both(TIMING_BLOCKS)].concat(),
            Method::AokiLipmaa => {
                [&both(AOKI_LIPMAA_BLOCKS)[..], &[(EncryptChained, 1, 1000)]].concat()
            }
            Method::Gladman => (0..=GLADMAN_BULK.ilog2())
                .filter(|&power| !quick || power % 2 == 0 || power == GLADMAN_BULK.ilog2())
                .map(|power| (KeyAndEncrypt, 1 << power, (16 >> power).max(1)))
                .collect(),
        };
        let every_size = !quick && matches!(self, Method::Nist | Method::NistTiming);
        let key_sizes = if every_size {
            &[128, 192, 256][..]
        } else {
            &[128]
        };
        let jobs = key_sizes.iter().flat_map(|&key_bits| {
            calls.iter().map(move |&(operation, blocks, repeats)| Job {
                measure: self.of(operation, blocks),
                key_bits,
                repeats,
                samples,
                microseconds,
            })
        });
        jobs.collect()
    }
}

impl Measure {
    pub fn blocks(self) -> usize {
        self.bytes / 16
    }

    /// Whether it is a speed by the clock, of which more is better, and not a count of cycles.
    pub fn is_rate(self) -> bool {
        self.method == Method::NistTiming
    }

    pub fn unit(self) -> &'static str {
        match (self.is_rate(), self.bytes) {
            (true, 0) => "keys/s",
            (true, _) => "kbit/s",
            (false, 0) => "cycles/key",
            (false, _) => "cycles/block",
        }
    }

    /// In its unit, from the cycles of one call, or for a rate from its nanoseconds.
    pub fn value(self, time: f64) -> f64 {
        match (self.is_rate(), self.bytes) {
            (true, 0) => 1e9 / time,
            (true, bytes) => 8e6 * bytes as f64 / time,
            (false, _) => time / self.blocks().max(1) as f64,
        }
    }
}

impl Job {
    /// The harness's command.
    pub fn command(&self) -> String {
        let Job {
            measure,
            key_bits,
            repeats,
            samples,
            microseconds,
        } = *self;
        let clock = match measure.method {
            Method::Nist => "undisturbed",
            Method::NistTiming => "processor",
            Method::AokiLipmaa | Method::Gladman => "counter",
        };
        let subtracts_null =
            measure.method == Method::AokiLipmaa && measure.operation != Operation::EncryptChained;
        let baseline = if subtracts_null { "null" } else { "empty" };
        let (operation, blocks) = (crate::report::name_of(measure.operation), measure.blocks());
        format!(
            "time {operation} {key_bits} {blocks} {repeats} {clock} {baseline} {samples} {microseconds}"
        )
    }
}
