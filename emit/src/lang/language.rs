//! The table of languages, read from `languages.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gatesmith_sboxes::{Gate, GateSet, Op};
use serde::Deserialize;
use toml::{Table, Value};

use super::assembly::Machine;
use super::code::Tie;

/// Languages that share a printer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Family {
    #[default]
    C,
    Intrinsics,
    Cuda,
    Rust,
    Assembly,
    Verilog,
    Blif,
    Bristol,
    Dot,
}

/// A language, an instruction set or a netlist format.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    name: String,
    aliases: Vec<String>,
    description: String,
    gates: String,
    pub(super) family: Family,
    pub(super) ops: BTreeMap<Op, String>,
    /// The operand that the instruction behind an intrinsic overwrites.
    overwrites: BTreeMap<Op, usize>,
    /// The type of a bitsliced word, and whether the user may choose another.
    pub(super) word: String,
    pub(super) any_word: bool,
    pub(super) include: String,
    /// What the compiler must be told.
    pub(super) flags: String,
    keywords: String,
    keywords_of: String,
    pub(super) machine: Option<Machine>,
}

/// Lays `entry` over `base`, table by table.
fn overlay(mut base: Table, entry: Table) -> Table {
    for (key, value) in entry {
        let value = match (base.remove(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => Value::Table(overlay(old, new)),
            (_, value) => value,
        };
        base.insert(key, value);
    }
    base
}

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let file: BTreeMap<String, Vec<Table>> =
        toml::from_str(include_str!("languages.toml")).expect("the table is well formed");
    let mut entries: Vec<Table> = Vec::new();
    for mut entry in file.into_values().flatten() {
        let like = entry.remove("like");
        let mut base = entries
            .iter()
            .find(|base| base.get("name") == like.as_ref())
            .cloned()
            .unwrap_or_default();
        base.remove("aliases");
        entries.push(overlay(base, entry));
    }
    entries
        .into_iter()
        .map(|entry| entry.try_into().expect("every entry is a language"))
        .collect()
});

/// Replaces each `{name}` in a pattern.
pub(super) fn fill(pattern: &str, values: &[(&str, &str)]) -> String {
    values
        .iter()
        .fold(pattern.to_owned(), |text, (name, value)| {
            text.replace(&format!("{{{name}}}"), value)
        })
}

const OPERANDS: [&str; 3] = ["a", "b", "c"];

/// Every type of gate.
pub(super) fn all_gates() -> GateSet {
    use Op::*;
    [And, Or, Xor, Not, Andn, Orn, Nand, Nor, Xnor, Lut3]
        .into_iter()
        .collect()
}

impl Language {
    /// Every language, with portable C first.
    pub fn all() -> &'static [Language] {
        &LANGUAGES
    }

    /// The language of this name or alias, in any letter case.
    pub fn named(name: &str) -> Option<&'static Language> {
        Self::all().iter().find(|language| {
            language
                .aliases
                .iter()
                .chain([&language.name])
                .any(|own| own.eq_ignore_ascii_case(name))
        })
    }

    /// What users call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What else they may call it.
    pub fn aliases(&self) -> &[String] {
        &self.aliases
    }

    /// A few words for a list of languages.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The gates to search with, for a circuit that suits it.
    pub fn gates(&self) -> GateSet {
        self.gates.parse().expect("the table names gates")
    }

    /// The gates that it can print as they are. Where NOT is not spelled, it is an XOR with a register of ones.
    pub(super) fn repertoire(&self) -> GateSet {
        match self.ops.is_empty() {
            true => all_gates(),
            false => self.ops.keys().copied().chain([Op::Not]).collect(),
        }
    }

    /// Which operand a gate overwrites, in code that works in registers.
    pub(super) fn tie(&self, op: Op) -> Tie {
        match self.family {
            Family::C if op.arity() > 0 => Tie::Either,
            Family::Assembly => {
                let pattern = self.ops.get(&op).unwrap_or(&self.ops[&Op::Xor]);
                let unnamed = OPERANDS[..op.arity()]
                    .iter()
                    .position(|name| !pattern.contains(&format!("{{{name}}}")));
                unnamed.map_or(Tie::None, Tie::Operand)
            }
            _ => self
                .overwrites
                .get(&op)
                .copied()
                .map_or(Tie::None, Tie::Operand),
        }
    }

    /// A gate's pattern with its operands filled in.
    pub(super) fn spell(&self, gate: &Gate, name: impl Fn(usize) -> String) -> String {
        let text = fill(
            &self.ops[&gate.op()],
            &[("imm", &format!("{:#04x}", gate.imm()))],
        );
        OPERANDS
            .iter()
            .zip(gate.operands())
            .fold(text, |text, (key, &operand)| {
                fill(&text, &[(key, &name(operand))])
            })
    }

    /// Whether the language has its own use for a name. Assemblers ignore the letter case of mnemonics.
    pub(super) fn reserves(&self, name: &str) -> bool {
        let mut called = self
            .ops
            .values()
            .flat_map(|pattern| pattern.split([' ', ',', '(', '<']));
        self.keywords
            .split_whitespace()
            .any(|keyword| keyword == name)
            || called.any(|word| {
                word == name || self.machine.is_some() && word.eq_ignore_ascii_case(name)
            })
            || Self::named(&self.keywords_of).is_some_and(|other| other.reserves(name))
    }
}
