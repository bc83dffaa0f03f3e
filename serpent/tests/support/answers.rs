//! Lines for `driver.c`: from the public files, and from the table-based reference.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::path::Path;

use gatesmith_serpent::{ByteOrder, Reference};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::records::{self, Record};

pub fn line(mode: char, times: usize, fields: [&[u8]; 4]) -> String {
    let [key, iv, text, answer] = fields.map(hex::encode);
    format!("{mode} {times} x{key} x{iv} x{text} x{answer}\n")
}

/// Random keys of every length, zero to three blocks, and a key that is too long.
pub fn from_the_reference(order: ByteOrder) -> Vec<String> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    let mut lines = vec![line('e', 1, [&[0; 33], &[], &[], &[]])];
    for (length, blocks) in (0..=32).flat_map(|length| (0..4).map(move |blocks| (length, blocks))) {
        let key: Vec<u8> = (0..length).map(|_| rng.random()).collect();
        let plain: Vec<[u8; 16]> = (0..blocks).map(|_| rng.random()).collect();
        let reference = Reference::new(&key, order).unwrap();
        let cipher: Vec<_> = plain
            .iter()
            .map(|&block| reference.encrypt(block))
            .collect();
        let (plain, cipher) = (plain.concat(), cipher.concat());
        lines.extend([
            line('e', 1, [&key, &[], &plain, &cipher]),
            line('d', 1, [&key, &[], &cipher, &plain]),
        ]);
    }
    lines
}

/// Every single-step ECB record, turned into `order` where it is in the other: key, plaintext, ciphertext.
pub fn single_steps(vectors: &Path, order: ByteOrder) -> Vec<[Vec<u8>; 3]> {
    let files = [
        ("nessie/Serpent-128-128.verified.test-vectors", 1028),
        ("nessie/Serpent-192-128.verified.test-vectors", 1156),
        ("nessie/Serpent-256-128.verified.test-vectors", 1284),
        ("short-keys/nettle-short-keys.vec", 5),
        ("modes/botan-ecb.vec", 1047),
        ("aes-submission/ecb_vk.txt", 576),
        ("aes-submission/ecb_vt.txt", 384),
        ("aes-submission/ecb_tbl.txt", 1536),
    ];
    let mut answers = Vec::new();
    for (file, count) in files {
        let reversed = file.starts_with("aes") != (order == ByteOrder::Submission);
        for record in records::read(&vectors.join("serpent").join(file), count) {
            let mut fields = [record.key(), record.plain(), record.cipher()];
            if reversed {
                fields.iter_mut().for_each(|bytes| bytes.reverse());
            }
            answers.push(fields);
        }
    }
    answers
}

/// The single steps both ways, some of them on enough copies to reach each layout, and in NESSIE order CTR and XTS.
pub fn from_the_files(vectors: &Path, order: ByteOrder) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, [key, plain, cipher]) in single_steps(vectors, order).iter().enumerate() {
        let wide = number % 8 == 0 && plain.len() == 16;
        let copies = if wide {
            [3, 7, 11, 15, 23, 31, 47, 63, 255][number / 8 % 9]
        } else {
            1
        };
        lines.extend([
            line('w', copies, [key, &[], plain, cipher]),
            line('v', copies, [key, &[], cipher, plain]),
        ]);
    }
    if order == ByteOrder::Nessie {
        let nonce = |record: &Record| record.get(&["nonce"]).unwrap();
        for record in records::read(&vectors.join("serpent/modes/botan-ctr.vec"), 175) {
            let skipped = record
                .text("seek")
                .map_or(0, |bytes| bytes.parse().unwrap());
            lines.push(line(
                'c',
                skipped,
                [
                    &record.key(),
                    &nonce(&record),
                    &record.plain(),
                    &record.cipher(),
                ],
            ));
        }
        for record in records::read(&vectors.join("serpent/modes/botan-xts.vec"), 242) {
            let (key, tweak, plain, cipher) = (
                record.key(),
                nonce(&record),
                record.plain(),
                record.cipher(),
            );
            lines.extend([
                line('x', 1, [&key, &tweak, &plain, &cipher]),
                line('y', 1, [&key, &tweak, &cipher, &plain]),
            ]);
        }
    }
    lines
}

/// NESSIE's 1,000-fold records, or the submission's Monte Carlo records.
pub fn iterated(vectors: &Path, order: ByteOrder) -> Vec<String> {
    let read = |file: String, count| records::read(&vectors.join("serpent").join(file), count);
    let mut lines = Vec::new();
    if order == ByteOrder::Nessie {
        for (bits, count) in [(128, 1028), (192, 1156), (256, 1284)] {
            for record in read(
                format!("nessie/Serpent-{bits}-128.verified.test-vectors"),
                count,
            ) {
                let last = record.get(&["iterated 1000 times"]);
                lines.extend(
                    last.map(|last| line('e', 1000, [&record.key(), &[], &record.plain(), &last])),
                );
            }
        }
        assert!(lines.len() > 1700);
        return lines;
    }
    for (file, mode) in [
        ("ecb_e_m", 'e'),
        ("ecb_d_m", 'd'),
        ("cbc_e_m", 'E'),
        ("cbc_d_m", 'D'),
    ] {
        for record in read(format!("aes-submission/{file}.txt"), 1200) {
            let (from, to) = if file.contains("_e_") {
                (record.plain(), record.cipher())
            } else {
                (record.cipher(), record.plain())
            };
            lines.push(line(
                mode,
                10_000,
                [
                    &record.key(),
                    &record.get(&["iv"]).unwrap_or_default(),
                    &from,
                    &to,
                ],
            ));
        }
    }
    lines
}
