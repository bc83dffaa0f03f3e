//! Puts a circuit that has no listing into registers.
//!
//! What a gate costs depends only on the set of gates before it: it needs a copy unless an operand that it may overwrite is
//! read for the last time. So a beam search over those sets finds an order with few copies, and then few registers.

use std::collections::{BTreeMap, BTreeSet};

use gatesmith_sboxes::{BITS, Circuit, Op};

use super::code::{Code, Tie, Value};

const BEAM: usize = 512;

/// A set of signals. Larger circuits keep their order.
type Signals = u128;

/// Code for a circuit with no dead gate, in at most `limit` registers if an order is found that allows it. The circuit's
/// own order wins a tie.
pub(super) fn allocate(circuit: &Circuit, tie: &dyn Fn(Op) -> Tie, limit: usize) -> Code {
    let given = in_order(circuit, (0..circuit.gates.len()).collect(), tie);
    let rank = |code: &Code| {
        (
            code.registers().saturating_sub(limit),
            code.steps.len(),
            code.registers(),
        )
    };
    if BITS + circuit.gates.len() > Signals::BITS as usize {
        return given;
    }
    std::cmp::min_by_key(
        given,
        in_order(circuit, best_order(circuit, tie, limit), tie),
        rank,
    )
}

#[derive(Clone)]
struct Prefix {
    order: Vec<usize>,
    copies: usize,
    live: usize,
    peak: usize,
}

fn best_order(circuit: &Circuit, tie: &dyn Fn(Op) -> Tie, limit: usize) -> Vec<usize> {
    let ties: Vec<Tie> = circuit.gates.iter().map(|gate| tie(gate.op())).collect();
    let mut readers: Vec<Signals> = vec![0; BITS + circuit.gates.len()];
    for (number, gate) in circuit.gates.iter().enumerate() {
        gate.operands()
            .iter()
            .for_each(|&signal| readers[signal] |= 1 << (BITS + number));
    }
    let is_dead = |signal: usize, done: Signals| {
        readers[signal] & !done == 0 && !circuit.outputs.contains(&signal)
    };
    let rank = |prefix: &Prefix| {
        (
            prefix.peak.saturating_sub(limit),
            prefix.copies,
            prefix.peak,
            prefix.live,
        )
    };

    let inputs: Signals = (1 << BITS) - 1;
    let live = (0..BITS).filter(|&signal| !is_dead(signal, inputs)).count();
    let mut beam = vec![(
        inputs,
        Prefix {
            order: Vec::new(),
            copies: 0,
            live,
            peak: BITS,
        },
    )];
    for _ in &circuit.gates {
        let mut next: BTreeMap<Signals, Prefix> = BTreeMap::new();
        for (before, prefix) in &beam {
            for (number, &gate) in circuit.gates.iter().enumerate() {
                let done = before | 1 << (BITS + number);
                if done == *before
                    || gate
                        .operands()
                        .iter()
                        .any(|&signal| before >> signal & 1 == 0)
                {
                    continue;
                }
                let reuses = ties[number]
                    .arrange(gate, |signal| is_dead(signal, done))
                    .is_some();
                let dying = gate
                    .operands()
                    .iter()
                    .filter(|&&signal| is_dead(signal, done));
                let mut longer = Prefix {
                    order: Vec::new(),
                    copies: prefix.copies + usize::from(!reuses && ties[number] != Tie::None),
                    live: prefix.live + 1
                        - dying
                            .fold(0, |set: Signals, signal| set | 1 << signal)
                            .count_ones() as usize,
                    peak: prefix.peak.max(prefix.live + usize::from(!reuses)),
                };
                if next
                    .get(&done)
                    .is_none_or(|rival| rank(&longer) < rank(rival))
                {
                    longer.order = [&prefix.order[..], &[number]].concat();
                    next.insert(done, longer);
                }
            }
        }
        beam = next.into_iter().collect();
        beam.sort_by_key(|(_, prefix)| rank(prefix));
        beam.truncate(BEAM);
    }
    beam.swap_remove(0).1.order
}

fn in_order(circuit: &Circuit, order: Vec<usize>, tie: &dyn Fn(Op) -> Tie) -> Code {
    let mut reads = vec![0_usize; BITS + circuit.gates.len()];
    let operands = circuit.gates.iter().flat_map(|gate| gate.operands());
    operands
        .chain(&circuit.outputs)
        .for_each(|&signal| reads[signal] += 1);
    let mut home: Vec<usize> = (0..reads.len()).collect();
    let mut free: BTreeSet<usize> = (0..reads.len())
        .filter(|&register| register >= BITS || reads[register] == 0)
        .collect();
    let mut steps = Vec::new();
    for number in order {
        let (gate, tie) = (circuit.gates[number], tie(circuit.gates[number].op()));
        gate.operands()
            .iter()
            .for_each(|&signal| reads[signal] -= 1);
        let dying: Vec<usize> = gate
            .operands()
            .iter()
            .filter(|&&signal| reads[signal] == 0)
            .map(|&signal| home[signal])
            .collect();
        let gate = gate.renumbered(|signal| home[signal]);
        let (gate, result) = tie
            .arrange(gate, |register| dying.contains(&register))
            .unwrap_or_else(|| {
                let fresh = *free.first().expect("there is a register for every signal");
                let copied = match tie {
                    Tie::None => return (gate, fresh),
                    Tie::Operand(position) => gate.operands()[position],
                    Tie::Either => gate.operands()[0],
                };
                steps.push((fresh, Value::Copy(copied)));
                (
                    gate.renumbered(|register| if register == copied { fresh } else { register }),
                    fresh,
                )
            });
        free.extend(dying);
        free.remove(&result);
        home[BITS + number] = result;
        steps.push((result, Value::Gate(gate)));
    }
    Code {
        steps,
        outputs: circuit.outputs.map(|signal| home[signal]),
    }
}
