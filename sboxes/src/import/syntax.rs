//! Tells which kind of assembly language a file is in.

use super::assembly::is_instruction;
use super::operand::{is_register, is_x86_register};
use super::source::{Form, Unit};
use crate::read::lex::{Kind, Token, at, lines};

/// What the whole file says about its instruction set.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub is_x86: bool,
    /// AT&T's syntax.
    pub is_destination_last: bool,
    /// Not so for x86 code that names no register.
    pub is_certain: bool,
    /// Otherwise a semicolon ends a statement.
    pub has_semicolon_comments: bool,
}

impl Syntax {
    pub fn of(tokens: &[Token]) -> Self {
        let has = |words| tokens.iter().any(|token| token.is(words));
        let is_other = has("eor eors orr mvn bic veor b32");
        let is_x86_only =
            |pair: &[Token]| is_x86_register(pair[1].text) || pair[1].is("r8 r9 r8d r9d");
        let is_att = !is_other
            && tokens
                .windows(2)
                .any(|pair| pair[0].is("%") && is_x86_only(pair));
        let has_registers = tokens
            .iter()
            .any(|token| token.is_word() && is_x86_register(token.text));
        let is_two_operand = |statement: &[Token]| {
            let commas = statement.iter().filter(|token| token.is(",")).count();
            at(statement, 0).is("xor or") && commas == 1
                || at(statement, 0).is("not") && commas == 0
        };
        let has_x86_instructions =
            has("pxor vpxor pand vpand movdqa vmovdqa xorl xorq vpternlogd vpternlogq")
                || lines(tokens)
                    .flat_map(|line| line.split(|token| token.is(";")))
                    .any(is_two_operand);
        let is_x86 = !is_other && (is_att || has_registers || has_x86_instructions);
        let is_intel = has("intel_syntax endmacro");
        let is_comment = |line: &[Token]| {
            let is_prose = |part: &[Token]| {
                part.len() > 1
                    && part[0].is_word()
                    && !is_instruction(part)
                    && !part[0].is("not")
                    && !part.iter().any(|token| is_register(token.text))
            };
            line[0].is(";") || line.split(|token| token.is(";")).skip(1).any(is_prose)
        };
        let has_macros = tokens.iter().any(|token| token.kind == Kind::Directive);
        Self {
            is_x86,
            is_destination_last: is_att && !is_intel,
            is_certain: !is_x86 || is_att || is_intel || has_registers,
            has_semicolon_comments: !is_att && !has_macros && lines(tokens).any(is_comment),
        }
    }

    /// The orders of operands to try, the likelier first. Macros are mostly for the GNU assembler.
    pub fn readings(self, unit: &Unit) -> Vec<Self> {
        let is_macro = unit.form == Form::Macro;
        match self.is_certain {
            true => vec![self],
            false => [is_macro, !is_macro]
                .map(|is_destination_last| Self {
                    is_destination_last,
                    ..self
                })
                .to_vec(),
        }
    }
}
