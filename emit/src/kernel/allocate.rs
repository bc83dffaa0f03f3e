//! Register allocation for straight-line code.
//!
//! The whole future is known, so the value to evict is the one read again last (Belady's rule). Inputs, stored outputs, table
//! words and constants already have a place in memory and are evicted with no store. An operand is read straight from memory
//! where the instruction set allows, unless it deserves a register more than some value that has one.

use std::collections::BTreeSet;

use super::events::{Computation, Event, Value, events};
use super::{Isa, Place, Source, Step};
use crate::ir::{Op, Program};

const NEVER: usize = usize::MAX;

pub(super) fn allocate(
    program: &Program,
    order: &[usize],
    isa: Isa,
    registers: usize,
) -> Vec<Step> {
    let (events, values) = events(program, order, isa);
    let reserved = program.inputs().max(program.outputs().len());
    let mut allocator = Allocator {
        isa,
        values,
        holders: vec![None; registers],
        reserved,
        slots: reserved,
        free_slots: BTreeSet::new(),
        steps: Vec::new(),
    };
    for event in events {
        match event {
            Event::Compute(computation) => allocator.compute(computation),
            Event::Output { slot, value } => {
                let from = allocator.load(value, &[]);
                allocator.steps.push(Step::Store { slot, from });
                allocator.values[value]
                    .place
                    .get_or_insert(Place::Slot(slot));
                allocator.values[value].reads.pop();
                allocator.release_if_dead(value);
            }
        }
    }
    allocator.steps
}

struct Allocator {
    isa: Isa,
    values: Vec<Value>,
    /// The value in each register.
    holders: Vec<Option<usize>>,
    /// The slots of inputs and outputs, which take no spill.
    reserved: usize,
    slots: usize,
    free_slots: BTreeSet<usize>,
    steps: Vec<Step>,
}

impl Allocator {
    fn compute(&mut self, computation: Computation) {
        let Computation {
            op,
            result,
            mut operands,
            mut immediate,
            table,
        } = computation;
        for &value in &operands {
            self.values[value].reads.pop();
        }
        let depth = operands.iter().map(|&value| self.values[value].depth).max();
        let mut direct = None;
        if table.is_none() {
            self.arrange(op, &mut operands, &mut immediate);
            direct = (0..operands.len())
                .find(|&position| self.is_read_directly(op, &operands, position));
        }
        let mut from: Vec<Source> = (0..operands.len())
            .map(
                |position| match (self.values[operands[position]].place, table) {
                    (Some(place), _) if direct == Some(position) => Source::Place(place),
                    (_, Some(table)) if position + 1 == operands.len() => Source::Indexed {
                        table,
                        register: self.load(operands[position], &operands),
                    },
                    _ => Source::Register(self.load(operands[position], &operands)),
                },
            )
            .collect();
        from.extend(immediate.map(Source::Immediate));

        let to = match self.isa.overwritten(op, immediate.is_some()) {
            Some(position) => {
                let to = self.expendable(operands[position], &operands);
                from[position] = Source::Register(to);
                to
            }
            None => {
                // Slots are freed only afterwards: a spill must not land on an operand that is still to be read.
                let dead = |value: &&usize| self.values[**value].reads.is_empty();
                let freed = operands
                    .iter()
                    .filter(dead)
                    .find_map(|&value| self.values[value].register);
                freed.unwrap_or_else(|| self.vacate(&[]))
            }
        };
        if op != Op::Mov || from != [Source::Register(to)] {
            self.steps.push(Step::Compute { op, to, from });
        }
        operands
            .iter()
            .for_each(|&value| self.release_if_dead(value));
        self.values[result].depth = depth.unwrap_or(0) + 1;
        self.assign(result, to);
    }

