//! S-box circuits as a C header.

use std::collections::HashMap;

use gatesmith_sboxes::Verified;
use minijinja::context;

use super::{body, comment_text};
use crate::render;

/// A header with one function for each labelled circuit. It opens with `command`, the one that makes it.
///
/// A function is named `sbox_` and its label, with underscores for all but letters and digits. A name that is taken gets
/// `__2`, `__3` and so on.
pub fn sbox_functions(circuits: &[(String, &Verified)], command: &str) -> String {
    let mut uses: HashMap<String, usize> = HashMap::new();
    let function = |(label, circuit): &(String, &Verified)| {
        let words = label
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let name = words.fold("sbox".to_owned(), |name, word| {
            name + "_" + &word.to_lowercase()
        });
        let count = *uses
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        context! {
            name => if count == 1 { name } else { format!("{name}__{count}") },
            label => comment_text(label),
            table => circuit.sbox().to_string(),
            gates => circuit.gate_count(),
            free_nots => circuit.circuit().negated_inputs.iter().chain(&circuit.circuit().negated_outputs).any(|&not| not),
            body => body(&(*circuit).into(), "x", "x"),
        }
    };
    let functions: Vec<_> = circuits.iter().map(function).collect();
    let values = context! { command => comment_text(command), functions };
    render(
        "sboxes.h",
        include_str!("../../templates/sboxes.h.j2"),
        &values,
    )
}
