//! A program as C statements.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::comment_text;
use crate::ir::{Instruction, Op, Operand, Program};
use crate::passes::expand_lut3;

/// The statements of a C function that computes `program`, with their declarations.
///
/// They read `input[0]`, `input[1]` ... and write `output[0]`, `output[1]` ..., which may be the same array but must not
/// overlap a table. Tables that the program leaves open must be in scope under their names, and `<stdint.h>` included. A
/// temporary is used again as soon as its value is dead, so there are no more than the program's order needs.
pub fn body(program: &Program, input: &str, output: &str) -> String {
    typed_body(program, "uint32_t", input, output)
}

/// As [`body`], with temporaries of another type, such as a vector of words in GNU C.
pub fn typed_body(program: &Program, word_type: &str, input: &str, output: &str) -> String {
    let program = &expand_lut3(program);
    let mut printer = Printer {
        program,
        last_uses: last_reads(program),
        temporary: vec![0; program.values()],
        free: BTreeSet::new(),
        temporaries: 0,
        text: String::new(),
    };
    printer.statements(input, output);

    let mut text = String::new();
    for (number, table) in program.tables().iter().enumerate() {
        let name = Operand::Table(number as u32);
        let is_read = program
            .instructions()
            .iter()
            .any(|instruction| instruction.operands()[0] == name);
        if let (Some(words), true) = (&table.words, is_read) {
            let _ = writeln!(
                text,
                "    static const uint32_t {}[{}] = {{",
                table.name, table.len
            );
            for row in words.chunks(8) {
                let row: Vec<_> = row.iter().map(|word| format!("{word:#010x}u,")).collect();
                let _ = writeln!(text, "        {}", row.join(" "));
            }
            text += "    };\n";
        }
    }
    let names: Vec<_> = (0..printer.temporaries)
        .map(|number| format!("t{number}"))
        .collect();
    for row in names.chunks(16) {
        let _ = writeln!(text, "    {word_type} {};", row.join(", "));
    }
    text + &printer.text
}

/// For each value, the last instruction that reads it. Outputs do not count, being stored as soon as they are computed.
fn last_reads(program: &Program) -> Vec<Option<usize>> {
    let mut last = vec![None; program.values()];
    for (position, instruction) in program.instructions().iter().enumerate() {
        for value in instruction
            .operands()
            .iter()
            .filter_map(|&operand| program.value_index(operand))
        {
            last[value] = Some(position);
        }
    }
    last
}

/// A read at a fixed place is written where it is used, and takes no temporary.
fn is_inline(instruction: &Instruction) -> bool {
    instruction.op.reads_memory() && instruction.has_constant()
}

struct Printer<'a> {
    program: &'a Program,
    last_uses: Vec<Option<usize>>,
    temporary: Vec<usize>,
    free: BTreeSet<usize>,
    temporaries: usize,
    text: String,
}

