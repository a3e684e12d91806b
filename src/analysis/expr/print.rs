//! An expression as text that parses back to it.

use std::fmt;

use super::{Constant, Expr, Function, Operator, Reduce, Reduction, Step};
use crate::model::{FloatType, python_string};

/// From the loosest binding to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Comparison,
    Or,
    Xor,
    And,
    Sum,
    Product,
    Unary,
    Power,
    Postfix,
}

impl Precedence {
    pub(super) fn tighter(self) -> Self {
        use Precedence::{And, Or, Postfix, Power, Product, Sum, Unary, Xor};
        [Or, Xor, And, Sum, Product, Unary, Power, Postfix, Postfix][self as usize]
    }
}

impl Operator {
    pub(super) const INFIX: [(Self, &str, Precedence); 17] = [
        (Self::Less, "<", Precedence::Comparison),
        (Self::LessOrEqual, "<=", Precedence::Comparison),
        (Self::Greater, ">", Precedence::Comparison),
        (Self::GreaterOrEqual, ">=", Precedence::Comparison),
        (Self::Equal, "==", Precedence::Comparison),
        (Self::NotEqual, "!=", Precedence::Comparison),
        (Self::Or, "|", Precedence::Or),
        (Self::Xor, "^", Precedence::Xor),
        (Self::And, "&", Precedence::And),
        (Self::Add, "+", Precedence::Sum),
        (Self::Subtract, "-", Precedence::Sum),
        (Self::Multiply, "*", Precedence::Product),
        (Self::Divide, "/", Precedence::Product),
        (Self::FloorDivide, "//", Precedence::Product),
        (Self::Remainder, "%", Precedence::Product),
        (Self::MatMul, "@", Precedence::Product),
        (Self::Power, "**", Precedence::Power),
    ];
    pub(super) const NAMED: [(Self, &str); 4] =
        [(Self::Maximum, "maximum"), (Self::Minimum, "minimum"), (Self::Cosine, "cosine"), (Self::MatMul, "matmul")];

    fn infix(self) -> Option<(&'static str, Precedence)> {
        Self::INFIX.iter().find(|(own, ..)| *own == self).map(|(_, sign, precedence)| (*sign, *precedence))
    }

    /// Its sign, or the name of its function.
    pub fn name(self) -> &'static str {
        self.infix().map_or_else(|| name_in(&Self::NAMED, self), |(sign, _)| sign)
    }
}

impl Function {
    pub(super) const NAMED: [(Self, &str); 17] = [
        (Self::Negative, "negative"),
        (Self::Invert, "invert"),
        (Self::Abs, "abs"),
        (Self::Sqrt, "sqrt"),
        (Self::Square, "square"),
        (Self::Exp, "exp"),
        (Self::Log, "log"),
        (Self::Log2, "log2"),
        (Self::Log10, "log10"),
        (Self::Tanh, "tanh"),
        (Self::IsNan, "isnan"),
        (Self::IsInf, "isinf"),
        (Self::IsFinite, "isfinite"),
        (Self::Real, "real"),
        (Self::Imag, "imag"),
        (Self::Angle, "angle"),
        (Self::Conj, "conj"),
    ];

    pub fn name(self) -> &'static str {
        name_in(&Self::NAMED, self)
    }
}

impl Reduction {
    pub(super) const NAMED: [(Self, &str); 9] = [
        (Self::Sum, "sum"),
        (Self::Mean, "mean"),
        (Self::Std, "std"),
        (Self::Var, "var"),
        (Self::Min, "min"),
        (Self::Max, "max"),
        (Self::ArgMin, "argmin"),
        (Self::ArgMax, "argmax"),
        (Self::Norm, "norm"),
    ];
}

