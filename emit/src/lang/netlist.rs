//! Formats that describe wires: Verilog, BLIF, Bristol Fashion and Graphviz.

use gatesmith_sboxes::{BITS, Gate, Op, Truth};
use minijinja::context;

use super::language::fill;
use super::routine::{Job, Routine};

pub(super) fn verilog(job: &Job, routines: &mut [Routine]) -> String {
    let names = job.names;
    let bits = |own: &[String; BITS], bus: &str| -> [String; BITS] {
        std::array::from_fn(|bit| {
            if names.has_ports {
                own[bit].clone()
            } else {
                format!("{bus}[{bit}]")
            }
        })
    };
    let (inputs, outputs) = (bits(&names.inputs, "x"), bits(&names.outputs, "y"));
    let module = |routine: &mut Routine| {
        let circuit = routine.netlist(job);
        let signals = job.signals(inputs.clone(), "t", &circuit);
        let values = circuit
            .gates
            .iter()
            .map(|gate| job.language.spell(gate, |signal| signals[signal].clone()));
        let drivers = circuit.outputs.map(|signal| signals[signal].clone());
        context! {
            wires => signals[BITS..].chunks(16).collect::<Vec<_>>(),
            assignments => signals[BITS..].iter().chain(&outputs).zip(values.chain(drivers)).collect::<Vec<_>>(),
            ..routine.context()
        }
    };
    let routines: Vec<_> = routines.iter_mut().map(module).collect();
    let values = context! { routines, inputs, outputs, has_ports => names.has_ports };
    job.render(include_str!("../../templates/lang/sboxes.v.j2"), values)
}

/// A `.names` block. An operand that the gate reads twice is listed once.
fn cover(gate: &Gate, signals: &[String], result: &str) -> String {
    let mut operands: Vec<usize> = Vec::new();
    for operand in gate.operands() {
        if !operands.contains(operand) {
            operands.push(*operand);
        }
    }
    let width = operands.len();
    let is_on = |row: &usize| {
        let mut values: [Truth; 3] = [0; 3];
        for (value, operand) in values.iter_mut().zip(gate.operands()) {
            *value = (row
                >> operands
                    .iter()
                    .rev()
                    .take_while(|&other| other != operand)
                    .count()
                & 1) as Truth;
        }
        gate.op().apply(values, gate.imm()) & 1 == 1
    };
    let rows: Vec<usize> = (0..1 << width).filter(is_on).collect();
    // Some readers refuse a constant that has operands.
    match rows.len() {
        0 => return format!(".names {result}"),
        all if all == 1 << width => return format!(".names {result}\n1"),
        _ => {}
    }
    let header: String = operands
        .iter()
        .map(|&operand| format!(" {}", signals[operand]))
        .collect();
    rows.iter()
        .fold(format!(".names{header} {result}"), |text, row| {
            format!("{text}\n{row:0width$b} 1")
        })
}

pub(super) fn blif(job: &Job, routines: &mut [Routine]) -> String {
    let (inputs, outputs) = (&job.names.inputs, &job.names.outputs);
    let model = |routine: &mut Routine| {
        let circuit = routine.netlist(job);
        let mut signals = job.signals(inputs.clone(), "t", &circuit);
        let mut buffers = Vec::new();
        for (output, signal) in outputs.iter().zip(circuit.outputs) {
            match signal < BITS || outputs.contains(&signals[signal]) {
                true => buffers.push(format!(".names {} {output}\n1 1", signals[signal])),
                false => signals[signal].clone_from(output),
            }
        }
        let gates = circuit
            .gates
            .iter()
            .zip(&signals[BITS..])
            .map(|(gate, name)| cover(gate, &signals, name));
        context! { blocks => gates.chain(buffers).collect::<Vec<_>>(), ..routine.context() }
    };
    let routines: Vec<_> = routines.iter_mut().map(model).collect();
    job.render(
        include_str!("../../templates/lang/sboxes.blif.j2"),
        context! { routines, inputs, outputs },
    )
}

/// The outputs must be the last four wires. One that is an input, or another output, is copied there by `EQW`.
pub(super) fn bristol(job: &Job, routine: &mut Routine) -> String {
    let circuit = routine.netlist(job);
    let first_bit = |signal: usize| {
        circuit
            .outputs
            .iter()
            .position(|&output| output == signal)
            .filter(|_| signal >= BITS)
    };
    let copied: Vec<usize> = (0..BITS)
        .filter(|&bit| first_bit(circuit.outputs[bit]) != Some(bit))
        .collect();
    let count = circuit.gates.len() + copied.len();
    let (first_output, mut inner) = (count, 0..);
    let wire = |signal| {
        first_bit(signal)
            .map(|bit| first_output + bit)
            .or_else(|| inner.next())
            .expect("numbers do not end")
            .to_string()
    };
    let wires: Vec<String> = (0..BITS + circuit.gates.len()).map(wire).collect();
    let gates = circuit.gates.iter().zip(&wires[BITS..]);
    let gates = gates.map(|(gate, wire)| {
        fill(
            &job.language.spell(gate, |signal| wires[signal].clone()),
            &[("d", wire)],
        )
    });
    let copies = copied.iter().map(|&bit| {
        format!(
            "1 1 {} {} EQW",
            wires[circuit.outputs[bit]],
            first_output + bit
        )
    });
    let header = format!("{count} {}\n1 {BITS}\n1 {BITS}\n\n", BITS + count);
    gates
        .chain(copies)
        .fold(header, |text, line| text + &line + "\n")
}

/// Text for a quoted string, in which Graphviz would obey backslashes and entities.
fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '\\' => r"\\".into(),
        '"' => "&quot;".into(),
        '&' => "&amp;".into(),
        _ if letter.is_control() => " ".into(),
        _ => String::from(letter),
    };
    text.chars().map(escape).collect()
}

pub(super) fn dot(job: &Job, routines: &mut [Routine]) -> String {
    let graph = |routine: &mut Routine| {
        let circuit = routine.netlist(job);
        let gate = |gate: &Gate| {
            let op = gate.op();
            // Operands are marked only where their order matters.
            let marks = if matches!(op, Op::Andn | Op::Orn | Op::Lut3) {
                ["a", "b", "c"]
            } else {
                [""; 3]
            };
            let label = match op {
                Op::Andn => "a & ~b".into(),
                Op::Orn => "a | ~b".into(),
                Op::Lut3 => format!("lut3 {:#04x}", gate.imm()),
                _ => op.name().into(),
            };
            context! { label => quoted(&label), edges => gate.operands().iter().zip(marks).collect::<Vec<_>>() }
        };
        context! {
            title => quoted(&format!("{}: {}", routine.label, routine.summary())),
            gates => circuit.gates.iter().map(gate).collect::<Vec<_>>(),
            drivers => circuit.outputs,
            ..routine.context()
        }
    };
    let routines: Vec<_> = routines.iter_mut().map(graph).collect();
    let values = context! { routines, inputs => job.names.inputs, outputs => job.names.outputs };
    job.render(include_str!("../../templates/lang/sboxes.dot.j2"), values)
}
