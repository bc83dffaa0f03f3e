//! What a contest found, as data, tables and charts.

mod charts;
mod drawing;
mod ranking;
mod tables;

use std::fmt;

use gatesmith_emit::render;
use gatesmith_sboxes::Verified;
use minijinja::value::ValueKind;
use minijinja::{Value, context};
use serde::Serialize;

use crate::cipher::Cipher;
use crate::compiler::Compiler;
use crate::contestant::Contestant;
use crate::entries::{Group, Prediction};
use crate::method::Measure;
use ranking::{BULK, CHAINED, Ranking};
pub use tables::Table;

/// The key size that tables, rankings and charts show.
const SHOWN_KEY_BITS: u32 = 128;

/// The results of a [`Contest`](crate::Contest). It serialises as the JSON document of `gatesmith bench`.
#[derive(Debug, Serialize)]
pub struct Report {
    format: u32,
    #[serde(flatten)]
    setting: Setting,
    rows: Vec<Row>,
    rankings: Vec<Ranking>,
    predictions: Vec<Comparison>,
    excluded: Vec<Excluded>,
}

/// Where and how it ran.
#[derive(Debug, Serialize)]
pub(crate) struct Setting {
    pub version: &'static str,
    pub processor: String,
    pub pinned_to: Option<u32>,
    pub clock: Clock,
    pub compilers: Vec<Compiler>,
    /// The machine model behind the predictions.
    pub model: String,
    pub quick: bool,
    pub interrupted: bool,
    pub seconds: f64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Clock {
    /// `tsc` or `nanoseconds`.
    pub counter: String,
    /// The median of all calibrations.
    pub ticks_per_cycle: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Identity {
    pub cipher: Cipher,
    pub implementation: String,
    pub group: Group,
    pub portable_c: bool,
    pub hardware_aes: bool,
    pub compiler: String,
}

/// One figure of one contestant.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Row {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(flatten)]
    pub measure: Measure,
    pub key_bits: u32,
    pub value: f64,
    pub unit: &'static str,
    /// The range of the value over the groups of passes.
    pub low: f64,
    pub high: f64,
    /// That range, as a fraction of the value.
    pub spread: f64,
    pub samples: usize,
    /// A value in cycles, but counted in the counter's own ticks.
    pub ticks: Option<f64>,
}

/// Predicted cycles beside measured ones.
#[derive(Debug, Serialize)]
struct Comparison {
    #[serde(flatten)]
    identity: Identity,
    /// `chained` or `bulk`.
    blocks: &'static str,
    #[serde(flatten)]
    expected: Prediction,
    measured: f64,
    spread: f64,
}

/// Something that was not timed.
#[derive(Debug, Serialize)]
pub(crate) struct Excluded {
    cipher: Option<Cipher>,
    implementation: String,
    /// `missing`, `failed`, or `slow` for one that was timed only on short calls.
    status: &'static str,
    reason: String,
}

impl Excluded {
    pub fn failed(
        cipher: Option<Cipher>,
        implementation: String,
        cause: &anyhow::Error,
    ) -> Excluded {
        Excluded {
            cipher,
            implementation,
            status: "failed",
            reason: format!("{cause:#}"),
        }
    }

    pub fn missing(library: &str, packages: &str) -> Excluded {
        Excluded {
            cipher: None,
            implementation: library.into(),
            status: "missing",
            reason: format!("not found; install {packages}"),
        }
    }
}

impl fmt::Display for Excluded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cipher = self
            .cipher
            .map(|cipher| format!("{}, ", cipher.title()))
            .unwrap_or_default();
        write!(f, "{cipher}{}: {}", self.implementation, self.reason)
    }
}

/// The name that a variant of an enumeration has in JSON.
pub(crate) fn name_of(variant: impl Serialize) -> String {
    Value::from_serialize(variant).to_string()
}

/// A circuit's depth with all inputs ready at once, whatever it was searched for.
pub(crate) fn plain_depth(circuit: &Verified) -> u32 {
    circuit
        .delays()
        .into_iter()
        .flatten()
        .flatten()
        .max()
        .unwrap_or(0)
}

const CSV_COLUMNS: [&str; 16] = [
    "cipher",
    "implementation",
    "method",
    "operation",
    "key_bits",
    "bytes",
    "value",
    "unit",
    "low",
    "high",
    "spread",
    "samples",
    "ticks",
    "group",
    "hardware_aes",
    "compiler",
];

