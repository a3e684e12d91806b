//! From an expression to its value. Nothing is read: the value is a lazy array.

mod composed;

use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

use super::elementwise::{self, Side};
use super::held::{Computation, Held};
use super::promotion::{arithmetic, common};
use super::{Constant, Expr, Function, Operator, Reduce, Step, matmul, permutation, reduce, refusal, resolve_axes};
use crate::analysis::UNASKED_DOWNLOAD_BYTES;
use crate::model::{Array, DType, FieldPath, Selector, Slice, Span, permuted};
use crate::{Result, human, limits};

/// About ten seconds of a browser's work.
const UNASKED_OPERATIONS: f64 = 1e11;
/// Computing a value this many times over is better than refusing to.
const MAX_REPEATS: u64 = 4;

/// The arrays that an expression names, and a memory of values, so that none is computed twice.
#[async_trait(?Send)]
pub trait Operands {
    /// With its own path.
    async fn x(&self) -> Result<(FieldPath, Array)>;

    /// In natural order. There is at least one.
    async fn matches(&self, pattern: &FieldPath) -> Result<Vec<Array>>;

    fn recall(&self, expr: &Expr) -> Option<Evaluated>;

    fn remember(&self, expr: &Expr, value: &Evaluated);
}

#[derive(Clone)]
pub struct Evaluated {
    pub array: Array,
    /// For each axis, where its names and labels are, if it still runs along an axis of the file.
    pub axes: Vec<Option<AxisSource>>,
    /// Each after those that it is computed from.
    pub held: Vec<Rc<Held>>,
    /// What each cell takes, apart from the held values, if that is more than reading it.
    operations_per_cell: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AxisSource {
    /// With stars, it stands for the first match.
    pub field: FieldPath,
    /// `None` for the axis along which matches are stacked.
    pub axis: Option<usize>,
    pub length: u64,
    /// What is taken of it.
    pub span: Span,
}

/// What must be done before any of a value is known, and then for all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub operations: f64,
    pub held_bytes: u64,
    pub download_bytes: u64,
}

impl Cost {
    /// Whether it should wait for the user to ask.
    pub fn is_high(&self) -> bool {
        self.operations > UNASKED_OPERATIONS || self.download_bytes > UNASKED_DOWNLOAD_BYTES
    }
}

/// Reads after "This takes".
impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "about {} billion operations", human::count((self.operations / 1e9).ceil() as u64))?;
        for (verb, bytes) in [("holds", self.held_bytes), ("downloads", self.download_bytes)] {
            if bytes > 0 {
                write!(f, ", and {verb} {}", human::bytes(bytes))?;
            }
        }
        Ok(())
    }
}

pub fn evaluate<'a>(expr: &'a Expr, fields: &'a dyn Operands) -> LocalBoxFuture<'a, Result<Evaluated>> {
    Box::pin(async move {
        if let Some(value) = fields.recall(expr) {
            return Ok(value);
        }
        let value = match (expr, Constant::of(expr)?) {
            (_, Some(constant)) | (&Expr::Constant(constant), _) => Evaluated::of_constant(constant)?,
            (Expr::X, _) => fields.x().await.map(|(path, array)| Evaluated::of_field(&path, array))?,
            (Expr::Field(pattern), _) => Evaluated::of_matches(pattern, fields.matches(pattern).await?)?,
            (Expr::Unary(step, operand), _) => evaluate(operand, fields).await?.step(step)?,
            (Expr::Binary(operator, sides), _) => binary(*operator, sides, fields).await?,
        };
        fields.remember(expr, &value);
        Ok(value)
    })
}

