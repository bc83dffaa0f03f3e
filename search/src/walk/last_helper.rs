//! Gladman's lookahead: the last helper must be an operand of an output, so it is solved for.

use gatesmith_sboxes::{BITS, Truth};

use super::{GIVEN, Walk};
use crate::{fault::Fault, lut3};

impl Walk {
    /// Appends, in order, the candidates from `start` on that one gate can turn into an open
    /// output. That gate's other operands are signals or, if `with_open`, open outputs too.
    pub fn last_helpers(&self, start: usize, with_open: bool, found: &mut Vec<u32>) {
        let first = found.len();
        let signals = self.signals[..BITS].iter().chain(&self.signals[GIVEN..]);
        let open = self
            .open_functions()
            .filter(|_| with_open && !Fault::LastHelperBuiltPartner.on());
        let partners = signals.map(|step| step.function).chain(open);
        for output in self.open_functions() {
            let partners = partners.clone().filter(|&partner| partner != output);
            match self.rules.has_lut3 {
                true => self.third_operands(start, output, &partners.collect::<Vec<_>>(), found),
                false => self.second_operands(start, output, partners, found),
            }
        }
        found[first..].sort_unstable();
        let mut kept = first;
        for next in first..found.len() {
            if kept == first || found[kept - 1] != found[next] {
                found[kept] = found[next];
                kept += 1;
            }
        }
        found.truncate(kept);
    }

    fn scan(&self, start: usize, found: &mut Vec<u32>, fits: impl Fn(Truth) -> bool) {
        let later = self.candidates.iter().zip(0..).skip(start);
        found.extend(
            later
                .filter(|(step, _)| fits(step.function))
                .map(|(_, index)| index),
        );
    }

    fn second_operands(
        &self,
        start: usize,
        output: Truth,
        partners: impl Iterator<Item = Truth>,
        found: &mut Vec<u32>,
    ) {
        let look_up = |function: Truth| {
            self.find(function)
                .filter(|&index| index >= start)
                .map(|index| index as u32)
        };
        found.extend(self.rules.inverter.and_then(|_| look_up(!output)));
        for partner in partners {
            for form in &self.rules.forms {
                match form.left_operand(output, partner) {
                    Some(pattern) if pattern.care == !0 => found.extend(look_up(pattern.value)),
                    Some(_) if Fault::LastHelperLinearOnly.on() => {}
                    Some(pattern) => self.scan(start, found, |function| pattern.matches(function)),
                    None => {}
                }
            }
        }
    }

    fn third_operands(
        &self,
        start: usize,
        output: Truth,
        partners: &[Truth],
        found: &mut Vec<u32>,
    ) {
        for (i, &a) in partners.iter().enumerate() {
            for &b in &partners[..i] {
                self.scan(start, found, |c| {
                    lut3::solve([a, b, c], output, !0, 0).is_some()
                });
            }
        }
    }
}
