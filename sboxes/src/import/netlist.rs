//! BLIF and Bristol Fashion, whose lines are fields with spaces between them.

use super::ports::by_number;
use super::trace::{Id, Trace};
use super::{Attempt, Code, Fault};
use crate::read::error::excerpt;
use crate::read::lex::among;
use crate::{Op, Truth};

/// The fields of each line that has any, with its number. A backslash continues a line.
fn rows(text: &str) -> Vec<(u32, Vec<&str>)> {
    let (mut rows, mut continues) = (Vec::<(u32, Vec<&str>)>::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let fields = line.trim_end_matches('\\').split_whitespace();
        match rows.last_mut() {
            _ if line.is_empty() => continue,
            Some((_, row)) if continues => row.extend(fields),
            _ => rows.push((number, fields.collect())),
        }
        continues = line.ends_with('\\');
    }
    rows.retain(|(_, row)| !row.is_empty());
    rows
}

const BRISTOL_GATES: &str = "xor and inv not or eq eqw mand";

fn is_bristol_gate(row: &[&str]) -> bool {
    row.len() >= 5
        && among(BRISTOL_GATES, row[row.len() - 1])
        && row[..2].iter().all(|field| field.parse::<u32>().is_ok())
}

/// The file's circuits, if it is in one of the two formats.
pub(super) fn attempts(text: &str) -> Option<Vec<Attempt>> {
    let rows = rows(text);
    let attempt = |name: &str, rows: &[(u32, Vec<&str>)], code: Result<Code, Fault>| Attempt {
        name: name.to_owned(),
        lines: (rows[0].0, rows[rows.len() - 1].0),
        is_likely: true,
        codes: code.map(|code| vec![code]),
    };
    if rows.iter().any(|(_, row)| among(".names .outputs", row[0])) {
        let first = rows.iter().position(|(_, row)| row[0].starts_with('.'))?;
        let models = rows[first..].chunk_by(|_, (_, row)| !among(".model", row[0]));
        return Some(
            models
                .map(|rows| {
                    attempt(
                        rows[0]
                            .1
                            .get(1)
                            .filter(|_| among(".model", rows[0].1[0]))
                            .unwrap_or(&""),
                        rows,
                        blif(rows),
                    )
                })
                .collect(),
        );
    }
    let is_numbers = |row: &[&str]| row.iter().all(|field| field.parse::<u32>().is_ok());
    let first = rows
        .iter()
        .position(|(_, row)| is_numbers(row))
        .filter(|_| rows.iter().any(|(_, row)| is_bristol_gate(row)))?;
    let circuits = rows[first..]
        .chunk_by(|(_, a), (_, b)| !(is_bristol_gate(a) && is_numbers(b) && b.len() == 2));
    Some(
        circuits
            .map(|rows| attempt("", rows, bristol(rows)))
            .collect(),
    )
}

/// The function that one `.names` describes, with its first input as the highest bit of the row.
fn cover(trace: &Trace, inputs: usize, cubes: &[(u32, Vec<&str>)]) -> Result<u64, Fault> {
    let (mut covered, mut polarity) = (0u64, None);
    for (line, cube) in cubes {
        let (pattern, output) = match cube[..] {
            [output] if inputs == 0 => ("", output),
            [pattern, output] => (pattern, output),
            _ => ("", ""),
        };
        let is_valid = pattern.len() == inputs
            && pattern.chars().all(|c| "01-".contains(c))
            && among("0 1", output);
        if !is_valid || *polarity.get_or_insert(output) != output {
            return Err(Fault {
                line: *line,
                ..trace.fault(format!(
                    "{:?} is not a row of this cover",
                    excerpt(&cube.join(" "))
                ))
            });
        }
        let matches = |row: &u64| {
            pattern
                .bytes()
                .rev()
                .zip(0..)
                .all(|(c, bit)| c == b'-' || u64::from(c - b'0') == row >> bit & 1)
        };
        covered |= (0..1 << inputs)
            .filter(matches)
            .fold(0, |set, row| set | 1 << row);
    }
    Ok(if polarity == Some("0") {
        !covered
    } else {
        covered
    })
}

/// One gate for a function of up to three inputs, and a choice between two halves for more.
fn gate_for(trace: &mut Trace, function: u64, inputs: &[Id]) -> Id {
    let mask = u64::MAX >> (64 - (1 << inputs.len()));
    let function = function & mask;
    match *inputs {
        _ if function == 0 || function == mask => trace.constant(function != 0),
        [a] if function == 0b10 => a,
        [a] => trace.gate(Op::Not, &[a], 0),
        [a, b] => {
            let gives =
                |op: Op, [a, b]: [Truth; 2]| u64::from(op.apply([a, b, 0], 0)) & mask == function;
            for op in [
                Op::And,
                Op::Or,
                Op::Xor,
                Op::Andn,
                Op::Orn,
                Op::Nand,
                Op::Nor,
                Op::Xnor,
            ] {
                for (truths, operands) in [([0b1100, 0b1010], [a, b]), ([0b1010, 0b1100], [b, a])] {
                    if gives(op, truths) {
                        return trace.gate(op, &operands, 0);
                    }
                }
            }
            match function {
                0b1100 | 0b0011 => gate_for(trace, function >> 1, &[a]),
                _ => gate_for(trace, function, &[b]),
            }
        }
        [_, _, _] => trace.gate(Op::Lut3, inputs, function as u8),
        _ => {
            trace.remarks.insert(
                "a cover of more than three inputs counts as several lut3 gates".to_owned(),
            );
            let high = gate_for(trace, function >> (1 << (inputs.len() - 1)), &inputs[1..]);
            let low = gate_for(trace, function, &inputs[1..]);
            trace.gate(Op::Lut3, &[inputs[0], high, low], 0xca)
        }
    }
}

