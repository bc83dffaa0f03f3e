//! The lookahead one step earlier: the next-to-last helper is solved for too, sixteen ways at once.

use gatesmith_sboxes::{BITS, Op, Truth};

use super::{GIVEN, Rules, Walk};
use crate::simd::{Backend, LANES, Lanes, Simd, first_lanes, ones, with_simd};
use crate::{form::Form, pattern::Pattern};

/// A function `f(h, q)`, as `[f(0, 0), f(0, 1), f(1, 0), f(1, 1)]`.
type Table = [Truth; 4];

fn table(f: impl Fn(Truth, Truth) -> Truth) -> Table {
    [f(0, 0), f(0, !0), f(!0, 0), f(!0, !0)]
}

/// A list of functions, padded so that its last vector can be loaded.
#[derive(Default)]
struct Padded {
    functions: Vec<Truth>,
    len: usize,
}

impl Padded {
    fn refill(&mut self, functions: impl Iterator<Item = Truth>) {
        self.functions.clear();
        self.functions.extend(functions);
        self.len = self.functions.len();
        self.functions.resize(self.len + LANES, 0);
    }
}

/// Scratch space for [`Walk::next_to_last_helpers`].
pub(crate) struct Lookahead {
    backend: Backend,
    gates: Vec<Table>,
    /// What two gates make of `h` and `q` when both gates read `h`.
    pairs: Vec<Table>,
    signals: Padded,
    later: Padded,
    /// Nonzero for each of `later` that is useful. The last entry takes the misses.
    useful: Vec<Truth>,
}

impl Lookahead {
    pub fn new(rules: &Rules, backend: Backend) -> Self {
        let not = rules.inverter.map(|_| Form::new(Op::Not, false));
        let inner = || rules.forms.iter().chain(&not);
        let pair = |outer: &Form, inner: &Form| table(|h, q| outer.apply(h, inner.apply(h, q)));
        let mut pairs: Vec<Table> = rules
            .forms
            .iter()
            .flat_map(|outer| inner().map(move |inner| pair(outer, inner)))
            .collect();
        pairs.sort_unstable();
        pairs.dedup();
        let gates = rules
            .forms
            .iter()
            .map(|form| table(|h, q| form.apply(h, q)))
            .collect();
        Self {
            backend,
            gates,
            pairs,
            signals: Padded::default(),
            later: Padded::default(),
            useful: Vec::new(),
        }
    }
}

struct Marker<'a, S> {
    simd: S,
    walk: &'a Walk,
    start: usize,
    later: &'a Padded,
    useful: &'a mut [Truth],
}

impl<S: Simd> Marker<'_, S> {
    /// Marks the candidates that match.
    #[inline(always)]
    fn mark(&mut self, pattern: Pattern) {
        if pattern.care == !0 {
            let offset =
                (self.walk.position[usize::from(pattern.value)] as usize).wrapping_sub(self.start);
            self.useful[offset.min(self.later.len)] = !0;
            return;
        }
        let (simd, mut base) = (self.simd, 0);
        while base < self.later.len {
            let masked = simd.load(&self.later.functions[base..]) & simd.splat(pattern.care);
            (masked.equals(simd.splat(pattern.value)) | simd.load(&self.useful[base..]))
                .store(&mut self.useful[base..]);
            base += LANES;
        }
    }

    /// Marks the candidates `h` for which some `f(h, q)` matches the goal.
    #[inline(always)]
    fn solve(&mut self, goal: Pattern, tables: &[Table], qs: &Padded) {
        let simd = self.simd;
        for base in (0..qs.len).step_by(LANES) {
            let q = simd.load(&qs.functions[base..]);
            for table in tables {
                let mut wrong = [[0; LANES]; 2];
                for (rows, half) in wrong.iter_mut().zip(table.as_chunks::<2>().0) {
                    let difference =
                        (q & simd.splat(half[0] ^ half[1])) ^ simd.splat(half[0] ^ goal.value);
                    (difference & simd.splat(goal.care)).store(rows);
                }
                let possible = (simd.load(&wrong[0]) & simd.load(&wrong[1])).equals(simd.splat(0));
                for lane in ones(possible.bits() & first_lanes(qs.len - base)) {
                    let (zero, one) = (wrong[0][lane % LANES], wrong[1][lane % LANES]);
                    self.mark(Pattern {
                        care: zero | one,
                        value: zero,
                    });
                }
            }
        }
    }
}

impl Walk {
    /// Appends the candidates from `start` on after which one more helper could make an output
    /// that depends on both. Depth is ignored, so some may not.
    pub fn next_to_last_helpers(
        &self,
        start: usize,
        scratch: &mut Lookahead,
        found: &mut Vec<u32>,
    ) {
        if self.rules.has_lut3 {
            return found.extend(start as u32..self.candidates.len() as u32);
        }
        scratch.signals.refill(
            self.signals[..BITS]
                .iter()
                .chain(&self.signals[GIVEN..])
                .map(|step| step.function),
        );
        scratch
            .later
            .refill(self.candidates[start..].iter().map(|step| step.function));
        scratch.useful.clear();
        scratch.useful.resize(scratch.later.functions.len(), 0);
        for output in self.open_functions() {
            with_simd!(scratch.backend, simd => simd.enabled(#[inline(always)] || self.mark_useful(simd, start, output, scratch)));
        }
        let offsets = scratch.useful[..scratch.later.len]
            .iter()
            .zip(start as u32..);
        found.extend(
            offsets
                .filter(|(useful, _)| **useful != 0)
                .map(|(_, index)| index),
        );
    }

    #[inline(always)]
    fn mark_useful<S: Simd>(&self, simd: S, start: usize, output: Truth, scratch: &mut Lookahead) {
        let Lookahead {
            gates,
            pairs,
            signals,
            later,
            useful,
            ..
        } = scratch;
        let mut marker = Marker {
            simd,
            walk: self,
            start,
            later,
            useful,
        };
        let can_invert = self.rules.inverter.is_some();
        // The output reads both helpers...
        let goal = Pattern {
            care: !0,
            value: output,
        };
        marker.solve(goal, gates, later);
        marker.solve(goal, pairs, signals);
        // ...or only the last, which then reads the other.
        if can_invert {
            marker.solve(
                Pattern {
                    value: !output,
                    ..goal
                },
                gates,
                signals,
            );
        }
        for form in &self.rules.forms {
            for &signal in &signals.functions[..signals.len] {
                let Some(last) = form.left_operand(output, signal) else {
                    continue;
                };
                marker.solve(last, gates, signals);
                if can_invert {
                    marker.mark(Pattern {
                        value: last.value ^ last.care,
                        ..last
                    });
                }
            }
        }
    }
}
