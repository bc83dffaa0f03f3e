//! What Gladman's two searches share: extending a partial solution by one more output.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use gatesmith_sboxes::Circuit;
use rayon::prelude::*;

use super::Job;
use crate::depth::Polarity;
use crate::simd::Backend;
use crate::walk::{Lookahead, Rules, Step, Walk};

/// Gates that build some of the outputs, with none to spare.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Partial {
    pub polarity: Polarity,
    pub steps: Vec<Step>,
    /// The outputs that it lacks.
    pub open: u32,
}

impl Partial {
    /// The gates of any circuit that goes on from it, helpers to come aside.
    pub fn committed(&self) -> u32 {
        self.steps.len() as u32 + self.open
    }
}

/// One thread's walk, with an allowance of steps.
pub(super) struct Extender<'a> {
    walk: Walk,
    stop: &'a AtomicBool,
    steps: u64,
    allowance: u64,
    choices: Vec<u32>,
    lookahead: Lookahead,
}

impl Extender<'_> {
    fn load(&mut self, partial: &Partial) {
        self.walk.start(partial.polarity);
        partial.steps.iter().for_each(|&step| self.walk.push(step));
    }

    pub fn circuit(&mut self, solution: &Partial) -> Circuit {
        self.load(solution);
        self.walk.circuit()
    }

    /// Every way to build one more output with exactly `helpers` helpers that could lead to a
    /// circuit of at most `limit` gates. With `part`, only the ways whose first helper is number
    /// `part.0` modulo `part.1`. Breaks when the steps run out.
    pub fn extend(
        &mut self,
        partial: &Partial,
        helpers: u32,
        limit: u32,
        part: (usize, usize),
    ) -> ControlFlow<(), Vec<Partial>> {
        let mut found = Vec::new();
        if let Some(spare) = limit.checked_sub(partial.committed() + helpers) {
            self.load(partial);
            self.choices.clear();
            self.descend(partial, 0, helpers, spare, part, &mut found)?;
        }
        ControlFlow::Continue(found)
    }

    fn descend(
        &mut self,
        partial: &Partial,
        start: usize,
        helpers: u32,
        spare: u32,
        part: (usize, usize),
        found: &mut Vec<Partial>,
    ) -> ControlFlow<()> {
        self.steps += 1;
        if self.steps > self.allowance || self.stop.load(Ordering::Relaxed) {
            return ControlFlow::Break(());
        }
        if helpers == 0 {
            // A helper that the output does not use can wait for the output that does.
            let used = self.walk.steps().len() - partial.steps.len();
            for output in self
                .walk
                .outputs_in_reach()
                .filter(|output| part.0 == 0 && self.walk.uses_all(output, used))
            {
                let steps = [self.walk.steps(), &[output]].concat();
                found.push(Partial {
                    polarity: partial.polarity,
                    steps,
                    open: partial.open - 1,
                });
            }
            return ControlFlow::Continue(());
        }
        // An output that is taken at once was found with fewer helpers.
        if self.walk.eager_output().is_some() {
            return ControlFlow::Continue(());
        }
        let first = self.choices.len();
        match helpers {
            1 => self.walk.last_helpers(start, false, &mut self.choices),
            2 => self
                .walk
                .next_to_last_helpers(start, &mut self.lookahead, &mut self.choices),
            _ => self
                .choices
                .extend(start as u32..self.walk.candidates().len() as u32),
        }
        let mark = self.walk.mark();
        for choice in (first + part.0..self.choices.len()).step_by(part.1) {
            let index = self.choices[choice] as usize;
            let step = self.walk.candidates()[index];
            let is_helper = self.walk.is_current(index) && self.walk.closes(&step) == 0;
            if is_helper && self.walk.span_allows(step.function, helpers - 1 + spare) {
                self.walk.push(step);
                self.descend(partial, index + 1, helpers - 1, spare, WHOLE, found)?;
                self.walk.undo(mark);
            }
        }
        self.choices.truncate(first);
        ControlFlow::Continue(())
    }
}

/// The `part` that leaves nothing out.
pub(super) const WHOLE: (usize, usize) = (0, 1);

/// Runs batches of jobs over rayon. Nothing passes between the jobs of a batch, so results and
/// step counts do not depend on the number of threads.
pub(super) struct Crew<'a> {
    rules: Arc<Rules>,
    backend: Backend,
    stop: &'a AtomicBool,
    idle: Mutex<Vec<Walk>>,
    pub steps: u64,
    effort: u64,
}

impl<'a> Crew<'a> {
    pub fn new(job: &Job<'a>, steps: u64) -> Self {
        Self {
            rules: Rules::new(job.feasible),
            backend: job.backend,
            stop: job.stop,
            idle: Mutex::default(),
            steps,
            effort: job.effort.unwrap_or(u64::MAX),
        }
    }

    /// The partial solutions with no gates.
    pub fn roots(&self) -> Vec<Partial> {
        let feasible = &self.rules.feasible;
        let root = |&polarity: &Polarity| Partial {
            polarity,
            steps: Vec::new(),
            open: feasible.output_gates(),
        };
        feasible.polarities.iter().map(root).collect()
    }

    /// The results of the jobs, in order. Breaks if the budget ran out.
    pub fn batch<J: Sync, R: Send>(
        &mut self,
        jobs: &[J],
        work: impl Fn(&mut Extender, &J) -> ControlFlow<(), R> + Sync,
    ) -> ControlFlow<(), Vec<R>> {
        let allowance = self.effort.saturating_sub(self.steps);
        let run = |job: &J| {
            let idle = crate::lock(&self.idle).pop();
            let walk = idle.unwrap_or_else(|| Walk::new(&self.rules));
            let mut extender = Extender {
                walk,
                stop: self.stop,
                steps: 0,
                allowance,
                choices: Vec::new(),
                lookahead: Lookahead::new(&self.rules, self.backend),
            };
            let result = work(&mut extender, job).continue_value();
            crate::lock(&self.idle).push(extender.walk);
            (result, extender.steps)
        };
        let (results, steps): (Vec<Option<R>>, Vec<u64>) =
            jobs.par_iter().with_max_len(1).map(run).unzip();
        self.steps += steps.iter().sum::<u64>();
        results
            .into_iter()
            .collect::<Option<_>>()
            .map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }

    /// [`Extender::extend`] for several partial solutions, each with its number of helpers. Large
    /// ones are split among the threads.
    pub fn extend(
        &mut self,
        jobs: &[(&Partial, u32)],
        limit: u32,
    ) -> ControlFlow<(), Vec<Partial>> {
        let split = |&(partial, helpers)| {
            let parts = if helpers >= 5 { 64 } else { 1 };
            (0..parts).map(move |part| (partial, helpers, (part, parts)))
        };
        let jobs: Vec<_> = jobs.iter().flat_map(split).collect();
        let found = self.batch(&jobs, |extender, &(partial, helpers, part)| {
            extender.extend(partial, helpers, limit, part)
        })?;
        ControlFlow::Continue(found.into_iter().flatten().collect())
    }
}