impl Report {
    pub(crate) fn new(
        setting: Setting,
        contestants: &[Contestant],
        mut excluded: Vec<Excluded>,
    ) -> Report {
        let rows: Vec<_> = contestants.iter().flat_map(Contestant::rows).collect();
        excluded.extend(contestants.iter().filter_map(|contestant| {
            Some(Excluded {
                cipher: Some(contestant.identity.cipher),
                implementation: contestant.identity.implementation.clone(),
                status: "slow",
                reason: format!(
                    "too slow for calls of {} blocks or more",
                    contestant.too_slow_for?
                ),
            })
        }));
        let mut predictions = Vec::new();
        for (blocks, event) in [("chained", CHAINED), ("bulk", BULK)] {
            predictions.extend(contestants.iter().filter_map(
                |Contestant {
                     identity, design, ..
                 }| {
                    let expected = if blocks == "bulk" {
                        &design.bulk
                    } else {
                        &design.chained
                    };
                    let row = shown(&rows, event.measure).find(|row| row.identity == *identity)?;
                    Some(Comparison {
                        identity: identity.clone(),
                        blocks,
                        expected: expected.clone()?,
                        measured: row.value,
                        spread: row.spread,
                    })
                },
            ));
        }
        Report {
            format: 1,
            setting,
            rankings: ranking::rank(&rows),
            predictions,
            rows,
            excluded,
        }
    }

    /// Whether it holds no figure, as after an early interrupt.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// A line for each library that is missing and each contestant that failed.
    pub fn exclusions(&self) -> Vec<String> {
        self.excluded.iter().map(Excluded::to_string).collect()
    }

    /// Where and how it ran, a fact to a line.
    pub fn facts(&self) -> Vec<String> {
        let Setting {
            version,
            processor,
            model,
            seconds,
            clock,
            ..
        } = &self.setting;
        let pinned = self
            .setting
            .pinned_to
            .map_or("not pinned".into(), |cpu| format!("pinned to CPU {cpu}"));
        let mut facts = vec![format!("Processor: {processor}; {pinned}")];
        let compilers = self.setting.compilers.iter();
        facts.extend(
            compilers
                .map(|compiler| format!("Compiler: {}; {}", compiler.command, compiler.version)),
        );
        let ticks = if clock.counter == "tsc" {
            "TSC ticks"
        } else {
            "ns, for want of a cycle counter"
        };
        facts.extend(
            clock
                .ticks_per_cycle
                .map(|ratio| format!("Cycles: core cycles, of about {ratio:.3} {ticks}")),
        );
        let kind = match (self.setting.interrupted, self.setting.quick) {
            (true, _) => "interrupted",
            (false, true) => "quick",
            (false, false) => "full",
        };
        facts.push(format!(
            "Run: {kind}, {seconds:.0} s, gatesmith {version}; predictions for {model}"
        ));
        facts
    }

    /// Every row, with a header.
    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut write =
            |cells: [String; 16]| writer.write_record(cells).expect("memory can be written");
        write(CSV_COLUMNS.map(String::from));
        for row in &self.rows {
            let fields = Value::from_serialize(row);
            write(CSV_COLUMNS.map(|column| {
                match fields.get_attr(column).expect("a row has fields") {
                    field if field.is_none() => String::new(),
                    field if field.kind() == ValueKind::Bool => field.is_true().to_string(),
                    // A spreadsheet would run text that starts like a formula.
                    field
                        if field.as_str().is_some_and(|text| {
                            text.starts_with(['=', '+', '-', '@', '\t', '\r'])
                        }) =>
                    {
                        format!("'{field}")
                    }
                    field => field.to_string(),
                }
            }));
        }
        String::from_utf8(writer.into_inner().expect("memory can be written")).expect("text")
    }

    /// The chart of the finalists, as an SVG file.
    pub fn svg(&self) -> String {
        charts::finalists(self).svg()
    }

    /// One page with every chart and table. It loads nothing, and all text in it is escaped.
    pub fn html(&self) -> String {
        let values = context! {
            facts => self.facts(),
            exclusions => self.exclusions(),
            charts => charts::all(self),
            verdicts => self.verdicts(),
            tables => self.tables(),
        };
        render(
            "report.html",
            include_str!("../../templates/report.html"),
            &values,
        )
    }
}

/// The rows of one measure, at the key size that is shown.
fn shown(rows: &[Row], measure: Measure) -> impl Iterator<Item = &Row> + Clone {
    rows.iter()
        .filter(move |row| row.measure == measure && row.key_bits == SHOWN_KEY_BITS)
}

/// To three figures at least, with commas.
fn figure(value: f64) -> String {
    if value < 99.95 {
        return format!("{value:.*}", if value < 9.995 { 2 } else { 1 });
    }
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}
