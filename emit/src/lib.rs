//! How does a program become cycles or text?
//!
//! A [`Program`] is straight-line code over 32-bit words. It is made by a [`Builder`] or read from the tiny language, and
//! can be run, printed as [C](c), compiled to a [kernel], or lowered to a [`Machine`] and scheduled. This crate knows no cipher.
//!
//! ```
//! use gatesmith_emit::{Machine, Program};
//!
//! let program: Program = "#begin main (a, b) -> (c)\n c = rotl(mul(a, b), 5)\n#end main".parse()?;
//! assert_eq!(program.run(&[2, 3], &[])?, [6 << 5]);
//! assert_eq!(Machine::named("clapp-4")?.lower(&program)?.schedule().cycles, 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod c;
mod circuit;
mod ir;
pub mod kernel;
pub mod lang;
mod machine;
mod passes;
mod schedule;
mod template;
mod text;
mod viewer;

pub use ir::{Builder, Instruction, Op, Operand, Program, RunError, Table};
pub use machine::{LowerError, Machine, MachineError, Timing};
pub use passes::balance_xors;
pub use schedule::{CriticalPath, Lowered, Report, ResourceBound, Schedule, ScheduleError, Slot};
pub use template::render;
pub use text::{TextError, read_word};
pub use viewer::{Curve, Page, PageError};
