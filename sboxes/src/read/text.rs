//! From bytes to plain text: encodings, line ends, and the characters that PDFs put in.

use unicode_normalization::UnicodeNormalization;

use super::{MAX_TEXT_BYTES, ReadError, latex};

/// Decodes a file as UTF-16 if it starts with that byte-order mark, else as UTF-8, else as Latin-1.
pub fn decode_text(bytes: &[u8]) -> Result<String, ReadError> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = body.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty())
    };
    match bytes {
        [0xff, 0xfe, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => utf16(body, u16::from_be_bytes),
        _ if bytes.contains(&0) => None,
        [0xef, 0xbb, 0xbf, body @ ..] | body => String::from_utf8(body.to_vec())
            .ok()
            .or_else(|| Some(body.iter().copied().map(char::from).collect())),
    }
    .ok_or(ReadError::NotText)
}

/// The text with `\n` for each line end, plain letters and spaces for typographic ones, and no
/// LaTeX markup.
pub(crate) fn plain(text: &str) -> Result<String, ReadError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ReadError::TooLong);
    }
    let mut plain = String::with_capacity(text.len());
    // `x₁` is `x1`, but `1²` is not `12`.
    let (mut in_word, mut in_number) = (false, false);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\r' if matches!(chars.peek(), Some('\n' | '\r')) => {}
            '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => plain.push('\n'),
            '\u{1a}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => continue,
            '“' | '”' => plain.push('"'),
            '‘' | '’' | '′' => plain.push('\''),
            '−' | '–' | '—' => plain.push('-'),
            '²' | '³' | '¹' | '⁰'..='₉' if in_number => plain.push(c),
            _ if c.is_ascii() => plain.push(c),
            _ => plain.extend(std::iter::once(c).nfkc()),
        }
        in_number = c.is_alphanumeric() && if in_word { in_number } else { c.is_numeric() };
        in_word = c.is_alphanumeric() || c == '_';
    }
    Ok(match latex::is_latex(&plain) {
        true => latex::strip(&plain),
        false => plain,
    })
}