async fn binary(operator: Operator, [left, right]: &[Expr; 2], fields: &dyn Operands) -> Result<Evaluated> {
    let is_on_cells = !matches!(operator, Operator::MatMul | Operator::Cosine);
    match (Constant::of(left)?, Constant::of(right)?) {
        (_, Some(constant)) if is_on_cells => evaluate(left, fields).await?.with_constant(operator, constant),
        (Some(constant), _) if is_on_cells => {
            let right = evaluate(right, fields).await?;
            let array = elementwise::combine(operator, [Side::Constant(constant), Side::Array(right.array.clone())])?;
            Ok(Evaluated { array, ..right })
        }
        _ if operator == Operator::Cosine => {
            // As an expression of its own, so that the next row's search finds it remembered.
            let norms =
                |rows: &Expr| rows.clone().then(Step::Reduce(Reduce::over(super::Reduction::Norm, Some(vec![-1]))));
            let values = [evaluate(left, fields).await?, evaluate(right, fields).await?];
            let norms = [evaluate(&norms(left), fields).await?, evaluate(&norms(right), fields).await?];
            composed::cosine(values, norms)
        }
        _ => evaluate(left, fields).await?.combine(operator, &evaluate(right, fields).await?),
    }
}

impl Evaluated {
    fn of_array(array: Array) -> Self {
        Self { axes: vec![None; array.shape().len()], array, held: Vec::new(), operations_per_cell: 0.0 }
    }

    fn of_constant(constant: Constant) -> Result<Self> {
        Array::from_values(constant.dtype(), Vec::new(), vec![constant.value()]).map(Self::of_array)
    }

    fn of_field(field: &FieldPath, array: Array) -> Self {
        let axes = array
            .shape()
            .iter()
            .enumerate()
            .map(|(axis, length)| Some(AxisSource::whole(field, Some(axis), *length)))
            .collect();
        Self { axes, ..Self::of_array(array) }
    }

    fn of_matches(pattern: &FieldPath, mut arrays: Vec<Array>) -> Result<Self> {
        let mut first = Self::of_field(pattern, arrays.first().cloned().ok_or_else(|| refusal("no field matches"))?);
        if !pattern.has_stars() {
            return Ok(first);
        }
        if arrays.iter().any(|array| array.dtype() != first.array.dtype()) {
            let widen = |dtype: DType, array: &Array| Result::<_>::Ok(common(&dtype, &arithmetic(array.dtype())?));
            let dtype = arrays.iter().try_fold(DType::Bool, widen)?;
            arrays = arrays.iter().map(|array| elementwise::cast(array, &dtype)).collect();
        }
        first.axes.insert(0, Some(AxisSource::whole(pattern, None, arrays.len() as u64)));
        Ok(Self { array: Array::stack(arrays)?, ..first })
    }

    pub fn cost(&self) -> Cost {
        let mut cost = Cost { operations: self.operations(), ..Cost::default() };
        for held in self.held.iter().filter(|held| !held.is_computed()) {
            let source = held.source();
            cost.operations += held.operations;
            cost.held_bytes += held.working_bytes;
            cost.download_bytes += if source.profile.access.remote { source.cost(&source.whole()) } else { 0 };
        }
        cost
    }

    fn operations(&self) -> f64 {
        self.operations_per_cell * self.array.cell_count() as f64
    }

    fn rank(&self) -> usize {
        self.axes.len()
    }

    fn step(self, step: &Step) -> Result<Self> {
        match step {
            Step::Index(slice) => self.index(slice),
            Step::Expand(items) => self.expand(items),
            Step::Transpose(axes) => Ok(self.transposed(&permutation(axes, self.rank())?)),
            Step::Reshape(shape) => self.reshape(shape),
            Step::Map(function) => self.map(*function),
            Step::Reduce(reduce) => self.reduce(reduce),
            Step::Softmax(axes) => composed::softmax(&self, axes.clone()),
            Step::SingularValues => composed::singular_values(&self),
            Step::Pca(count) => composed::pca(&self, *count),
        }
    }

    fn index(&self, slice: &Slice) -> Result<Self> {
        let spans = slice.resolve(self.array.shape())?;
        let taken = |(source, span): (&Option<AxisSource>, Span)| {
            source.clone().map(|source| AxisSource { span: source.span.sliced(span), ..source })
        };
        let axes = self.axes.iter().zip(spans).filter(|(_, span)| span.keeps_axis).map(taken).collect();
        Ok(Self { array: self.array.slice(slice)?, axes, ..self.clone() })
    }

