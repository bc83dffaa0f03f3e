//! Serpent, generated on the spot.
//!
//! Each target is built as `gatesmith serpent` would write it. There a variant chooses the circuits of single blocks, while
//! vector code for many blocks always takes the smallest. So that gates can be set against speed in bulk too, each variant
//! is also built once with nothing but its own circuits.

use anyhow::{Context, Result, ensure};
use gatesmith_emit::Machine;
use gatesmith_sboxes::{Outcome, Problem, Verified};
use gatesmith_serpent::{
    ByteOrder, Direction, Language, Layout, Library, Platform, Pool, Rounds, Target,
};
use rayon::prelude::*;

use super::{Design, Entry, Group, Prediction, embedded};
use crate::cipher::Cipher;
use crate::contest::Contest;
use crate::host;
use crate::report::plain_depth;

pub(super) fn entries(contest: &Contest) -> Result<Vec<Entry>> {
    for &target in &contest.targets {
        ensure!(
            host::runs(target),
            "this processor cannot run the target {target}"
        );
    }
    let mut targets = Target::ALL.to_vec();
    targets.retain(|target| {
        host::runs(*target) && (contest.targets.is_empty() || contest.targets.contains(target))
    });

    let choices: Vec<_> = contest
        .circuits
        .iter()
        .flat_map(|circuits| {
            contest
                .variants
                .iter()
                .map(move |variant| (circuits, variant))
        })
        .collect();
    let entries = choices
        .into_par_iter()
        .map(|(circuits, (variant_name, variant))| {
            let choose = |direction| {
                circuits
                    .pool
                    .choose(direction, *variant)
                    .context(contest.machine.name.clone())
            };
            let library = Library {
                encryption: choose(Direction::Encrypt)?,
                decryption: choose(Direction::Decrypt)?,
                order: ByteOrder::Nessie,
                prefix: "serpent",
                command: "gatesmith bench",
            };
            let mut name = variant_name.clone();
            name.extend(circuits.name.iter().map(|file| format!(", {file}")));
            let is_last = contest
                .variants
                .last()
                .is_some_and(|(last, _)| last == variant_name);
            let mut entries = Vec::new();
            for (target, language) in builds(&targets, contest.quick, is_last) {
                let platform = Platform {
                    target,
                    language,
                    layout: Layout::Bits,
                    pool: circuits.pool,
                };
                let scalar = matches!(target, Target::Portable | Target::Scalar).then(|| {
                    let lowered = contest.machine.lower(&library.encryption.program()).ok();
                    prediction(
                        &library.encryption,
                        lowered.map(|lowered| lowered.schedule().cycles.into()),
                    )
                });
                let design = Design {
                    chained: scalar.clone(),
                    bulk: scalar,
                };
                entries.push(Entry {
                    design,
                    ..entry(&library, &platform, &name)?
                });
            }
            entries.extend(on_own_circuits(&library, &targets, contest.machine, &name)?);
            Ok(entries)
        });
    Ok(entries.collect::<Result<Vec<_>>>()?.concat())
}

/// The language that `gatesmith serpent` takes by default.
fn usual_language(target: Target) -> Language {
    if host::ASSEMBLES && target.has_assembly() {
        Language::Assembly
    } else {
        Language::C
    }
}

/// The library of every x86 path adds only the choice among them, so it is built once. A quick run also has only one
/// language, and the vector targets in only one variant.
fn builds(targets: &[Target], quick: bool, is_last_variant: bool) -> Vec<(Target, Language)> {
    let mut builds = Vec::new();
    for &target in targets {
        let once = target == Target::X86_64
            || quick && !matches!(target, Target::Portable | Target::Scalar);
        if is_last_variant || !once {
            let also_in_c = !quick && !once && usual_language(target) != Language::C;
            builds.extend(also_in_c.then_some((target, Language::C)));
            builds.push((target, usual_language(target)));
        }
    }
    builds
}

fn entry<'a>(library: &Library<'a>, platform: &Platform<'a>, variant: &str) -> Result<Entry> {
    let mut files = library.files_for(platform)?;
    files.retain(|(name, _)| name.starts_with("serpent"));
    files.push(embedded!("adapters/generated.c"));
    let language = if platform.language == Language::C {
        "C"
    } else {
        "asm"
    };
    let name = format!("generated {} {language}, {variant}", platform.target);
    Ok(Entry {
        cipher: Some(Cipher::Serpent),
        portable_c: platform.target == Target::Portable,
        ..Entry::new(name, Group::Generated, files)
    })
}

fn prediction(rounds: &Rounds, predicted: Option<f64>) -> Prediction {
    Prediction {
        gates: Some(rounds.gate_count()),
        depth: Some(rounds.circuits().into_iter().map(plain_depth).sum()),
        predicted,
    }
}

/// Vector code on the library's own circuits, with a word in each lane as the models have it. It is for the widest target
/// that the machine has a model of, or else for the widest.
fn on_own_circuits(
    library: &Library,
    targets: &[Target],
    machine: &Machine,
    variant: &str,
) -> Result<Option<Entry>> {
    let model = |target: Target| Machine::named(&format!("{}-{target}", machine.name)).ok();
    let vectors = [Target::Sse2, Target::Avx2, Target::Avx512, Target::Neon].into_iter();
    let Some(target) = vectors
        .filter(|target| targets.contains(target))
        .max_by_key(|&target| model(target).is_some())
    else {
        return Ok(None);
    };
    let result = |circuit: &Verified| {
        let mut outcome = Outcome::new(None, Problem::new(circuit.sbox()));
        outcome.circuit = Some(circuit.clone());
        outcome
    };
    let results = [library.encryption, library.decryption]
        .map(|rounds| rounds.circuits().map(result))
        .concat();
    let pool = &Pool::new(&results)?;
    let platform = Platform {
        target,
        language: usual_language(target),
        layout: Layout::Words,
        pool,
    };
    // Several vectors of blocks hide each other's latency, which leaves the busiest port as the limit.
    let predicted = model(target).and_then(|model| {
        let bound = model
            .lower(&library.encryption.program())
            .ok()?
            .resource_bound();
        Some(f64::from(bound.cycles) / f64::from(model.lanes))
    });
    let design = Design {
        chained: None,
        bulk: Some(prediction(&library.encryption, predicted)),
    };
    Ok(Some(Entry {
        design,
        ..entry(library, &platform, &format!("all on {variant}"))?
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_run_has_each_target_in_each_language() {
        use Language::{Assembly, C};
        use Target::{Avx2, Portable, X86_64};
        let builds =
            |quick, is_last_variant| builds(&[Portable, X86_64, Avx2], quick, is_last_variant);
        assert_eq!(
            builds(false, false),
            [(Portable, C), (Avx2, C), (Avx2, Assembly)]
        );
        assert_eq!(
            builds(false, true),
            [
                (Portable, C),
                (X86_64, Assembly),
                (Avx2, C),
                (Avx2, Assembly)
            ]
        );
        assert_eq!(builds(true, false), [(Portable, C)]);
        assert_eq!(
            builds(true, true),
            [(Portable, C), (X86_64, Assembly), (Avx2, Assembly)]
        );
    }
}
