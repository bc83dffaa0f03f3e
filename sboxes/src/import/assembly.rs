//! The logic instructions of x86, Arm, RISC-V and PTX, with the loads and stores around them.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::calls::{Action, plain_names};
use super::operand::{Operand, bytes, is_register, register_key};
use super::source::{Form, Source, Unit};
use super::statement::ASSIGNS;
use super::syntax::Syntax;
use super::trace::{INNER, Id, Node, Trace};
use super::{Code, Dialect, Fault};
use crate::Op;
use crate::read::error::excerpt;
use crate::read::lex::{Kind, Token, among, at, lines, spelled, split};

/// Each instruction, under its name with every mark of width and of setting flags.
static MNEMONICS: LazyLock<HashMap<String, Action>> = LazyLock::new(|| {
    let own = [
        ("andn", Action::NotAnd),
        ("bit", Action::Table(0xd8)),
        ("bif", Action::Table(0xe4)),
        ("cmpeq", Action::Equal),
        (
            "mov mv li movdqa movdqu movdqa32 movdqa64 movdqu32 movdqu64 movaps movups",
            Action::Same,
        ),
        ("ldr lw lwu ld ldp ldrd ld1 ldm ldmia pop", Action::Load),
        ("str sw sd stp strd st1 stm stmia push", Action::Store),
    ];
    let own = own
        .into_iter()
        .flat_map(|(names, action)| names.split(' ').map(move |name| (name, action)));
    let mut all = HashMap::new();
    for (name, action) in own.chain(plain_names()) {
        // On a load or a store, a suffix would mean part of a word.
        let is_transfer =
            matches!(action, Action::Load | Action::Store) && !among("push pop", name);
        let suffixes = ["", "s", "d", "q", "l", "w", "b", "i", "ps", "pd"];
        for suffix in &suffixes[..if is_transfer { 1 } else { suffixes.len() }] {
            all.extend(
                ["", "v", "p", "vp"].map(|prefix| (format!("{prefix}{name}{suffix}"), action)),
            );
        }
    }
    all
});

pub(super) fn mnemonic(name: &str) -> Option<Action> {
    MNEMONICS.get(&name.to_ascii_lowercase()).copied()
}

pub(super) fn is_instruction(statement: &[Token]) -> bool {
    let next = at(statement, 1);
    at(statement, 0).is_word()
        && (next.spaced || next.is("."))
        && statement.iter().any(|token| token.is(","))
        && !statement
            .iter()
            .any(|token| token.is(ASSIGNS) || token.is("^= &= |="))
        && mnemonic(statement[0].text).is_some()
}

/// Whether more of the lines are instructions than assignments.
pub(super) fn is_assembly(tokens: &[Token]) -> bool {
    let instructions = lines(tokens)
        .filter(|line| is_instruction(&line[if at(line, 1).is(":") { 2 } else { 0 }..]))
        .count();
    instructions
        > tokens
            .iter()
            .filter(|token| token.is(ASSIGNS) || token.is("^= &= |="))
            .count()
}