    fn expand(&self, items: &[Option<Selector>]) -> Result<Self> {
        let slice = Slice(items.iter().copied().flatten().collect());
        let mut value = self.index(&slice)?;
        let mut axis = 0;
        for item in items {
            match item {
                None => value = value.with_new_axis(axis)?,
                Some(Selector::Index(_)) => continue,
                Some(Selector::Range { .. }) => {}
                Some(Selector::Ellipsis) => {
                    axis += self.rank() + 1 - slice.0.len();
                    continue;
                }
            }
            axis += 1;
        }
        Ok(value)
    }

    fn with_new_axis(&self, axis: usize) -> Result<Self> {
        let mut value = Self { array: self.array.with_new_axis(axis)?, ..self.clone() };
        value.axes.insert(axis, None);
        Ok(value)
    }

    fn transposed(&self, axes: &[usize]) -> Self {
        Self { array: self.array.transposed(axes), axes: permuted(&self.axes, axes), ..self.clone() }
    }

    fn reshape(&self, asked: &[i64]) -> Result<Self> {
        let own = self.array.shape();
        let cells = self.array.cell_count();
        let known = asked
            .iter()
            .filter(|length| **length != -1)
            .try_fold(1_u64, |all, own| all.checked_mul(u64::try_from(*own).ok()?));
        let rest = match (known, asked.iter().filter(|length| **length == -1).count()) {
            (Some(known), 0) if known == cells => 1,
            (Some(known @ 1..), 1) if cells.is_multiple_of(known) => cells / known,
            _ => return Err(refusal(format!("{} cannot take this shape", human::counted(cells, "cell")))),
        };
        let shape: Vec<u64> = asked.iter().map(|length| u64::try_from(*length).unwrap_or(rest)).collect();
        // An axis is the same one if it is as long, and has as many cells before it.
        let placed = |shape: &[u64], axis: usize| (shape[axis], shape[..axis].iter().product::<u64>());
        let source = |axis| self.axes[(0..own.len()).find(|old| placed(own, *old) == placed(&shape, axis))?].clone();
        let array = self.array.reshaped(shape.clone())?;
        Ok(Self { axes: (0..shape.len()).map(source).collect(), array, ..self.clone() })
    }

    fn map(&self, function: Function) -> Result<Self> {
        Ok(Self { array: elementwise::apply(function, &self.array)?, ..self.clone() })
    }

    fn with_constant(&self, operator: Operator, constant: Constant) -> Result<Self> {
        let array = elementwise::combine(operator, [Side::Array(self.array.clone()), Side::Constant(constant)])?;
        Ok(Self { array, ..self.clone() })
    }

    fn combine(&self, operator: Operator, right: &Self) -> Result<Self> {
        if operator == Operator::MatMul {
            return self.matmul(right);
        }
        self.zip(right, |left, right| {
            elementwise::combine(operator, [left, right].map(|side| Side::Array(side.clone())))
        })
    }

    /// `combine` broadcasts the two arrays against each other.
    fn zip(&self, right: &Self, combine: impl Fn(&Array, &Array) -> Result<Array>) -> Result<Self> {
        let draft = combine(&self.array, &right.array)?;
        let sides = [self.stretched_over(&draft)?, right.stretched_over(&draft)?];
        let from_end = |back: usize| {
            let length = draft.shape()[draft.shape().len() - 1 - back];
            let mut sources = sides.iter().filter_map(|side| side.axes.iter().nth_back(back)?.clone());
            sources.find(|source| source.span.count == length)
        };
        Ok(Self {
            array: combine(&sides[0].array, &sides[1].array)?,
            axes: (0..draft.shape().len()).rev().map(from_end).collect(),
            held: sides[0].held_with(&sides[1]),
            operations_per_cell: sides[0].operations_per_cell + sides[1].operations_per_cell,
        })
    }

    fn held_with(&self, other: &Self) -> Vec<Rc<Held>> {
        // Twice if both have it, since a held value is named by its place here, whatever a worker has remembered.
        self.held.iter().chain(&other.held).cloned().collect()
    }

