//! MARS, RC6, Rijndael and Twofish.

use gatesmith_emit::{Machine, Program};
use gatesmith_serpent::{Finalist, Pool, Variant};

use super::{Design, Entry, Group, Prediction, embedded};
use crate::cipher::Cipher;

const RIVALS: [Cipher; 4] = [Cipher::Mars, Cipher::Rc6, Cipher::Rijndael, Cipher::Twofish];

pub(super) fn entries(machine: &Machine) -> Vec<Entry> {
    let entry = |cipher| Entry {
        design: design(&program(cipher), machine),
        ..in_c(cipher)
    };
    RIVALS.map(entry).into()
}

/// Its encryption under a 128-bit key.
fn program(cipher: Cipher) -> Program {
    let finalist = Finalist::named(cipher.title()).expect("a program for each finalist");
    let pool = Pool::shipped().expect("the catalogue has Serpent");
    finalist
        .program(&pool, Variant::Gates)
        .expect("only Serpent's depends on a machine")
}

/// All of these take one block at a time, so the schedule is the prediction for bulk as well.
fn design(program: &Program, machine: &Machine) -> Option<Design> {
    let cycles = machine.lower(program).ok()?.schedule().cycles;
    let chained = Prediction {
        gates: None,
        depth: None,
        predicted: Some(cycles.into()),
    };
    Some(Design {
        bulk: chained.clone(),
        chained,
    })
}

/// The cipher's C as `cipher.h`, with what it includes.
fn headers(cipher: Cipher) -> Vec<(String, String)> {
    let (_, text) = match cipher {
        Cipher::Mars => embedded!("finalists/mars.c"),
        Cipher::Rc6 => embedded!("finalists/rc6.c"),
        Cipher::Rijndael => embedded!("finalists/rijndael.c"),
        Cipher::Twofish => embedded!("finalists/twofish.c"),
        Cipher::Serpent => unreachable!("Serpent is generated"),
    };
    let mut files = vec![("cipher.h".into(), text), embedded!("finalists/words.h")];
    if cipher == Cipher::Mars {
        let program = program(cipher);
        let sbox = program
            .tables()
            .iter()
            .find(|table| table.name == "S")
            .and_then(|table| table.words.as_ref());
        let words: Vec<_> = sbox
            .expect("MARS has its S-box")
            .iter()
            .map(|word| format!("{word:#x},\n"))
            .collect();
        files.push(("mars_sbox.h".into(), words.concat()));
    }
    files
}

pub(crate) fn in_c(cipher: Cipher) -> Entry {
    let files = [headers(cipher), vec![embedded!("adapters/finalist.c")]].concat();
    Entry {
        cipher: Some(cipher),
        portable_c: true,
        ..Entry::new("portable C", Group::Finalists, files)
    }
}
