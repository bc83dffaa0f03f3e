//! A problem, prepared for walks.

use std::sync::Arc;

use gatesmith_sboxes::{Op, ROWS, Truth};

use super::span::Allowance;
use crate::{depth::Feasible, fault::Fault, form::Form, simd::ones};

/// What all the walks of one problem share.
pub(crate) struct Rules {
    pub feasible: Feasible,
    /// The gates of two operands. The inverter's code follows theirs.
    pub(super) forms: Vec<Form>,
    pub(super) inverter: Option<(Form, Truth)>,
    pub(super) has_lut3: bool,
    /// 1 under a depth limit, else 0.
    pub(super) delay: u16,
    /// The distinct outputs, and when each is due. With free NOTs, complements are not distinct.
    pub(super) targets: Vec<Truth>,
    pub(super) due: Vec<u16>,
    /// For each function, the target that it is, as a bit.
    pub(super) target_of: Vec<u8>,
    /// The depth at or below which a target is taken at once.
    pub(super) eager_depth: Vec<Option<u16>>,
    /// A helper must be ready before this time.
    pub(super) horizon: u16,
    pub(super) allowance: Allowance,
}

impl Rules {
    pub fn new(feasible: &Feasible) -> Arc<Self> {
        let problem = &feasible.problem;
        let timed = problem.due().is_some();
        let (mut targets, mut due, mut eager_depth) = (Vec::new(), Vec::<u16>::new(), Vec::new());
        let mut target_of = vec![0_u8; 1 << ROWS];
        for (bit, output) in problem.sbox.outputs().into_iter().enumerate() {
            let time = problem.due().map_or(1, |due| due[bit] as u16);
            if let Some(class) = ones(target_of[usize::from(output)]).next() {
                due[class] = time.min(due[class]);
                continue;
            }
            target_of[usize::from(output)] = 1 << targets.len();
            target_of[usize::from(!output)] |= u8::from(problem.free_not) << targets.len();
            targets.push(output);
            due.push(time);
            // Sound: the output needs a gate anyway, and no other gate could make it sooner. With
            // free NOTs the circuit may want the other polarity, so there it must wait.
            let least = if timed {
                feasible.earliest(0)[bit] as u16
            } else {
                0
            };
            let depth = (!problem.free_not).then_some(least);
            eager_depth.push(if Fault::AlwaysEager.on() {
                Some(u16::MAX)
            } else {
                depth
            });
        }
        Arc::new(Self {
            forms: Form::all(problem.gates),
            inverter: Form::inverter(problem.gates),
            has_lut3: problem.gates.contains(Op::Lut3),
            delay: timed.into(),
            horizon: due
                .iter()
                .copied()
                .max()
                .unwrap_or(1)
                .saturating_sub(u16::from(timed && Fault::HelperDueEarly.on())),
            allowance: Allowance::new(problem, &targets),
            feasible: feasible.clone(),
            targets,
            due,
            target_of,
            eager_depth,
        })
    }
}