impl Printer<'_> {
    fn statements(&mut self, input: &str, output: &str) {
        let program = self.program;
        let mut stores = vec![Vec::new(); program.instructions().len()];
        let mut early_stores = Vec::new();
        for (number, &word) in program.outputs().iter().enumerate() {
            word.producer()
                .map_or(&mut early_stores, |position| &mut stores[position])
                .push(number);
        }
        // Every input is read before any output is written, since the arrays may be one.
        for number in 0..program.inputs() {
            let word = Operand::Input(number as u32);
            if self.last_uses[number].is_some() || program.outputs().contains(&word) {
                self.assign(word, &format!("{input}[{number}]"));
            }
        }
        self.store(output, &early_stores);

        let mut section = "";
        for (position, instruction) in program.instructions().iter().enumerate() {
            if program.section(instruction) != section {
                section = program.section(instruction);
                self.text.push('\n');
                if !section.is_empty() {
                    let _ = writeln!(self.text, "    /* {} */", comment_text(section));
                }
            }
            let result = Operand::Result(position as u32);
            if !is_inline(instruction) {
                let expression = self.expression(instruction);
                instruction
                    .operands()
                    .iter()
                    .for_each(|&operand| self.release(operand, Some(position)));
                self.assign(result, &expression);
            }
            self.store(output, &stores[position]);
            self.release(result, None);
        }
    }

    fn assign(&mut self, word: Operand, expression: &str) {
        let temporary = self.free.pop_first().unwrap_or(self.temporaries);
        self.temporaries = self.temporaries.max(temporary + 1);
        self.temporary[self
            .program
            .value_index(word)
            .expect("only values are assigned")] = temporary;
        if expression != format!("t{temporary}") {
            let _ = writeln!(self.text, "    t{temporary} = {expression};");
        }
    }

    fn store(&mut self, output: &str, numbers: &[usize]) {
        for &number in numbers {
            let word = self.operand(self.program.outputs()[number]);
            let _ = writeln!(self.text, "    {output}[{number}] = {word};");
        }
    }

    /// Frees the temporary of `word` if `reader` is its last.
    fn release(&mut self, word: Operand, reader: Option<usize>) {
        let inline = word
            .producer()
            .is_some_and(|position| is_inline(&self.program.instructions()[position]));
        if let Some(value) = self
            .program
            .value_index(word)
            .filter(|&value| !inline && self.last_uses[value] == reader)
        {
            self.free.insert(self.temporary[value]);
        }
    }

    fn operand(&self, operand: Operand) -> String {
        let instructions = self.program.instructions();
        match operand {
            Operand::Const(word @ ..256) => format!("{word}u"),
            Operand::Const(word) => format!("{word:#010x}u"),
            Operand::Table(number) => self.program.tables()[number as usize].name.clone(),
            Operand::Result(position) if is_inline(&instructions[position as usize]) => {
                self.expression(&instructions[position as usize])
            }
            _ => format!(
                "t{}",
                self.temporary[self.program.value_index(operand).expect("a value")]
            ),
        }
    }

    fn expression(&self, instruction: &Instruction) -> String {
        let operands = instruction.operands();
        let text = |number: usize| {
            operands
                .get(number)
                .map(|&operand| self.operand(operand))
                .unwrap_or_default()
        };
        let (a, b) = (text(0), text(1));
        let last = operands[operands.len() - 1].constant();
        let n = last.unwrap_or(0);
        // A count, and the count that completes a rotation, both below 32 so that C defines the shifts.
        let (count, rest) = match last {
            Some(n) => ((n % 32).to_string(), (n.wrapping_neg() % 32).to_string()),
            None => (format!("({b} & 31)"), format!("((0u - {b}) & 31)")),
        };
        // An unsigned constant may be as narrow as 16 bits.
        let wide = |number: usize| match operands[number] {
            Operand::Const(_) => format!("(uint32_t){}", text(number)),
            _ => text(number),
        };
        match instruction.op {
            Op::And => format!("{a} & {b}"),
            Op::Or => format!("{a} | {b}"),
            Op::Xor => format!("{a} ^ {b}"),
            Op::Not => format!("~{a}"),
            Op::Andn => format!("{a} & ~{}", wide(1)),
            Op::Orn => format!("{a} | ~{}", wide(1)),
            Op::Nand => format!("~({a} & {b})"),
            Op::Nor => format!("~({a} | {b})"),
            Op::Xnor => format!("~({a} ^ {b})"),
            Op::Add => format!("{a} + {b}"),
            Op::Sub => format!("{a} - {b}"),
            Op::Mul => format!("{a} * {b}"),
            Op::Shl => format!("{} << {count}", wide(0)),
            Op::Shr => format!("{} >> {count}", wide(0)),
            Op::Rotl => format!("({0} << {count}) | ({0} >> {rest})", wide(0)),
            Op::Rotr => format!("({0} >> {count}) | ({0} << {rest})", wide(0)),
            Op::Byte => format!("({a} >> {}) & 255u", 8 * n),
            Op::Load => format!("{a}[{}]", last.map_or(b, |index| index.to_string())),
            Op::Fetch => format!("{a}[{b} / 4]"),
            Op::Mov | Op::Xfer => a,
            Op::AddShl => format!("{a} + ({} << {count})", wide(1)),
            Op::XorShl => format!("{a} ^ ({} << {count})", wide(1)),
            Op::XorRotl => format!("{a} ^ (({0} << {count}) | ({0} >> {rest}))", wide(1)),
            Op::Sri => format!(
                "({a} & {:#010x}u) | ({} >> {count})",
                !(u32::MAX >> n),
                wide(1)
            ),
            Op::Lut3 => unreachable!("expanded before printing"),
        }
    }
}
