//! The record of running some code on unknown inputs. Every front end fills one.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Fault, MAX_GATES};
use crate::read::error::excerpt;
use crate::read::lex::among;
use crate::{BITS, Circuit, Gate, INPUTS, Op, Truth};

/// A value: an index into the nodes.
pub(super) type Id = usize;

/// Marks the places of a function or a module that was called, which its caller cannot see.
pub(super) const INNER: char = '#';

#[derive(Clone)]
pub(super) enum Node {
    /// What a place held before the code ran.
    Unknown(String),
    /// Its operands are values.
    Gate(Gate),
}

/// Places are variables, array elements, registers and wires, each known by its name.
#[derive(Default)]
pub(super) struct Trace {
    pub nodes: Vec<Node>,
    /// Each assignment, in order.
    pub writes: Vec<(String, Id)>,
    /// What was assumed on the way.
    pub remarks: BTreeSet<String>,
    /// The line that is being run.
    pub line: u32,
    held: HashMap<String, Id>,
    initial: HashMap<String, Id>,
    /// The places that were read since they were last written.
    reread: HashSet<String>,
    /// In a netlist the order of assignments means nothing, until [`Trace::settle`].
    is_netlist: bool,
}

/// Whether a name that nothing sets is the usual one for a word of ones.
pub(super) fn names_ones(name: &str) -> bool {
    among(
        "ones allones all_ones rnot rones vones lones .lones",
        name.trim_start_matches('_'),
    )
}

impl Trace {
    pub fn netlist() -> Self {
        Self {
            is_netlist: true,
            ..Self::default()
        }
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault {
            line: self.line,
            cause: cause.into(),
        }
    }

