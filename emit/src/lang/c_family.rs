//! C, intrinsics and CUDA: as a function, as a macro, or as a macro that works in place.

use gatesmith_sboxes::{BITS, Circuit, Gate, Op};
use minijinja::{Value, context};

use super::code::Value as Written;
use super::language::{Family, fill};
use super::routine::{Job, Routine, is_read};
use super::{Error, Style};

/// A function or macro, and how the self-test calls it on an array of words.
struct Form {
    parameters: Vec<String>,
    statements: Vec<String>,
    /// What is passed for each parameter.
    arguments: Vec<String>,
    /// Where in the array the outputs are afterwards.
    results: [usize; BITS],
    places: Option<String>,
}

const WORDS: &str = "self_test_x";

fn expression(job: &Job, gate: &Gate, names: &[String]) -> String {
    fill(
        &job.language.spell(gate, |operand| names[operand].clone()),
        &[("word", job.word)],
    )
}

/// Reads every input, computes the gates, and only then writes the outputs, which may therefore be any of the inputs.
/// `sources` and `targets` are the caller's words, and `locals` name the inputs inside.
fn statements(
    job: &Job,
    circuit: &Circuit,
    sources: [String; BITS],
    locals: Vec<String>,
    stem: &str,
    targets: [String; BITS],
) -> Vec<String> {
    let signals = job.signals(locals, stem, circuit);
    let declare = |name: &str, value: &str| format!("const {} {name} = {value};", job.word);
    let reads =
        sources
            .iter()
            .enumerate()
            .filter_map(|(bit, source)| match is_read(circuit, bit) {
                true => (*source != signals[bit]).then(|| declare(&signals[bit], source)),
                false => (*source == signals[bit]).then(|| format!("(void){source};")),
            });
    let gates = circuit
        .gates
        .iter()
        .zip(&signals[BITS..])
        .map(|(gate, name)| declare(name, &expression(job, gate, &signals)));
    let writes = targets
        .iter()
        .zip(circuit.outputs)
        .map(|(target, signal)| format!("{target} = {};", signals[signal]));
    reads.chain(gates).chain(writes).collect()
}

/// `void name(word x[4])`
fn on_array(job: &Job, routine: &mut Routine) -> Form {
    let statements = if job.language.family == Family::C && job.word == job.language.word {
        // The IR's printer uses each temporary again, and marks the NOTs that were free.
        let lowered = routine.lower(job, routine.given.circuit());
        crate::c::body(&(&lowered).into(), "x", "x")
            .lines()
            .map(|line| line.trim_start().to_owned())
            .collect()
    } else {
        let words = || std::array::from_fn(|bit| format!("x[{bit}]"));
        statements(
            job,
            &routine.netlist(job),
            words(),
            job.names.inputs.to_vec(),
            "t",
            words(),
        )
    };
    Form {
        parameters: vec![format!("{} x[{BITS}]", job.word)],
        statements,
        arguments: vec![WORDS.into()],
        results: [0, 1, 2, 3],
        places: None,
    }
}

