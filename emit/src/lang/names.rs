//! The names in printed code: those that the user gives, checked, and those that are made up, kept clear of them.

use std::collections::HashMap;

use gatesmith_sboxes::BITS;

use super::language::Family;
use super::{Error, Language, Options, Style};
use crate::c::is_identifier;

/// What the self-tests call their own functions and variables.
const SELF_TEST: &str = "self_test";

pub(super) struct Names {
    pub(super) inputs: [String; BITS],
    pub(super) outputs: [String; BITS],
    /// Whether the user named the inputs or the outputs, which are otherwise an array or a bus.
    pub(super) has_ports: bool,
    /// One for each circuit.
    pub(super) functions: Vec<String>,
    taken: Vec<String>,
}

fn first_repeat<'a>(names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = std::collections::HashSet::new();
    names.into_iter().find(|&name| !seen.insert(name))
}

/// A function is named by its prefix and its label, with underscores for all but letters and digits. A name that is taken
/// gets `__2`, `__3` and so on.
fn functions(labels: &[&str], prefix: &str, is_macro: bool) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    let name = |label: &&str| {
        let words = label
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let cased = words.map(|word| {
            if is_macro {
                word.to_uppercase()
            } else {
                word.to_lowercase()
            }
        });
        let name = cased.fold(prefix.to_owned(), |name, word| name + "_" + &word);
        match *uses
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => name,
            count => format!("{name}__{count}"),
        }
    };
    labels.iter().map(name).collect()
}

impl Names {
    pub(super) fn new(
        language: &Language,
        options: &Options,
        labels: &[&str],
    ) -> Result<Names, Error> {
        let is_macro = options.style != Style::Function && language.family != Family::Assembly;
        let numbered = |stem: &str| std::array::from_fn(|bit| format!("{stem}{bit}"));
        let stem = if options.works_in_registers(language) {
            "r"
        } else {
            "x"
        };
        let inputs = options.inputs.clone().unwrap_or_else(|| numbered(stem));
        let outputs = options.outputs.clone().unwrap_or_else(|| numbered("y"));
        let functions = match (&options.name, labels) {
            (Some(name), [_]) => vec![name.clone()],
            (Some(prefix), _) => functions(labels, prefix, prefix.to_uppercase() == *prefix),
            (None, _) => functions(labels, if is_macro { "SBOX" } else { "sbox" }, is_macro),
        };

        let temps = options.temps.iter().flatten();
        let type_words = options
            .word
            .iter()
            .chain([&language.word])
            .flat_map(|word| word.split(' '));
        for name in options
            .name
            .iter()
            .chain(&functions)
            .chain(&inputs)
            .chain(&outputs)
            .chain(temps.clone())
        {
            if !is_identifier(name.strip_prefix('_').unwrap_or(name)) {
                return Err(Error::NotAName(name.clone()));
            }
            let is_machines = language
                .machine
                .as_ref()
                .is_some_and(|machine| functions.contains(name) && machine.reserves(name));
            if is_machines
                || language.reserves(name)
                || name.starts_with(SELF_TEST)
                || type_words.clone().any(|word| word == name)
            {
                return Err(Error::Reserved {
                    name: name.clone(),
                    language: language.name().into(),
                });
            }
        }
        let in_netlist = matches!(language.family, Family::Verilog | Family::Blif);
        let apart = inputs
            .iter()
            .chain(temps.clone())
            .chain(outputs.iter().filter(|_| in_netlist));
        if let Some(name) = first_repeat(apart).or(first_repeat(outputs.iter())) {
            return Err(Error::Repeated(name.clone()));
        }
        let mut taken: Vec<String> = inputs
            .iter()
            .chain(&outputs)
            .chain(temps)
            .chain(&options.name)
            .cloned()
            .collect();
        taken.extend(type_words.map(String::from));
        Ok(Names {
            inputs,
            outputs,
            has_ports: options.inputs.is_some() || options.outputs.is_some(),
            functions,
            taken,
        })
    }

    /// Numbered names that nothing else has.
    pub(super) fn fresh(&self, stem: &str, first: usize) -> impl Iterator<Item = String> {
        (first..)
            .map(move |number| format!("{stem}{number}"))
            .filter(|name| !self.taken.contains(name))
    }
}