    fn push(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn constant(&mut self, value: bool) -> Id {
        self.push(Node::Gate(Gate::binary(
            if value { Op::One } else { Op::Zero },
            0,
            0,
        )))
    }

    pub fn gate_at(&self, id: Id) -> Option<Gate> {
        match self.nodes[id] {
            Node::Gate(gate) => Some(gate),
            Node::Unknown(_) => None,
        }
    }

    pub fn gates(&self) -> impl Iterator<Item = Gate> {
        (0..self.nodes.len()).filter_map(|id| self.gate_at(id))
    }

    /// Machines with no NOT write it with a word of ones, and it counts as a NOT.
    pub fn gate(&mut self, op: Op, operands: &[Id], imm: u8) -> Id {
        let is_one = |id: Id| self.gate_at(id).is_some_and(|gate| gate.op() == Op::One);
        let gate = match (op, operands) {
            (Op::Xor | Op::Andn, &[one, other]) if is_one(one) => Gate::binary(Op::Not, other, 0),
            (Op::Xor, &[other, one]) if is_one(one) => Gate::binary(Op::Not, other, 0),
            _ => Gate::new(
                op,
                std::array::from_fn(|k| operands.get(k).copied().unwrap_or(0)),
                imm,
            ),
        };
        self.push(Node::Gate(gate))
    }

    /// What the place held at the start.
    pub fn initial(&mut self, place: &str) -> Id {
        if let Some(&id) = self.initial.get(place) {
            return id;
        }
        let id = self.push(Node::Unknown(place.to_owned()));
        self.initial.insert(place.to_owned(), id);
        id
    }

    /// What the place holds now, if the code has touched it.
    pub fn value(&self, place: &str) -> Option<Id> {
        self.held.get(place).or(self.initial.get(place)).copied()
    }

    pub fn read(&mut self, place: &str) -> Id {
        self.reread.insert(place.to_owned());
        match self.value(place) {
            _ if self.is_netlist => self.initial(place),
            Some(id) => id,
            None if names_ones(place) => {
                self.remarks
                    .insert(format!("{place} is taken to hold all ones"));
                self.constant(true)
            }
            None => self.initial(place),
        }
    }

    pub fn write(&mut self, place: &str, value: Id) -> Result<(), Fault> {
        if self.held.insert(place.to_owned(), value).is_some() && self.is_netlist {
            return Err(self.fault(format!("{} is driven twice", excerpt(place))));
        }
        self.reread.remove(place);
        if !place.contains(INNER) {
            self.writes.push((place.to_owned(), value));
        }
        self.check_size()
    }

    pub fn check_size(&self) -> Result<(), Fault> {
        match self.nodes.len().max(self.writes.len()) > 4 * MAX_GATES {
            true => Err(self.too_large()),
            false => Ok(()),
        }
    }

    pub fn too_large(&self) -> Fault {
        self.fault(format!("it is larger than the limit of {MAX_GATES} gates"))
    }

    /// A new variable of this name holds nothing yet.
    pub fn forget(&mut self, place: &str) {
        self.held.remove(place);
    }

    pub fn is_reread(&self, place: &str) -> bool {
        self.reread.contains(place)
    }

    /// The places that hold something new, in the order of their first writes.
    pub fn written(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let places = self.writes.iter().map(|(place, _)| place.as_str());
        let changed = |place: &&str| {
            self.held
                .get(*place)
                .is_some_and(|id| self.initial.get(*place) != Some(id))
        };
        places
            .filter(changed)
            .filter(|place| seen.insert(*place))
            .collect()
    }

    /// The netlist with each wire replaced by what drives it, and its gates in order.
    pub fn settle(self) -> Result<Self, Fault> {
        let mut settled = Self {
            line: self.line,
            remarks: self.remarks.clone(),
            ..Self::default()
        };
        let (mut new, mut entered) = (vec![None; self.nodes.len()], vec![false; self.nodes.len()]);
        let mut stack: Vec<Id> = (0..self.nodes.len()).rev().collect();
        while let Some(&id) = stack.last() {
            let needs = match &self.nodes[id] {
                Node::Unknown(wire) => self
                    .held
                    .get(wire)
                    .map(std::slice::from_ref)
                    .unwrap_or_default(),
                Node::Gate(gate) => gate.operands(),
            };
            match (
                needs.iter().find(|&&need| new[need].is_none()),
                &self.nodes[id],
            ) {
                (Some(&need), _) => {
                    entered[id] = true;
                    if entered[need] {
                        let wire = stack.iter().rev().find_map(|&id| match &self.nodes[id] {
                            Node::Unknown(wire) => Some(excerpt(wire)),
                            Node::Gate(_) => None,
                        });
                        return Err(
                            self.fault(format!("{} depends on itself", wire.unwrap_or_default()))
                        );
                    }
                    stack.push(need);
                    continue;
                }
                _ if new[id].is_some() => {}
                (None, Node::Unknown(wire)) => {
                    new[id] = needs
                        .first()
                        .map_or_else(|| Some(settled.initial(wire)), |&need| new[need])
                }
                (None, Node::Gate(gate)) => {
                    let operands: Vec<Id> = needs.iter().filter_map(|&need| new[need]).collect();
                    new[id] = Some(settled.gate(gate.op(), &operands, gate.imm()));
                }
            }
            stack.pop();
        }
        for (place, id) in &self.writes {
            settled.write(place, new[*id].unwrap_or_default())?;
        }
        settled.reread = self.reread;
        // Nothing in a netlist is an instruction.
        settled.is_netlist = true;
        Ok(settled)
    }

    /// Only the values that are kept, which must include the operands of each.
    pub fn part(&self, is_kept: impl Fn(Id) -> bool) -> Self {
        let mut part = Self {
            line: self.line,
            remarks: self.remarks.clone(),
            reread: self.reread.clone(),
            is_netlist: self.is_netlist,
            ..Self::default()
        };
        let mut new = vec![0; self.nodes.len()];
        for id in (0..self.nodes.len()).filter(|&id| is_kept(id)) {
            new[id] = match &self.nodes[id] {
                Node::Unknown(place) => part.initial(place),
                Node::Gate(gate) => part.push(Node::Gate(gate.renumbered(|operand| new[operand]))),
            };
        }
        let kept = |(place, id): (&String, &Id)| is_kept(*id).then(|| (place.clone(), new[*id]));
        part.writes = self
            .writes
            .iter()
            .filter_map(|(place, id)| kept((place, id)))
            .collect();
        part.held = self.held.iter().filter_map(kept).collect();
        part
    }

    pub fn is_netlist(&self) -> bool {
        self.is_netlist
    }

    /// The function of every value. Any unknown that is not an input is 0.
    pub fn truths(&self, inputs: [Id; BITS]) -> Vec<Truth> {
        let mut truths = vec![0; self.nodes.len()];
        for (id, truth) in inputs.into_iter().zip(INPUTS) {
            truths[id] = truth;
        }
        for id in 0..self.nodes.len() {
            if let Some(gate) = self.gate_at(id) {
                truths[id] = gate.evaluate(&truths);
            }
        }
        truths
    }

    /// How many gates these outputs do not depend on.
    pub fn dead_gates(&self, outputs: &[Id]) -> usize {
        let mut live = vec![false; self.nodes.len()];
        outputs.iter().for_each(|&id| live[id] = true);
        let mut dead = 0;
        for id in (0..self.nodes.len()).rev() {
            match self.gate_at(id) {
                Some(gate) if live[id] => gate
                    .operands()
                    .iter()
                    .for_each(|&operand| live[operand] = true),
                Some(gate) => dead += usize::from(gate.op().arity() > 0),
                None => {}
            }
        }
        dead
    }

    /// Every gate as written. No gate or output may read an unknown other than the inputs.
    pub fn circuit(&self, inputs: [Id; BITS], outputs: [Id; BITS]) -> Circuit {
        let mut used = vec![false; self.nodes.len()];
        outputs.iter().for_each(|&id| used[id] = true);
        self.gates()
            .for_each(|gate| gate.operands().iter().for_each(|&id| used[id] = true));
        let (mut signals, mut gates) = (vec![0; self.nodes.len()], Vec::new());
        for (signal, id) in inputs.into_iter().enumerate() {
            signals[id] = signal;
        }
        for id in 0..self.nodes.len() {
            if let Some(gate) = self
                .gate_at(id)
                .filter(|gate| used[id] || gate.op().arity() > 0)
            {
                gates.push(gate.renumbered(|operand| signals[operand]));
                signals[id] = BITS + gates.len() - 1;
            }
        }
        Circuit::new(gates, outputs.map(|id| signals[id]))
    }
}
