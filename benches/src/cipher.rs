//! The five finalists.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cipher {
    Serpent,
    Mars,
    Rc6,
    Rijndael,
    Twofish,
}

impl Cipher {
    pub const ALL: [Cipher; 5] = [
        Cipher::Serpent,
        Cipher::Mars,
        Cipher::Rc6,
        Cipher::Rijndael,
        Cipher::Twofish,
    ];

    /// As its authors write it.
    pub fn title(self) -> &'static str {
        match self {
            Cipher::Serpent => "Serpent",
            Cipher::Mars => "MARS",
            Cipher::Rc6 => "RC6",
            Cipher::Rijndael => "Rijndael",
            Cipher::Twofish => "Twofish",
        }
    }

    pub fn named(name: &str) -> Option<Cipher> {
        Cipher::ALL
            .into_iter()
            .find(|cipher| cipher.title().eq_ignore_ascii_case(name))
    }
}
