//! Who enters the contest, each as the files of one program.

mod finalists;
mod generated;
mod libraries;
mod reference;

use anyhow::Result;
use serde::Serialize;

use crate::cipher::Cipher;
use crate::compiler::Compiler;
use crate::contest::Contest;
use crate::report::Excluded;

#[cfg(test)]
pub(crate) use finalists::{in_assembly, in_c};

/// The name and the text of a file under `c/`.
macro_rules! embedded {
    ($path:literal) => {
        (
            String::from($path.rsplit('/').next().unwrap_or($path)),
            String::from(include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/c/",
                $path
            ))),
        )
    };
}
pub(crate) use embedded;

/// A kind of contestant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    /// Serpent, generated on the spot
    Generated,
    /// MARS, RC6, Rijndael and Twofish, in our C and assembly
    Finalists,
    /// The installed libraries
    Libraries,
    /// The packages of --reference
    Reference,
}

/// A file to compile. Paths are relative to the entry's folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub file: String,
    pub flags: Vec<String>,
    pub include_folders: Vec<String>,
    /// A file to read first, as if it were included.
    pub preceded_by: Option<String>,
}

impl Source {
    pub fn new(file: &str) -> Source {
        Source {
            file: file.into(),
            ..Source::default()
        }
    }
}

/// What was known of an entry before it ran.
#[derive(Clone, Debug, Default)]
pub(crate) struct Design {
    /// One block at a time, each waiting for the last.
    pub chained: Option<Prediction>,
    /// Many blocks at once.
    pub bulk: Option<Prediction>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Prediction {
    /// The gates of the eight S-boxes that encrypt, if it is Serpent.
    pub gates: Option<u32>,
    /// The sum of their depths.
    pub depth: Option<u32>,
    /// Cycles for each block, if there is a model.
    pub predicted: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub group: Group,
    /// Its cipher, if it has only one and that is known.
    pub cipher: Option<Cipher>,
    /// Whether it is our own portable C, in which the contest of 2000 is rerun like for like.
    pub portable_c: bool,
    pub design: Design,
    /// The name and the text of each.
    pub files: Vec<(String, String)>,
    pub sources: Vec<Source>,
    /// These are linked only if they compile and are needed.
    pub spares: Vec<Source>,
    pub link_flags: Vec<String>,
    /// An environment variable that turns off the AES instructions.
    pub without_hardware: Option<(&'static str, &'static str)>,
    /// What to enter in its place if it fails.
    pub second_try: Option<Box<Entry>>,
}

impl Entry {
    /// An entry that compiles each of its files but the headers.
    pub fn new(name: impl Into<String>, group: Group, files: Vec<(String, String)>) -> Entry {
        let compiled = files.iter().filter(|(name, _)| !name.ends_with(".h"));
        Entry {
            name: name.into(),
            group,
            cipher: None,
            portable_c: false,
            design: Design::default(),
            sources: compiled.map(|(name, _)| Source::new(name)).collect(),
            files,
            spares: Vec::new(),
            link_flags: Vec::new(),
            without_hardware: None,
            second_try: None,
        }
    }
}

/// The harness alone.
pub(crate) fn nobody() -> Entry {
    Entry::new(
        "nobody",
        Group::Finalists,
        vec![embedded!("adapters/nobody.c")],
    )
}

/// The entries of a contest, and the libraries that are missing from it.
pub(crate) fn gather(
    contest: &Contest,
    compiler: &Compiler,
) -> Result<(Vec<Entry>, Vec<Excluded>)> {
    let wanted = |group| contest.groups.is_empty() || contest.groups.contains(&group);
    // A bad folder is the user's mistake, and is found before any long work.
    let packages = contest
        .references
        .iter()
        .map(|folder| reference::entries(folder))
        .collect::<Result<Vec<_>>>()?;
    let (mut entries, mut missing) = (Vec::new(), Vec::new());
    if wanted(Group::Generated) {
        entries.extend(generated::entries(contest)?);
    }
    if wanted(Group::Finalists) {
        entries.extend(finalists::entries(contest.machine));
    }
    if wanted(Group::Libraries) {
        for library in libraries::entries(compiler) {
            library.map_or_else(|absence| missing.push(absence), |entry| entries.push(entry));
        }
    }
    entries.extend(packages.concat());
    Ok((entries, missing))
}
