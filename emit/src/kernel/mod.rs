//! Programs as functions of a real instruction set.
//!
//! A [`Kernel`] is `void name(vector *x, const uint32_t *k)`. It runs its program in every 32-bit lane, reading the inputs
//! from `x[0]`, `x[1]` ... and writing the outputs over them. `k` holds the program's open tables, one after the other in the
//! order of their declaration, and their words go to all lanes. Values that do not fit in registers go further up `x` and
//! never on the stack, so the caller knows what to wipe.
//!
//! The scalar instruction sets take any program. The vector ones take no multiplication, and no count or index that varies.
//! An index is not checked against the length of its table.
//!
//! ```
//! use gatesmith_emit::kernel::{Isa, Kernel, Order, assembly};
//!
//! let program = "#begin main (a, b) -> (c)\n c = rotl(xor(a, b), 8)\n#end main".parse()?;
//! let kernel = Kernel::compile("mix", &program, Isa::Avx2, Order::SOURCE)?;
//! assert!(assembly(&[kernel]).unwrap().contains("vpshufb"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aarch64;
mod allocate;
mod check;
mod compact;
mod events;
mod intrinsics;
mod isa;
mod order;
mod scalar;
mod select;
mod ternary;
mod text;
mod x86;

pub use isa::Isa;
pub use order::Order;
pub use select::{Size, size};
pub use text::{assembly, intrinsics};

use crate::c::is_identifier;
use crate::ir::{Op, Program, Table};

/// Why a program cannot be a kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum KernelError {
    #[error("{0:?} cannot name a function")]
    Name(String),
    #[error("vectors cannot multiply, or take a count or an index that varies, as this `{0}` does")]
    Unsupported(Op),
}

/// Somewhere that a value can be read from, other than a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Place {
    /// `x[n]`
    Slot(usize),
    /// `k[n]`
    Table(u32),
    Const(u32),
    /// The byte shuffle that rotates each lane left by so many bits.
    Shuffle(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Register(usize),
    Place(Place),
    /// The word of one of the program's tables that a register selects.
    Indexed {
        table: u32,
        register: usize,
    },
    /// A count or a truth table inside the instruction.
    Immediate(u32),
}

/// One machine instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Load {
        to: usize,
        from: Place,
    },
    Store {
        slot: usize,
        from: usize,
    },
    Compute {
        op: Op,
        to: usize,
        from: Vec<Source>,
    },
}

/// A loop around a kernel's program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// How often the program runs.
    pub times: u16,
    /// How many vectors further along `x` each run is.
    pub slots: u8,
    /// How many words further along `k`.
    pub words: u8,
}

/// A program with its instructions selected and ordered, and its registers allocated and checked.
#[derive(Clone, Debug)]
pub struct Kernel {
    name: String,
    isa: Isa,
    steps: Vec<Step>,
    tables: Vec<Table>,
    reserved: scalar::Reserved,
    repeat: Option<Repeat>,
}

impl Kernel {
    /// Compiles a program. The result depends on nothing but the arguments.
    pub fn compile(
        name: &str,
        program: &Program,
        isa: Isa,
        order: Order,
    ) -> Result<Kernel, KernelError> {
        if !is_identifier(name) {
            return Err(KernelError::Name(name.into()));
        }
        let program = select::select(program, isa)?;
        let reserved = scalar::Reserved::by(&program);
        let registers = isa.registers() - reserved.count();
        let kernel = Kernel {
            name: name.into(),
            isa,
            steps: allocate::allocate(&program, &order.apply(&program), isa, registers),
            tables: program.tables().to_vec(),
            reserved,
            repeat: None,
        };
        if let Err(fault) = check::check(&kernel, &program) {
            panic!("the register allocator is at fault in {name}: {fault}");
        }
        Ok(kernel)
    }

    /// The same in a loop. A run leaves alone each `x[n]` whose output is its input, and spills above all inputs.
    ///
    /// # Panics
    /// If the kernel is scalar, or is to run no times.
    pub fn repeated(self, repeat: Repeat) -> Kernel {
        assert!(self.isa.lanes() > 1 && repeat.times > 0);
        Kernel {
            repeat: Some(repeat),
            ..self
        }
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How much of `x` it reads or writes. Vector kernels need `x` aligned to a vector.
    pub fn slots(&self) -> usize {
        let slots = self.places().filter_map(|place| match place {
            Place::Slot(slot) => Some(slot + 1),
            _ => None,
        });
        let travel = self.repeat.map_or(0, |repeat| {
            usize::from(repeat.times - 1) * usize::from(repeat.slots)
        });
        slots.max().map_or(0, |slots| slots + travel)
    }

    /// Every place that it reads or writes.
    fn places(&self) -> impl Iterator<Item = Place> + '_ {
        self.steps.iter().filter_map(|step| match step {
            Step::Load { from, .. } => Some(*from),
            Step::Store { slot, .. } => Some(Place::Slot(*slot)),
            Step::Compute { from, .. } => from.iter().find_map(|source| match source {
                Source::Place(place) => Some(*place),
                _ => None,
            }),
        })
    }

    /// One more than the highest register that it writes.
    fn registers(&self) -> usize {
        let written = self.steps.iter().map(|step| match step {
            Step::Load { to, .. } | Step::Compute { to, .. } => to + 1,
            Step::Store { .. } => 0,
        });
        written.max().unwrap_or(0)
    }
}

/// Where a table starts, in words: in `k` if it is open, and otherwise among the kernel's own tables.
fn table_start(tables: &[Table], number: u32) -> u32 {
    let is_open = tables[number as usize].words.is_none();
    let before = tables[..number as usize].iter();
    before
        .filter(|table| table.words.is_none() == is_open)
        .map(|table| table.len)
        .sum()
}

impl Place {
    /// The first four words of a constant or a shuffle. The rest repeat them.
    fn words(self) -> Option<[u32; 4]> {
        match self {
            Place::Const(word) => Some([word; 4]),
            Place::Shuffle(bits) => Some(
                [0, 1, 2, 3].map(|lane| 0x0302_0100_u32.rotate_left(bits) + lane * 0x0404_0404),
            ),
            Place::Slot(_) | Place::Table(_) => None,
        }
    }

    /// The assembler's label of a constant or a shuffle.
    fn label(self) -> String {
        match self {
            Place::Const(word) => format!(".Lword_{word:08x}"),
            Place::Shuffle(bits) => format!(".Lrotate_{bits}"),
            Place::Slot(_) | Place::Table(_) => unreachable!("reached through a pointer"),
        }
    }
}
