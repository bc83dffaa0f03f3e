//! Cuts the search for one size of circuit into deterministic work units.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gatesmith_sboxes::{BITS, INPUTS, Op, Truth, Verified};

use super::cycles::{Cursor, Tables};
use super::span_tree::SpanTree;
use super::tree::Tree;
use crate::Error;
use crate::depth::Feasible;
use crate::simd::{Backend, with_simd};
use crate::walk::{Rules, Walk};

/// The version of the rules. Raise it with any change to the work units or their node counts.
/// Finished bounds of older versions are kept, so a fix for an unsound rule must also drop those.
pub(crate) const RULES_VERSION: u32 = 1;
/// The largest circuits that the provers have room for, far beyond what they can finish.
pub(crate) const MAX_GATES: u32 = 24;

/// A prefix with this much slack takes milliseconds.
const PREFIX_SLACK: u32 = 3;
const FEW_PREFIXES: usize = 2000;
const MAX_PREFIXES: usize = 1 << 21;

/// A problem, prepared for proofs of any size.
pub(crate) struct Prover {
    pub rules: Arc<Rules>,
    /// `None` where the cycle bound does not apply.
    pub tables: Option<Arc<Tables>>,
    backend: Backend,
}

impl Prover {
    pub fn new(feasible: &Feasible, backend: Backend) -> Result<Self, Error> {
        let problem = &feasible.problem;
        if problem.gates.contains(Op::Lut3) {
            return Err(Error::Unsupported(
                "the prover covers gates of one and two inputs, not lut3".into(),
            ));
        }
        let mut outputs: Vec<Truth> = Vec::new();
        for output in problem.sbox.outputs() {
            if ![0, !0]
                .iter()
                .chain(&INPUTS)
                .chain(&outputs)
                .any(|&f| f == output)
            {
                outputs.push(output);
            }
        }
        let plain = problem.due().is_none() && !problem.free_not;
        let tables = plain
            .then(|| Tables::new(&outputs, problem.gates))
            .flatten();
        Ok(Self {
            rules: Rules::new(feasible),
            tables: tables.map(Arc::new),
            backend,
        })
    }

    /// The tables and the helpers for this size, if the cycle bound covers it.
    pub fn cycle_search(&self, gates: u32) -> Option<(&Arc<Tables>, u32)> {
        let tables = self.tables.as_ref()?;
        Some((tables, gates.checked_sub(tables.outputs.len() as u32)?))
    }

    /// A cursor at the root of the search for circuits of at most `gates` gates.
    pub fn tree(&self, gates: u32) -> Box<dyn Tree> {
        match self.cycle_search(gates) {
            Some((tables, helpers)) => {
                with_simd!(self.backend, simd => Box::new(Cursor::new(simd, tables.clone(), helpers)))
            }
            None => Box::new(SpanTree::new(&self.rules, gates, true)),
        }
    }

    /// The circuit with the signals of a solved node.
    pub fn circuit(&self, signals: &[Truth]) -> Result<Verified, Error> {
        let mut walk = Walk::new(&self.rules);
        if signals.len() < BITS || walk.load(signals).is_none() {
            return Err(Error::Internal(format!(
                "the prover's signals {signals:04x?} are no circuit"
            )));
        }
        let verified = self.rules.feasible.problem.verify(walk.circuit());
        verified.map_err(|cause| Error::Internal(format!("the prover's circuit is wrong: {cause}")))
    }
}

/// The children that lead from the root to a node.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prefix {
    children: [u16; 10],
    len: u8,
    slack: u8,
}

impl Prefix {
    pub fn path(&self) -> &[u16] {
        &self.children[..self.len.into()]
    }
}

/// A frontier of the search tree. Unit `u` is every prefix whose number is `u` modulo `units`, so
/// that units cost about the same though prefixes do not.
pub(crate) struct Plan {
    pub gates: u32,
    pub prefixes: Vec<Prefix>,
    pub units: usize,
    /// The nodes above the frontier, which count toward unit 0.
    pub interior: u64,
}

/// The next frontier, and how many nodes it leaves above it. `None` if it would be too large, or on `stop`.
fn deepen(
    tree: &mut dyn Tree,
    frontier: &[Prefix],
    stop: &AtomicBool,
) -> Option<(Vec<Prefix>, u64)> {
    let slack = if frontier.len() < FEW_PREFIXES {
        0
    } else {
        PREFIX_SLACK
    };
    let (mut next, mut split) = (Vec::new(), 0);
    for &prefix in frontier {
        let len = usize::from(prefix.len);
        let wanted = u32::from(prefix.slack) > slack && len < prefix.children.len();
        if wanted {
            tree.go_to(prefix.path());
        }
        if !wanted || tree.width() == 0 {
            next.push(Prefix {
                slack: if wanted { 0 } else { prefix.slack },
                ..prefix
            });
            continue;
        }
        split += 1;
        for child in 0..tree.width() {
            tree.enter(child);
            let mut longer = Prefix {
                len: prefix.len + 1,
                slack: tree.slack() as u8,
                ..prefix
            };
            longer.children[len] = child as u16;
            next.push(longer);
            tree.leave();
        }
        if next.len() > MAX_PREFIXES || stop.load(Ordering::Relaxed) {
            return None;
        }
    }
    Some((next, split))
}

impl Plan {
    /// Goes breadth-first from the root until the prefixes are small, or too many. `None` on `stop`.
    pub fn new(prover: &Prover, gates: u32, stop: &AtomicBool) -> Option<Self> {
        let mut tree = prover.tree(gates);
        let mut prefixes = vec![Prefix {
            slack: tree.slack() as u8,
            ..Prefix::default()
        }];
        let mut interior = 0;
        while let Some((next, split @ 1..)) = deepen(&mut *tree, &prefixes, stop) {
            prefixes = next;
            interior += split;
        }
        let units = match prefixes.len() {
            ..100_000 => prefixes.len().min(251),
            100_000..1_000_000 => 997,
            _ => 4001,
        };
        (!stop.load(Ordering::Relaxed)).then_some(Self {
            gates,
            prefixes,
            units,
            interior,
        })
    }

    /// The prefixes of a unit, in the order in which they are searched.
    pub fn unit(&self, unit: usize) -> impl ExactSizeIterator<Item = &Prefix> {
        self.prefixes[unit..].iter().step_by(self.units)
    }

    /// The nodes of a unit that lie under none of its prefixes.
    pub fn base_nodes(&self, unit: usize) -> u64 {
        if unit == 0 { self.interior } else { 0 }
    }
}
