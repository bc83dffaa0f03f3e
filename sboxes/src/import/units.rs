//! Tells a file's language, and sends each of its units to the right front end.

use super::calls::{Action, action};
use super::expression::{NOTS, operator};
use super::source::{Form, Source, Unit};
use super::syntax::Syntax;
use super::{
    Attempt, Code, Dialect, Fault, ImportError, assembly, netlist, paper, statement, verilog,
};
use crate::read::lex::{Kind, Token, at, lex};
use crate::{MAX_NESTING, Op, ReadError};

/// Whether code has the gates of an S-box, and not the loops and shifts of something else.
fn looks_like_sbox(tokens: &[Token]) -> bool {
    let (mut linear, mut nonlinear, mut foreign) = (0, 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        let before = at(tokens, index.wrapping_sub(1));
        let gate = match token.kind {
            Kind::Word => action(token.text).or_else(|| assembly::mnemonic(token.text)),
            // A mask is no gate.
            _ if at(tokens, index + 1).kind == Kind::Number && token.is("& |") => None,
            _ if before.is("( , = :") => None,
            _ => operator(Token {
                text: token.text.trim_end_matches('='),
                ..*token
            })
            .filter(|_| !token.is("&& ||"))
            .map(|(op, _)| Action::Gate(op)),
        };
        match gate {
            Some(Action::Gate(Op::Xor | Op::Xnor | Op::Not)) => linear += 1,
            Some(Action::Gate(_) | Action::NotAnd | Action::Table(_)) => nonlinear += 1,
            Some(Action::Ternary) => (linear, nonlinear) = (linear + 1, nonlinear + 1),
            _ => linear += usize::from(token.is("~ ¬")),
        }
        let name = token.text.to_ascii_lowercase();
        let moves_bits = [
            "rot", "rol", "ror", "sll", "srl", "shl", "shr", "lsl", "lsr",
        ]
        .iter()
        .any(|part| name.contains(part));
        foreign += usize::from(token.is("<< >> <<= >>=") || token.is_word() && moves_bits);
        foreign += 2 * usize::from(
            token.is("for if switch match case loop initial")
                || token.is("while") && !before.is("}"),
        );
    }
    linear >= 2 && nonlinear >= 2 && linear + nonlinear >= 6 && foreign < 2
}

fn run(
    source: &Source,
    unit: &Unit,
    syntax: Syntax,
    modules: &verilog::Modules,
) -> Result<Vec<Code>, Fault> {
    let fault = |cause: &str| Fault {
        line: unit.line,
        cause: cause.to_owned(),
    };
    source.begin_unit(unit);
    if !unit.is_closed {
        return Err(fault("its body is never closed"));
    }
    if unit.dialect == Dialect::Verilog {
        return Ok(vec![verilog::run(source, unit, modules)?]);
    }
    if unit.dialect == Dialect::Assembly
        || unit.form == Form::Macro && assembly::is_assembly(&unit.body)
    {
        let runs = syntax
            .readings(unit)
            .into_iter()
            .map(|syntax| assembly::run(source, unit, syntax));
        let (codes, faults): (Vec<_>, Vec<_>) = runs.partition(Result::is_ok);
        return if codes.is_empty() { faults } else { codes }
            .into_iter()
            .collect();
    }
    let meanings = paper::meanings_of_plus(unit).map_err(fault)?;
    if meanings.is_empty() {
        return Ok(vec![statement::run(source, unit, None)?]);
    }
    let with_plus = |op: Op| {
        let mut code = statement::run(source, unit, Some(op))?;
        code.trace
            .remarks
            .insert(format!("'+' is read as {}", op.name().to_uppercase()));
        Ok(code)
    };
    meanings.into_iter().map(with_plus).collect()
}

/// Takes an attempt, and the comments in and around its unit.
type Visit<'v> = dyn FnMut(Attempt, &[(u32, String)]) + 'v;

/// Runs every unit of the file, in order.
pub(super) fn each(text: &str, visit: &mut Visit) -> Result<(), ImportError> {
    if let Some(attempts) = netlist::attempts(text) {
        attempts.into_iter().for_each(|attempt| visit(attempt, &[]));
        return Ok(());
    }
    let stripped = paper::without_line_numbers(text);
    let lexed = lex(stripped.as_deref().unwrap_or(text))?;
    // Found here, this costs no more than the lexer. A rule of tildes has no operand.
    let mut runs = lexed.tokens.chunk_by(|a, b| a.line == b.line && a.is(NOTS));
    if let Some(run) = runs.find(|run| run.len() > MAX_NESTING + 1 && !run[run.len() - 1].is(NOTS))
    {
        return Err(ReadError::TooDeep(run[0].line).into());
    }
    let mut comments: Vec<(u32, String)> = lexed
        .comments
        .iter()
        .map(|&(line, text)| (line, text.to_owned()))
        .collect();
    let is_verilog = verilog::is_verilog(&lexed.tokens);
    let source = Source::new(if is_verilog {
        &lexed.tokens[..0]
    } else {
        &lexed.tokens
    });
    let syntax = Syntax::of(&lexed.tokens);
    let loose = match is_verilog {
        true => verilog::units(&lexed.tokens),
        false if assembly::is_assembly(&source.loose) => {
            assembly::units(&source.loose, syntax, &mut comments)
        }
        false => paper::units(&source.loose, &mut comments),
    };
    let modules = loose
        .iter()
        .map(|unit| (unit.name.as_str(), unit))
        .collect();
    let mut units: Vec<&Unit> = source.units.iter().chain(&loose).collect();
    units.sort_by_key(|unit| unit.line);
    comments.sort_by_key(|&(line, _)| line);
    // A constant is no candidate, and a comment before it is not about it.
    units.retain(|unit| unit.body.len() > 2 || unit.parameters.is_some());
    let mut rest = &comments[..];
    for (index, unit) in units.iter().enumerate() {
        let last = unit
            .body
            .iter()
            .map(|token| token.line)
            .max()
            .unwrap_or(unit.line);
        let next = units.get(index + 1).map_or(u32::MAX, |next| next.line);
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|&(line, _)| {
            line < next && (line <= last || next == u32::MAX && unit.form == Form::Loose)
        }));
        let codes = run(&source, unit, syntax, &modules);
        let is_likely = looks_like_sbox(&unit.body)
            && (unit.form != Form::Loose
                || source.units.is_empty()
                || unit.body.iter().all(|token| !token.is("{")));
        // What lies between the functions of a program is rarely meant as a circuit.
        if codes.is_err()
            && !is_likely
            && unit.form == Form::Loose
            && unit.dialect != Dialect::Assembly
            && !source.units.is_empty()
        {
            continue;
        }
        visit(
            Attempt {
                name: unit.name.clone(),
                lines: (unit.line, last),
                is_likely,
                codes,
            },
            own,
        );
    }
    Ok(())
}
