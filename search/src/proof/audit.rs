//! Checks a proof record: repeats some units, and searches some subtrees under weaker rules.

use std::sync::atomic::{AtomicBool, Ordering};

use gatesmith_sboxes::ProofRecord;
use rand::{Rng as _, SeedableRng};
use rayon::prelude::*;

use super::crew::Crew;
use super::plan::{Plan, Prover};
use super::progress::SizeState;
use super::sample::dive;
use super::span_tree::SpanTree;
use super::tree::{Subtree, Tree};
use super::work::Work;
use crate::{Error, Rng, lock};

const UNITS: usize = 16;
const SUBTREES: usize = 32;

/// What an audit did and found.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The units that were searched again, and compared with the record.
    pub units: Vec<usize>,
    /// The subtrees of those units that were searched with the stronger rules off.
    pub subtrees: usize,
    /// Every disagreement with the record. The audit passed if there is none.
    pub faults: Vec<String>,
}

/// Whether weaker rules find a circuit under a random node of the unit. The span search checks the
/// cycle search, and is itself checked with its pruning off.
fn weaker_rules_find(
    prover: &Prover,
    plan: &Plan,
    unit: usize,
    mut rng: Rng,
    stop: &AtomicBool,
) -> bool {
    let prune = prover.tables.is_some();
    let mut tree = prover.tree(plan.gates);
    let prefix = plan
        .unit(unit)
        .nth(rng.random_range(0..plan.unit(unit).len()));
    tree.go_to(prefix.map_or(&[], |prefix| prefix.path()));
    let helpers = if prune { 4 } else { 2 };
    dive(&mut *tree, &mut rng, |tree| {
        tree.level() == 0 || tree.helpers() > helpers
    });
    let mut weaker = SpanTree::new(&prover.rules, plan.gates, prune);
    weaker.load(&tree.signals()).is_none() || weaker.exhaust(stop) == Subtree::Solved
}

/// The crew repeats the units, and the current rayon pool does the rest. Returns `None` if it was stopped.
pub(crate) fn audit(
    prover: &Prover,
    record: &ProofRecord,
    seed: u64,
    crew: &Crew,
    stop: &AtomicBool,
) -> Result<Option<Audit>, Error> {
    let Some(plan) = Plan::new(prover, record.ruled_out, stop) else {
        return Ok(None);
    };
    if plan.units != record.unit_nodes.len() {
        let fault = format!(
            "the record has {} units, and the search has {}",
            record.unit_nodes.len(),
            plan.units
        );
        return Ok(Some(Audit {
            units: Vec::new(),
            subtrees: 0,
            faults: vec![fault],
        }));
    }
    let mut rng = Rng::seed_from_u64(seed);
    let mut units =
        rand::seq::index::sample(&mut rng, plan.units, UNITS.min(plan.units)).into_vec();
    units.sort_unstable();

    let fresh = SizeState::new(&plan);
    let work = Work::new(prover, &plan, units.iter().copied(), &fresh, fresh.clone());
    work.run(crew, stop)?;
    let mut faults = Vec::new();
    if lock(&work.found).is_some() {
        faults.push(format!(
            "there is a circuit of at most {} gates",
            record.ruled_out
        ));
        return Ok(Some(Audit {
            units,
            subtrees: 0,
            faults,
        }));
    }
    for (&unit, &nodes) in &lock(&work.state).done {
        if nodes != record.unit_nodes[unit] {
            faults.push(format!(
                "unit {unit} has {nodes} nodes, and the record says {}",
                record.unit_nodes[unit]
            ));
        }
    }

    let jobs: Vec<_> = units
        .iter()
        .cycle()
        .take(SUBTREES)
        .map(|&unit| (unit, Rng::from_rng(&mut rng)))
        .collect();
    let missed = jobs
        .into_par_iter()
        .filter(|(unit, rng)| weaker_rules_find(prover, &plan, *unit, rng.clone(), stop));
    faults
        .par_extend(missed.map(|(unit, _)| {
            format!("weaker rules find a circuit with a prefix from unit {unit}")
        }));
    Ok((!stop.load(Ordering::Relaxed)).then_some(Audit {
        units,
        subtrees: SUBTREES,
        faults,
    }))
}
