//! What is Serpent?
//!
//! [`Reference`] is the cipher by table look-up, as plain as can be. A [`Pool`] holds circuits for its S-boxes, and
//! chooses among them the [`Rounds`] of each direction, which give a program to schedule. A [`Library`] prints those
//! programs as C or assembly for a [`Target`].
//! The other [finalists](Finalist) are here as programs too, for comparison.
//!
//! ```
//! use gatesmith_serpent::{ByteOrder, Reference};
//!
//! let cipher = Reference::new(b"sixteen byte key", ByteOrder::Nessie).unwrap();
//! assert_eq!(&cipher.decrypt(cipher.encrypt(*b"a block of text.")), b"a block of text.");
//! ```
//!
//! The files of a portable library, from the catalogue's smallest circuits:
//!
//! ```
//! use gatesmith_serpent::{ByteOrder, Direction, Library, Pool, Variant};
//!
//! let pool = Pool::shipped()?;
//! let library = Library {
//!     encryption: pool.choose(Direction::Encrypt, Variant::Gates)?,
//!     decryption: pool.choose(Direction::Decrypt, Variant::Gates)?,
//!     order: ByteOrder::Nessie,
//!     prefix: "mine",
//!     command: "my build script",
//! };
//! let files = library.files()?;
//! assert!(files.iter().any(|(name, text)| *name == "serpent.h" && text.contains("mine_set_key")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod choose;
mod finalists;
mod key_schedule;
mod keys;
mod layout;
mod library;
mod linear;
mod order;
mod pool;
mod reference;
mod rounds;
mod sliced;
mod target;
mod tune;
mod vector;

pub use choose::Variant;
pub use finalists::Finalist;
pub use key_schedule::key_schedule;
pub use layout::Layout;
pub use library::{Library, LibraryError, Platform, PrefixError};
pub use order::ByteOrder;
pub use pool::{Pool, PoolError};
pub use reference::Reference;
pub use rounds::{Direction, Rounds};
pub use target::{Language, Target};
pub use tune::{Timing, TimingError, time_libraries};

const ROUNDS: usize = 32;
/// The words of all round keys.
const KEY_WORDS: usize = 4 * (ROUNDS + 1);
/// The fractional part of the golden ratio, which the key schedule mixes in.
const PHI: u32 = 0x9e37_79b9;
