//! An ordered program as the allocator sees it: numbered values, and events that read them.

use std::collections::HashMap;

use super::select::is_shift;
use super::{Isa, Place, table_start, ternary};
use crate::ir::{Op, Operand, Program};

#[derive(Default)]
pub(super) struct Value {
    pub register: Option<usize>,
    pub place: Option<Place>,
    /// The events still to read it, the next one last.
    pub reads: Vec<usize>,
    /// How many instructions it waits for, one after the other.
    pub depth: usize,
}

pub(super) struct Computation {
    pub op: Op,
    pub result: usize,
    pub operands: Vec<usize>,
    pub immediate: Option<u32>,
    /// The table into which the last operand is an index.
    pub table: Option<u32>,
}

pub(super) enum Event {
    Compute(Computation),
    Output { slot: usize, value: usize },
}

/// Results have the numbers of their instructions. Whatever starts in memory comes after them.
struct Numbering<'a> {
    program: &'a Program,
    values: Vec<Value>,
    places: HashMap<Place, usize>,
}

impl Numbering<'_> {
    fn at(&mut self, place: Place) -> usize {
        *self.places.entry(place).or_insert_with(|| {
            self.values.push(Value {
                place: Some(place),
                ..Value::default()
            });
            self.values.len() - 1
        })
    }

    fn of(&mut self, operand: Operand) -> usize {
        match operand {
            Operand::Input(number) => self.at(Place::Slot(number as usize)),
            Operand::Const(word) => self.at(Place::Const(word)),
            Operand::Table(_) => unreachable!("a table is no value"),
            Operand::Result(position) => {
                match *self.program.instructions()[position as usize].operands() {
                    [Operand::Table(table), Operand::Const(index)] => self.at(Place::Table(
                        table_start(self.program.tables(), table) + index,
                    )),
                    _ => position as usize,
                }
            }
        }
    }

    fn computation(&mut self, result: usize, look_up: Option<usize>, isa: Isa) -> Computation {
        let instructions = self.program.instructions();
        let op = instructions[result].op;
        let mut words = instructions[result].operands().to_vec();
        if let Some(look_up) = look_up {
            words.retain(|word| word.producer() != Some(look_up));
            words.extend(instructions[look_up].operands());
        }
        let table = words.iter().find_map(|word| match word {
            Operand::Table(table) => Some(*table),
            _ => None,
        });
        words.retain(|word| !matches!(word, Operand::Table(_)));
        let has_immediate = is_shift(op) && !isa.counts_in_register(op)
            || matches!(op, Op::Sri | Op::Lut3 | Op::Byte);
        let mut immediate = words
            .pop_if(|last| has_immediate && last.constant().is_some())
            .and_then(Operand::constant);
        let mut operands: Vec<usize> = words.into_iter().map(|word| self.of(word)).collect();
        if let Some(bits) = immediate.take_if(|_| op == Op::Rotl && isa.shuffles()) {
            operands.push(self.at(Place::Shuffle(bits)));
        }
        Computation {
            op,
            result,
            operands,
            immediate,
            table,
        }
    }
}

/// For each instruction, the look-up that it reads straight from memory: one with a varying index and no other reader.
fn fused_look_ups(program: &Program) -> Vec<Option<usize>> {
    let (instructions, readers) = (program.instructions(), ternary::readers(program));
    let is_alone = |&position: &usize| {
        instructions[position].op == Op::Load
            && !instructions[position].has_constant()
            && readers[position].len() == 1
    };
    let fused = instructions.iter().map(|instruction| {
        let sides: &[usize] = match instruction.op {
            Op::And | Op::Or | Op::Xor | Op::Add => &[1, 0],
            Op::Sub => &[1],
            _ => &[],
        };
        sides
            .iter()
            .filter_map(|&side| instruction.operands()[side].producer())
            .find(is_alone)
    });
    fused.collect()
}

/// The instructions in order, with each output stored as soon as it is known and the input in its slot is dead.
pub(super) fn events(program: &Program, order: &[usize], isa: Isa) -> (Vec<Event>, Vec<Value>) {
    let values = program
        .instructions()
        .iter()
        .map(|_| Value::default())
        .collect();
    let mut numbering = Numbering {
        program,
        values,
        places: HashMap::new(),
    };
    let look_ups = fused_look_ups(program);
    let mut is_fused = vec![false; look_ups.len()];
    look_ups
        .iter()
        .flatten()
        .for_each(|&position| is_fused[position] = true);

    let mut timed = Vec::new();
    let (mut computed, mut vacated) = (HashMap::new(), HashMap::new());
    for (time, &result) in order
        .iter()
        .filter(|&&position| !is_fused[position])
        .enumerate()
    {
        let computation = numbering.computation(result, look_ups[result], isa);
        computed.insert(result, time);
        vacated.extend(computation.operands.iter().map(|&value| (value, time)));
        timed.push((time, Event::Compute(computation)));
    }
    for (slot, &output) in program.outputs().iter().enumerate() {
        let (value, input) = (numbering.of(output), numbering.at(Place::Slot(slot)));
        if value != input {
            let time = computed.get(&value).max(vacated.get(&input));
            timed.push((time.copied().unwrap_or(0), Event::Output { slot, value }));
        }
    }
    timed.sort_by_key(|&(time, _)| time);

    let events: Vec<Event> = timed.into_iter().map(|(_, event)| event).collect();
    let mut values = numbering.values;
    for (time, event) in events.iter().enumerate().rev() {
        match event {
            Event::Compute(computation) => computation
                .operands
                .iter()
                .for_each(|&value| values[value].reads.push(time)),
            Event::Output { value, .. } => values[*value].reads.push(time),
        }
    }
    (events, values)
}
