//! A module's names, and the value of an expression under them.

use std::cell::Cell;
use std::collections::HashMap;

use ruff_python_ast::{Expr, ExprCall, Number, Operator, StmtImport, StmtImportFrom, UnaryOp};

use super::term::{ANY_PACKAGE, CallTerm, NUMPY, PYTHON, Term};
use crate::limits;
use crate::model::{DType, Value};

const BUILTINS: [&str; 18] = [
    "bool",
    "bytearray",
    "bytes",
    "classmethod",
    "complex",
    "dict",
    "float",
    "frozenset",
    "int",
    "len",
    "list",
    "object",
    "property",
    "range",
    "set",
    "staticmethod",
    "str",
    "tuple",
];
/// Names that are defined by other names can double in size on each line. Past these bounds a term is unknown.
const MAX_COPIED_TERMS: usize = 1_000_000;
const DEEPEST_TERM: usize = 100;

#[derive(Default)]
pub struct ModuleScope {
    /// Each with what a copy of it costs.
    names: HashMap<String, (Term, usize)>,
    has_star_import: bool,
    copied: Cell<usize>,
}

impl ModuleScope {
    pub fn bind(&mut self, name: &str, term: Term) {
        let (size, depth) = term.weigh();
        self.names.insert(name.to_owned(), if depth <= DEEPEST_TERM { (term, size - 1) } else { (Term::Unknown, 0) });
    }

    pub fn import(&mut self, import: &StmtImport) {
        for alias in &import.names {
            let package = alias.name.split('.').next().unwrap_or_default();
            let (name, path) =
                alias.asname.as_ref().map_or((package, package), |name| (name.as_str(), alias.name.as_str()));
            self.bind(name, Term::Imported(path.to_owned()));
        }
    }

    pub fn import_from(&mut self, import: &StmtImportFrom) {
        let module = format!("{}{}", ".".repeat(import.level as usize), import.module.as_deref().unwrap_or_default());
        for alias in &import.names {
            self.has_star_import |= alias.name.as_str() == "*";
            self.bind(alias.asname.as_ref().unwrap_or(&alias.name), Term::Imported(format!("{module}.{}", alias.name)));
        }
    }

    pub fn assign(&mut self, target: &Expr, value: &Expr) {
        self.assign_term(target, self.evaluate(value));
    }

    pub fn assign_term(&mut self, target: &Expr, term: Term) {
        match (target, term) {
            (Expr::Name(name), term) => self.bind(&name.id, term),
            (Expr::Tuple(targets), Term::Tuple(terms) | Term::List(terms)) if targets.len() == terms.len() => {
                targets.iter().zip(terms).for_each(|(target, term)| self.assign_term(target, term));
            }
            (Expr::Tuple(targets), _) => targets.iter().for_each(|target| self.assign_term(target, Term::Unknown)),
            _ => {}
        }
    }

    pub fn evaluate(&self, expression: &Expr) -> Term {
        self.try_evaluate(expression).unwrap_or(Term::Unknown)
    }

    fn try_evaluate(&self, expression: &Expr) -> Option<Term> {
        let boxed = |expression| Box::new(self.evaluate(expression));
        Some(match expression {
            Expr::NoneLiteral(_) => Term::Value(Value::Null),
            Expr::BooleanLiteral(flag) => Term::Value(Value::Bool(flag.value)),
            Expr::StringLiteral(text) => Term::Value(Value::Text(text.value.to_str().to_owned())),
            Expr::BytesLiteral(bytes) => Term::Value(Value::Bytes(bytes.value.bytes().collect())),
            Expr::NumberLiteral(number) => Term::Value(match &number.value {
                Number::Int(int) => Value::Int(int.to_string().replace('_', "").parse().ok()?),
                Number::Float(float) => Value::float(*float),
                Number::Complex { .. } => return None,
            }),
            Expr::EllipsisLiteral(_) => Term::Ellipsis,
            Expr::Name(name) => self.look_up(&name.id)?,
            Expr::Attribute(attribute) => self::attribute(self.evaluate(&attribute.value), &attribute.attr)?,
            Expr::Tuple(tuple) => Term::Tuple(self.items(&tuple.elts)?),
            Expr::List(list) => Term::List(self.items(&list.elts)?),
            Expr::Dict(dict) => {
                let pairs =
                    dict.iter().map(|item| Some([self.evaluate(item.key.as_ref()?), self.evaluate(&item.value)]));
                Term::Dict(pairs.collect::<Option<Vec<_>>>()?.into_flattened())
            }
            Expr::Subscript(subscript) => match (self.evaluate(&subscript.value), self.evaluate(&subscript.slice)) {
                (Term::Tuple(items) | Term::List(items), index) => {
                    let index = index.as_int()?;
                    let from_start = if index < 0 { index + items.len() as i128 } else { index };
                    items.into_iter().nth(from_start.try_into().ok()?)?
                }
                (head, Term::Tuple(items)) => Term::Subscript(head.into(), items),
                (head, item) => Term::Subscript(head.into(), vec![item]),
            },
            Expr::UnaryOp(unary) => match (unary.op, self.evaluate(&unary.operand)) {
                (UnaryOp::UAdd, term) => term,
                (UnaryOp::USub, term) => arithmetic(Term::Value(Value::Int(-1)), Operator::Mult, term)?,
                _ => return None,
            },
            Expr::BinOp(binary) => arithmetic(self.evaluate(&binary.left), binary.op, self.evaluate(&binary.right))?,
            Expr::Lambda(lambda) => Term::Function(Some(boxed(&lambda.body))),
            Expr::Call(call) => self.call(call)?,
            _ => return None,
        })
    }

