//! How fast is it?
//!
//! A [`Contest`] builds generated Serpent, the other AES finalists and the installed libraries, checks each against
//! known answers, and times them in turns by the [methods](Method) of the papers. The result is a [`Report`].
//!
//! Each contestant is a small C program, run in a process of its own: see `c/harness/worker.c`. It only measures.
//! Judging answers, statistics and rankings are done here.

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
