//! Takes apart code that interleaves independent copies of a box, as SIMD code does to hide latency.

use super::Code;
use crate::BITS;

const MOST_COPIES: usize = 4;

impl Code {
    /// The parts that share no value, if there are several and each has four inputs.
    pub fn copies(&self) -> Vec<Self> {
        let needed = self.needed().len();
        if needed <= BITS || needed > MOST_COPIES * BITS || self.outputs.is_some() {
            return Vec::new();
        }
        // Each value points to another of its part, and in the end to the one that stands for it.
        let mut parent: Vec<usize> = (0..self.trace.nodes.len()).collect();
        let root = |parent: &[usize], mut id: usize| {
            while parent[id] != id {
                id = parent[id];
            }
            id
        };
        for id in 0..parent.len() {
            for &operand in self
                .trace
                .gate_at(id)
                .iter()
                .flat_map(|gate| gate.operands())
            {
                let (a, b) = (root(&parent, id), root(&parent, operand));
                parent[a.max(b)] = a.min(b);
            }
        }
        let roots: Vec<usize> = (0..parent.len()).map(|id| root(&parent, id)).collect();
        let gates = (0..roots.len()).filter(|&id| {
            self.trace
                .gate_at(id)
                .is_some_and(|gate| gate.op().arity() > 0)
        });
        let parts: std::collections::BTreeSet<usize> = gates.map(|id| roots[id]).collect();
        if parts.len() * BITS != needed {
            return Vec::new();
        }
        let copy = |part: usize| Self {
            form: self.form,
            parameters: self.parameters.clone(),
            locals: self.locals.clone(),
            scratch: self.scratch.clone(),
            ..Self::new(self.trace.part(|id| roots[id] == part))
        };
        parts.into_iter().map(copy).collect()
    }
}
