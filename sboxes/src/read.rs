//! Reads tables as users type them: a name, a hex string or a list of numbers.

use thiserror::Error;

use crate::{ROWS, Sbox, names};

/// The longest text that is taken for a name.
const LONGEST_NAME: usize = 64;

/// A table, with the name that the user or its publisher gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedSbox {
    /// `None` for a table that is not a known one.
    pub name: Option<String>,
    /// The table.
    pub sbox: Sbox,
}

/// Why a text is not an S-box.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ReadError {
    #[error("no table found")]
    Empty,
    #[error("{0} hex digits, need 16{hint}", hint = if *.0 == 15 { " (a leading 0 may have been lost)" } else { "" })]
    HexLength(usize),
    #[error("{0} entries, need 16{hint}", hint = size_hint(*.0))]
    ListLength(usize),
    #[error("value {value} at index {index} does not fit 4 bits: entries run from 0 to 15")]
    TooLarge { value: String, index: usize },
    #[error("{0:?} is not a number; give 16 hex digits, a list of 16 numbers or a known name")]
    NotANumber(String),
    #[error("the list mixes hex ({hex}) with two-digit decimals ({decimal})")]
    MixedRadix { hex: String, decimal: String },
    #[error("the radix is ambiguous (binary or decimal); write the entries with 0b or 0x")]
    AmbiguousRadix,
    #[error(
        "a packed 64-bit constant does not say which end holds S(0); drop the 0x if S(0) is first"
    )]
    Packed,
    #[error("the list has an empty entry at index {0}")]
    EmptyEntry(usize),
    #[error("{0:?} is never closed")]
    Unclosed(char),
    #[error("no S-box is named {name:?}; the nearest is {nearest:?}")]
    UnknownName { name: String, nearest: String },
    #[error("{0} does not exist: the table is not a permutation")]
    NoInverse(String),
    #[error("the file is neither UTF-8 nor UTF-16 text")]
    NotText,
}

fn size_hint(entries: usize) -> String {
    match entries {
        8 | 32 | 64 | 128 | 256 => format!(" (is it a {}-bit S-box?)", entries.ilog2()),
        _ => String::new(),
    }
}

/// Decodes a file as UTF-8, or as UTF-16 if it starts with that byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String, ReadError> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = body.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty())
    };
    match bytes {
        [0xff, 0xfe, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => utf16(body, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, body @ ..] | body => String::from_utf8(body.to_vec()).ok(),
    }
    .ok_or(ReadError::NotText)
}

/// Reads a known name, 16 hex digits with S(0) first, or a list of 16 numbers. `#` starts a
/// comment. The name `serpent` stands for sixteen tables.
pub fn read_sboxes(text: &str) -> Result<Vec<NamedSbox>, ReadError> {
    let lines: Vec<&str> = text.lines().filter_map(|l| l.split('#').next()).collect();
    let text = lines.join("\n");
    let text = text.trim();
    let is_name = text.len() <= LONGEST_NAME
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        && !text.chars().all(|c| c.is_ascii_hexdigit())
        && !(text.len() == ROWS && text.chars().filter(|c| !c.is_ascii_hexdigit()).count() == 1);
    if is_name {
        return names::look_up(text);
    }
    let sbox = read_table(text)?;
    let name = sbox.known_name().map(str::to_owned);
    Ok(vec![NamedSbox { name, sbox }])
}

pub(crate) fn read_table(text: &str) -> Result<Sbox, ReadError> {
    let values = match tokens(text)?[..] {
        [] => return Err(ReadError::Empty),
        [word] => hex_string(word)?,
        ref list => number_list(list)?,
    };
    let count = values.len();
    let entries = values.try_into().ok().and_then(Sbox::new);
    entries.ok_or(ReadError::ListLength(count))
}

/// Splits at commas, semicolons and white space, inside one optional pair of brackets.
fn tokens(text: &str) -> Result<Vec<&str>, ReadError> {
    let mut text = text.trim();
    for (open, close) in [('[', ']'), ('{', '}'), ('(', ')')] {
        if let Some(rest) = text.strip_prefix(open) {
            let inner = rest.trim_end_matches(';').strip_suffix(close);
            text = inner.ok_or(ReadError::Unclosed(open))?.trim();
        }
    }
    let mut tokens = Vec::new();
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || ",;".contains(c));
    for field in text.split([',', ';']) {
        if field.trim().is_empty() && !text.is_empty() {
            return Err(ReadError::EmptyEntry(tokens.len()));
        }
        tokens.extend(field.split_whitespace());
    }
    Ok(tokens)
}

fn not_a_number(token: &str) -> ReadError {
    ReadError::NotANumber(token.chars().take(LONGEST_NAME).collect())
}

fn hex_string(word: &str) -> Result<Vec<u8>, ReadError> {
    if word.to_lowercase().starts_with("0x") && word.len() >= ROWS {
        return Err(ReadError::Packed);
    }
    let digit = |c: char| c.to_digit(16).map(|d| d as u8);
    match word.chars().map(digit).collect::<Option<Vec<u8>>>() {
        Some(digits) if digits.len() == ROWS => Ok(digits),
        Some(digits) => Err(ReadError::HexLength(digits.len())),
        None => Err(not_a_number(word)),
    }
}

/// A number's digits, and its radix if a prefix states it. A bare `0b` is hex for eleven.
fn split_prefix(token: &str) -> (&str, Option<u32>) {
    match token.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, Some(16)),
        Some(("0b" | "0B", digits)) if !digits.is_empty() => (digits, Some(2)),
        _ => (token, None),
    }
}

fn number_list(tokens: &[&str]) -> Result<Vec<u8>, ReadError> {
    for token in tokens {
        let (digits, radix) = split_prefix(token);
        if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix.unwrap_or(16))) {
            return Err(not_a_number(token));
        }
    }
    if tokens.len() != ROWS {
        return Err(ReadError::ListLength(tokens.len()));
    }
    let bare = || {
        tokens
            .iter()
            .filter(|token| split_prefix(token).1.is_none())
    };
    let has_letter = |token: &str| token.contains(|c: char| c.is_ascii_alphabetic());
    let two_digits = |token: &str| token.trim_start_matches('0').len() > 1;
    let hex = bare().find(|token| has_letter(token));
    let decimal = bare().find(|token| !has_letter(token) && two_digits(token));
    if let (Some(hex), Some(decimal)) = (hex, decimal) {
        let (hex, decimal) = (hex.to_string(), decimal.to_string());
        return Err(ReadError::MixedRadix { hex, decimal });
    }
    if decimal.is_some() && tokens.iter().all(|t| t.chars().all(|c| "01".contains(c))) {
        return Err(ReadError::AmbiguousRadix);
    }
    let bare_radix = if hex.is_some() { 16 } else { 10 };
    let entry = |(index, token): (usize, &&str)| {
        let (digits, radix) = split_prefix(token);
        let value = u8::from_str_radix(digits, radix.unwrap_or(bare_radix)).ok();
        value
            .filter(|&v| usize::from(v) < ROWS)
            .ok_or_else(|| ReadError::TooLarge {
                value: token.chars().take(LONGEST_NAME).collect(),
                index,
            })
    };
    tokens.iter().enumerate().map(entry).collect()
}