/// The assembler's macros, the functions, and any other run of instructions.
pub(super) fn units<'a>(
    tokens: &[Token<'a>],
    syntax: Syntax,
    comments: &mut Vec<(u32, String)>,
) -> Vec<Unit<'a>> {
    let (mut units, mut open) = (Vec::new(), None::<Unit>);
    for mut line in lines(tokens) {
        if let Some(start) = line
            .iter()
            .position(|token| syntax.has_semicolon_comments && token.is(";"))
        {
            comments.push((line[0].line, spelled(&line[start..])));
            line = &line[..start];
        }
        let (first, second) = (at(line, 0), at(line, 1));
        let start =
            |name: &str, form| Some(Unit::new(name, first.line, form, Dialect::Assembly, &[]));
        if first.is(".") && second.is("macro") {
            units.extend(open.take());
            let names: Vec<Token> = line
                .iter()
                .skip(3)
                .filter(|token| token.is_word())
                .flat_map(|&name| {
                    [
                        name,
                        Token {
                            text: ",",
                            kind: Kind::Sign,
                            ..name
                        },
                    ]
                })
                .collect();
            open = start(at(line, 2).text, Form::Macro).map(|unit| unit.with_head(&names));
            continue;
        }
        if second.is(":") {
            // A label in the middle of the code is only a label.
            open = open
                .filter(|unit| !unit.body.is_empty() || unit.form == Form::Macro)
                .or(start(first.text, Form::Loose));
            line = &line[2..];
        }
        let first = at(line, 0);
        let is_directive = first.is(".")
            && !among(
                "rept irp irpc if ifdef ifndef ifeq ifne else inst insn word byte long include",
                at(line, 1).text,
            );
        let has_code = open.as_ref().is_some_and(|unit| !unit.body.is_empty());
        let is_caption = mnemonic(first.text).is_none()
            && (first.is(".") || !line.iter().skip(1).any(|token| is_register(token.text)));
        if is_directive && at(line, 1).is("endm size")
            || first.is("ret retq")
            || first.is("bx jr") && at(line, 1).is("lr ra")
        {
            units.extend(open.take());
        } else if !has_code && is_caption {
            comments.push((first.line, spelled(line)));
        } else if !is_directive && !line.is_empty() {
            open = open.or(start("", Form::Loose));
            open.iter_mut()
                .for_each(|unit| unit.body.extend_from_slice(line));
            if first.is("pop") && line.iter().any(|token| token.is("pc")) {
                units.extend(open.take());
            }
        }
    }
    units
        .into_iter()
        .chain(open)
        .filter(|unit| !unit.body.is_empty() || unit.form == Form::Macro)
        .collect()
}

struct Machine {
    trace: Trace,
    syntax: Syntax,
    /// The first spelling of each register.
    names: HashMap<String, String>,
    /// How far each pointer has moved.
    moved: HashMap<String, i128>,
    stack: Vec<Id>,
}

pub(super) fn run(source: &Source, unit: &Unit, syntax: Syntax) -> Result<Code, Fault> {
    let names = unit
        .parameters()
        .iter()
        .map(|parameter| (register_key(&parameter.name), parameter.name.clone()));
    let mut machine = Machine {
        trace: Trace::default(),
        syntax,
        names: names.collect(),
        moved: HashMap::new(),
        stack: Vec::new(),
    };
    for line in lines(&unit.body) {
        let mut line = source.expand(line, unit)?;
        // A macro that will be made a string ends its lines with `\n\t`.
        while line.len() > 2
            && line[line.len() - 2].is("\\")
            && line[line.len() - 1].is("n t")
            && unit.dialect == Dialect::C
        {
            line.truncate(line.len() - 2);
        }
        for statement in split(&line, ";")
            .into_iter()
            .filter(|statement| !statement.is_empty())
        {
            machine.trace.line = statement[0].line;
            if machine.step(statement)?.is_none() {
                return Err(machine.trace.fault(format!(
                    "{:?} is not a logic instruction, a copy, a load or a store",
                    excerpt(&spelled(statement))
                )));
            }
            machine.trace.check_size()?;
        }
    }
    let mut code = Code {
        form: unit.form,
        parameters: unit.parameters().to_vec(),
        is_assembly: true,
        ..Code::new(machine.trace)
    };
    if !syntax.is_certain {
        let end = if syntax.is_destination_last {
            "last"
        } else {
            "first"
        };
        code.trace
            .remarks
            .insert(format!("the destination is taken to come {end}"));
    }
    if code.trace.written().iter().any(|place| place.contains('[')) {
        // What it stores is its result, and its registers are scratch.
        let registers = machine
            .names
            .into_values()
            .filter(|name| code.trace.value(name).is_some());
        (code.form, code.parameters, code.scratch) =
            (Form::Function, Vec::new(), registers.collect());
    }
    Ok(code)
}

