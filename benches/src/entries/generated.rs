//! Serpent, generated on the spot.

use anyhow::{Context, Result};
use gatesmith_serpent::{ByteOrder, Direction, Library};

use super::{Design, Entry, Group, Prediction, embedded};
use crate::cipher::Cipher;
use crate::contest::Contest;
use crate::report::plain_depth;

pub(super) fn entries(contest: &Contest) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for circuits in &contest.circuits {
        for (variant_name, variant) in &contest.variants {
            let choose = |direction| {
                circuits
                    .pool
                    .choose(direction, *variant)
                    .context(contest.machine.name.clone())
            };
            let (encryption, decryption) =
                (choose(Direction::Encrypt)?, choose(Direction::Decrypt)?);
            let library = Library {
                encryption,
                decryption,
                order: ByteOrder::Nessie,
                prefix: "serpent",
                command: "gatesmith bench",
            };
            let files = library
                .files()?
                .into_iter()
                .filter(|(name, _)| name.starts_with("serpent"));
            let files = files
                .map(|(name, text)| (name.into(), text))
                .chain([embedded!("adapters/generated.c")]);
            let chained = Prediction {
                gates: Some(encryption.gate_count()),
                depth: Some(encryption.circuits().into_iter().map(plain_depth).sum()),
                predicted: contest
                    .machine
                    .lower(&encryption.program())
                    .ok()
                    .map(|lowered| lowered.schedule().cycles.into()),
            };
            let mut name = format!("generated portable C, {variant_name}");
            name.extend(circuits.name.iter().map(|file| format!(", {file}")));
            entries.push(Entry {
                cipher: Some(Cipher::Serpent),
                portable_c: true,
                design: Some(Design {
                    bulk: chained.clone(),
                    chained,
                }),
                ..Entry::new(name, Group::Generated, files.collect())
            });
        }
    }
    Ok(entries)
}