fn blif(rows: &[(u32, Vec<&str>)]) -> Result<Code, Fault> {
    let mut trace = Trace::netlist();
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for command in rows.chunk_by(|_, (_, row)| !row[0].starts_with('.')) {
        let ((line, row), cubes) = (&command[0], &command[1..]);
        trace.line = *line;
        let names = row[1..].iter().map(|&name| name.to_owned());
        match (row[0].to_ascii_lowercase().as_str(), &row[1..]) {
            (".names", [wires @ .., target]) if wires.len() <= 6 => {
                let function = cover(&trace, wires.len(), cubes)?;
                let wires: Vec<Id> = wires.iter().map(|wire| trace.read(wire)).collect();
                let value = gate_for(&mut trace, function, &wires);
                trace.write(target, value)?;
            }
            (".names", _) => {
                return Err(trace.fault("a cover must have an output, and at most 6 inputs"));
            }
            (".end", _) => break,
            _ if !cubes.is_empty() => return Err(trace.fault("the rows below belong to no .names")),
            (".model", _) => {}
            (".inputs", _) => inputs.extend(names),
            (".outputs", _) => outputs.extend(names),
            (other, _) => {
                return Err(trace.fault(format!(
                    "{} is not understood; only .names makes gates here",
                    excerpt(other)
                )));
            }
        }
    }
    trace.line = rows[0].0;
    Ok(Code {
        inputs: Some(by_number(inputs)),
        outputs: Some(by_number(outputs)),
        ..Code::new(trace.settle()?)
    })
}

fn bristol(rows: &[(u32, Vec<&str>)]) -> Result<Code, Fault> {
    let mut trace = Trace::netlist();
    trace.line = rows[0].0;
    let numbers = |row: &[&str]| {
        row.iter()
            .map(|field| field.parse::<u32>().ok().map(u64::from))
            .collect::<Option<Vec<u64>>>()
    };
    let header: Vec<Vec<u64>> = rows
        .iter()
        .take(3)
        .map_while(|(_, row)| numbers(row))
        .collect();
    let total =
        |row: &[u64]| (row[0] + 1 == row.len() as u64).then(|| row[1..].iter().sum::<u64>());
    let (inputs, outputs) = match &header[..] {
        [_, inputs, outputs] => (total(inputs), total(outputs)),
        // The older Bristol format.
        [_, sizes] if sizes.len() == 3 => (Some(sizes[0] + sizes[1]), Some(sizes[2])),
        _ => (None, None),
    };
    let (Some(inputs @ ..=64), Some(outputs @ ..=64), Some(&[gates, wires])) =
        (inputs, outputs, header.first().map(Vec::as_slice))
    else {
        return Err(trace.fault("the header must give the gates and wires, then the inputs, then the outputs, of a small circuit"));
    };
    let rows = &rows[header.len()..];
    if rows.len() as u64 != gates {
        return Err(trace.fault(format!(
            "the header says {gates} gates, and {} follow",
            rows.len()
        )));
    }
    for (line, row) in rows {
        trace.line = *line;
        let (kind, fields) = (
            row[row.len() - 1].to_ascii_lowercase(),
            numbers(&row[..row.len() - 1]).unwrap_or_default(),
        );
        let shape = match fields[..] {
            [ins, outs, ref rest @ ..]
                if ins + outs == rest.len() as u64 && rest.iter().all(|&wire| wire < wires) =>
            {
                rest.split_at(ins as usize)
            }
            _ => (&[][..], &[][..]),
        };
        let mut read = |wire: &u64| trace.read(&wire.to_string());
        let operands: Vec<Id> = shape
            .0
            .iter()
            .filter(|_| kind != "eq")
            .map(&mut read)
            .collect();
        let values = match (kind.as_str(), shape.0, shape.1.len()) {
            ("xor", [_, _], 1) => vec![trace.gate(Op::Xor, &operands, 0)],
            ("or", [_, _], 1) => vec![trace.gate(Op::Or, &operands, 0)],
            ("inv" | "not", [_], 1) => vec![trace.gate(Op::Not, &operands, 0)],
            ("eq", &[value @ (0 | 1)], 1) => vec![trace.constant(value == 1)],
            ("eqw", [_], 1) => operands,
            ("and" | "mand", all, count @ 1..) if all.len() == 2 * count => (0..count)
                .map(|k| trace.gate(Op::And, &[operands[k], operands[count + k]], 0))
                .collect(),
            _ => {
                return Err(trace.fault(format!(
                    "{:?} is not a gate on {wires} wires",
                    excerpt(&row.join(" "))
                )));
            }
        };
        shape
            .1
            .iter()
            .zip(values)
            .try_for_each(|(wire, value)| trace.write(&wire.to_string(), value))?;
    }
    let names = |range: std::ops::Range<u64>| Some(range.map(|wire| wire.to_string()).collect());
    Ok(Code {
        inputs: names(0..inputs),
        outputs: names(wires.saturating_sub(outputs)..wires),
        ..Code::new(trace.settle()?)
    })
}