    fn look_up(&self, name: &str) -> Option<Term> {
        Some(match self.names.get(name) {
            Some((term, size)) => {
                self.copied.set(Some(self.copied.get() + size).filter(|copied| *copied <= MAX_COPIED_TERMS)?);
                term.clone()
            }
            None if BUILTINS.contains(&name) => Term::Imported(format!("builtins.{name}")),
            None if self.has_star_import => Term::Imported(format!("{ANY_PACKAGE}.{name}")),
            None => Term::Unbound(name.to_owned()),
        })
    }

    fn items(&self, expressions: &[Expr]) -> Option<Vec<Term>> {
        let mut items = Vec::new();
        for expression in expressions {
            match expression.as_starred_expr().map(|starred| self.evaluate(&starred.value)) {
                Some(Term::Tuple(spread) | Term::List(spread)) => items.extend(spread),
                Some(_) => return None,
                None => items.push(self.evaluate(expression)),
            }
        }
        Some(items)
    }

    fn call(&self, call: &ExprCall) -> Option<Term> {
        let callee = self.evaluate(&call.func);
        let positional = self.items(&call.arguments.args)?;
        Some(match (callee.name_in(PYTHON), &positional[..]) {
            (Some("len"), [Term::Tuple(items) | Term::List(items)]) => Term::Value(Value::Int(items.len() as i128)),
            (Some("tuple"), [Term::Tuple(items) | Term::List(items)]) => Term::Tuple(items.clone()),
            (Some("float"), [Term::Value(Value::Text(text))]) => Term::Value(Value::float(text.trim().parse().ok()?)),
            (Some("float"), [Term::Value(number)]) => Term::Value(Value::float(number.as_f64()?)),
            (Some("NewType"), [_, base]) => base.clone(),
            _ => {
                let keywords = call.arguments.keywords.iter();
                let named =
                    keywords.map(|keyword| Some((keyword.arg.as_ref()?.to_string(), self.evaluate(&keyword.value))));
                Term::Call(Box::new(CallTerm { named: named.collect::<Option<_>>()?, callee, positional }))
            }
        })
    }
}

fn attribute(owner: Term, name: &str) -> Option<Term> {
    match owner {
        Term::Imported(path) => {
            let term = Term::Imported(format!("{path}.{name}"));
            Some(match term.name_in(NUMPY).or(term.name_in(PYTHON)) {
                Some("inf") => Term::Value(Value::float(f64::INFINITY)),
                Some("nan") => Term::Value(Value::float(f64::NAN)),
                _ => term,
            })
        }
        Term::Unbound(path) => Some(Term::Unbound(format!("{path}.{name}"))),
        Term::Call(call) if call.callee.name_in(NUMPY) == Some("iinfo") => {
            match (DType::from_name(call.positional.first()?.name_in(NUMPY)?)?, name) {
                (DType::Int(int), "min") => Some(Term::Value(Value::Int(*int.range().start()))),
                (DType::Int(int), "max") => Some(Term::Value(Value::Int(*int.range().end()))),
                _ => None,
            }
        }
        _ => None,
    }
}

fn arithmetic(left: Term, operator: Operator, right: Term) -> Option<Term> {
    let value = match (left, operator, right) {
        (Term::Value(Value::Int(a)), _, Term::Value(Value::Int(b))) if operator != Operator::Div => {
            Value::Int(integer_arithmetic(a, operator, b)?)
        }
        (Term::Either(mut options), Operator::BitOr, right) => {
            options.push(right);
            return Some(Term::Either(options));
        }
        (left, Operator::BitOr, right) => return Some(Term::Either(vec![left, right])),
        (Term::Tuple(a), Operator::Add, Term::Tuple(b)) => return Some(Term::Tuple([a, b].concat())),
        (Term::Tuple(items), Operator::Mult, count) if matches!(items[..], [Term::Value(Value::Int(_))]) => {
            let count = usize::try_from(count.as_int()?).ok().filter(|count| *count <= limits::AXES)?;
            return Some(Term::Tuple(vec![items[0].clone(); count]));
        }
        (Term::Value(a), _, Term::Value(b)) => {
            let a = a.as_f64()?;
            let b = b.as_f64()?;
            Value::float(match operator {
                Operator::Add => a + b,
                Operator::Sub => a - b,
                Operator::Mult => a * b,
                Operator::Div => a / b,
                Operator::Pow => a.powf(b),
                _ => return None,
            })
        }
        _ => return None,
    };
    Some(Term::Value(value))
}

fn integer_arithmetic(a: i128, operator: Operator, b: i128) -> Option<i128> {
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Sub => a.checked_sub(b),
        Operator::Mult => a.checked_mul(b),
        Operator::FloorDiv if b > 0 => Some(a.div_euclid(b)),
        Operator::Mod if b > 0 => Some(a.rem_euclid(b)),
        Operator::Pow => a.checked_pow(b.try_into().ok()?),
        Operator::LShift => a.checked_mul(2_i128.checked_pow(b.try_into().ok()?)?),
        Operator::RShift => a.checked_shr(b.try_into().ok()?),
        Operator::BitOr => Some(a | b),
        Operator::BitAnd => Some(a & b),
        _ => None,
    }
}
