//! NumPy expressions in `x`. They are parsed and never run, and their values are lazy arrays like any other.

mod accumulators;
mod calls;
mod constant;
mod elementwise;
mod evaluate;
mod held;
mod matmul;
mod number;
mod parse;
mod print;
mod promotion;
mod reduce;
mod svd;
mod tokens;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use self::constant::Constant;
pub use self::elementwise::magnitude;
pub use self::evaluate::{AxisSource, Cost, Evaluated, Operands, evaluate};
pub use self::held::Held;
pub use self::number::Number;
pub use self::parse::{ParsedExpr, parse};
pub use self::print::Precedence;
use crate::model::{Array, FieldPath, Selector, Slice};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    #[default]
    X,
    /// A key may have stars in it.
    Field(FieldPath),
    Constant(Constant),
    Unary(Step, Rc<Expr>),
    Binary(Operator, Rc<[Expr; 2]>),
}

/// Axes are as they were typed, and so may count from the end.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Index(Slice),
    /// An index with `None` in it, for a new axis.
    Expand(Vec<Option<Selector>>),
    /// Empty to reverse the axes.
    Transpose(Vec<i64>),
    Reshape(Vec<i64>),
    Map(Function),
    Reduce(Reduce),
    /// Over all axes if `None`.
    Softmax(Option<Vec<i64>>),
    SingularValues,
    /// With this many components.
    Pca(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Function {
    Negative,
    Invert,
    Abs,
    Sqrt,
    Square,
    Exp,
    Log,
    Log2,
    Log10,
    Tanh,
    IsNan,
    IsInf,
    IsFinite,
    Real,
    Imag,
    Angle,
    Conj,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
    MatMul,
    Maximum,
    Minimum,
    /// Of the angle between each row of the left and the vector, or each row, on the right.
    Cosine,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reduce {
    pub reduction: Reduction,
    pub skips_nan: bool,
    /// All if `None`.
    pub axes: Option<Vec<i64>>,
    pub keepdims: bool,
    pub ddof: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reduction {
    Sum,
    Mean,
    Std,
    Var,
    Min,
    Max,
    ArgMin,
    ArgMax,
    Norm,
}

impl Reduce {
    pub fn over(reduction: Reduction, axes: Option<Vec<i64>>) -> Self {
        Self { reduction, skips_nan: false, axes, keepdims: false, ddof: 0 }
    }
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)
    }
}

impl Expr {
    pub fn then(self, step: Step) -> Self {
        Self::Unary(step, Rc::new(self))
    }

    pub fn with(self, operator: Operator, right: Self) -> Self {
        Self::Binary(operator, Rc::new([self, right]))
    }

    pub fn map(self, function: Function) -> Self {
        self.then(Step::Map(function))
    }

    /// Without the whole axes at the end of `slice`, which change nothing.
    pub fn index(self, mut slice: Slice) -> Self {
        if !slice.0.contains(&Selector::Ellipsis) {
            while slice.0.pop_if(|last| *last == Selector::ALL).is_some() {}
        }
        if slice.0.is_empty() { self } else { self.then(Step::Index(slice)) }
    }

    /// Axis n of the result is axis `axes[n]`.
    pub fn transpose(self, axes: &[usize]) -> Self {
        match axes {
            _ if axes.is_sorted() => self,
            [1, 0] => self.then(Step::Transpose(Vec::new())),
            _ => self.then(Step::Transpose(axes.iter().map(|axis| *axis as i64).collect())),
        }
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Unary(_, operand) => std::slice::from_ref(operand),
            Self::Binary(_, operands) => &operands[..],
            _ => &[],
        }
    }

    /// This and all that is inside it.
    pub fn nodes(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.operands().iter().flat_map(Self::nodes)).collect()
    }

    /// Of `x`, which is at `own`, and of every other field that it names.
    pub fn common_ancestor(&self, own: &FieldPath) -> FieldPath {
        let shared_keys = |node: &&Self| match node {
            Self::Field(path) => own.keys().iter().zip(path.keys()).take_while(|(own, other)| own == other).count(),
            _ => own.keys().len(),
        };
        own.ancestor(self.nodes().iter().map(shared_keys).min().unwrap_or(0))
    }

    pub fn takes_every_cell(&self) -> bool {
        !self.nodes().iter().any(|node| matches!(node, Self::Unary(Step::Index(_) | Step::Expand(_), _)))
    }

    /// Whether its cells measure what those of `x` do.
    pub fn keeps_units(&self) -> bool {
        use Reduction::{Max, Mean, Min, Norm, Std, Sum};
        match self {
            Self::X => true,
            Self::Unary(Step::Index(_) | Step::Expand(_) | Step::Transpose(_) | Step::Reshape(_), operand)
            | Self::Unary(Step::Reduce(Reduce { reduction: Sum | Mean | Std | Min | Max | Norm, .. }), operand)
            | Self::Unary(Step::Map(Function::Abs | Function::Negative | Function::Real | Function::Imag), operand) => {
                operand.keeps_units()
            }
            Self::Binary(Operator::Add | Operator::Subtract, sides) => sides.iter().all(Self::keeps_units),
            _ => false,
        }
    }

    /// What it takes of `x`, if that is all that it does.
    pub fn as_slice(&self) -> Option<Slice> {
        match self {
            Self::X => Some(Slice::default()),
            Self::Unary(Step::Index(slice), operand) if **operand == Self::X => Some(slice.clone()),
            _ => None,
        }
    }

    /// The value, if it only indexes and transposes `x`. That takes none of the code behind [`evaluate`].
    pub fn rearrange(&self, x: &Array) -> Result<Option<Array>> {
        let Self::Unary(step, operand) = self else { return Ok((*self == Self::X).then(|| x.clone())) };
        let Some(array) = operand.rearrange(x)? else { return Ok(None) };
        match step {
            Step::Index(slice) => array.slice(slice).map(Some),
            Step::Transpose(axes) => Ok(Some(array.transposed(&permutation(axes, array.shape().len())?))),
            _ => Ok(None),
        }
    }

    /// Whether [`Self::rearrange`] gives its value.
    pub fn only_rearranges(&self) -> bool {
        self.nodes().iter().all(|node| matches!(node, Self::X | Self::Unary(Step::Index(_) | Step::Transpose(_), _)))
    }
}

fn refusal(cause: impl ToString) -> Error {
    Error::Request(cause.to_string())
}

/// Counted from the start.
fn resolve_axes(axes: &[i64], rank: usize) -> Result<Vec<usize>> {
    let mut resolved = Vec::new();
    for axis in axes {
        let own = usize::try_from(if *axis < 0 { axis + rank as i64 } else { *axis }).ok().filter(|own| *own < rank);
        let has = if rank == 1 { "one axis".to_owned() } else { format!("{rank} axes") };
        let own = own.ok_or_else(|| refusal(format!("there is no axis {axis} in an array of {has}")))?;
        if resolved.contains(&own) {
            return Err(refusal(format!("axis {axis} is named twice")));
        }
        resolved.push(own);
    }
    Ok(resolved)
}

fn permutation(axes: &[i64], rank: usize) -> Result<Vec<usize>> {
    match axes.len() {
        0 => Ok((0..rank).rev().collect()),
        count if count == rank => resolve_axes(axes, rank),
        count => Err(refusal(format!("the order names {count} axes, but the array has {rank}"))),
    }
}
