//! Numbers as languages and papers write them, and the radix of a list of them.

use super::error::excerpt;
use super::{Format, ReadError};
use crate::ROWS;

/// The digits of a number, and what its prefix or suffix says about them.
pub(crate) struct Number {
    pub digits: String,
    pub radix: Option<u32>,
    /// The bits of a Verilog literal.
    pub width: Option<u32>,
}

/// Takes off C's `ULL`, Rust's `_u8` and their kind.
fn without_type(text: &str) -> &str {
    let rust = text
        .rfind(['u', 'i'])
        .filter(|&at| super::lex::among("8 16 32 64 128 size", &text[at + 1..]));
    match rust {
        Some(at) => text[..at].trim_end_matches('_'),
        None => text.trim_end_matches(['u', 'l']),
    }
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        let lower = text.to_ascii_lowercase();
        let starts_with_digit = lower.starts_with(|c: char| c.is_ascii_digit());
        let untyped = if starts_with_digit {
            without_type(&lower)
        } else {
            &lower
        };
        let mut width = None;
        let prefixed = [("0x", 16), ("0b", 2), ("0o", 8), ("$", 16), ("x\"", 16)]
            .into_iter()
            .find_map(|(prefix, radix)| Some((untyped.strip_prefix(prefix)?, Some(radix))));
        let suffixed = [
            ("_x", 16),
            ("_h", 16),
            ("_16", 16),
            ("_2", 2),
            ("h", 16),
            (".0", 10),
        ]
        .into_iter()
        .find_map(|(suffix, radix)| Some((untyped.strip_suffix(suffix)?, Some(radix))));
        let (digits, radix) = if let Some((size, rest)) = lower.split_once('\'') {
            width = Some(size.parse().ok()?);
            let radix = [('h', 16), ('d', 10), ('o', 8), ('b', 2)];
            radix
                .into_iter()
                .find_map(|(c, radix)| Some((rest.strip_prefix(c)?, Some(radix))))?
        } else if let Some(prefixed) = prefixed.filter(|_| untyped != "0b" && untyped != "0bh") {
            // A bare `0b` is hex for eleven.
            prefixed
        } else if let Some(suffixed) = suffixed.filter(|_| starts_with_digit || lower.len() <= 4) {
            suffixed
        } else if untyped.contains('_') {
            return None;
        } else {
            (untyped, None)
        };
        let digits = digits.replace(['_', '"'], "");
        let valid = !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix.unwrap_or(16)));
        valid.then_some(Self {
            digits,
            radix,
            width,
        })
    }

    /// Its value, or `u64::MAX` if that is too large. `None` if a digit is not in the radix.
    pub fn value(&self, bare_radix: u32) -> Option<u64> {
        let radix = self.radix.unwrap_or(bare_radix);
        self.digits.chars().try_fold(0u64, |value, c| {
            Some(
                value
                    .saturating_mul(radix.into())
                    .saturating_add(c.to_digit(radix)?.into()),
            )
        })
    }
}

/// Whether a word is a number, and not one like `face` that only could be.
pub(super) fn is_number(text: &str) -> bool {
    Number::parse(text).is_some_and(|number| {
        number.digits.len() <= 2 || text.contains(|c: char| c.is_ascii_digit())
    })
}

/// The values of a list, and the name of its radix.
pub(super) fn values(
    entries: &[String],
    format: Option<Format>,
) -> Result<(Vec<u64>, &'static str), ReadError> {
    let not_a_number = |entry: &String| ReadError::NotANumber(excerpt(entry));
    let parse = |entry| Number::parse(String::as_str(entry)).ok_or_else(|| not_a_number(entry));
    let numbers: Vec<Number> = entries.iter().map(parse).collect::<Result<_, _>>()?;
    let radix = match format {
        Some(Format::Hex) => 16,
        Some(Format::Decimal) => 10,
        Some(Format::Binary) => 2,
        _ => bare_radix(&numbers)?,
    };
    let value = |(number, entry): (&Number, _)| {
        let fits = |value: &u64| {
            number
                .width
                .is_none_or(|width| width >= 64 || value >> width == 0)
        };
        number
            .value(radix)
            .filter(fits)
            .ok_or_else(|| not_a_number(entry))
    };
    let values = numbers
        .iter()
        .zip(entries)
        .map(value)
        .collect::<Result<_, _>>()?;
    let first = numbers
        .first()
        .and_then(|number| number.radix)
        .unwrap_or(radix);
    let name = match first {
        _ if numbers.iter().any(|n| n.radix.unwrap_or(radix) != first) => "mixed",
        2 => "binary",
        8 => "octal",
        10 => "decimal",
        _ => "hex",
    };
    Ok((values, name))
}

/// The one radix in which the numbers with no prefix make sense.
fn bare_radix(numbers: &[Number]) -> Result<u32, ReadError> {
    let bare = || {
        numbers
            .iter()
            .filter(|n| n.radix.is_none())
            .map(|n| n.digits.as_str())
    };
    let has_letter = |digits: &&str| digits.contains(|c: char| c.is_ascii_alphabetic());
    let is_long = |digits: &&str| digits.trim_start_matches('0').len() > 1;
    if let Some(hex) = bare().find(has_letter) {
        // In a longer table `10` is hex like the rest.
        let decimal = bare().find(|digits| !has_letter(digits) && is_long(digits));
        let is_wide = bare().any(|digits| has_letter(&digits) && is_long(&digits));
        return match decimal {
            Some(decimal) if numbers.len() == ROWS && !is_wide => Err(ReadError::MixedRadix {
                hex: excerpt(hex),
                decimal: excerpt(decimal),
            }),
            _ => Ok(16),
        };
    }
    if !bare().any(|digits| is_long(&digits)) {
        return Ok(10);
    }
    if bare().all(|digits| digits.chars().all(|c| c.is_digit(2))) {
        return match bare().any(|digits| digits.len() > 2) && bare().count() == numbers.len() {
            true => Ok(2),
            false => Err(ReadError::AmbiguousRadix),
        };
    }
    let padded = || bare().filter(|digits| digits.starts_with('0'));
    match padded().find(is_long) {
        Some(digits) if !padded().any(|digits| digits.contains(['8', '9'])) => {
            Err(ReadError::MaybeOctal(excerpt(digits)))
        }
        _ => Ok(10),
    }
}

/// Whether the entries are 0, 1, 2 and so on.
pub(super) fn count_up(entries: &[String]) -> bool {
    values(entries, None)
        .is_ok_and(|(values, _)| values.iter().copied().eq(0..entries.len() as u64))
}

/// Whether the entries are 0 to 15 in some order.
pub(super) fn are_permutation(entries: &[String]) -> bool {
    entries.len() == ROWS && distinct_nibbles(entries) == ROWS
}

/// How many of the values 0 to 15 the entries hold, in the radix that gives the most.
pub(super) fn distinct_nibbles(entries: &[String]) -> usize {
    let count = |radix| {
        let values = entries
            .iter()
            .filter_map(|entry| Number::parse(entry)?.value(radix));
        let seen = values
            .filter(|&value| value < 16)
            .fold(0u16, |seen, value| seen | 1 << value);
        seen.count_ones() as usize
    };
    count(2).max(count(10)).max(count(16))
}
