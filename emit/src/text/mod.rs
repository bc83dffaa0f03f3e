//! The text form of programs: Takenaka's tiny language, given a meaning.
//!
//! ```text
//! #constant TURN 5
//! #table K[2]
//!
//! #begin mix (a, b, i) -> (b, a)
//!   (a) = rotl(xor(a, b), TURN)
//!   (a) = add(a, load(K, i))
//! #end mix
//!
//! #begin main (a, b) -> (a, b)
//!   (a, b) = mix(a, b, 0)
//!   (a, b) = mix(a, b, 1)
//! #end main
//! ```

mod expand;
mod lex;
mod print;
pub(crate) mod syntax;

pub use lex::number as read_word;

use crate::ir::Program;

/// The most names, numbers and operations that a program may hold once its routines are expanded.
const MAX_EXPANSION: u64 = 1_000_000;
const MAX_TEXT_MIB: usize = 16;
/// The deepest that calls may nest, within an expression and from routine to routine.
const MAX_NESTING: usize = 64;

/// A place in a text. Both numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    line: u32,
    column: u32,
}

impl Position {
    const START: Position = Position { line: 1, column: 1 };

    pub(crate) fn error(self, message: impl Into<String>) -> TextError {
        TextError {
            line: self.line,
            column: self.column,
            message: message.into(),
        }
    }
}

/// A fault in a program's text. It prints as `line:column: message`, to follow a file name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct TextError {
    /// The line, from 1.
    pub line: u32,
    /// The character in that line, from 1.
    pub column: u32,
    /// What is wrong.
    pub message: String,
}

impl std::str::FromStr for Program {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        if text.len() > MAX_TEXT_MIB << 20 {
            return Err(
                Position::START.error(format!("the text is longer than {MAX_TEXT_MIB} MiB"))
            );
        }
        expand::program(text)
    }
}

/// A hint that names the candidate nearest to a misspelt word, or nothing if none is near.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    let scored = candidates
        .into_iter()
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    let nearest = scored
        .min()
        .filter(|&(distance, _)| distance <= word.len() / 3);
    nearest
        .map(|(_, name)| format!("; did you mean `{name}`?"))
        .unwrap_or_default()
}
