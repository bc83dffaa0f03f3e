//! How fast is it?
//!
//! A [`Contest`] builds generated Serpent, the other AES finalists and the installed libraries, checks each against
//! known answers, and times them in turns by the [methods](Method) of the papers. The result is a [`Report`].
//!
//! Each contestant is a small C program, run in a process of its own: see `c/harness/worker.c`. It only measures.
//! Judging answers, statistics and rankings are done here.
//!
//! This times portable Serpent against the other finalists. It needs a C compiler.
//!
//! ```no_run
//! use gatesmith_benches::{Circuits, Contest, Group, Method, Observer, closest_machine};
//! use gatesmith_serpent::{Pool, Target, Variant};
//!
//! struct Quiet;
//! impl Observer for Quiet {
//!     fn progress(&self, _stage: &str, _done: usize, _total: usize) {}
//!     fn interrupted(&self) -> bool { false }
//! }
//!
//! let pool = Pool::shipped()?;
//! let contest = Contest {
//!     quick: true,
//!     methods: vec![Method::AokiLipmaa],
//!     compilers: vec!["cc -O2".into()],
//!     groups: vec![Group::Generated, Group::Finalists],
//!     references: Vec::new(),
//!     circuits: vec![Circuits { name: None, pool: &pool }],
//!     variants: vec![("gates".into(), Variant::Gates)],
//!     targets: vec![Target::Portable],
//!     machine: closest_machine(),
//!     cpu: None,
//! };
//! print!("{}", contest.run(&Quiet)?.csv());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod cipher;
mod compiler;
mod contest;
mod contestant;
mod entries;
mod host;
mod method;
mod report;
mod statistics;
#[cfg(test)]
mod tests;
mod worker;

pub use contest::{Circuits, Contest, Observer};
pub use entries::Group;
pub use host::closest_machine;
pub use method::Method;
pub use report::{Report, Table};
