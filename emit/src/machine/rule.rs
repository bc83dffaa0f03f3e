//! Rewrite rules such as `rotr(x, #n)` to `rotl(x, sub(32, n))`.

use crate::ir::{Instruction, Op, Operand};
use crate::text::syntax::{self, Form, Term};
use crate::text::{TextError, suggestion};

const MAX_TERMS: usize = 32;

/// Either side of a rule.
#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Number(u32),
    Variable { number: usize, constant: bool },
    Call(Op, Vec<Pattern>),
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// The left side as written, to name the rule.
    pub text: String,
    from: Pattern,
    pub to: Pattern,
    variables: usize,
}

/// What a rule's variables stand for.
pub(super) type Bindings = Vec<Option<Operand>>;

impl Rule {
    pub fn parse(from: &str, to: &str) -> Result<Rule, TextError> {
        let (left, right) = (syntax::term(from)?, syntax::term(to)?);
        if !matches!(left.form, Form::Call(..)) {
            return Err(left.at.error("`from` must be an operation"));
        }
        let mut reader = Reader {
            names: Vec::new(),
            declaring: true,
            terms: 0,
        };
        let pattern = reader.pattern(&left)?;
        reader.declaring = false;
        let to = reader.pattern(&right)?;
        Ok(Rule {
            text: from.into(),
            from: pattern,
            to,
            variables: reader.names.len(),
        })
    }

    /// Matches the left side against the instruction at `position`, and those that feed it.
    pub fn bind(&self, instructions: &[Instruction], position: usize) -> Option<Bindings> {
        if !matches!(self.from, Pattern::Call(op, _) if op == instructions[position].op) {
            return None;
        }
        let mut bindings = vec![None; self.variables];
        self.from
            .matches(
                instructions,
                Operand::Result(position as u32),
                &mut bindings,
            )
            .then_some(bindings)
    }
}

impl Pattern {
    fn matches(
        &self,
        instructions: &[Instruction],
        operand: Operand,
        bindings: &mut Bindings,
    ) -> bool {
        match self {
            Pattern::Number(number) => operand == Operand::Const(*number),
            Pattern::Variable { constant: true, .. } if operand.constant().is_none() => false,
            Pattern::Variable { number, .. } => {
                *bindings[*number].get_or_insert(operand) == operand
            }
            Pattern::Call(op, parts) => {
                let producer = operand.producer().map(|position| &instructions[position]);
                let Some(operands) = producer
                    .filter(|producer| producer.op == *op)
                    .map(Instruction::operands)
                else {
                    return false;
                };
                let mut attempt = |operands: &[Operand]| {
                    let mut trial = bindings.clone();
                    let matched = parts
                        .iter()
                        .zip(operands)
                        .all(|(part, &o)| part.matches(instructions, o, &mut trial));
                    if matched {
                        *bindings = trial;
                    }
                    matched
                };
                attempt(operands) || (op.commutes() && attempt(&[operands[1], operands[0]]))
            }
        }
    }
}

struct Reader<'a> {
    names: Vec<&'a str>,
    /// Only the left side may bring in a name.
    declaring: bool,
    terms: usize,
}

impl<'a> Reader<'a> {
    fn pattern(&mut self, term: &Term<'a>) -> Result<Pattern, TextError> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(term.at.error(format!(
                "a rule has at most {MAX_TERMS} names, numbers and operations"
            )));
        }
        match &term.form {
            Form::Number(number) => Ok(Pattern::Number(*number)),
            Form::Name(name) | Form::AnyConstant(name) => {
                if self.declaring && !self.names.contains(name) {
                    self.names.push(name);
                }
                let number = self.names.iter().position(|known| known == name);
                let number =
                    number.ok_or_else(|| term.at.error(format!("`{name}` is not in `from`")))?;
                Ok(Pattern::Variable {
                    number,
                    constant: matches!(term.form, Form::AnyConstant(_)),
                })
            }
            Form::Call(name, arguments) => {
                let op = Op::named(name).ok_or_else(|| {
                    let hint = suggestion(name, Op::ALL.iter().map(|op| op.name()));
                    term.at.error(format!("`{name}` is not an operation{hint}"))
                })?;
                if arguments.len() != op.arity() {
                    return Err(term
                        .at
                        .error(format!("`{op}` takes {} operand(s)", op.arity())));
                }
                let parts = arguments.iter().map(|argument| self.pattern(argument));
                Ok(Pattern::Call(op, parts.collect::<Result<_, _>>()?))
            }
        }
    }
}
