//! Which work units of one size are done. Only a size with every unit done raises a bound.

use std::collections::BTreeMap;
use std::{fmt, str::FromStr};

use gatesmith_sboxes::ProofRecord;
use serde::{Deserialize, Serialize};

use super::plan::{Plan, RULES_VERSION};

/// The part of a proof that one process takes: the units whose number is `index` modulo `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The shard that has every unit.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Shard `index` of `count`, counting from 0.
    pub fn new(index: usize, count: usize) -> Option<Self> {
        (index < count).then_some(Self { index, count })
    }

    /// How many shards share the work.
    pub fn count(self) -> usize {
        self.count
    }

    pub(crate) fn units(self, units: usize) -> impl Iterator<Item = usize> {
        (self.index..units).step_by(self.count)
    }

    pub(crate) fn file_stem(self) -> String {
        format!("shard-{}-of-{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        let shard = index
            .parse()
            .ok()
            .zip(count.parse().ok())
            .and_then(|(i, n)| Self::new(i, n));
        shard.ok_or_else(|| "write I/N with I below N: the shards of seven are 0/7 to 6/7".into())
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The search for circuits of at most `gates` gates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SizeState {
    pub rules: u32,
    pub gates: u32,
    pub prefixes: usize,
    pub units: usize,
    /// Thread time spent.
    pub milliseconds: u64,
    /// The nodes of each finished unit.
    #[serde(with = "serde_with::As::<Vec<(serde_with::Same, serde_with::Same)>>")]
    pub done: BTreeMap<usize, u64>,
    /// For each unit that has begun, its prefixes that are finished and their nodes.
    #[serde(with = "serde_with::As::<Vec<(serde_with::Same, serde_with::Same)>>")]
    pub begun: BTreeMap<usize, (usize, u64)>,
}

impl SizeState {
    pub fn new(plan: &Plan) -> Self {
        Self {
            rules: RULES_VERSION,
            gates: plan.gates,
            prefixes: plan.prefixes.len(),
            units: plan.units,
            milliseconds: 0,
            done: BTreeMap::new(),
            begun: BTreeMap::new(),
        }
    }

    /// Whether both count the units of one plan.
    pub fn same_plan(&self, other: &Self) -> bool {
        let plan = |size: &Self| (size.rules, size.gates, size.prefixes, size.units);
        plan(self) == plan(other)
    }

    pub fn is_complete(&self) -> bool {
        self.units > 0 && self.done.keys().copied().eq(0..self.units)
    }

    pub fn has_finished(&self, shard: Shard) -> bool {
        shard
            .units(self.units)
            .all(|unit| self.done.contains_key(&unit))
    }

    /// The share of the shard's prefixes that are searched.
    pub fn fraction(&self, shard: Shard) -> f64 {
        let length = |unit: usize| self.prefixes.saturating_sub(unit).div_ceil(self.units);
        let searched = |unit: usize| match self.done.contains_key(&unit) {
            true => length(unit),
            false => self.begun.get(&unit).map_or(0, |&(prefixes, _)| prefixes),
        };
        match shard.units(self.units).map(length).sum::<usize>() {
            0 => 1.0,
            all => shard.units(self.units).map(searched).sum::<usize>() as f64 / all as f64,
        }
    }

    /// Adds another process's work on the same plan. Fails if they disagree about a unit.
    pub fn merge(&mut self, other: &Self) -> Result<(), String> {
        let gates = self.gates;
        if !self.same_plan(other) {
            return Err(format!(
                "two shards cut the search for {gates} gates into different units"
            ));
        }
        for (&unit, &nodes) in &other.done {
            let ours = *self.done.entry(unit).or_insert(nodes);
            if ours != nodes {
                return Err(format!(
                    "unit {unit} of {gates} gates has {ours} nodes in one shard and {nodes} in another"
                ));
            }
        }
        for (&unit, &progress) in &other.begun {
            let ours = self.begun.entry(unit).or_default();
            *ours = progress.max(*ours);
        }
        self.begun.retain(|unit, _| !self.done.contains_key(unit));
        self.milliseconds += other.milliseconds;
        Ok(())
    }

    pub fn record(&self) -> Option<ProofRecord> {
        self.is_complete().then(|| ProofRecord {
            rules: self.rules,
            ruled_out: self.gates,
            unit_nodes: self.done.values().copied().collect(),
        })
    }
}