    /// Held, if a pass over `result` would otherwise compute each of its cells again and again.
    fn stretched_over(&self, result: &Array) -> Result<Self> {
        let repeats = result.cell_count() / self.array.cell_count().max(1);
        if self.operations_per_cell == 0.0 || repeats <= 1 {
            return Ok(self.clone());
        }
        let own = self.array.with_rank(result.shape().len())?;
        let long_axes = result.order().iter().filter(|axis| result.shape()[**axis] > 1);
        let is_needed_once = long_axes.is_sorted_by_key(|axis| own.shape()[*axis] == 1);
        if !Held::can_hold(&self.array) && (is_needed_once || repeats <= MAX_REPEATS) {
            return Ok(self.clone());
        }
        self.clone().hold(None)
    }

    fn hold(mut self, computation: Option<Rc<dyn Computation>>) -> Result<Self> {
        limits::check_held("a value that is used many times", self.array.cell_count())?;
        let (held, array) = Held::of(&self.array, computation, self.operations())?;
        self.held.push(held);
        Ok(Self { array, operations_per_cell: 0.0, ..self })
    }

    /// A costly one stays lazy, so that a look at a corner of it reads only what that needs.
    fn hold_if_small(self, computation: Option<Rc<dyn Computation>>) -> Result<Self> {
        let info = crate::analysis::ArrayInfo::from(&self.array);
        let is_costly = info.is_costly(&info.whole()) || self.operations() > UNASKED_OPERATIONS;
        let has_corners = self.array.cell_count() > 1;
        if Held::can_hold(&self.array) && !(is_costly && has_corners) { self.hold(computation) } else { Ok(self) }
    }

    fn reduce(&self, reduce: &Reduce) -> Result<Self> {
        if matches!(self.array.dtype(), DType::Complex(_)) {
            return composed::reduce_complex(self, reduce);
        }
        let mut axes = reduce
            .axes
            .as_ref()
            .map_or_else(|| Ok((0..self.rank()).collect()), |axes| resolve_axes(axes, self.rank()))?;
        axes.sort_unstable();
        let (array, computation) = reduce::reduce(&self.array, reduce, &axes)?;
        let depth: f64 = axes.iter().map(|axis| self.array.shape()[*axis] as f64).product();
        let kept = (0..self.rank()).filter(|axis| !axes.contains(axis)).map(|axis| self.axes[axis].clone()).collect();
        let operations_per_cell = depth * (self.operations_per_cell + 1.0);
        let value =
            Self { array, axes: kept, held: self.held.clone(), operations_per_cell }.hold_if_small(computation)?;
        axes.iter().filter(|_| reduce.keepdims).try_fold(value, |value, axis| value.with_new_axis(*axis))
    }

    fn matmul(&self, right: &Self) -> Result<Self> {
        if self.rank() == 0 || right.rank() == 0 {
            return Err(refusal("@ needs arrays with axes; use * for a number"));
        }
        // A vector is a matrix of one row on the left, or of one column on the right.
        let a = if self.rank() == 1 { self.with_new_axis(0)? } else { self.clone() };
        let b = if right.rank() == 1 { right.with_new_axis(1)? } else { right.clone() };
        let array = matmul::product(&a.array, &b.array)?;
        let mut axes = vec![None; array.shape().len() - a.rank()];
        axes.extend_from_slice(&a.axes[..a.rank() - 1]);
        axes.push(b.axes[b.rank() - 1].clone());
        axes.iter_mut().zip(array.shape()).for_each(|(axis, length)| _ = axis.take_if(|own| own.span.count != *length));
        // Each block of the result reads its factors again.
        let [a, b] =
            [a, b].map(|side| if side.operations_per_cell > 0.0 { side.hold_if_small(None) } else { Ok(side) });
        let (a, b) = (a?, b?);
        let depth = a.array.shape()[a.rank() - 1] as f64;
        let operations_per_cell = 2.0 * depth + (a.operations() + b.operations()) / array.cell_count().max(1) as f64;
        let value = Self { array, axes, held: a.held_with(&b), operations_per_cell }.hold_if_small(None)?;
        let of_side = |side: &Self| if side.rank() == 1 { Selector::Index(0) } else { Selector::ALL };
        value.index(&Slice(vec![Selector::Ellipsis, of_side(self), of_side(right)]))
    }
}

impl AxisSource {
    pub fn whole(field: &FieldPath, axis: Option<usize>, length: u64) -> Self {
        Self { field: field.clone(), axis, length, span: Span::of(0..length) }
    }
}