fn name_in<T: PartialEq>(names: &[(T, &'static str)], wanted: T) -> &'static str {
    names.iter().find(|(own, _)| *own == wanted).map_or("", |(_, name)| name)
}

impl Reduce {
    pub fn name(&self) -> String {
        format!("{}{}", if self.skips_nan { "nan" } else { "" }, name_in(&Reduction::NAMED, self.reduction))
    }

    /// Each after a comma.
    pub fn keywords(&self) -> String {
        let axes = self.axes.as_deref().map(|axes| format!(", axis={}", one_or_tuple(axes))).unwrap_or_default();
        let ddof = if self.ddof > 0 { format!(", ddof={}", self.ddof) } else { String::new() };
        format!("{axes}{ddof}{}", if self.keepdims { ", keepdims=True" } else { "" })
    }
}

fn listed(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
}

fn one_or_tuple(numbers: &[i64]) -> String {
    if numbers.len() == 1 { listed(numbers) } else { format!("({})", listed(numbers)) }
}

impl Expr {
    pub fn precedence(&self) -> Precedence {
        match self {
            Self::Unary(Step::Map(Function::Negative | Function::Invert), _) => Precedence::Unary,
            Self::Binary(operator, _) => operator.infix().map_or(Precedence::Postfix, |(_, precedence)| precedence),
            _ => Precedence::Postfix,
        }
    }

    /// Its own node around the text of its `operands`, which gain brackets where they need them.
    pub fn spelled(&self, operands: &[String]) -> String {
        let operand = |side: usize, loosest: Precedence| match &self.operands()[side] {
            own if own.precedence() < loosest => format!("({})", operands[side]),
            // Or the dot of a method would be taken for the number's.
            Self::Constant(_) if loosest == Precedence::Postfix && matches!(self, Self::Unary(..)) => {
                format!("({})", operands[side])
            }
            _ => operands[side].clone(),
        };
        match self {
            Self::X => "x".to_owned(),
            Self::Field(path) => format!("field({})", python_string(&path.to_string())),
            Self::Constant(constant) => constant.to_string(),
            Self::Unary(Step::Map(Function::Negative), _) => format!("-{}", operand(0, Precedence::Unary)),
            Self::Unary(Step::Map(Function::Invert), _) => format!("~{}", operand(0, Precedence::Unary)),
            Self::Unary(step, _) => step.spelled(&operands[0], &operand(0, Precedence::Postfix)),
            Self::Binary(operator, _) => match operator.infix() {
                None => format!("{}({}, {})", operator.name(), operands[0], operands[1]),
                Some((sign, own)) => {
                    let [left, right] = match own {
                        Precedence::Power => [Precedence::Postfix, Precedence::Unary],
                        Precedence::Comparison => [own.tighter(); 2],
                        _ => [own, own.tighter()],
                    };
                    format!("{} {sign} {}", operand(0, left), operand(1, right))
                }
            },
        }
    }
}

impl Step {
    /// `owner` is `argument`, fit to stand before a dot.
    fn spelled(&self, argument: &str, owner: &str) -> String {
        match self {
            Self::Index(slice) => format!("{owner}[{slice}]"),
            Self::Expand(items) => {
                let item = |item: &Option<_>| item.as_ref().map_or_else(|| "None".to_owned(), ToString::to_string);
                format!("{owner}[{}]", items.iter().map(item).collect::<Vec<_>>().join(", "))
            }
            Self::Transpose(axes) if axes.is_empty() => format!("{owner}.T"),
            Self::Transpose(axes) => format!("{owner}.transpose({})", listed(axes)),
            Self::Reshape(shape) if shape.is_empty() => format!("{owner}.reshape(())"),
            Self::Reshape(shape) => format!("{owner}.reshape({})", listed(shape)),
            Self::Map(function) => format!("{}({argument})", function.name()),
            Self::Reduce(reduce) => format!("{}({argument}{})", reduce.name(), reduce.keywords()),
            Self::Softmax(axes) => {
                format!("softmax({argument}, axis={})", axes.as_deref().map_or_else(|| "None".to_owned(), one_or_tuple))
            }
            Self::SingularValues => format!("svdvals({argument})"),
            Self::Pca(components) => format!("pca({argument}, {components})"),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spelled(&self.operands().iter().map(Self::to_string).collect::<Vec<_>>()))
    }
}

/// Of one that was typed, which has no sign and is real or imaginary.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Bool(flag) => f.write_str(if flag { "True" } else { "False" }),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(bits) => match f64::from_bits(bits) {
                std::f64::consts::PI => f.write_str("np.pi"),
                number if number.is_finite() => f.write_str(&FloatType::F64.text(number)),
                number => f.write_str(if number.is_nan() { "np.nan" } else { "np.inf" }),
            },
            Self::Complex(_, bits) => write!(f, "{}j", FloatType::F64.text(f64::from_bits(bits))),
        }
    }
}
