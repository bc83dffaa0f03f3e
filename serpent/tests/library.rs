//! Generated libraries, compiled and run against the reference, RustCrypto's Serpent and the public files.

#[path = "../../emit/tests/support/outside.rs"]
mod outside;
#[path = "support/records.rs"]
mod records;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use gatesmith_emit::Machine;
use gatesmith_sboxes::{Catalogue, Outcome};
use gatesmith_serpent::{ByteOrder, Direction, Library, Pool, Reference, Variant};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustcrypto_serpent::Serpent;
use rustcrypto_serpent::cipher::{BlockCipherEncrypt, KeyInit};
use tempfile::TempDir;

/// One line for the driver, and what it must answer.
struct Case {
    line: String,
    answer: String,
}

fn case(mode: char, times: u32, [key, iv, text, answer]: [&[u8]; 4]) -> Case {
    let [key, iv, text, answer] = [key, iv, text, answer].map(hex::encode);
    Case {
        line: format!("{mode} {times} x{key} x{iv} x{text}\n"),
        answer,
    }
}

fn both_ways(key: &[u8], plain: &[u8], cipher: &[u8]) -> [Case; 2] {
    [
        case('e', 1, [key, &[], plain, cipher]),
        case('d', 1, [key, &[], cipher, plain]),
    ]
}

/// A library made by its own Makefile.
struct Built {
    folder: TempDir,
    compiler: &'static str,
    order: ByteOrder,
}

impl Built {
    fn new(
        pool: &Pool,
        variant: Variant,
        order: ByteOrder,
        compiler: &'static str,
    ) -> Option<Built> {
        outside::tool(compiler)?;
        let [encryption, decryption] =
            [Direction::Encrypt, Direction::Decrypt].map(|d| pool.choose(d, variant).unwrap());
        let library = Library {
            encryption,
            decryption,
            order,
            prefix: "serpent",
            command: "a test",
        };
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in library.files().unwrap() {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let settings = [
            format!("CC={compiler}"),
            format!("CFLAGS=-O2 {}", outside::STRICT_C.join(" ")),
        ];
        outside::output(
            outside::tool("make")?
                .arg("-C")
                .arg(folder.path())
                .args(settings),
        );
        Some(Built {
            folder,
            compiler,
            order,
        })
    }

    /// Links one of the test's C programs with the library.
    fn link(&self, program: &str) -> std::path::PathBuf {
        let source =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/support/{program}.c"));
        let mut compiler = Command::new(self.compiler);
        compiler
            .current_dir(&self.folder)
            .args(["-O1", "-I."])
            .arg(source)
            .args(["libserpent.a", "-o", program]);
        outside::output(&mut compiler);
        self.folder.path().join(program)
    }

    fn check(&self, cases: &[Case]) {
        let input = self.folder.path().join("cases");
        fs::write(
            &input,
            cases
                .iter()
                .map(|case| case.line.as_str())
                .collect::<String>(),
        )
        .unwrap();
        let answers =
            outside::output(Command::new(self.link("driver")).stdin(File::open(input).unwrap()));
        assert_eq!(answers.lines().count(), cases.len());
        for (case, answer) in cases.iter().zip(answers.lines()) {
            assert_eq!(answer, case.answer, "{} order: {}", self.order, case.line);
        }
    }

    /// Random keys of every length, zero to three blocks, and a key that is too long.
    fn check_against_the_reference(&self) {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
        let mut cases = vec![case('e', 1, [&[0; 33], &[], &[0; 16], &[]])];
        for (length, blocks) in
            (0..=32).flat_map(|length| (0..4).map(move |blocks| (length, blocks)))
        {
            let key: Vec<u8> = (0..length).map(|_| rng.random()).collect();
            let plain: Vec<[u8; 16]> = (0..blocks).map(|_| rng.random()).collect();
            let reference = Reference::new(&key, self.order).unwrap();
            let cipher: Vec<_> = plain
                .iter()
                .map(|&block| reference.encrypt(block))
                .collect();
            cases.extend(both_ways(&key, &plain.concat(), &cipher.concat()));
        }
        self.check(&cases);
    }
}

/// Every single-step record of the public files, turned into `order` where it is in the other: key, plaintext, ciphertext.
fn known_answers(vectors: &Path, order: ByteOrder) -> Vec<[Vec<u8>; 3]> {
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
            let fields = [record.key(), record.plain(), record.cipher()];
            answers.push(fields.map(|bytes| {
                if reversed {
                    bytes.into_iter().rev().collect()
                } else {
                    bytes
                }
            }));
        }
    }
    answers
}

