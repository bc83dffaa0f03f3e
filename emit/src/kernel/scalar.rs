//! A kernel in the general registers of x86-64, in AT&T syntax. `x` is in `rdi` and `k` in `rsi`.

use super::select::is_shift;
use super::{Isa, Kernel, Place, Source, Step, table_start};
use crate::ir::{Op, Operand, Program};

/// The names of each register's 64, 32 and 8 bits. The last six belong to the caller.
const REGISTERS: [[&str; 3]; 13] = [
    ["rax", "eax", "al"],
    ["rcx", "ecx", "cl"],
    ["rdx", "edx", "dl"],
    ["r8", "r8d", "r8b"],
    ["r9", "r9d", "r9b"],
    ["r10", "r10d", "r10b"],
    ["r11", "r11d", "r11b"],
    ["rbx", "ebx", "bl"],
    ["rbp", "ebp", "bpl"],
    ["r12", "r12d", "r12b"],
    ["r13", "r13d", "r13b"],
    ["r14", "r14d", "r14b"],
    ["r15", "r15d", "r15b"],
];
const SAVED: usize = 6;

/// The registers that are kept from the allocator.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reserved {
    /// `rcx`, for counts that vary.
    counts: bool,
    /// `r11`, for the address of the kernel's own tables.
    tables: bool,
}

impl Reserved {
    /// What a selected program needs.
    pub fn by(program: &Program) -> Reserved {
        let mut reserved = Reserved::default();
        for instruction in program.instructions() {
            reserved.counts |= is_shift(instruction.op) && !instruction.has_constant();
            if let Operand::Table(table) = instruction.operands()[0] {
                reserved.tables |= program.tables()[table as usize].words.is_some();
            }
        }
        reserved
    }

    pub fn count(self) -> usize {
        usize::from(self.counts) + usize::from(self.tables)
    }
}

/// The label and the words of the tables that a kernel reads from its own file, if any.
pub(super) fn own_tables(kernel: &Kernel) -> Option<(String, Vec<u32>)> {
    let words = kernel
        .tables
        .iter()
        .filter_map(|table| table.words.as_deref());
    (kernel.reserved.tables).then(|| {
        (
            format!(".Ltables_{}", kernel.name),
            words.flatten().copied().collect(),
        )
    })
}

pub(super) fn body(kernel: &Kernel) -> Vec<String> {
    let Reserved { counts, tables } = kernel.reserved;
    let mut names = REGISTERS.to_vec();
    names.retain(|name| !(counts && name[0] == "rcx" || tables && name[0] == "r11"));
    let saved: Vec<_> = names[..kernel.registers()]
        .iter()
        .skip(names.len() - SAVED)
        .map(|name| name[0])
        .collect();
    let printer = Printer { kernel, names };

    let mut lines: Vec<_> = saved
        .iter()
        .map(|name| format!("push %{name}; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %{name}, 0"))
        .collect();
    lines.extend(own_tables(kernel).map(|(label, _)| format!("lea {label}(%rip), %r11")));
    lines.extend(kernel.steps.iter().map(|step| printer.instruction(step)));
    lines.extend(
        saved
            .iter()
            .rev()
            .map(|name| format!("pop %{name}; .cfi_adjust_cfa_offset -8; .cfi_restore %{name}")),
    );
    lines
}

struct Printer<'a> {
    kernel: &'a Kernel,
    names: Vec<[&'static str; 3]>,
}

impl Printer<'_> {
    fn operand(&self, source: Source) -> String {
        match source {
            Source::Register(number) => format!("%{}", self.names[number][1]),
            Source::Immediate(number) => format!("${number}"),
            Source::Indexed { table, register } => {
                let tables = &self.kernel.tables;
                let base = if tables[table as usize].words.is_some() {
                    "r11"
                } else {
                    "rsi"
                };
                format!(
                    "{}(%{base},%{},4)",
                    4 * u64::from(table_start(tables, table)),
                    self.names[register][0]
                )
            }
            Source::Place(Place::Slot(slot)) => format!("{}(%rdi)", 4 * slot),
            Source::Place(Place::Table(index)) => format!("{}(%rsi)", 4 * u64::from(index)),
            Source::Place(Place::Const(word)) => format!("${word:#x}"),
            Source::Place(Place::Shuffle(_)) => unreachable!("only vectors shuffle"),
        }
    }

    fn instruction(&self, step: &Step) -> String {
        let text = |source| self.operand(source);
        let (op, to, from) = match *step {
            Step::Load { to, from } => (Op::Mov, Source::Register(to), &[Source::Place(from)][..]),
            Step::Store { slot, from } => (
                Op::Mov,
                Source::Place(Place::Slot(slot)),
                &[Source::Register(from)][..],
            ),
            Step::Compute { op, to, ref from } => (op, Source::Register(to), &from[..]),
        };
        let to = text(to);
        let name = match op {
            Op::Rotl => "rol",
            Op::Rotr => "ror",
            Op::Mul => "imul",
            // The rest have the same names in the IR.
            _ => op.name(),
        };
        match (op, from) {
            (Op::Mov | Op::Load, &[a]) => format!("mov {}, {to}", text(a)),
            (Op::Not, _) => format!("not {to}"),
            (Op::Byte, &[Source::Register(a), _]) => format!("movzbl %{}, {to}", self.names[a][2]),
            (Op::Shl, &[a, count]) if self.kernel.isa == Isa::Bmi => {
                format!("shlx {}, {}, {to}", text(count), text(a))
            }
            (Op::Andn, &[a, b]) => format!("andn {}, {}, {to}", text(a), text(b)),
            (Op::Rotl, &[a, Source::Immediate(bits)]) if self.kernel.isa == Isa::Bmi => {
                format!("rorx ${}, {}, {to}", 32 - bits, text(a))
            }
            (_, &[_, count]) if is_shift(op) && !matches!(count, Source::Immediate(_)) => {
                format!("mov {}, %ecx; {name} %cl, {to}", text(count))
            }
            _ => format!("{name} {}, {to}", text(from[1])),
        }
    }
}
