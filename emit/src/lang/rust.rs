//! Rust: a function from four words to four words.

use gatesmith_sboxes::BITS;
use minijinja::context;

use super::language::fill;
use super::routine::{Job, Routine, is_read};

pub(super) fn print(job: &Job, routines: &mut [Routine]) -> String {
    let function = |routine: &mut Routine| {
        let circuit = routine.netlist(job);
        let signals = job.signals(job.names.inputs.clone(), "t", &circuit);
        let inputs: Vec<&str> = (0..BITS)
            .map(|bit| {
                if is_read(&circuit, bit) {
                    &signals[bit]
                } else {
                    "_"
                }
            })
            .collect();
        let values = circuit.gates.iter().map(|gate| {
            fill(
                &job.language.spell(gate, |signal| signals[signal].clone()),
                &[("word", job.word)],
            )
        });
        context! {
            has_capitals => inputs.iter().chain([&routine.name]).any(|name| name.contains(char::is_uppercase) || name.contains("__")),
            inputs,
            gates => signals[BITS..].iter().zip(values).collect::<Vec<_>>(),
            outputs => circuit.outputs.map(|signal| &signals[signal]),
            ..routine.context()
        }
    };
    let routines: Vec<_> = routines.iter_mut().map(function).collect();
    job.render(
        include_str!("../../templates/lang/sboxes.rs.j2"),
        context! { routines },
    )
}
