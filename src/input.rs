//! Turns arguments into tables and results.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gatesmith_sboxes::{NamedSbox, Outcome, ROWS, decode_text, read_document, read_sboxes};

use crate::output::note;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || -> Result<String> {
        let source: Box<dyn Read> = match path == "-" {
            true => Box::new(std::io::stdin()),
            false => Box::new(File::open(path)?),
        };
        let mut bytes = Vec::new();
        source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_FILE_BYTES,
            "it is larger than 64 MiB"
        );
        Ok(decode_text(&bytes)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The results in a result file, of which there must be some.
pub fn read_results(path: &Path) -> Result<Vec<Outcome>> {
    let results = read_document(&read_text(path)?).with_context(|| path.display().to_string())?;
    ensure!(!results.is_empty(), "{} holds no results", path.display());
    Ok(results)
}

/// Whether a text is meant as a result document rather than a table.
pub fn is_document(text: &str) -> bool {
    text.trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'))
}

fn file_sboxes(path: &Path) -> Result<Vec<NamedSbox>> {
    let text = read_text(path)?;
    let context = || path.display().to_string();
    if !is_document(&text) {
        return read_sboxes(&text).with_context(context);
    }
    let results = read_document(&text).with_context(context)?;
    ensure!(!results.is_empty(), "{} holds no results", path.display());
    let mut tables: Vec<_> = results
        .into_iter()
        .map(|result| NamedSbox {
            name: result.name,
            sbox: result.problem.sbox,
        })
        .collect();
    // The points of a front share a table.
    tables.dedup();
    Ok(tables)
}

/// The tables that one `SBOX` argument stands for. A name or table goes before a file of that name.
pub fn argument_sboxes(argument: &str) -> Result<Vec<NamedSbox>> {
    let path = Path::new(argument);
    match read_sboxes(argument) {
        Ok(tables) => Ok(tables),
        Err(_) if argument == "-" || path.exists() && !path.is_dir() => file_sboxes(path),
        Err(_)
            if argument.contains('/')
                || path.extension().is_some() && !argument.contains([',', ' ']) =>
        {
            bail!("{argument}: no such file")
        }
        Err(cause) => Err(cause).with_context(|| format!("cannot read the S-box {argument:?}")),
    }
}

/// The tables of all the `SBOX` arguments, in order. A list typed without quotes is one table.
pub fn sboxes(arguments: &[String]) -> Result<Vec<NamedSbox>> {
    let is_entry = |word: &String| {
        word.len() <= 6
            && word
                .chars()
                .all(|c| c.is_ascii_hexdigit() || "x,[]".contains(c))
    };
    let tables = match arguments.len() > 1 && arguments.iter().all(is_entry) {
        true => argument_sboxes(&arguments.join(" "))?,
        false => arguments
            .iter()
            .map(|argument| argument_sboxes(argument))
            .collect::<Result<Vec<_>>>()?
            .concat(),
    };
    for table in tables.iter().filter(|table| table.sbox.inverse().is_none()) {
        let count = |value: &u8| {
            table
                .sbox
                .entries()
                .iter()
                .filter(|&entry| entry == value)
                .count()
        };
        let repeated: Vec<u8> = (0..ROWS as u8).filter(|value| count(value) > 1).collect();
        let missing: Vec<u8> = (0..ROWS as u8).filter(|value| count(value) == 0).collect();
        note(&format!(
            "{} is not a permutation: it repeats {repeated:?} and lacks {missing:?}",
            table.sbox
        ));
    }
    Ok(tables)
}
