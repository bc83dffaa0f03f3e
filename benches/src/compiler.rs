//! Finds a C compiler, and builds entries with it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use serde::Serialize;

use crate::entries::{Entry, Source, embedded};

/// Given before the user's own flags, which so take precedence.
const FLAGS: &str = "-O2";
const USUAL_NAMES: [&str; 3] = ["cc", "gcc", "clang"];

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Compiler {
    /// As the user gave it.
    pub name: String,
    /// The first line of `--version`.
    pub version: String,
    /// Everything that it is run with.
    pub command: String,
    #[serde(skip)]
    words: Vec<String>,
    /// Holds the compiled harness, and a folder for each entry.
    #[serde(skip)]
    folder: PathBuf,
}

impl Compiler {
    /// `$CC`, or else the first of the usual names that runs.
    pub fn usual(folder: &Path) -> Result<Compiler> {
        if let Some(command) = std::env::var("CC")
            .ok()
            .filter(|command| !command.trim().is_empty())
        {
            return Compiler::new(&command, folder).context("$CC is set");
        }
        let found = USUAL_NAMES
            .iter()
            .find(|name| Command::new(name).arg("--version").output().is_ok());
        let name = found.with_context(|| {
            format!(
                "no C compiler found (tried {}); install gcc or clang, or name one with --cc",
                USUAL_NAMES.join(", ")
            )
        })?;
        Compiler::new(name, folder)
    }

    /// A program and its flags, split as a shell would. Compiles the harness into `folder`, which proves that it works.
    pub fn new(name: &str, folder: &Path) -> Result<Compiler> {
        let whole = Path::new(name).is_file().then(|| vec![name.to_owned()]);
        let words = whole
            .or_else(|| shlex::split(name))
            .filter(|words| !words.is_empty());
        let mut words = words.with_context(|| format!("{name:?} is not a C compiler's command"))?;
        // A launcher such as ccache may come first.
        let first_flag = words
            .iter()
            .skip(1)
            .position(|word| word.starts_with('-'))
            .map_or(words.len(), |n| n + 1);
        words.insert(first_flag, FLAGS.into());
        let mut compiler = Compiler {
            name: name.into(),
            version: String::new(),
            command: shlex::try_join(words.iter().map(String::as_str))?,
            words,
            folder: folder.into(),
        };
        let version = match compiler.process().arg("--version").output() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                bail!("no C compiler named {:?} was found", compiler.words[0])
            }
            output => {
                output
                    .with_context(|| format!("cannot run the C compiler {name:?}"))?
                    .stdout
            }
        };
        compiler.version = String::from_utf8_lossy(&version)
            .lines()
            .next()
            .unwrap_or_default()
            .into();

        let harness = [
            embedded!("harness/contestant.h"),
            embedded!("harness/clock.h"),
            embedded!("harness/worker.c"),
        ];
        write(folder, &harness)?;
        compiler
            .compile(folder, &Source::new("worker.c"), folder.join("worker.o"))
            .with_context(|| format!("the C compiler {name:?} cannot compile the harness"))?;
        Ok(compiler)
    }

    /// It runs in the user's folder, so that relative paths in its command mean what they seem to.
    fn process(&self) -> Command {
        let mut process = Command::new(&self.words[0]);
        process.args(&self.words[1..]).stdin(Stdio::null());
        process
    }

    /// Whether it finds a header, for C or for C++.
    pub fn finds(&self, header: &str, language: &str, flags: &[String]) -> bool {
        let arguments = ["-E", "-x", language, "-include", header, "-"];
        let mut process = self.process();
        process
            .args(flags)
            .args(arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        process.status().is_ok_and(|status| status.success())
    }

    /// Builds an entry's program in a new folder.
    pub fn build(&self, entry: &Entry) -> Result<PathBuf> {
        let folder = &tempfile::tempdir_in(&self.folder)?.keep();
        write(folder, &entry.files)?;
        let compile = |kind: &str, sources: &[Source]| -> Vec<Result<PathBuf>> {
            let object = |number| folder.join(format!("{kind}{number}.o"));
            sources
                .par_iter()
                .enumerate()
                .map(|(number, source)| self.compile(folder, source, object(number)))
                .collect()
        };
        let mut objects = compile("part", &entry.sources)
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let (spares, broken): (Vec<_>, Vec<_>) = compile("spare", &entry.spares)
            .into_iter()
            .partition(Result::is_ok);
        if !spares.is_empty() {
            let archive = folder.join("spares.a");
            run(
                Command::new("ar")
                    .arg("rcs")
                    .arg(&archive)
                    .args(spares.into_iter().flatten()),
                folder,
            )?;
            objects.push(archive);
        }
        let program = folder.join("contestant");
        let mut link = self.process();
        link.arg(self.folder.join("worker.o"))
            .args(objects)
            .arg("-o")
            .arg(&program)
            .args(&entry.link_flags);
        run(&mut link, folder).map_err(|cause| match broken.into_iter().find_map(Result::err) {
            Some(earlier) => anyhow!("{cause}, perhaps because of {earlier}"),
            None => cause,
        })?;
        Ok(program)
    }

    fn compile(&self, folder: &Path, source: &Source, object: PathBuf) -> Result<PathBuf> {
        let mut process = self.process();
        for include in [folder.into(), self.folder.clone()] {
            process.arg("-I").arg::<PathBuf>(include);
        }
        for include in &source.include_folders {
            process.arg("-I").arg(folder.join(include));
        }
        if let Some(file) = &source.preceded_by {
            process.arg("-include").arg(folder.join(file));
        }
        process
            .args(&source.flags)
            .arg("-c")
            .arg(folder.join(&source.file))
            .arg("-o")
            .arg(&object);
        run(&mut process, folder)?;
        ensure!(object.exists(), "it wrote no object file");
        Ok(object)
    }
}

fn write(folder: &Path, files: &[(String, String)]) -> Result<()> {
    files.iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))
    })
}

/// On failure, gives the one line of the tool's complaint that says most, without the temporary `folder`.
fn run(process: &mut Command, folder: &Path) -> Result<()> {
    let output = process
        .env("LC_ALL", "C")
        .output()
        .with_context(|| format!("cannot run {:?}", process.get_program()))?;
    if output.status.success() {
        return Ok(());
    }
    let errors =
        String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", folder.display()), "");
    let telling = [
        "undefined",
        "multiple definition",
        "cannot find",
        "rror",
        "",
    ]
    .iter()
    .find_map(|sign| errors.lines().find(|line| line.contains(sign)));
    bail!(
        "{}",
        telling.map_or(output.status.to_string(), |line| line
            .trim()
            .chars()
            .take(300)
            .collect())
    )
}
