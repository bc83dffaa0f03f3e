//! Why a text is not a table.

use thiserror::Error;

use super::{MAX_NESTING, MAX_TEXT_BYTES};

/// Why a text is not an S-box.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ReadError {
    #[error("no table found")]
    Empty,
    #[error("{0} hex digits, need 16{hint}", hint = if *.0 == 15 { " (a leading 0 may have been lost)" } else { "" })]
    HexLength(usize),
    #[error("{0} entries, need 16")]
    ListLength(usize),
    #[error("15 entries, need 16 (value {0} is missing)")]
    ValueMissing(u8),
    #[error("{} entries, need 16: this is {}, and only 4-bit ones are supported{}", 1u64 << inputs, size(*inputs, *outputs), split_hint(*inputs, *outputs))]
    OtherSize { inputs: u32, outputs: u32 },
    #[error("value {value} at index {index} does not fit 4 bits: entries run from 0 to 15")]
    TooLarge { value: String, index: usize },
    #[error("value 16 at index {0} does not fit 4 bits (the table looks 1-based: subtract 1)")]
    OneBased(usize),
    #[error("{0:?} is not a number; give 16 hex digits, a list of 16 numbers or a known name")]
    NotANumber(String),
    #[error("the list mixes hex letters ({hex}) with two-digit decimals ({decimal})")]
    MixedRadix { hex: String, decimal: String },
    #[error(
        "the radix is ambiguous (binary or decimal); state it with --read-as binary or --read-as decimal"
    )]
    AmbiguousRadix,
    #[error("{0} is octal in C; write it with 0o, or state --read-as decimal")]
    MaybeOctal(String),
    #[error(
        "a packed 64-bit constant does not say which end holds S(0); state --read-as packed-low or --read-as packed-high"
    )]
    Packed,
    #[error(
        "four words of four digits are {0}; state the format with --read-as hex, --read-as peigen or --read-as lighter"
    )]
    Planes(&'static str),
    #[error("--read-as {format} needs {needs}")]
    NotInFormat {
        format: &'static str,
        needs: &'static str,
    },
    #[error("input {twice} is given twice{}", never.map(|never| format!(" and input {never} never")).unwrap_or_default())]
    InputTwice { twice: u64, never: Option<u64> },
    #[error("input {0} is never given")]
    InputMissing(u64),
    #[error("input {0} does not fit 4 bits: inputs run from 0 to 15")]
    InputTooLarge(u64),
    #[error("{values} values stand beside {inputs} inputs")]
    Unpaired { inputs: usize, values: usize },
    #[error(
        "the columns are not all permutations, so may be single bits; keep one column of values"
    )]
    Columns,
    #[error("{0} may be the inputs or a table; label it `input`, or give it another name")]
    MaybeInputs(String),
    #[error("the list is changed by the {0:?} beside it; give the final table")]
    Computed(String),
    #[error("the list has an empty entry at index {0}")]
    EmptyEntry(usize),
    #[error("{0:?} is never closed")]
    Unclosed(char),
    #[error("{bracket:?} on line {line} is never closed ({entries} of 16 entries)")]
    Truncated {
        bracket: char,
        line: u32,
        entries: usize,
    },
    #[error("the comment on line {0} is never closed")]
    OpenComment(u32),
    #[error("no S-box is named {name:?}; the nearest is {nearest:?}")]
    UnknownName { name: String, nearest: String },
    #[error("nothing here is named {name:?}; there is {found}")]
    NotPicked { name: String, found: String },
    #[error("{0} tables, need one")]
    Several(usize),
    #[error("{0} does not exist: the table is not a permutation")]
    NoInverse(String),
    #[error("the file is neither UTF-8 nor UTF-16 text")]
    NotText,
    #[error("the text is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20)]
    TooLong,
    #[error("line {0}: nested deeper than the limit of {MAX_NESTING}")]
    TooDeep(u32),
    /// Another error, and where in a longer text it is.
    #[error("{place}: {cause}")]
    At { place: String, cause: Box<Self> },
}

/// As in "a 5-bit S-box".
pub(crate) fn size(inputs: u32, outputs: u32) -> String {
    let article = if inputs == 8 { "an" } else { "a" };
    match inputs == outputs {
        true => format!("{article} {inputs}-bit S-box"),
        false => format!("{article} {inputs}-to-{outputs}-bit S-box"),
    }
}

fn split_hint(inputs: u32, outputs: u32) -> &'static str {
    match inputs > 4 && outputs <= 4 {
        true => "; if every 16 entries are a table of their own, state --read-as rows",
        false => "",
    }
}

/// A piece of the user's text, cut to a length that suits a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(super::LONGEST_NAME).collect()
}

/// The first few of a list of names.
pub(crate) fn some_of<T: AsRef<str>>(names: &[T]) -> String {
    const SHOWN: usize = 20;
    let shown: Vec<String> = names
        .iter()
        .take(SHOWN)
        .map(|n| excerpt(n.as_ref()))
        .collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
