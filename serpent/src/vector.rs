//! The kernels of one vector instruction set, and what its C template needs to know of them.

use gatesmith_emit::Program;
use gatesmith_emit::kernel::{Isa, Kernel, Order};
use minijinja::{Value, context};

use crate::keys::{KeyForm, KeyOrder};
use crate::layout::{Batch, Layout};
use crate::sliced::Sliced;
use crate::{Language, Pool, ROUNDS, Rounds};

/// For a single chain of rounds. Here and below, these windows ran fastest, by a few percent.
pub(crate) fn for_latency(isa: Isa) -> Order {
    let (window, width) = if isa.is_ternary() { (40, 2) } else { (16, 3) };
    Order {
        window,
        width,
        urgent_first: true,
    }
}

/// For independent chains.
fn for_throughput(layout: Layout, linear: bool) -> Order {
    let (window, width) = match layout {
        Layout::Words => (32, 6),
        Layout::Bits if linear => (1, 1),
        Layout::Bytes | Layout::Bits => (12, 3),
    };
    Order {
        window,
        width,
        urgent_first: false,
    }
}

pub(crate) fn compile(name: &str, program: &Program, isa: Isa, order: Order) -> Kernel {
    Kernel::compile(name, program, isa, order).expect("Serpent has only logic and fixed rotations")
}

/// What all of a library's vector code starts from. Each array is by direction.
pub(crate) struct Vectors<'a, 'p> {
    pub pool: &'a Pool<'p>,
    pub prefix: &'a str,
    pub widest: Layout,
    pub language: Language,
    /// The circuits for one group, which is bound by latency like one block. Ternary logic has others, on the same keys.
    pub single: [Rounds<'a>; 2],
    pub ternary: Option<[Rounds<'a>; 2]>,
    pub bulk_keys: [KeyForm; 2],
}

/// The vector code of one instruction set.
pub(crate) struct Code {
    pub isa: Isa,
    pub kernels: Vec<Kernel>,
    /// For the templates in `templates/vector/`.
    pub values: Value,
    /// The bytes of its largest arrays on the stack, and of the frames below them that it wipes.
    pub stack: usize,
}

impl Vectors<'_, '_> {
    pub fn code(&self, isa: Isa) -> Code {
        let name = |rounds: &Rounds, part: &str| {
            format!(
                "{}_{}_{}_{part}",
                self.prefix,
                isa.name(),
                rounds.direction.name()
            )
        };
        let circuits = self
            .ternary
            .filter(|_| isa.is_ternary())
            .unwrap_or(self.single);
        let mut kernels = Vec::from([0, 1].map(|side| {
            let program =
                circuits[side].program_on(&self.single[side].key_form(), KeyOrder::Columns);
            compile(
                &name(&circuits[side], "words1"),
                &program,
                isa,
                for_latency(isa),
            )
        }));
        // A call may end with smaller batches than its first, so each count covers those before it.
        let slots = |kernels: &[Kernel]| kernels.iter().map(Kernel::slots).max();
        let single_slots = slots(&kernels);

        let bulk = [0, 1].map(|side| {
            self.pool.cheapest(
                self.single[side].direction,
                isa,
                Some(&self.bulk_keys[side]),
            )
        });
        let mut batches = Vec::new();
        for batch in Batch::all(isa, self.widest) {
            let both = [0, 1].map(|side| Sliced {
                rounds: bulk[side],
                keys: self.bulk_keys[side],
                batch,
            });
            for sliced in both {
                let name = name(&sliced.rounds, &batch.name());
                kernels.push(compile(
                    &format!("{name}_linear"),
                    &sliced.linear_pass(),
                    isa,
                    for_throughput(batch.layout, true),
                ));
                for first in (0..8).step_by(sliced.rounds_per_pass()) {
                    let (program, repeat) = sliced.rounds_pass(first);
                    let kernel = compile(
                        &format!("{name}_from{first}"),
                        &program,
                        isa,
                        for_throughput(batch.layout, false),
                    );
                    kernels.push(repeat.into_iter().fold(kernel, Kernel::repeated));
                }
            }
            batches.push(context! {
                name => batch.name(),
                groups => batch.groups,
                least => batch.least,
                spread => batch.layout.spread(),
                rounds => both[0].rounds_per_pass(),
                result => both[0].result(),
                slots => slots(&kernels),
            });
        }
        let names: Vec<_> = kernels.iter().map(Kernel::name).collect();
        let vector = 4 * isa.lanes();
        // A compiler may spill more than the allocator did.
        let frames = 384 + vector * if self.language == Language::C { 40 } else { 12 };
        let spread = Batch::all(isa, self.widest)
            .last()
            .map_or(1, |batch| batch.layout.spread());
        let stack = frames
            + vector * slots(&kernels).unwrap_or(0)
            + if spread > 1 { 16 * ROUNDS * spread } else { 0 };
        let values = context! { isa => isa.name(), lanes => isa.lanes(), kernels => names, single_slots, batches, frames };
        Code {
            isa,
            kernels,
            values,
            stack,
        }
    }
}