#[test]
fn the_reference_agrees_with_rustcrypto() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for length in (16..=32).cycle().take(170) {
        let (key, plain): ([u8; 32], [u8; 16]) = rng.random();
        let mut theirs = plain.into();
        Serpent::new_from_slice(&key[..length])
            .unwrap()
            .encrypt_block(&mut theirs);
        let ours = Reference::new(&key[..length], ByteOrder::Nessie).unwrap();
        assert_eq!(ours.encrypt(plain)[..], theirs[..]);
        assert_eq!(ours.decrypt(theirs.into()), plain);

        let reversed: Vec<u8> = key[..length].iter().rev().copied().collect();
        let turn = |block: [u8; 16]| u128::from_le_bytes(block).to_be_bytes();
        let tnepres = Reference::new(&reversed, ByteOrder::Submission).unwrap();
        assert_eq!(tnepres.encrypt(turn(plain)), turn(theirs.into()));
    }
    assert!(Reference::new(&[0; 33], ByteOrder::Nessie).is_none());
}

#[test]
fn the_reference_passes_the_public_files() {
    let Some(vectors) = outside::vectors() else {
        return;
    };
    for [key, plain, cipher] in known_answers(&vectors, ByteOrder::Nessie) {
        let reference = Reference::new(&key, ByteOrder::Nessie).unwrap();
        let ours: Vec<_> = plain
            .as_chunks()
            .0
            .iter()
            .map(|&block| reference.encrypt(block))
            .collect();
        assert_eq!(ours.concat(), cipher);
    }
}

#[test]
fn every_variant_is_right_under_both_compilers_and_in_both_orders() {
    let (pool, vectors) = (Pool::shipped().unwrap(), outside::vectors());
    let best = Variant::Best(Machine::named("zen3").unwrap());
    let orders = [ByteOrder::Nessie, ByteOrder::Submission];
    for (variant, compilers) in [
        (Variant::Gates, ["gcc", "clang"]),
        (Variant::Latency, ["clang", "gcc"]),
        (best, ["gcc", "clang"]),
    ] {
        for (order, compiler) in orders.into_iter().zip(compilers) {
            let Some(built) = Built::new(&pool, variant, order, compiler) else {
                continue;
            };
            built.check_against_the_reference();
            if let Some(vectors) = &vectors {
                let answers = known_answers(vectors, order);
                let cases = answers
                    .iter()
                    .flat_map(|[key, plain, cipher]| both_ways(key, plain, cipher));
                built.check(&cases.collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn iterated_and_monte_carlo_records_pass() {
    let Some(vectors) = outside::vectors().map(|folder| folder.join("serpent")) else {
        return;
    };
    let pool = Pool::shipped().unwrap();
    let Some(built) = Built::new(&pool, Variant::Latency, ByteOrder::Nessie, "cc") else {
        return;
    };
    let mut cases = Vec::new();
    for (bits, count) in [(128, 1028), (192, 1156), (256, 1284)] {
        for record in records::read(
            &vectors.join(format!("nessie/Serpent-{bits}-128.verified.test-vectors")),
            count,
        ) {
            let last = record.get(&["iterated 1000 times"]);
            cases.extend(
                last.map(|last| case('e', 1000, [&record.key(), &[], &record.plain(), &last])),
            );
        }
    }
    assert!(cases.len() > 1700);
    built.check(&cases);

    let Some(built) = Built::new(&pool, Variant::Latency, ByteOrder::Submission, "cc") else {
        return;
    };
    for (file, mode) in [
        ("ecb_e_m", 'e'),
        ("ecb_d_m", 'd'),
        ("cbc_e_m", 'E'),
        ("cbc_d_m", 'D'),
    ] {
        let to_case = |record: &records::Record| {
            let (from, to) = if file.contains("_e_") {
                (record.plain(), record.cipher())
            } else {
                (record.cipher(), record.plain())
            };
            case(
                mode,
                10_000,
                [
                    &record.key(),
                    &record.get(&["iv"]).unwrap_or_default(),
                    &from,
                    &to,
                ],
            )
        };
        let records = records::read(&vectors.join(format!("aes-submission/{file}.txt")), 1200);
        built.check(&records.iter().map(to_case).collect::<Vec<_>>());
    }
}

#[test]
fn circuits_with_other_gates_and_free_nots_make_a_right_library() {
    let kinds: [fn(&Outcome) -> bool; 2] = [
        |result| result.problem.free_not,
        |result| result.problem.gates.contains(gatesmith_sboxes::Op::Lut3),
    ];
    for kind in kinds {
        let is_serpent = |result: &&Outcome| Pool::new(std::slice::from_ref(result)).is_ok();
        let results: Vec<_> = Catalogue::shipped()
            .entries()
            .iter()
            .filter(is_serpent)
            .filter(|r| kind(r))
            .cloned()
            .collect();
        let pool = Pool::new(&results).unwrap();
        assert!(pool.filled_in().is_empty());
        if let Some(built) = Built::new(&pool, Variant::Latency, ByteOrder::Nessie, "cc") {
            built.check_against_the_reference();
        }
    }
}

#[test]
fn no_branch_or_address_depends_on_a_secret() {
    let Some(mut valgrind) = outside::tool("valgrind") else {
        return;
    };
    if let Some(built) = Built::new(
        &Pool::shipped().unwrap(),
        Variant::Latency,
        ByteOrder::Nessie,
        "gcc",
    ) {
        outside::output(
            valgrind
                .args(["-q", "--error-exitcode=1"])
                .arg(built.link("secrets")),
        );
    }
}
