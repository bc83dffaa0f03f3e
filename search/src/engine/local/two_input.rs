//! Moves for gate sets of one- and two-input gates.

use gatesmith_sboxes::{Gate, GateSet, Truth};

use super::dice::Dice;
use super::family::{Cell, Divisors, Family, Goal, MAX_DIVISORS};
use super::fork::Branches;
use super::net::{ONE, ZERO};
use crate::form::{Form, Shape};
use crate::simd::{LANES, Lanes, Simd, ones};

/// A cell's table holds the four coefficients of its [`Form`].
pub(super) fn table(form: Form) -> u8 {
    (form.both & 8 | form.left & 4 | form.right & 2 | form.one & 1) as u8
}

const COEFFICIENTS: [[Truth; 4]; 16] = {
    let mut all = [[0; 4]; 16];
    let mut i = 0;
    while i < 64 {
        all[i / 4][i % 4] = ((i / 4) as Truth >> (i % 4) & 1).wrapping_neg();
        i += 1;
    }
    all
};

/// `((x ^ a) & (y ^ b)) ^ output`
#[derive(Clone, Copy)]
pub(super) struct And {
    a: Truth,
    b: Truth,
    output: Truth,
    table: u8,
}

pub(super) struct TwoInput {
    /// The gates of two operands, then the inverter.
    forms: Vec<Form>,
    branches: Branches,
    /// Gates that do not commute are here in both orders.
    ands: Vec<And>,
    /// The mask that complements the output, and the table.
    xors: Vec<(Truth, u8)>,
    /// The table of a gate that complements its first operand, and the constant for its second.
    inverter: Option<(u8, u8)>,
}

impl TwoInput {
    #[inline(always)]
    pub fn is_nonlinear(cell: Cell) -> bool {
        cell.table & 8 != 0
    }

    pub fn new(gates: GateSet) -> Self {
        let mut forms = Form::all(gates);
        let (mut ands, mut xors) = (Vec::new(), Vec::new());
        for &form in &forms {
            match form.shape() {
                Shape::And { a, b, output } => ands.push(And {
                    a,
                    b,
                    output,
                    table: table(form),
                }),
                Shape::Xor { output } => xors.push((output, table(form))),
            }
        }
        let inverter = Form::inverter(gates);
        forms.extend(inverter.map(|(form, _)| form));
        let inverter = inverter.map(|(form, b)| (table(form), if b == 0 { ZERO } else { ONE }));
        Self {
            forms,
            branches: Branches::new(),
            ands,
            xors,
            inverter,
        }
    }
}

/// The divisors of `set` that have a partner in it with which their XOR meets the goal.
#[inline(always)]
fn xor_operands<S: Simd>(simd: S, divisors: &Divisors, set: u32, goal: Goal) -> u32 {
    let (care, value) = (simd.splat(goal.care), simd.splat(goal.value));
    let mut partners = [0; MAX_DIVISORS];
    let low = simd.load(&divisors.values);
    ((low ^ value) & care).store(&mut partners);
    let (low, mut low_hits) = (low & care, simd.splat(0));
    if set >> LANES == 0 {
        for i in ones(set) {
            low_hits = low_hits | low.equals(simd.splat(partners[i % MAX_DIVISORS]));
        }
        return set & low_hits.bits();
    }
    let high = simd.load(&divisors.values[LANES..]);
    ((high ^ value) & care).store(&mut partners[LANES..]);
    let (high, mut high_hits) = (high & care, simd.splat(0));
    for i in ones(set) {
        let partner = simd.splat(partners[i % MAX_DIVISORS]);
        low_hits = low_hits | low.equals(partner);
        high_hits = high_hits | high.equals(partner);
    }
    set & (low_hits.bits() | high_hits.bits() << LANES)
}

impl And {
    /// What the second operand must be, whatever the first.
    #[inline(always)]
    pub fn second(self, goal: Goal) -> Goal {
        Goal {
            value: !self.b,
            care: goal.care & (goal.value ^ self.output),
        }
    }

    /// What the first operand must be, given a second that meets [`And::second`].
    #[inline(always)]
    pub fn first(self, goal: Goal, second: Truth) -> Goal {
        Goal {
            value: goal.value ^ self.output ^ self.a,
            care: goal.care & (second ^ self.b),
        }
    }
}

impl Family for TwoInput {
    const ARITY: usize = 2;

    #[inline(always)]
    fn evaluate(table: u8, [a, b, _]: [Truth; 3]) -> Truth {
        let [one, right, left, both] = COEFFICIENTS[usize::from(table % 16)];
        (b & (a & both ^ right)) ^ (a & left ^ one)
    }

    fn cell(gate: &Gate) -> Cell {
        let second = gate.operands().get(1).map_or(ONE, |&signal| signal as u8);
        let table = table(Form::new(gate.op(), false));
        Cell {
            operands: [gate.operands()[0] as u8, second, 0],
            table,
        }
    }