impl Machine {
    fn register(&mut self, name: &str) -> String {
        self.names
            .entry(register_key(name))
            .or_insert_with(|| name.to_owned())
            .clone()
    }

    /// The place of a word in memory, named by the pointer that the code was given.
    fn memory(&mut self, base: &str, offset: i128) -> Option<String> {
        let base = self.register(base);
        let (pointer, offset) = (
            self.trace.read(&base),
            offset + self.moved.get(&base).unwrap_or(&0),
        );
        match &self.trace.nodes[pointer] {
            Node::Unknown(name) if among("sp rsp esp", name) => {
                Some(format!("stack{INNER}{offset}"))
            }
            Node::Unknown(name) if !name.contains('[') => Some(format!("{name}[{offset}]")),
            _ => None,
        }
    }

    fn advance(&mut self, base: &str, by: i128) {
        let base = self.register(base);
        *self.moved.entry(base).or_default() += by;
    }

    fn place(&mut self, operand: &Operand) -> Option<String> {
        match operand {
            Operand::Register(name) => Some(self.register(name)),
            Operand::Memory(base, offset, false) => self.memory(base, *offset),
            _ => None,
        }
    }

    fn read(&mut self, operand: &Operand) -> Option<Id> {
        match *operand {
            Operand::Immediate(0) => Some(self.trace.constant(false)),
            Operand::Immediate(-1 | 0xffff_ffff | 0xffff_ffff_ffff_ffff) => {
                Some(self.trace.constant(true))
            }
            _ => self.place(operand).map(|place| self.trace.read(&place)),
        }
    }

    /// Runs one instruction. `None` if it is not understood.
    fn step(&mut self, statement: &[Token]) -> Result<Option<()>, Fault> {
        let suffixes = statement[1..]
            .iter()
            .take_while(|token| !token.spaced && (token.is(".") || token.kind != Kind::Sign))
            .count();
        let (name, rest) = (
            statement[0].text.to_ascii_lowercase(),
            &statement[1 + suffixes..],
        );
        if among("nop vzeroupper endbr64 bti", &name) {
            return Ok(Some(()));
        }
        let Some(mut operands) = split(rest, ",")
            .into_iter()
            .map(Operand::parse)
            .collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        if self.syntax.is_destination_last {
            operands.reverse();
        }
        let writes = match (mnemonic(&name), &operands[..]) {
            (Some(action @ (Action::Load | Action::Store)), _) => {
                self.transfer(&name, action == Action::Load, &operands)
            }
            (Some(action), [target, ..]) => self
                .compute(&name, action, &operands)
                .and_then(|value| Some(vec![(self.place(target)?, value)])),
            (None, [Operand::Register(base), .., Operand::Immediate(by)])
                if among("sp rsp", base) && among("add sub addi addq subq", &name) =>
            {
                self.advance(base, if name.starts_with('s') { -by } else { *by });
                Some(Vec::new())
            }
            _ => None,
        };
        for (place, value) in writes.iter().flatten() {
            self.trace.write(place, *value)?;
        }
        Ok(writes.map(|_| ()))
    }

