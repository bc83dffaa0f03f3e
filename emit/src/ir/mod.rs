//! Straight-line programs over 32-bit words, in which every value is assigned once.

mod builder;
mod interpret;
mod op;

pub use builder::Builder;
pub use interpret::RunError;
pub(crate) use op::MAX_OPERANDS;
pub use op::Op;

/// What an instruction reads, or a program returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// One of the program's inputs.
    Input(u32),
    /// The result of the instruction at this position.
    Result(u32),
    /// A constant. It costs no instruction.
    Const(u32),
    /// A table, as the first operand of `load` or `fetch`.
    Table(u32),
}

impl Operand {
    /// The position of the instruction that computes it, if one does.
    pub fn producer(self) -> Option<usize> {
        match self {
            Operand::Result(position) => Some(position as usize),
            _ => None,
        }
    }

    /// Its value, if it is a constant.
    pub fn constant(self) -> Option<u32> {
        match self {
            Operand::Const(word) => Some(word),
            _ => None,
        }
    }
}

impl From<u32> for Operand {
    fn from(word: u32) -> Self {
        Operand::Const(word)
    }
}

/// One operation and its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    operands: [Operand; MAX_OPERANDS],
    section: u32,
}

impl Instruction {
    /// What it reads.
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.op.arity()]
    }

    /// The positions of the instructions whose results it reads.
    pub fn producers(&self) -> impl Iterator<Item = usize> + '_ {
        self.operands()
            .iter()
            .filter_map(|operand| operand.producer())
    }

    /// Whether its last operand, such as a shift count or a table index, is a constant.
    pub fn has_constant(&self) -> bool {
        matches!(self.operands().last(), Some(Operand::Const(_)))
    }
}

/// A read-only array of words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// An identifier.
    pub name: String,
    /// How many words it holds.
    pub len: u32,
    /// Its words, or `None` if the caller supplies them, as with round keys.
    pub words: Option<Vec<u32>>,
}

/// A well-formed program: operands have the right kinds and come before their uses. Made by a [`Builder`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    inputs: usize,
    tables: Vec<Table>,
    instructions: Vec<Instruction>,
    outputs: Vec<Operand>,
    sections: Vec<String>,
}

impl Program {
    /// How many words it takes.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The tables that it may read.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// Its instructions, in order. Each one contributes to an output.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The words that it returns.
    pub fn outputs(&self) -> &[Operand] {
        &self.outputs
    }

    /// The part of the source that an instruction came from, such as `round 3`. May be empty.
    pub fn section(&self, instruction: &Instruction) -> &str {
        &self.sections[instruction.section as usize]
    }

    /// Numbers the inputs and then the results from 0, for side tables of [`Self::values`] entries.
    pub fn value_index(&self, operand: Operand) -> Option<usize> {
        match operand {
            Operand::Input(number) => Some(number as usize),
            Operand::Result(position) => Some(self.inputs + position as usize),
            Operand::Const(_) | Operand::Table(_) => None,
        }
    }

    /// How many inputs and results there are.
    pub fn values(&self) -> usize {
        self.inputs + self.instructions.len()
    }

    /// For each value, the position of its last reader. Outputs are read one past the last instruction.
    pub fn last_uses(&self) -> Vec<Option<usize>> {
        let mut last = vec![None; self.values()];
        let readers = self
            .instructions
            .iter()
            .map(Instruction::operands)
            .chain([&self.outputs[..]]);
        for (position, operands) in readers.enumerate() {
            for value in operands
                .iter()
                .filter_map(|&operand| self.value_index(operand))
            {
                last[value] = Some(position);
            }
        }
        last
    }
}
