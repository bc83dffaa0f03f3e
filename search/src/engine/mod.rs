//! The engines that look for circuits, and what they have in common.

mod breadth_first;
mod depth_first;
mod extend;
pub(crate) mod local;
mod restarts;
mod widening;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, str::FromStr, time::Duration};

use gatesmith_sboxes::{Circuit, Cost, Outcome, Problem, Verified};
use serde::{Deserialize, Serialize};

use crate::{Error, depth::Feasible, lock, simd::Backend};

/// How to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    /// Whichever serves best, which so far is always [`Engine::Local`].
    #[default]
    Auto,
    /// Annealing by resubstitution.
    Local,
    /// Gladman's: extends one partial solution at a time, output by output.
    DepthFirst,
    /// Gladman's: keeps all the partial solutions of a level.
    BreadthFirst,
}

impl Engine {
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::Auto | Self::Local)
    }
}

const ENGINES: [(&str, Engine); 4] = [
    ("auto", Engine::Auto),
    ("local", Engine::Local),
    ("depth-first", Engine::DepthFirst),
    ("breadth-first", Engine::BreadthFirst),
];

impl FromStr for Engine {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = ENGINES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        known
            .map(|(_, engine)| *engine)
            .ok_or_else(|| "choose auto, local, depth-first or breadth-first".into())
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(ENGINES[*self as usize].0)
    }
}

/// The engine and its budget. Start from [`SearchOptions::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchOptions {
    /// Which engine.
    pub engine: Engine,
    /// Chooses the random stream.
    pub seed: u64,
    /// Wall time for each problem.
    pub time: Option<Duration>,
    /// Steps for each problem. With no `time`, the result is the same on any machine.
    pub effort: Option<u64>,
    /// Ends a search once it has a circuit of this cost.
    pub stop_at: Option<u32>,
    /// The bytes that breadth-first search may fill with partial solutions.
    pub memory: usize,
    /// Circuits to start from. Each serves the problems that it solves.
    pub from: Vec<Verified>,
    /// How many distinct circuits of the best cost to return, if so many are found.
    pub variants: usize,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            seed: 0,
            time: Some(Duration::from_secs(1)),
            effort: None,
            stop_at: None,
            memory: 512 << 20,
            from: Vec::new(),
            variants: 1,
        }
    }
}

/// How far the search for one problem has come. It is all that resuming needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SearchState {
    pub best: Outcome,
    /// Other circuits of the same cost, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Outcome>,
    /// A bound on the gates, from a complete search.
    pub least_gates: u32,
    pub milliseconds: u64,
    pub steps: u64,
    /// The first unit or round that is not finished, and the steps before it.
    pub next_unit: u64,
    pub settled_steps: u64,
}

impl SearchState {
    pub fn new(best: Outcome) -> Self {
        Self {
            best,
            variants: Vec::new(),
            least_gates: 0,
            milliseconds: 0,
            steps: 0,
            next_unit: 0,
            settled_steps: 0,
        }
    }
}

/// What a running search shows to its supervisor.
pub(crate) struct Board {
    pub state: SearchState,
    /// The partial solutions that breadth-first search had no memory for.
    pub dropped: u64,
    pub failure: Option<Error>,
}

/// One search, within the limits of `feasible`.
pub(crate) struct Job<'a> {
    pub feasible: &'a Feasible,
    /// The problem as the user stated it.
    pub problem: Problem,
    pub options: &'a SearchOptions,
    pub backend: Backend,
    pub effort: Option<u64>,
    pub from: Option<&'a Circuit>,
    /// No circuit has fewer gates.
    pub least_gates: u32,
    /// Whether the search starts from nothing, so that a command can reproduce what it finds.
    pub reproducible: bool,
    pub board: &'a Mutex<Board>,
    pub stop: &'a AtomicBool,
}

impl Job<'_> {
    /// Runs on the current rayon pool.
    pub fn run(&self) {
        let state = lock(self.board).state.clone();
        if self.is_met(&state.best) && state.variants.len() + 1 >= self.options.variants {
            return;
        }
        match self.options.engine {
            Engine::Auto | Engine::Local => restarts::run(self),
            Engine::DepthFirst | Engine::BreadthFirst => _ = widening::run(self),
        }
    }

    /// An engine's circuit that fails is a fault in gatesmith, and ends the search.
    fn verify(&self, circuit: Circuit) -> Option<Verified> {
        let verified = self.feasible.problem.verify(circuit).inspect_err(|cause| {
            lock(self.board).failure = Some(Error::Internal(format!(
                "an engine's circuit is wrong: {cause}"
            )));
            self.stop.store(true, Ordering::Relaxed);
        });
        verified.ok()
    }

    fn meets_stop(&self, circuit: &Verified) -> bool {
        self.options
            .stop_at
            .is_some_and(|cost| self.problem.rank(circuit).0 <= cost)
    }

    fn is_met(&self, best: &Outcome) -> bool {
        let circuit = best.circuit.as_ref();
        circuit.is_some_and(|circuit| {
            self.meets_stop(circuit) || self.is_least(circuit, best.lower_bound)
        })
    }

    /// Whether the circuit meets the bounds on both its cost and its gates.
    fn is_least(&self, circuit: &Verified, bound: u32) -> bool {
        (self.problem.cost == Cost::Gates || self.problem.rank(circuit).0 <= bound)
            && circuit.gate_count() <= self.least_gates
    }

    /// Keeps a circuit if it is better, with the command that finds it in `steps` steps.
    fn credit(&self, best: &mut Outcome, circuit: &Verified, steps: u64) {
        if !best.offer(circuit) {
            return;
        }
        let SearchOptions {
            engine,
            seed,
            memory,
            variants,
            ..
        } = self.options;
        let sbox = self.problem.sbox;
        let table = sbox
            .known_name()
            .map_or_else(|| sbox.to_string(), str::to_owned);
        let engine = match engine {
            Engine::Auto | Engine::Local => "--engine local".to_owned(),
            Engine::DepthFirst => format!("--engine {engine}"),
            Engine::BreadthFirst => format!("--engine {engine} --memory {memory}"),
        };
        let mut options = self.problem.options();
        options.extend((*variants > 1).then(|| format!(" --variants {variants}")));
        let command = format!(
            "gatesmith search {table} --fresh{options} {engine} --seed {seed} --effort {steps}"
        );
        best.command = self.reproducible.then_some(command);
    }
}
