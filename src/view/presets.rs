//! Expressions that answer the usual questions about a matrix, each with its view.

use super::setting::{Change, Setting, SettingScope, Settings};
use super::{AxisLayout, AxisRole, Framing, ViewKind, keys};
use crate::analysis::expr::{Expr, Operator, Step};
use crate::model::{DType, Selector, Slice};
use crate::{Error, Result, human, link};

pub struct Preset {
    pub name: &'static str,
    pub purpose: &'static str,
    pub changes: Vec<Change>,
}

/// The changes that show the value of `expr` as it suits that value, with nothing left of the view before.
pub fn starting_from(expr: &Expr, settings: &Settings) -> Vec<Change> {
    let is_about_array = |name: &&String| keys::SCOPES.contains(&(link::unnumbered(name), SettingScope::Shape));
    let resets = settings.0.keys().filter(is_about_array).map(|name| (name.clone(), None));
    resets.chain([keys::EXPR.to((*expr != Expr::X).then(|| expr.to_string()))]).collect()
}

/// The matrix in view, or the one that the view is an answer about.
pub fn matrix(framing: &Framing, settings: &Settings) -> Option<Expr> {
    match &framing.derivation.expr {
        _ if !matches!(framing.info.dtype, DType::Bool | DType::Int(_) | DType::Float(_) | DType::Complex(_)) => None,
        Expr::Unary(Step::SingularValues, matrix) if framing.roles.len() == 1 => Some((**matrix).clone()),
        Expr::Unary(Step::Pca(_), matrix) => Some((**matrix).clone()),
        expr if let Some((matrix, _)) = nearest_to(expr) => Some(matrix.clone()),
        _ => {
            let plane = framing.with(AxisLayout::Heatmap, settings);
            matches!(plane.shape()[..], [(2..), (2..)]).then(|| plane.value())
        }
    }
}

pub fn presets(framing: &Framing, settings: &Settings) -> Vec<Preset> {
    let Some(matrix) = matrix(framing, settings) else { return Vec::new() };
    let focus = settings.get(&keys::CELL).and_then(|index| framing.positions_of(&index));
    let row = focus.zip(framing.axis(AxisRole::Rows)).map_or(0, |(positions, axis)| positions[axis]);
    let preset = |name, purpose, expr: Expr| Preset { name, purpose, changes: starting_from(&expr, settings) };
    vec![
        preset("Spectrum", "Singular values, rank and condition", matrix.clone().then(Step::SingularValues)),
        preset("Nearest rows", "The rows most like one, by cosine", nearest(&matrix, row)),
        preset("PCA", "The rows on their first two principal axes", matrix.then(Step::Pca(2))),
    ]
}

pub fn nearest(matrix: &Expr, row: u64) -> Expr {
    matrix.clone().with(Operator::Cosine, matrix.clone().index(Slice(vec![Selector::Index(row as i64)])))
}

/// The matrix and the row, if `expr` is of the form that [`nearest`] gives.
pub fn nearest_to(expr: &Expr) -> Option<(&Expr, i64)> {
    let Expr::Binary(Operator::Cosine, sides) = expr else { return None };
    match &**sides {
        [matrix, Expr::Unary(Step::Index(Slice(index)), of)] if **of == *matrix => match index[..] {
            [Selector::Index(row)] => Some((matrix, row)),
            _ => None,
        },
        _ => None,
    }
}

/// Splits `axis` into several with the lengths in `text`, of which the last may be left out. All but that are spread.
pub fn split(framing: &Framing, settings: &Settings, axis: usize, text: &str) -> Result<Vec<Change>> {
    let length = framing.info.shape[axis];
    let words = text.split([',', ' ', 'x', '×', '*']).filter(|word| !word.is_empty());
    let lengths = words.map(|word| word.parse().ok().filter(|length| *length > 0)).collect::<Option<Vec<u64>>>();
    let mut lengths = lengths.ok_or_else(|| Error::Request("write lengths, such as 3, 12".to_owned()))?;
    let product = lengths.iter().copied().fold(1, u64::saturating_mul);
    if !length.is_multiple_of(product) {
        return Err(Error::Request(format!("{} does not divide {}", human::count(product), human::count(length))));
    }
    lengths.extend((product < length).then_some(length / product));

    let spread = (1..lengths.len()).map(|_| AxisRole::Spread).chain([framing.roles[axis]]);
    let mut roles = framing.roles.clone();
    let mut selectors = framing.selectors.clone();
    let mut shape = framing.info.shape.clone();
    roles.splice(axis..=axis, spread);
    selectors.splice(axis..=axis, vec![Selector::ALL; lengths.len()]);
    shape.splice(axis..=axis, lengths);
    let expr = framing.derivation.expr.clone().then(Step::Reshape(shape.into_iter().map(|own| own as i64).collect()));
    let mut changes = starting_from(&expr, settings);
    if matches!(framing.layout, AxisLayout::Heatmap | AxisLayout::Line) {
        changes.extend([keys::VIEW.to(ViewKind::Heatmap.to_text()), keys::SLICE.to(Slice(selectors))]);
        changes.extend((framing.layout == AxisLayout::Heatmap).then(|| keys::AXES.to(roles)));
    }
    Ok(changes)
}
