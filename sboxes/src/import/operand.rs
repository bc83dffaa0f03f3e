//! The operands of assembly language: registers, immediates, addresses and lists.

use crate::read::lex::{Token, among};
use crate::read::number::Number;

pub(super) enum Operand {
    Register(String),
    Immediate(i128),
    /// A base register, an offset, and whether the base moves by the offset first.
    Memory(String, i128, bool),
    List(Vec<String>),
}

/// The letters and the number of a name such as `xmm12`.
fn numbered(name: &str) -> Option<(&str, u32)> {
    let letters = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((letters, name[letters.len()..].parse().ok()?))
}

pub(super) fn is_x86_register(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_general = name
        .strip_prefix(['e', 'r'])
        .is_some_and(|rest| among("ax bx cx dx si di bp sp", rest));
    is_general || numbered(&name).is_some_and(|(letters, _)| among("xmm ymm zmm", letters))
}

pub(super) fn is_register(name: &str) -> bool {
    is_x86_register(name)
        || among("sp lr ip", name)
        || numbered(name).is_some_and(|(letters, _)| among("r w x v q d a t", letters))
}

/// One name for all the widths of a register.
pub(super) fn register_key(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let name = name.split('.').next().unwrap_or_default();
    match (name, numbered(name.strip_suffix('d').unwrap_or(name))) {
        ("ip", _) => "r12".to_owned(),
        ("lr", _) => "r14".to_owned(),
        (_, Some(("xmm" | "ymm" | "zmm", number))) => format!("xmm{number}"),
        (_, Some(("w", number))) => format!("x{number}"),
        (_, Some(("q", number))) => format!("v{number}"),
        (_, Some(("r", number))) => format!("r{number}"),
        _ if is_x86_register(name) => format!("r{}", &name[1..]),
        _ => name.to_owned(),
    }
}

/// The bytes that an Arm register takes in memory.
pub(super) fn bytes(name: &str) -> i128 {
    match name.chars().next() {
        Some('q' | 'v') => 16,
        Some('x' | 'd') => 8,
        _ => 4,
    }
}

/// A sum of products of numbers.
fn number(text: &str) -> Option<i128> {
    let text = text.trim_start_matches(['#', '$']).replace('-', "+-");
    let factor = |factor: &str| {
        let digits = factor.trim_start_matches('-');
        let value = Number::parse(digits)
            .filter(|_| digits.starts_with(|c: char| c.is_ascii_digit()))?
            .value(10)?;
        Some(if digits == factor {
            i128::from(value)
        } else {
            -i128::from(value)
        })
    };
    let term = |term: &str| {
        term.split('*')
            .try_fold(1i128, |product, each| product.checked_mul(factor(each)?))
    };
    let sum = text
        .split('+')
        .filter(|term| !term.is_empty())
        .try_fold(0i128, |sum, each| sum.checked_add(term(each)?));
    sum.filter(|sum| sum.unsigned_abs() >> 64 == 0)
}

fn name(text: &str) -> Option<String> {
    let name = text.split('.').next()?;
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "_.".contains(c));
    (is_name && name.len() <= 64).then(|| name.to_owned())
}

/// `r4-r7` is four registers.
pub(super) fn range(first: &str, last: &str) -> Option<Vec<String>> {
    let ((letters, low), (same, high)) = (numbered(first)?, numbered(last)?);
    let numbers: Vec<u32> = if low <= high {
        (low..=high).take(33).collect()
    } else {
        (high..=low).rev().take(33).collect()
    };
    (letters == same).then(|| {
        numbers
            .iter()
            .map(|number| format!("{letters}{number}"))
            .collect()
    })
}

impl Operand {
    pub fn parse(tokens: &[Token]) -> Option<Self> {
        let is_size = |token: &Token| {
            token.is("% \\ ptr dword qword xmmword ymmword zmmword oword yword zword")
        };
        let text: String = tokens
            .iter()
            .filter(|token| !is_size(token))
            .map(|token| token.text.to_ascii_lowercase())
            .collect();
        if let Some(list) = text.strip_prefix('{') {
            let part = |part: &str| match part.split_once('-') {
                Some((first, last)) => range(&name(first)?, &name(last)?),
                None => Some(vec![name(part)?]),
            };
            return Some(Self::List(
                list.strip_suffix('}')?
                    .split(',')
                    .map(part)
                    .collect::<Option<Vec<_>>>()?
                    .concat(),
            ));
        }
        // GCC's Intel syntax has `4[rdi]`.
        if let Some((offset, base)) = text.strip_suffix(']').and_then(|text| text.split_once('['))
            && !offset.is_empty()
        {
            return Some(Self::Memory(name(base)?, number(offset)?, false));
        }
        if let Some(address) = text.strip_prefix('[') {
            let inside = address.trim_end_matches('!').strip_suffix(']')?;
            let (base, offset) =
                inside.split_at(inside.find([',', '+', '-']).unwrap_or(inside.len()));
            return Some(Self::Memory(
                name(base)?,
                number(offset.trim_start_matches(','))?,
                address.ends_with('!'),
            ));
        }
        if let Some((offset, base)) = text
            .strip_suffix(')')
            .and_then(|text| text.rsplit_once('('))
        {
            return match base {
                // A constant in memory is known by its label.
                "rip" => name(offset.trim_start_matches('.')).map(Self::Register),
                _ => Some(Self::Memory(
                    name(base)?,
                    number(offset.trim_matches(['(', ')']))?,
                    false,
                )),
            };
        }
        match text.as_str() {
            "" => None,
            "zero" | "wzr" | "xzr" => Some(Self::Immediate(0)),
            _ => name(&text)
                .map(Self::Register)
                .or_else(|| number(&text).map(Self::Immediate)),
        }
    }
}
