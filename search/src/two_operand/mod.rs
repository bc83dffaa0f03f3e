//! Turns a circuit into two-operand code: an order for its gates, then a register for each signal.
//!
//! A gate overwrites an operand. If it is that operand's last reader, it is one instruction. If not, it
//! needs a copy first, and a register for the copy.

mod assign;
mod order;
pub(crate) mod reversible;

use gatesmith_sboxes::{BITS, Cost, Gate, MAX_REGISTERS, Op, Problem, Truth};

pub(crate) use order::Order;

/// Signals 4 and 5 are the constants, and gates follow. A set of signals is a `u64`.
const ZERO: usize = BITS;
const ONE: usize = BITS + 1;
const FIRST: usize = BITS + 2;
const SIGNALS: usize = 64;
/// The most gates in a [`Graph`].
pub(crate) const MAX_GATES: usize = SIGNALS - FIRST;
/// Among a signal's readers: the caller, who reads the outputs after every gate.
const CALLER: u64 = 1 << ZERO;

#[derive(Clone, Copy)]
struct Node {
    op: Op,
    /// The operand that the instruction overwrites, and the other one.
    dst: u8,
    src: u8,
    /// Whether `src` may be overwritten instead.
    commutes: bool,
}

/// A circuit, laid out for trying many orders.
pub(crate) struct Graph {
    nodes: [Node; SIGNALS],
    readers: [u64; SIGNALS],
    end: usize,
    outputs: [usize; BITS],
    registers: usize,
}

impl Graph {
    pub fn new(problem: &Problem) -> Self {
        let node = Node {
            op: Op::Not,
            dst: 0,
            src: 0,
            commutes: false,
        };
        Self {
            nodes: [node; SIGNALS],
            readers: [0; SIGNALS],
            end: FIRST,
            outputs: [0; BITS],
            registers: problem.registers.unwrap_or(MAX_REGISTERS),
        }
    }

    /// Takes another circuit of at most [`MAX_GATES`] gates.
    #[inline(always)]
    pub fn load(&mut self, gates: impl Iterator<Item = Gate>, outputs: [usize; BITS]) {
        self.readers[..FIRST].fill(0);
        self.end = FIRST;
        for gate in gates {
            let (op, operands) = (gate.op(), gate.operands());
            // And-not overwrites the operand that it complements, as in SSE2. Machines with three
            // operands can do that too.
            let (src, dst) = (operands[0], operands[operands.len() - 1]);
            let commutes = !matches!(op, Op::Andn | Op::Orn) && src != dst;
            self.nodes[self.end] = Node {
                op,
                dst: dst as u8,
                src: src as u8,
                commutes,
            };
            self.readers[src] |= 1 << self.end;
            self.readers[dst] |= 1 << self.end;
            self.readers[self.end] = 0;
            self.end += 1;
        }
        for output in outputs {
            self.readers[output] |= CALLER;
        }
        self.outputs = outputs;
    }

    /// How many gates read a constant, which two-operand code cannot do.
    pub fn constant_readers(&self) -> u32 {
        ((self.readers[ZERO] | self.readers[ONE]) & !CALLER).count_ones()
    }
}

/// An instruction that makes a constant of any register that is both its operands, with that constant.
fn clearers(problem: &Problem) -> impl Iterator<Item = (Op, Truth)> {
    let same = |op: Op, value: Truth| op.apply([value; 3], 0);
    let ops = problem
        .gates
        .iter()
        .filter(move |&op| same(op, 0) == same(op, !0));
    ops.map(move |op| (op, same(op, 0)))
}

/// Why the problem's registers cannot compute its table, where that is plain.
pub(crate) fn obstacle(problem: &Problem) -> Option<&'static str> {
    let entries = problem.sbox.entries();
    let is_affine = || {
        let sum = |a: usize, b: usize| entries[a] ^ entries[b] ^ entries[a ^ b];
        (0..entries.len()).all(|a| (0..a).all(|b| sum(a, b) == entries[0]))
    };
    // Four registers must tell all sixteen inputs apart at every step, so each is 1 on half of them,
    // and any two are independent. A nonlinear gate of two such is 1 on a quarter or three.
    (problem.registers == Some(BITS) && problem.sbox.inverse().is_some() && !is_affine()).then_some(
        "in 4 registers a nonlinear instruction loses information, so this permutation needs 5",
    )
}

/// Why the search cannot serve the problem, though it may have code.
pub(crate) fn unsupported(problem: &Problem) -> Option<&'static str> {
    let constant = problem
        .sbox
        .outputs()
        .iter()
        .any(|&output| output == 0 || output == !0);
    (problem.cost == Cost::Instructions && constant && clearers(problem).next().is_none())
        .then_some("a constant output in two-operand code needs xor, xnor, andn or orn")
}