    /// A register with this operand, that may be overwritten.
    fn expendable(&mut self, value: usize, operands: &[usize]) -> usize {
        let original = self.values[value].register.expect("a loaded operand");
        if self.values[value].reads.is_empty() {
            return original;
        }
        let to = self.vacate(operands);
        self.steps.push(Step::Compute {
            op: Op::Mov,
            to,
            from: vec![Source::Register(original)],
        });
        to
    }

    /// Where operands may be exchanged, puts first one that can be overwritten or copied early, and last one that is in memory.
    fn arrange(&self, op: Op, operands: &mut [usize], immediate: &mut Option<u32>) {
        if !op.commutes() && op != Op::Lut3 {
            return;
        }
        let mut order: Vec<usize> = (0..operands.len()).collect();
        order.sort_by_key(|&position| {
            let value = &self.values[operands[position]];
            let direct = value
                .place
                .is_some_and(|place| self.isa.reads_directly(op, operands.len() - 1, place));
            match value.register {
                Some(_) if value.reads.is_empty() => (0, 0),
                Some(_) => (0, 1 + value.depth),
                None => (1 + usize::from(direct), self.next_read(operands[position])),
            }
        });
        let old = operands.to_vec();
        for (new, &position) in operands.iter_mut().zip(&order) {
            *new = old[position];
        }
        if let Some(table) = immediate {
            let old_row = |row: u32| {
                (0..3)
                    .map(|new| (row >> (2 - new) & 1) << (2 - order[new]))
                    .sum::<u32>()
            };
            *table = (0..8).map(|row| (*table >> old_row(row) & 1) << row).sum();
        }
    }

    fn is_read_directly(&self, op: Op, operands: &[usize], position: usize) -> bool {
        let number = operands[position];
        let Value {
            register: None,
            place: Some(place),
            ..
        } = self.values[number]
        else {
            return false;
        };
        let is_free = self.isa.lanes() == 1 && matches!(place, Place::Const(_));
        self.isa.reads_directly(op, position, place)
            && operands.iter().filter(|&&other| other == number).count() == 1
            && (is_free || self.next_read(number) >= self.victim(operands).1)
    }

    fn next_read(&self, value: usize) -> usize {
        self.values[value].reads.last().copied().unwrap_or(NEVER)
    }

    /// The lowest free register, or else the one read again last; and when that is.
    fn victim(&self, keep: &[usize]) -> (usize, usize) {
        let candidates = self
            .holders
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(register, holder)| match holder {
                None => Some((register, NEVER)),
                Some(value) => (!keep.contains(value)).then(|| (register, self.next_read(*value))),
            });
        candidates
            .max_by_key(|&(_, read)| read)
            .expect("more registers than operands")
    }

    /// Frees a register that holds none of `keep`.
    fn vacate(&mut self, keep: &[usize]) -> usize {
        let (register, _) = self.victim(keep);
        if let Some(value) = self.holders[register].take() {
            self.values[value].register = None;
            if self.values[value].place.is_none() {
                let slot = self.free_slots.pop_first().unwrap_or(self.slots);
                self.slots = self.slots.max(slot + 1);
                self.values[value].place = Some(Place::Slot(slot));
                self.steps.push(Step::Store {
                    slot,
                    from: register,
                });
            }
        }
        register
    }

    fn load(&mut self, value: usize, keep: &[usize]) -> usize {
        self.values[value].register.unwrap_or_else(|| {
            let to = self.vacate(keep);
            let from = self.values[value].place.expect("a live value is somewhere");
            self.steps.push(Step::Load { to, from });
            self.assign(value, to);
            to
        })
    }

    fn assign(&mut self, value: usize, register: usize) {
        self.values[value].register = Some(register);
        self.holders[register] = Some(value);
    }

    fn release_if_dead(&mut self, value: usize) {
        let value = &mut self.values[value];
        if value.reads.is_empty() {
            if let Some(register) = value.register.take() {
                self.holders[register] = None;
            }
            if let Some(Place::Slot(slot)) = value.place.take()
                && slot >= self.reserved
            {
                self.free_slots.insert(slot);
            }
        }
    }
}
