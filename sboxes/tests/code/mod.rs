//! Circuits to write as code, and reading them back.

use gatesmith_sboxes::{
    BITS, Catalogue, ImportOptions, Imported, Listing, Problem, Sbox, Step, Verified,
    import_circuits, read_sboxes,
};

pub fn serpent() -> Vec<Verified> {
    let best = |sbox| {
        Catalogue::shipped()
            .look_up(&Problem::new(sbox))
            .circuit
            .unwrap()
    };
    read_sboxes("serpent")
        .unwrap()
        .into_iter()
        .map(|table| best(table.sbox))
        .collect()
}

/// The circuit as two-operand code, with a copy wherever both operands are still needed.
pub fn in_place(verified: &Verified) -> Listing {
    let circuit = verified.circuit();
    let (mut held, mut steps): (Vec<usize>, _) = ((0..BITS).collect(), Vec::new());
    let find = |held: &[usize], signal| held.iter().position(|&each| each == signal).unwrap();
    for (k, gate) in circuit.gates.iter().enumerate() {
        let is_dead = |signal: &usize| {
            !circuit.outputs.contains(signal)
                && !circuit.gates[k + 1..]
                    .iter()
                    .any(|later| later.operands().contains(signal))
        };
        let (mut a, mut b) = (gate.operands()[0], *gate.operands().last().unwrap());
        if is_dead(&b) {
            (a, b) = (b, a);
        }
        let mut dst = find(&held, a);
        if !is_dead(&a) {
            let free = held.iter().position(is_dead).unwrap_or(held.len());
            held.resize(held.len().max(free + 1), 0);
            steps.push(Step::copy(free, dst));
            dst = free;
        }
        steps.push(Step::gate(gate.op(), dst, find(&held, b)));
        held[dst] = BITS + k;
    }
    Listing {
        steps,
        output_registers: circuit.outputs.map(|signal| find(&held, signal)),
    }
}

pub fn import(text: &str, tables: &[Sbox]) -> Result<Imported, String> {
    let mut options = ImportOptions::default();
    options.tables = tables.to_vec();
    import_circuits(text, &options).map_err(|error| error.to_string())
}

pub fn circuit(imported: &Imported, index: usize) -> &Verified {
    imported.circuits[index].result.circuit.as_ref().unwrap()
}