/// A parameter for each input and each output, or one for both where they have the same name.
fn on_ports(job: &Job, routine: &mut Routine) -> Form {
    let (inputs, outputs) = (&job.names.inputs, &job.names.outputs);
    let ports: Vec<&String> = inputs
        .iter()
        .chain(outputs.iter().filter(|name| !inputs.contains(name)))
        .collect();
    let is_macro = job.options.style == Style::Macro;
    let is_pointer = |name: &String| !is_macro && outputs.contains(name);
    let word = |name: &String| match (is_macro, is_pointer(name)) {
        (true, _) => format!("({name})"),
        (_, true) => format!("*{name}"),
        _ => name.clone(),
    };
    // A macro's locals must not hide its caller's variables, which may well be x0 or t0.
    let (input_stem, stem) = if is_macro {
        ("sbox_x", "sbox_t")
    } else {
        ("x", "t")
    };
    let locals = inputs.iter().zip(job.names.fresh(input_stem, 0));
    let locals = locals.map(|(name, copy)| {
        if is_macro || is_pointer(name) {
            copy
        } else {
            name.clone()
        }
    });
    let parameter = |name: &&String| {
        if is_macro {
            (*name).clone()
        } else {
            format!("{} {}", job.word, word(name))
        }
    };
    let argument = |(index, name): (usize, &&String)| {
        format!(
            "{}{WORDS}[{index}]",
            if is_pointer(name) { "&" } else { "" }
        )
    };
    Form {
        parameters: ports.iter().map(parameter).collect(),
        statements: statements(
            job,
            &routine.netlist(job),
            inputs.each_ref().map(word),
            locals.collect(),
            stem,
            outputs.each_ref().map(word),
        ),
        arguments: ports.iter().enumerate().map(argument).collect(),
        results: outputs
            .each_ref()
            .map(|name| ports.iter().take_while(|&&port| port != name).count()),
        places: Some(format!(
            "in, low bit first: {}; out, low bit first: {}",
            inputs.join(", "),
            outputs.join(", ")
        )),
    }
}

/// `a op= b` where C has such an operator.
fn assignment(job: &Job, register: usize, gate: &Gate, names: &[String]) -> String {
    let gate = match *gate.operands() {
        [a, b] if b == register && matches!(gate.op(), Op::And | Op::Or | Op::Xor) => {
            Gate::binary(gate.op(), b, a)
        }
        _ => *gate,
    };
    let (target, value) = (&names[register], expression(job, &gate, names));
    match value
        .strip_prefix(&format!("{target} "))
        .and_then(|rest| rest.split_once(' '))
    {
        Some((operator, operand)) => format!("{target} {operator}= {operand};"),
        None => format!("{target} = {value};"),
    }
}

fn in_place(job: &Job, routine: &mut Routine) -> Result<Form, Error> {
    let registers = routine.in_registers(job, usize::MAX)?;
    let names = &registers.names;
    let statement = |(register, value): &(usize, Written)| match value {
        Written::Copy(source) => format!("{} = {};", names[*register], names[*source]),
        Written::Gate(gate) => assignment(job, *register, gate, names),
    };
    Ok(Form {
        parameters: names.clone(),
        statements: registers.code.steps.iter().map(statement).collect(),
        arguments: (0..names.len())
            .map(|index| format!("{WORDS}[{index}]"))
            .collect(),
        results: registers.code.outputs,
        places: Some(registers.places()),
    })
}

pub(super) fn print(job: &Job, routines: &mut [Routine]) -> Result<String, Error> {
    let style = job.options.style;
    let is_array = style == Style::Function && !job.names.has_ports;
    let mut contexts: Vec<Value> = Vec::new();
    let (mut words, mut has_lop3) = (BITS, false);
    for routine in routines {
        let Form {
            parameters,
            statements,
            arguments,
            results,
            places,
        } = match style {
            Style::InPlace => in_place(job, routine)?,
            _ if is_array => on_array(job, routine),
            _ => on_ports(job, routine),
        };
        words = words.max(arguments.len());
        has_lop3 |= statements
            .iter()
            .any(|statement| statement.contains("lop3<"));
        contexts.push(
            context! { parameters, statements, arguments, results, places, ..routine.context() },
        );
    }
    let is_cuda = job.language.family == Family::Cuda;
    let values = context! {
        routines => contexts,
        include => job.language.include,
        is_macro => style != Style::Function,
        in_place => style == Style::InPlace,
        is_cuda, is_array, has_lop3, words,
    };
    let self_test = match (job.options.self_test, is_cuda) {
        (false, _) => String::new(),
        (true, false) => job.render(
            include_str!("../../templates/lang/self_test.c.j2"),
            values.clone(),
        ),
        (true, true) => job.render(
            include_str!("../../templates/lang/self_test.cu.j2"),
            values.clone(),
        ),
    };
    Ok(job.render(include_str!("../../templates/lang/sboxes.h.j2"), values) + &self_test)
}