    fn gate(&self, cell: Cell) -> Gate {
        let form = self.forms.iter().find(|&&form| table(form) == cell.table);
        let form = form.expect("every cell is made from a form of the gate set");
        form.gate(cell.operands[0].into(), cell.operands[1].into())
    }

    #[inline(always)]
    fn one_gate<S: Simd>(
        &self,
        simd: S,
        divisors: &Divisors,
        set: u32,
        goal: Goal,
        dice: &mut Dice,
    ) -> Option<Cell> {
        let (mut tickets, mut winner) = (0, None);
        let cell = |a: usize, b: usize, table: u8| {
            Some(Cell {
                operands: [divisors.signals[a], divisors.signals[b], 0],
                table,
            })
        };
        for &(output, table) in &self.xors {
            let goal = Goal {
                value: goal.value ^ output,
                ..goal
            };
            let operands = xor_operands(simd, divisors, set, goal);
            if dice.takes_lead(&mut tickets, operands) {
                let a = dice.member(operands);
                let rest = Goal {
                    value: goal.value ^ divisors.values[a],
                    ..goal
                };
                winner = cell(a, dice.member(divisors.matching(simd, set, rest)), table);
            }
        }
        for and in &self.ands {
            let seconds = divisors.matching(simd, set, and.second(goal));
            if and.a == and.b && seconds & seconds.wrapping_sub(1) == 0 {
                continue;
            }
            for b in ones(seconds) {
                let firsts = divisors.matching(simd, set, and.first(goal, divisors.values[b]));
                if dice.takes_lead(&mut tickets, firsts) {
                    winner = cell(dice.member(firsts), b, and.table);
                }
            }
        }
        if let Some((table, constant)) = self.inverter {
            let opposites = divisors.matching(
                simd,
                set,
                Goal {
                    value: !goal.value,
                    ..goal
                },
            );
            if dice.takes_lead(&mut tickets, opposites) {
                let operand = divisors.signals[dice.member(opposites)];
                winner = Some(Cell {
                    operands: [operand, constant, 0],
                    table,
                });
            }
        }
        winner
    }

    #[inline(always)]
    fn peel<S: Simd>(
        &self,
        simd: S,
        divisors: &Divisors,
        set: u32,
        goal: Goal,
        inner: u8,
        dice: &mut Dice,
    ) -> Option<(Cell, Goal)> {
        let cell = |other: u8, table: u8| Cell {
            operands: [inner, other, 0],
            table,
        };
        // In 32 draws: 3 for NOT, 11 for an AND that may not fit, and the rest for XOR, which always does.
        let draw = dice.below(32);
        if let Some((table, constant)) = self.inverter.filter(|_| draw < 3) {
            return Some((
                cell(constant, table),
                Goal {
                    value: !goal.value,
                    ..goal
                },
            ));
        }
        if !self.ands.is_empty() && (draw < 14 || self.xors.is_empty()) {
            let and = self.ands[dice.below(self.ands.len())];
            let seconds = divisors.matching(simd, set, and.second(goal));
            if seconds != 0 {
                let b = dice.member(seconds);
                return Some((
                    cell(divisors.signals[b], and.table),
                    and.first(goal, divisors.values[b]),
                ));
            }
        }
        let &(output, table) = self
            .xors
            .get(dice.below(self.xors.len()))
            .filter(|_| set != 0)?;
        let b = dice.member(set);
        let value = goal.value ^ output ^ divisors.values[b];
        Some((cell(divisors.signals[b], table), Goal { value, ..goal }))
    }

    #[inline(always)]
    fn fork<S: Simd>(
        &mut self,
        simd: S,
        divisors: &Divisors,
        set: u32,
        goal: Goal,
        first: u8,
        dice: &mut Dice,
    ) -> Option<[Cell; 3]> {
        let forms = &self.forms[..self.ands.len() + self.xors.len()];
        self.branches.fill(simd, forms, divisors, set, dice);
        let (mut found, start) = (None, dice.below(forms.len()));
        for turn in start..start + forms.len() {
            let choice = turn % forms.len();
            found = match self.ands.get(choice) {
                Some(&and) => self
                    .branches
                    .and(simd, and, goal, dice)
                    .zip(Some(and.table)),
                None => {
                    let (output, table) = self.xors[choice - self.ands.len()];
                    self.branches
                        .xor(
                            Goal {
                                value: goal.value ^ output,
                                ..goal
                            },
                            dice,
                        )
                        .zip(Some(table))
                }
            };
            if found.is_some() {
                break;
            }
        }
        let ([a, b], table) = found?;
        let top = Cell {
            operands: [first, first + 1, 0],
            table,
        };
        Some([
            self.branches.cell(forms, a),
            self.branches.cell(forms, b),
            top,
        ])
    }
}
