//! The functions and methods that an expression can name, and their arguments.

use super::{Constant, Expr, Function, Operator, Reduce, Reduction, Step, refusal};
use crate::Result;
use crate::model::FieldPath;

pub enum Argument {
    Expr(Expr),
    Integers(Vec<i64>),
    Text(String),
    None,
}

#[derive(Default)]
pub struct Arguments {
    /// A method's owner comes first.
    pub positional: Vec<Argument>,
    pub named: Vec<(String, Argument)>,
}

pub fn constant_named(name: &str) -> Result<Expr> {
    Ok(Expr::Constant(match name {
        "x" => return Ok(Expr::X),
        "True" | "False" => Constant::Bool(name == "True"),
        "pi" => std::f64::consts::PI.into(),
        "e" => std::f64::consts::E.into(),
        "inf" => f64::INFINITY.into(),
        "nan" => f64::NAN.into(),
        _ => return Err(refusal("this name is unknown; the array is x, and another is field(\"/path\")")),
    }))
}

pub fn call(name: &str, mut arguments: Arguments) -> Result<Expr> {
    let expr = match name {
        "field" => match arguments.next("path") {
            Some(Argument::Text(path)) => Expr::Field(FieldPath::typed(&path)),
            _ => return Err(refusal("field takes a path in quotes")),
        },
        _ if let Some((operator, _)) = Operator::NAMED.iter().find(|(_, own)| *own == name) => {
            arguments.array()?.with(*operator, arguments.array()?)
        }
        _ => {
            let operand = arguments.next("x");
            let step = step(name, &mut arguments)?;
            as_array(operand)?.then(step)
        }
    };
    match (arguments.named.first(), arguments.positional.is_empty()) {
        (Some((key, _)), _) => Err(refusal(format!("{name} takes no {key} here"))),
        (None, false) => Err(refusal(format!("{name} takes fewer arguments here"))),
        (None, true) => Ok(expr),
    }
}

fn step(name: &str, arguments: &mut Arguments) -> Result<Step> {
    let usual = match name {
        "absolute" => "abs",
        "conjugate" => "conj",
        "amin" => "min",
        "amax" => "max",
        other => other,
    };
    let reduction = Reduction::NAMED.iter().find(|(_, own)| *own == usual.strip_prefix("nan").unwrap_or(usual));
    Ok(match usual {
        "transpose" => Step::Transpose(arguments.spread_integers("axes")?.unwrap_or_default()),
        "reshape" => {
            Step::Reshape(arguments.spread_integers("shape")?.ok_or_else(|| refusal("reshape needs a shape"))?)
        }
        "ravel" | "flatten" => Step::Reshape(vec![-1]),
        "softmax" => Step::Softmax(arguments.next("axis").map_or(Ok(Some(vec![-1])), integers)?),
        "svdvals" => Step::SingularValues,
        "pca" => Step::Pca(arguments.next("k").map_or(Ok(2), count)?),
        _ if let Some((function, _)) = Function::NAMED.iter().find(|(_, own)| *own == usual) => Step::Map(*function),
        _ if let Some((reduction, _)) = reduction => {
            Step::Reduce(reduce(*reduction, usual.starts_with("nan"), arguments)?)
        }
        _ => return Err(refusal(format!("there is no function named {name}"))),
    })
}

fn reduce(reduction: Reduction, skips_nan: bool, arguments: &mut Arguments) -> Result<Reduce> {
    // In NumPy, what follows the array is the order of the norm.
    if reduction == Reduction::Norm && !matches!(arguments.next("ord"), None | Some(Argument::None)) {
        return Err(refusal(
            "norm is the square root of the sum of squares, and takes no order; name an axis as axis=1",
        ));
    }
    let axes = arguments.next("axis").map_or(Ok(None), integers)?;
    if matches!(reduction, Reduction::ArgMin | Reduction::ArgMax) && axes.as_ref().is_some_and(|axes| axes.len() != 1) {
        return Err(refusal("this takes one axis, or none"));
    }
    let keepdims = match arguments.named("keepdims") {
        None => false,
        Some(Argument::Expr(Expr::Constant(Constant::Bool(keepdims)))) => keepdims,
        Some(_) => return Err(refusal("keepdims is True or False")),
    };
    let has_ddof = matches!(reduction, Reduction::Std | Reduction::Var);
    let ddof = has_ddof.then(|| arguments.named("ddof")).flatten().map_or(Ok(0), count)?;
    Ok(Reduce { reduction, skips_nan, axes, keepdims, ddof })
}

impl Arguments {
    fn named(&mut self, name: &str) -> Option<Argument> {
        let place = self.named.iter().position(|(key, _)| key == name)?;
        Some(self.named.remove(place).1)
    }

    fn next(&mut self, name: &str) -> Option<Argument> {
        if self.positional.is_empty() { self.named(name) } else { Some(self.positional.remove(0)) }
    }

    fn array(&mut self) -> Result<Expr> {
        as_array(self.next("x"))
    }

    /// In brackets or not.
    fn spread_integers(&mut self, name: &str) -> Result<Option<Vec<i64>>> {
        if self.positional.len() < 2 {
            return self.next(name).map_or(Ok(None), integers);
        }
        self.positional.drain(..).map(integer).collect::<Result<_>>().map(Some)
    }
}

fn as_array(argument: Option<Argument>) -> Result<Expr> {
    match argument {
        Some(Argument::Expr(expr)) => Ok(expr),
        _ => Err(refusal("this lacks an array to work on")),
    }
}

fn integer(argument: Argument) -> Result<i64> {
    let constant = if let Argument::Expr(expr) = argument { Constant::of(&expr)? } else { None };
    let number = if let Some(Constant::Int(number)) = constant { i64::try_from(number).ok() } else { None };
    number.ok_or_else(|| refusal("a whole number is needed here"))
}

fn count(argument: Argument) -> Result<u64> {
    u64::try_from(integer(argument)?).map_err(|_| refusal("a count cannot be negative"))
}

fn integers(argument: Argument) -> Result<Option<Vec<i64>>> {
    match argument {
        Argument::None => Ok(None),
        Argument::Integers(numbers) => Ok(Some(numbers)),
        other => Ok(Some(vec![integer(other)?])),
    }
}
