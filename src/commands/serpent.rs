//! `serpent`, and the options with which `schedule` also chooses circuits.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use gatesmith_emit::Machine;
use gatesmith_sboxes::Outcome;
use gatesmith_serpent::{
    ByteOrder, Direction, Language, Layout, Library, Platform, Pool, Target, Variant,
};

use crate::exit::Exit;
use crate::input;
use crate::output::{note, print, printable, save};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum VariantName {
    /// The fewest instructions
    Gates,
    /// The shortest critical path
    Latency,
    /// The shortest schedule on the machine
    Best,
}

impl VariantName {
    pub fn on(self, machine: &Machine) -> Variant<'_> {
        match self {
            VariantName::Gates => Variant::Gates,
            VariantName::Latency => Variant::Latency,
            VariantName::Best => Variant::Best(machine),
        }
    }

    pub fn name(self) -> String {
        self.to_possible_value()
            .map(|value| value.get_name().into())
            .unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum LanguageName {
    /// C, with intrinsics for vectors
    C,
    /// The rounds in assembly, for ELF systems; the modes stay in C
    Asm,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  gatesmith serpent -o out && make -C out check
  gatesmith serpent -o out --variant gates --prefix tnepres --byte-order submission
  gatesmith serpent -o out --target avx2 --lang c
  gatesmith serpent -o out --target portable --machine cortex-m4
  gatesmith search serpent --fresh -o mine.json && gatesmith serpent -o out --circuits mine.json")]
pub struct Args {
    /// The folder for serpent.h, the sources and a Makefile
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// What to choose the circuits of single blocks for
    #[arg(long, value_enum, ignore_case = true, default_value_t = VariantName::Best)]
    variant: VariantName,
    /// The machine of `--variant best` [default: neoverse-v2 for neon, otherwise zen3]
    #[arg(long, value_name = "NAME|FILE")]
    machine: Option<String>,
    /// Take the circuits from this source code or result file, for each S-box that it has
    #[arg(long, value_name = "FILE")]
    circuits: Option<PathBuf>,
    /// What the library's names begin with
    #[arg(long, default_value = "serpent")]
    prefix: String,
    /// nessie (the least significant byte first, as in libgcrypt) or submission
    #[arg(long, value_name = "ORDER", default_value_t = ByteOrder::Nessie)]
    byte_order: ByteOrder,
    /// portable, x86-64 (with every vector set), x86-64-scalar, sse2, avx2, avx512 or neon
    #[arg(long, default_value_t = Target::NATIVE)]
    target: Target,
    /// The language [default: asm on Linux if the target has it, otherwise c]
    #[arg(long, value_enum, ignore_case = true)]
    lang: Option<LanguageName>,
    /// The widest layout for long messages: words, bytes or bits. Narrower ones take less stack.
    #[arg(long, default_value_t = Layout::Bits)]
    layout: Layout,
}

/// The shipped machine that is most like this one.
pub const HOME_MACHINE: &str = if cfg!(target_arch = "aarch64") {
    "neoverse-v2"
} else {
    "zen3"
};

/// Whether an argument that is no known name is meant as a file.
pub fn looks_like_file(argument: &str) -> bool {
    argument == "-" || argument.contains(['/', '.']) || Path::new(argument).exists()
}

/// A shipped machine, or else the one in a file.
pub fn read_machine(argument: &str) -> Result<Machine> {
    match Machine::named(argument) {
        Err(_) if looks_like_file(argument) => {
            Machine::parse(argument, &input::read_text(Path::new(argument))?)
                .context(argument.to_owned())
        }
        named => Ok(named?.clone()),
    }
}

/// The results of `--circuits`, if it was given.
pub struct Circuits(Option<(String, Vec<Outcome>)>);

impl Circuits {
    pub fn read(path: Option<&Path>) -> Result<Circuits> {
        let read =
            |path: &Path| anyhow::Ok((path.display().to_string(), input::read_results(path)?));
        Ok(Circuits(path.map(read).transpose()?))
    }

    /// Says which S-boxes the file left to the catalogue.
    pub fn pool(&self) -> Result<Pool<'_>> {
        let Some((file, results)) = &self.0 else {
            return Ok(Pool::shipped()?);
        };
        let pool = Pool::new(results).context(file.clone())?;
        if !pool.filled_in().is_empty() {
            note(&format!(
                "{file} has no circuit for {}; taking the catalogue's",
                pool.filled_in().join(", ")
            ));
        }
        Ok(pool)
    }
}

impl Args {
    fn language(&self) -> Language {
        match self.lang {
            Some(LanguageName::Asm) => Language::Assembly,
            None if cfg!(target_os = "linux") && self.target.has_assembly() => Language::Assembly,
            _ => Language::C,
        }
    }

    /// Everything that the files depend on, defaults included.
    fn command(&self, machine: &Machine) -> Result<String> {
        let options = [
            ("--variant", Some(self.variant.name())),
            (
                "--machine",
                (self.variant == VariantName::Best).then(|| machine.name.clone()),
            ),
            (
                "--circuits",
                self.circuits
                    .as_ref()
                    .map(|path| path.display().to_string()),
            ),
            (
                "--layout",
                (self.layout != Layout::Bits).then(|| self.layout.to_string()),
            ),
            ("--prefix", Some(self.prefix.clone())),
            ("--byte-order", Some(self.byte_order.to_string())),
        ];
        let language = if self.language() == Language::C {
            "c"
        } else {
            "asm"
        };
        let mut command = format!(
            "gatesmith serpent -o DIR --target {} --lang {language}",
            self.target
        );
        for (option, value) in options {
            if let Some(value) = value {
                command += &format!(" {option} {}", shlex::try_quote(&value)?);
            }
        }
        Ok(command)
    }
}

pub fn run(args: Args) -> Result<Exit> {
    ensure!(
        args.machine.is_none() || args.variant == VariantName::Best,
        "--machine applies only to --variant best"
    );
    let usual = if args.target == Target::Neon {
        "neoverse-v2"
    } else {
        "zen3"
    };
    let machine = read_machine(args.machine.as_deref().unwrap_or(usual))?;
    let circuits = Circuits::read(args.circuits.as_deref())?;
    let pool = circuits.pool()?;
    let choose = |direction| {
        pool.choose(direction, args.variant.on(&machine))
            .context(machine.name.clone())
    };
    let (encryption, decryption) = (choose(Direction::Encrypt)?, choose(Direction::Decrypt)?);
    let command = &args.command(&machine)?;
    let files = Library {
        encryption,
        decryption,

        order: args.byte_order,
        prefix: &args.prefix,
        command,
    }
    .files_for(&Platform {
        target: args.target,
        language: args.language(),
        layout: args.layout,
        pool: &pool,
    })?;

    // A folder such as `.` may well have a Makefile of its own.
    let folder = args.output.display();
    for (name, _) in &files {
        let foreign = fs::read(args.output.join(name)).is_ok_and(|old| !is_generated(&old));
        ensure!(
            !foreign,
            "{folder} has a {name} that gatesmith did not write; move it, or choose another folder"
        );
    }
    fs::create_dir_all(&args.output).with_context(|| format!("cannot make the folder {folder}"))?;
    for (name, text) in &files {
        save(&args.output.join(name), text)?;
    }
    let mut summary = String::new();
    for (label, rounds) in [("encryption", encryption), ("decryption", decryption)] {
        let sizes = rounds
            .circuits()
            .map(|circuit| circuit.gate_count().to_string())
            .join(" ");
        summary += &format!("{label}: {} gates ({sizes})\n", rounds.gate_count());
    }
    let folder = printable(&shlex::try_quote(&folder.to_string())?);
    print(&format!(
        "{summary}`make -C {folder} check` builds libserpent.a and runs its self-test\n"
    ))?;
    Ok(Exit::Done)
}

fn is_generated(file: &[u8]) -> bool {
    String::from_utf8_lossy(file)
        .lines()
        .next()
        .is_some_and(|line| line.contains("Generated by: gatesmith serpent"))
}
