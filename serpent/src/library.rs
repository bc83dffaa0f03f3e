//! The files of a generated library. The fixed code is in `templates/`.

use gatesmith_emit::{c, render};
use minijinja::{Value, context};

use crate::{ByteOrder, Direction, KEY_WORDS, Reference, Rounds, key_schedule};

const TEMPLATES: [(&str, &str); 4] = [
    ("serpent.h", include_str!("../templates/serpent.h.j2")),
    ("serpent.c", include_str!("../templates/serpent.c.j2")),
    ("self_test.c", include_str!("../templates/self_test.c.j2")),
    ("Makefile", include_str!("../templates/Makefile.j2")),
];

/// The key lengths of the self-test: the three standard ones, and two that end inside a word.
const TEST_KEY_LENGTHS: [u8; 5] = [16, 24, 32, 5, 31];

/// A portable, constant-time C99 library.
#[derive(Clone, Copy, Debug)]
pub struct Library<'a> {
    /// The circuits of encryption and of the key schedule.
    pub encryption: Rounds<'a>,
    /// The circuits of decryption.
    pub decryption: Rounds<'a>,
    /// The byte order of its keys and blocks.
    pub order: ByteOrder,
    /// What its names begin with, before an underscore.
    pub prefix: &'a str,
    /// The command that makes it, with which each file opens.
    pub command: &'a str,
}

/// A prefix that cannot begin a name in C.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the prefix {0:?} must be a letter followed by letters, digits and underscores")]
pub struct PrefixError(String);

impl Library<'_> {
    /// The name and the text of each file. The same library always gives the same bytes.
    ///
    /// # Panics
    /// If `encryption` or `decryption` is of the other direction.
    pub fn files(&self) -> Result<Vec<(&'static str, String)>, PrefixError> {
        assert_eq!(self.decryption.direction, Direction::Decrypt);
        if !c::is_identifier(self.prefix) {
            return Err(PrefixError(self.prefix.into()));
        }
        let prefix = self.prefix.trim_end_matches('_');
        let both = [self.encryption, self.decryption];
        let readers = if self.encryption.shares_keys_with(&self.decryption) {
            &both[..1]
        } else {
            &both
        };
        let values = context! {
            command => c::comment_text(self.command),
            prefix,
            guard => prefix.to_uppercase() + "_H",
            order => self.order.to_string(),
            position => self.order.position_in_c(),
            key_words => readers.len() * KEY_WORDS,
            decryption_offset => (readers.len() - 1) * KEY_WORDS,
            expand_key => c::body(&key_schedule(&self.encryption, readers), "key", "K"),
            encrypt => c::body(&self.encryption.program(), "x", "x"),
            decrypt => c::body(&self.decryption.program(), "x", "x"),
            tests => TEST_KEY_LENGTHS.map(|length| self.known_answer(length)),
        };
        Ok(TEMPLATES
            .map(|(name, template)| (name, render(name, template, &values)))
            .into())
    }

    /// What the reference makes of the bytes 0x80, 0x81 ... under the key 0, 1 ...
    fn known_answer(&self, key_length: u8) -> Value {
        let key: Vec<u8> = (0..key_length).collect();
        let cipher = Reference::new(&key, self.order).expect("a key of at most 32 bytes");
        let block = cipher.encrypt(std::array::from_fn(|position| 0x80 + position as u8));
        context! { key_length, block => block.map(|byte| format!("{byte:#04x}")).join(", ") }
    }
}
