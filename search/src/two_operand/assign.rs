//! Registers for an order of gates, chosen so that pinned outputs need the fewest moves at the end.

use gatesmith_sboxes::{BITS, Listing, Op, Problem, Step, Truth};

use super::{CALLER, FIRST, Graph, ONE, Order, SIGNALS, ZERO, clearers};

/// Assignments tried for one order.
const PATIENCE: u32 = 256;

/// The register of each signal that is still needed.
type Places = [u8; SIGNALS];

struct Search<'a> {
    graph: &'a Graph,
    problem: &'a Problem,
    patience: u32,
    steps: Vec<Step>,
    best: Option<Listing>,
}

impl Search<'_> {
    /// The pinned registers that are not `taken`, and the lowest other one.
    fn free(&self, taken: impl Fn(usize) -> bool) -> Vec<usize> {
        let pins = self.problem.pinned.into_iter().flatten();
        let other =
            (0..self.graph.registers).find(|&r| !taken(r) && pins.clone().all(|pin| pin != r));
        other
            .into_iter()
            .chain(pins.filter(|&pin| !taken(pin)))
            .collect()
    }

    fn extend(&mut self, gates: &[u8], left: u64, places: &Places) {
        let Some((&gate, rest)) = gates.split_first() else {
            self.patience = self.patience.saturating_sub(1);
            return self.finish(places);
        };
        let (graph, gate) = (self.graph, usize::from(gate));
        let (node, after) = (graph.nodes[gate], left ^ 1 << gate);
        let (dst, src) = (usize::from(node.dst), usize::from(node.src));
        let ways = [(dst, src), (src, dst)];
        let ways = &ways[..1 + usize::from(node.commutes)];
        // `copy` is a register for a copy of `dst`, and whether the gate then overwrites the copy.
        let run = |this: &mut Self, (dst, src): (usize, usize), copy: Option<(usize, bool)>| {
            if this.patience == 0 {
                return;
            }
            let (mut places, length) = (*places, this.steps.len());
            places[gate] = places[dst];
            if let Some((register, overwrite)) = copy {
                this.steps.push(Step::copy(register, places[dst].into()));
                places[if overwrite { gate } else { dst }] = register as u8;
            }
            let mut step = Step::gate(node.op, places[gate].into(), places[src].into());
            step.swapped = matches!(node.op, Op::Andn | Op::Orn);
            this.steps.push(step);
            this.extend(rest, after, &places);
            this.steps.truncate(length);
        };
        let mut in_place = ways
            .iter()
            .filter(|(dst, _)| graph.readers[*dst] & after == 0)
            .peekable();
        if in_place.peek().is_some() {
            return in_place.for_each(|&way| run(self, way, None));
        }
        let is_live =
            |s: usize| s != ZERO && s != ONE && left >> s & 1 == 0 && graph.readers[s] & left != 0;
        for register in
            self.free(|r| (0..graph.end).any(|s| is_live(s) && usize::from(places[s]) == r))
        {
            run(self, ways[0], Some((register, true)));
            ways.iter()
                .for_each(|&way| run(self, way, Some((register, false))));
        }
    }

    /// Moves the outputs to their pins, makes the constant ones, and keeps the result if it is shorter.
    fn finish(&mut self, places: &Places) {
        let (outputs, mut steps) = (self.graph.outputs, self.steps.clone());
        let mut held = outputs.map(|s| (s != ZERO && s != ONE).then_some(usize::from(places[s])));
        if let Some(pins) = self.problem.pinned
            && self.move_to(pins, &mut held, &mut steps).is_none()
        {
            return;
        }
        for bit in 0..BITS {
            if held[bit].is_some() {
                continue;
            }
            let twin = (0..bit).find(|&other| outputs[other] == outputs[bit]);
            held[bit] = match (self.problem.pinned, twin) {
                (Some(pins), _) => Some(pins[bit]),
                (None, Some(twin)) => held[twin],
                (None, None) => (0..BITS).find(|&register| !held.contains(&Some(register))),
            };
            if let Some(register) =
                held[bit].filter(|_| twin.is_none() || self.problem.pinned.is_some())
            {
                self.make_constant(
                    register,
                    if outputs[bit] == ONE { !0 } else { 0 },
                    &mut steps,
                );
            }
        }
        if steps.len() == self.steps.len() || self.problem.pinned.is_none() {
            self.patience = 0;
        }
        if self
            .best
            .as_ref()
            .is_none_or(|best| steps.len() < best.steps.len())
        {
            let output_registers = held.map(|register| register.unwrap_or(0));
            self.best = Some(Listing {
                steps,
                output_registers,
            });
        }
    }

    /// A parallel move. Fails on a cycle with no spare register and no XOR.
    fn move_to(
        &self,
        pins: [usize; BITS],
        held: &mut [Option<usize>; BITS],
        steps: &mut Vec<Step>,
    ) -> Option<()> {
        loop {
            let moves = (0..BITS)
                .filter_map(|bit| Some((bit, held[bit].filter(|&from| from != pins[bit])?)));
            let moves: Vec<(usize, usize)> = moves.collect();
            let Some(&(blocked, from)) = moves.first() else {
                return Some(());
            };
            if let Some(&(bit, from)) = moves
                .iter()
                .find(|(bit, _)| !held.contains(&Some(pins[*bit])))
            {
                steps.push(Step::copy(pins[bit], from));
                held[bit] = Some(pins[bit]);
                continue;
            }
            let pin = pins[blocked];
            let spare = self
                .free(|register| held.contains(&Some(register)))
                .first()
                .copied();
            match spare {
                Some(spare) => steps.push(Step::copy(spare, pin)),
                None if self.problem.gates.contains(Op::Xor) => {
                    let swap = [(pin, from), (from, pin), (pin, from)];
                    steps.extend(swap.map(|(dst, src)| Step::gate(Op::Xor, dst, src)));
                }
                None => return None,
            }
            *held = held.map(|register| match register {
                r if r == Some(pin) => spare.or(Some(from)),
                r if r == Some(from) && spare.is_none() => Some(pin),
                r => r,
            });
        }
    }

    fn make_constant(&self, register: usize, value: Truth, steps: &mut Vec<Step>) {
        if register >= BITS && steps.iter().all(|step| step.dst != register) {
            steps.push(Step::copy(register, 0));
        }
        if let Some((op, made)) = clearers(self.problem).min_by_key(|&(_, made)| made != value) {
            steps.push(Step::gate(op, register, register));
            steps.extend((made != value).then(|| Step::gate(Op::Not, register, register)));
        }
    }
}

impl Graph {
    /// The code for an order that has no overflow, in a graph where no gate reads a constant.
    pub fn listing(&self, problem: &Problem, order: &Order) -> Option<Listing> {
        let mut search = Search {
            graph: self,
            problem,
            patience: PATIENCE,
            steps: Vec::new(),
            best: None,
        };
        let gates = &order.gates[..self.end - FIRST];
        let left = gates.iter().fold(CALLER, |set, gate| set | 1 << gate);
        search.extend(gates, left, &std::array::from_fn(|signal| signal as u8));
        search.best
    }
}
