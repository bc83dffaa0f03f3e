//! Machine models, read from TOML: ports, timings, and rules for the operations that a machine lacks.

mod copies;
mod file;
mod lower;
mod rule;

use std::collections::HashMap;
use std::sync::LazyLock;

pub use file::MachineError;
pub use lower::LowerError;

use crate::ir::{Instruction, Op};
use crate::text::suggestion;
use rule::Rule;

/// The most ports that a machine may have.
pub(crate) const MAX_PORTS: usize = 16;

macro_rules! machine_files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../machines/", $name, ".toml")))),*] };
}

const FILES: &[(&str, &str)] = machine_files!(
    "clapp-1" "clapp-1+1" "clapp-2" "clapp-2+1" "clapp-3" "clapp-4" "clapp-5" "clapp-6" "clapp-7" "clapp-8"
    "pentium-ii" "ultrasparc" "itanium"
    "zen3" "zen4" "ice-lake" "neoverse-v2" "cortex-m4"
    "zen3-avx2" "zen4-avx512" "ice-lake-avx512" "neoverse-v2-neon"
);

/// Where and for how long an instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// The ports that can take it, as a bit mask. With none, it takes only an issue slot.
    pub ports: u16,
    /// The cycles until its result can be read.
    pub latency: u32,
    /// The cycles until its port can take another instruction.
    pub recovery: u32,
    /// Whether its result replaces its first operand.
    pub overwrites: bool,
}

impl Timing {
    /// The cycles until both its result and its port are free.
    pub(crate) fn span(&self) -> u32 {
        self.latency.max(self.recovery)
    }
}

/// A processor, as far as the scheduler sees it. Make one with [`Machine::parse`] or [`Machine::named`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Machine {
    /// What users call it.
    pub name: String,
    /// What it models.
    pub description: String,
    /// Where its numbers come from.
    pub source: String,
    /// The most instructions that start in a cycle.
    pub issue: u32,
    /// The most results that are written in a cycle, if that is limited.
    pub write_back: Option<u32>,
    /// The 32-bit lanes of a register: how many blocks one run of a cipher handles.
    pub lanes: u32,
    /// The names of its ports, each of which starts at most one instruction in a cycle.
    pub ports: Vec<String>,
    /// By operation, and by whether the last operand is a constant.
    timings: HashMap<(Op, bool), Timing>,
    rules: Vec<Rule>,
}

impl Machine {
    /// The machines that ship with the program.
    pub fn shipped() -> &'static [Machine] {
        static SHIPPED: LazyLock<Vec<Machine>> = LazyLock::new(|| {
            let parse = |&(name, text): &(&str, &str)| {
                Machine::parse(name, text).unwrap_or_else(|fault| panic!("machine {name}: {fault}"))
            };
            FILES.iter().map(parse).collect()
        });
        &SHIPPED
    }

    /// Clapp's ten machines, from the narrowest to the widest.
    pub fn clapp() -> impl Iterator<Item = &'static Machine> {
        Machine::shipped()
            .iter()
            .filter(|machine| machine.name.starts_with("clapp-"))
    }

    /// The shipped machine of this name, in any letter case.
    pub fn named(name: &str) -> Result<&'static Machine, MachineError> {
        Ok(&Machine::shipped()[shipped_index(name)?])
    }

    /// The timing of an instruction, if the machine has it.
    pub fn timing(&self, instruction: &Instruction) -> Option<Timing> {
        self.timings
            .get(&(instruction.op, instruction.has_constant()))
            .copied()
    }
}

fn shipped_index(name: &str) -> Result<usize, MachineError> {
    FILES
        .iter()
        .position(|(known, _)| known.eq_ignore_ascii_case(name))
        .ok_or_else(|| {
            let names: Vec<_> = FILES.iter().map(|file| file.0).collect();
            let hint = match suggestion(name, names.iter().copied()) {
                hint if hint.is_empty() => format!("; the shipped ones are {}", names.join(", ")),
                hint => hint,
            };
            MachineError::new(format!("there is no machine {name:?}{hint}"))
        })
}
