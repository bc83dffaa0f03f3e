//! The operations, and what each one means.

/// What an operand position accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    /// A value or a constant.
    Word,
    /// A constant no greater than this.
    Const(u32),
    /// The name of a table.
    Table,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident $name:literal [$($slot:expr),*],)*) => {
        /// An operation on 32-bit words. Arithmetic wraps; shift and rotation counts are taken modulo 32.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Op { $($(#[$doc])* $variant,)* }

        impl Op {
            /// Every operation.
            pub const ALL: &[Op] = &[$(Op::$variant,)*];

            /// Its name in programs and machine files.
            pub fn name(self) -> &'static str {
                match self { $(Op::$variant => $name,)* }
            }

            pub(crate) fn slots(self) -> &'static [Slot] {
                use Slot::*;
                match self { $(Op::$variant => &[$($slot),*],)* }
            }
        }
    };
}

operations! {
    /// `a & b`
    And "and" [Word, Word],
    /// `a | b`
    Or "or" [Word, Word],
    /// `a ^ b`
    Xor "xor" [Word, Word],
    /// `~a`
    Not "not" [Word],
    /// `a & ~b`
    Andn "andn" [Word, Word],
    /// `a | ~b`
    Orn "orn" [Word, Word],
    /// `~(a & b)`
    Nand "nand" [Word, Word],
    /// `~(a | b)`
    Nor "nor" [Word, Word],
    /// `~(a ^ b)`
    Xnor "xnor" [Word, Word],
    /// `lut3(a, b, c, imm)`: in each bit position, bit `4a + 2b + c` of `imm`.
    Lut3 "lut3" [Word, Word, Word, Const(255)],
    /// `a + b`
    Add "add" [Word, Word],
    /// `a - b`
    Sub "sub" [Word, Word],
    /// The low word of `a * b`.
    Mul "mul" [Word, Word],
    /// `a << n`
    Shl "shl" [Word, Word],
    /// `a >> n`, filling with zeros.
    Shr "shr" [Word, Word],
    /// `a` rotated left by `n`.
    Rotl "rotl" [Word, Word],
    /// `a` rotated right by `n`.
    Rotr "rotr" [Word, Word],
    /// `byte(a, n)`: byte `n` of `a`, counting from the least significant.
    Byte "byte" [Word, Const(3)],
    /// `load(table, i)`: word `i` of a table.
    Load "load" [Table, Word],
    /// `fetch(table, offset)`: the word at a byte offset, for machines that cannot scale an index.
    Fetch "fetch" [Table, Word],
    /// A copy.
    Mov "mov" [Word],
    /// A copy into another register file.
    Xfer "xfer" [Word],
    /// `addshl(a, b, n)`: `a + (b << n)`.
    AddShl "addshl" [Word, Word, Const(31)],
    /// `xorshl(a, b, n)`: `a ^ (b << n)`.
    XorShl "xorshl" [Word, Word, Const(31)],
    /// `xorrotl(a, b, n)`: `a ^ rotl(b, n)`.
    XorRotl "xorrotl" [Word, Word, Const(31)],
    /// `sri(a, b, n)`: the top `n` bits of `a`, above `b >> n`.
    Sri "sri" [Word, Word, Const(31)],
}

/// The most operands that an operation takes.
pub(crate) const MAX_OPERANDS: usize = 4;

impl Op {
    /// The operation of this name.
    pub fn named(name: &str) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.name() == name)
    }

    /// How many operands it takes.
    pub fn arity(self) -> usize {
        self.slots().len()
    }

    /// Whether its two operands may be exchanged.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, And | Or | Xor | Nand | Nor | Xnor | Add | Mul)
    }

    /// Whether it reads a table.
    pub fn reads_memory(self) -> bool {
        matches!(self, Op::Load | Op::Fetch)
    }

    /// Its result, or `None` if that depends on a table. Operands past its arity are ignored.
    pub(crate) fn apply(self, [a, b, c, d]: [u32; MAX_OPERANDS]) -> Option<u32> {
        Some(match self {
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Not => !a,
            Op::Andn => a & !b,
            Op::Orn => a | !b,
            Op::Nand => !(a & b),
            Op::Nor => !(a | b),
            Op::Xnor => !(a ^ b),
            Op::Lut3 => (0..8).filter(|row| d >> row & 1 == 1).fold(0, |sum, row| {
                let literal = |word: u32, bit: u32| if row & bit != 0 { word } else { !word };
                sum | (literal(a, 4) & literal(b, 2) & literal(c, 1))
            }),
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::Shl => a.wrapping_shl(b),
            Op::Shr => a.wrapping_shr(b),
            Op::Rotl => a.rotate_left(b),
            Op::Rotr => a.rotate_right(b),
            Op::Byte => (a >> (8 * b)) & 0xff,
            Op::Mov | Op::Xfer => a,
            Op::AddShl => a.wrapping_add(b << c),
            Op::XorShl => a ^ (b << c),
            Op::XorRotl => a ^ b.rotate_left(c),
            Op::Sri => (a & !(u32::MAX >> c)) | (b >> c),
            Op::Load | Op::Fetch => return None,
        })
    }

    /// The word that a table read at `address` selects; `None` for an offset inside a word.
    pub(crate) fn word_index(self, address: u32) -> Option<u32> {
        match self {
            Op::Fetch => address.is_multiple_of(4).then_some(address / 4),
            _ => Some(address),
        }
    }
}

impl std::fmt::Display for Op {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