    fn compute(&mut self, name: &str, action: Action, operands: &[Operand]) -> Option<Id> {
        let (operands, imm) = match (action, operands) {
            (Action::Ternary, [rest @ .., Operand::Immediate(imm)]) => {
                (rest, u8::try_from(*imm).ok()?)
            }
            (Action::Table(imm), _) => (operands, imm),
            (Action::Same, [_, Operand::Immediate(0xff)]) if name == "movi" => {
                return Some(self.trace.constant(true));
            }
            (Action::Ternary, _) => return None,
            _ => (operands, 0),
        };
        let op = match action {
            Action::Gate(op) => op,
            Action::NotAnd => Op::Andn,
            Action::Equal => Op::Xnor,
            Action::Same => return self.copy(operands),
            _ => Op::Lut3,
        };
        // With one operand too few, the destination is the first source.
        let sources = &operands[operands
            .len()
            .checked_sub(op.arity())
            .filter(|&extra| extra <= 1)?..];
        let mut values: Vec<Id> = sources
            .iter()
            .map(|source| self.read(source))
            .collect::<Option<_>>()?;
        match (op, &values[..]) {
            (Op::Xor | Op::Xnor, [a, b]) if a == b => {
                return Some(self.trace.constant(op == Op::Xnor));
            }
            _ if action == Action::Equal => return None,
            (Op::Andn, _) if action == Action::NotAnd && self.syntax.is_x86 => values.reverse(),
            (Op::Lut3, _) => {
                // An operand that does not matter may be any register.
                let matters = [
                    imm >> 4 != imm & 0x0f,
                    imm >> 2 & 0x33 != imm & 0x33,
                    imm >> 1 & 0x55 != imm & 0x55,
                ];
                let Some(real) = (0..3).find(|&k| matters[k]).map(|k| values[k]) else {
                    return Some(self.trace.constant(imm != 0));
                };
                (0..3)
                    .filter(|&k| !matters[k])
                    .for_each(|k| values[k] = real);
            }
            _ => {}
        }
        Some(self.trace.gate(op, &values, imm))
    }

    fn copy(&mut self, operands: &[Operand]) -> Option<Id> {
        let [_, source] = operands else {
            return None;
        };
        // The copy of a pointer that has moved would lose the distance.
        let has_moved = self
            .place(source)
            .is_some_and(|place| self.moved.contains_key(&place));
        self.read(source).filter(|_| !has_moved)
    }

    /// The writes of a load or a store of one register or several.
    fn transfer(
        &mut self,
        name: &str,
        is_load: bool,
        operands: &[Operand],
    ) -> Option<Vec<(String, Id)>> {
        let is_stack = name.contains("push") || name.contains("pop");
        let (registers, base, offset, after) = match operands {
            [Operand::List(list)] if is_stack => (list.clone(), "", 0, 0),
            [Operand::Register(one)] if is_stack => (vec![one.clone()], "", 0, 0),
            [Operand::Register(base), Operand::List(list)] => (list.clone(), base.as_str(), 0, 0),
            [Operand::Immediate(0), address] if !is_load => {
                return Some(vec![(self.place(address)?, self.trace.constant(false))]);
            }
            _ => {
                let at = operands
                    .iter()
                    .position(|operand| matches!(operand, Operand::Memory(..)))?;
                let names = operands[..at].iter().map(|operand| match operand {
                    Operand::Register(name) => Some(vec![name.clone()]),
                    Operand::List(list) => Some(list.clone()),
                    _ => None,
                });
                let registers = names.collect::<Option<Vec<_>>>()?.concat();
                match &operands[at..] {
                    [Operand::Memory(base, offset, moves)]
                        if !(*moves && name.starts_with('v')) =>
                    {
                        (
                            registers,
                            base.as_str(),
                            *offset,
                            if *moves { *offset } else { 0 },
                        )
                    }
                    [Operand::Memory(base, 0, false), Operand::Immediate(by)] => {
                        (registers, base.as_str(), 0, *by)
                    }
                    _ => return None,
                }
            }
        };
        let mut writes = Vec::new();
        let mut registers: Vec<(i128, String)> = (0..)
            .zip(&registers)
            .map(|(k, name)| (offset + k * bytes(name), name.clone()))
            .collect();
        if is_stack && !is_load {
            registers.reverse();
        }
        for (offset, register) in registers {
            let register = self.register(&register);
            match (is_stack, is_load) {
                (true, true) => writes
                    .extend(Some((register, self.stack.pop()?)).filter(|(name, _)| name != "pc")),
                (true, false) => self.stack.push(self.trace.read(&register)),
                (false, true) => writes.push((
                    register,
                    self.memory(base, offset)
                        .map(|place| self.trace.read(&place))?,
                )),
                (false, false) => {
                    writes.push((self.memory(base, offset)?, self.trace.read(&register)))
                }
            }
        }
        if after != 0 {
            self.advance(base, after);
        }
        Some(writes)
    }
}
