//! Which part of an array a view shows, and what each axis does there: the link's wishes, repaired to fit the shape.

use super::roles::{AxisLayout, AxisRole, assign_roles};
use crate::analysis::{ArrayInfo, ComplexPart, Expression, Reduction};
use crate::model::{DType, FloatType, Region, Selector, Slice, Span};
use crate::ui::keys;
use crate::ui::setting::{Change, Choice, Setting};
use crate::ui::state::State;

pub const MAX_PANELS: u64 = 64;
/// How many cells around one are shown on going to it: along x and y of a plane, and along a line.
const NEIGHBOURHOOD: [u64; 3] = [15, 15, 101];

impl Choice for ComplexPart {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Magnitude, "magnitude", "Magnitude"),
        (Self::Phase, "phase", "Phase"),
        (Self::Real, "real", "Real part"),
        (Self::Imaginary, "imaginary", "Imaginary part"),
    ];
}

#[derive(Clone, Debug, PartialEq)]
pub struct Framing {
    pub info: ArrayInfo,
    pub layout: AxisLayout,
    /// These three have one item for each axis of the array.
    pub roles: Vec<AxisRole>,
    pub selectors: Vec<Selector>,
    pub spans: Vec<Span>,
    pub part: Option<ComplexPart>,
    /// What the link says, with every axis spelled out.
    asked: Vec<Selector>,
    asked_roles: Vec<AxisRole>,
}

impl Framing {
    pub fn from_link(info: &ArrayInfo, layout: AxisLayout, state: &State) -> Self {
        let slice = state.get(&keys::SLICE).unwrap_or_default();
        let roles = state.get(&keys::AXES).unwrap_or_default();
        Self::new(info, layout, &slice, roles, state.get(&keys::PART).unwrap_or_default())
    }

    /// All of the same array, with its axes as they are.
    pub fn whole(&self) -> Self {
        Self::new(&self.info, AxisLayout::Pooled, &Slice::default(), Vec::new(), self.part.unwrap_or_default())
    }

    fn new(info: &ArrayInfo, layout: AxisLayout, slice: &Slice, asked_roles: Vec<AxisRole>, part: ComplexPart) -> Self {
        let rank = info.shape.len();
        let repair = |(selector, length): (Selector, &u64)| match (selector, selector.resolve(*length)) {
            (_, Ok(span)) if span.count > 0 => selector,
            (Selector::Index(at), _) if *length > 0 => Selector::Index(at.clamp(0, *length as i64 - 1)),
            _ => Selector::ALL,
        };
        let asked: Vec<Selector> = slice
            .expanded(rank)
            .unwrap_or_else(|_| vec![Selector::ALL; rank])
            .into_iter()
            .zip(&info.shape)
            .map(repair)
            .collect();
        let roles = assign_roles(info, layout, &asked, if asked_roles.len() == rank { &asked_roles } else { &[] });
        let resolve = |selector: Selector, axis: usize| selector.resolve(info.shape[axis]).unwrap_or(Span::of(0..0));
        let fit = |axis: usize| {
            let own = if matches!(asked[axis], Selector::Index(_)) { Selector::ALL } else { asked[axis] };
            match (roles[axis], resolve(own, axis)) {
                (AxisRole::Slider, _) if info.shape[axis] > 0 => {
                    Selector::Index(resolve(asked[axis], axis).start as i64)
                }
                (AxisRole::Spread, span) if span.count > MAX_PANELS => Span { count: MAX_PANELS, ..span }.into(),
                (AxisRole::Channels, _) => Selector::ALL,
                _ => own,
            }
        };
        let selectors: Vec<Selector> = (0..rank).map(fit).collect();
        let spans = (0..rank).map(|axis| resolve(selectors[axis], axis)).collect();
        let part = matches!(info.dtype, DType::Complex(_)).then_some(part);
        Self { info: info.clone(), layout, roles, selectors, spans, part, asked, asked_roles }
    }

    pub fn axis(&self, role: AxisRole) -> Option<usize> {
        self.roles.iter().position(|own| *own == role)
    }

    /// The array's axes that the subject has, in its order.
    pub fn shown(&self) -> Vec<usize> {
        let with = |role: AxisRole| (0..self.roles.len()).filter(move |axis| self.roles[*axis] == role);
        [AxisRole::Pooled, AxisRole::Spread, AxisRole::Channels, AxisRole::Rows, AxisRole::Columns]
            .into_iter()
            .flat_map(with)
            .collect()
    }

    /// Of the subject.
    pub fn shape(&self) -> Vec<u64> {
        self.shown().into_iter().map(|axis| self.spans[axis].count).collect()
    }

    /// Of the subject.
    pub fn dtype(&self) -> DType {
        match &self.info.dtype {
            _ if self.axis(AxisRole::Reduced(Reduction::Mean)).is_some() => DType::F64,
            DType::Complex(float) => DType::Float(if float.size() <= 4 { FloatType::F32 } else { FloatType::F64 }),
            other => other.clone(),
        }
    }

    /// The value whose cells are marked, and left out of the colour range.
    pub fn marked_fill(&self, state: &State) -> Option<f64> {
        self.info.annotations.fill.as_ref()?.as_f64().filter(|_| state.get(&keys::FILL) == Some(true))
    }

    pub fn is_reduced(&self) -> bool {
        self.roles.iter().any(|role| matches!(role, AxisRole::Reduced(_)))
    }

    /// Whether the subject has every cell of the array, as it is.
    pub fn is_whole(&self) -> bool {
        !self.is_reduced() && self.spans.iter().zip(&self.info.shape).all(|(span, length)| span.count == *length)
    }

    pub fn slice(&self) -> Slice {
        Slice(self.selectors.clone())
    }

    pub fn expression(&self) -> Expression {
        let kept = self.roles.iter().filter(|role| **role != AxisRole::Slider).enumerate();
        let reductions =
            kept.filter_map(
                |(place, role)| if let AxisRole::Reduced(reduction) = role { Some((place, *reduction)) } else { None },
            );
        let shown = self.shown();
        let axes: Vec<usize> = shown.iter().map(|axis| shown.iter().filter(|other| *other < axis).count()).collect();
        Expression {
            slice: if self.selectors.iter().all(|selector| *selector == Selector::ALL) {
                Slice::default()
            } else {
                self.slice()
            },
            part: self.part,
            reductions: reductions.collect(),
            axes: if axes.is_sorted() { Vec::new() } else { axes },
            window: Slice::default(),
        }
    }

    /// The box of the array that the subject's cells come from.
    pub fn region(&self) -> Region {
        self.region_of(&Region::whole(&self.shape()))
    }

    /// The box of the array that these of the subject's cells come from.
    pub fn region_of(&self, cells: &Region) -> Region {
        let mut ranges: Vec<_> = self.spans.iter().map(|span| 0..span.count).collect();
        self.shown().into_iter().zip(&cells.0).for_each(|(axis, range)| ranges[axis] = range.clone());
        Region(
            self.spans
                .iter()
                .zip(&ranges)
                .map(|(span, range)| if range.is_empty() { 0..0 } else { span.cover(range) })
                .collect(),
        )
    }

    /// The array's index of one of the subject's cells.
    pub fn index_of(&self, cell: &[u64]) -> Vec<u64> {
        self.region_of(&Region::cell(cell)).start()
    }

    /// Where the cell at the array's `index` is within the slice, along each of the array's axes.
    pub fn positions_of(&self, index: &[u64]) -> Option<Vec<u64>> {
        let positions = index.iter().zip(&self.spans).map(|(at, span)| span.position_of(*at));
        positions.collect::<Option<_>>().filter(|_| index.len() == self.spans.len())
    }

    /// `[3, mean, 200]`
    pub fn name_of(&self, cell: &[u64]) -> String {
        let name = |(at, role): (u64, &AxisRole)| match role {
            AxisRole::Reduced(_) => role.to_text(),
            AxisRole::Channels => ":".to_owned(),
            _ => at.to_string(),
        };
        format!("[{}]", self.index_of(cell).into_iter().zip(&self.roles).map(name).collect::<Vec<_>>().join(", "))
    }

    /// The change that takes only `selector` of one axis.
    pub fn select(&self, axis: usize, selector: Selector) -> Change {
        let mut asked = self.asked.clone();
        asked[axis] = selector;
        keys::SLICE.to(Slice(asked))
    }

    /// The changes that give `axis` a role, and its old one to any axis that must give way.
    pub fn assign(&self, axis: usize, role: AxisRole) -> Vec<Change> {
        let mut roles = self.roles.clone();
        if let Some(other) = self.axis(role).filter(|_| role.is_unique()) {
            roles[other] = roles[axis];
        }
        roles[axis] = role;
        let keeps_plane = [AxisRole::Rows, AxisRole::Columns]
            .iter()
            .all(|own| roles.iter().position(|role| role == own) == self.axis(*own));
        let resets = [keys::ZOOM.reset(), keys::SPAN.reset()].into_iter().filter(|_| !keeps_plane);
        resets.chain([keys::AXES.to(roles), keys::BOUNDS.reset()]).collect()
    }

    /// The changes that bring the cell at `index` into view.
    pub fn go_to(&self, index: &[u64]) -> Vec<Change> {
        let reach = |axis: usize| match self.roles[axis] {
            AxisRole::Slider | AxisRole::Reduced(_) => Selector::Index(index[axis] as i64),
            _ if self.spans[axis].position_of(index[axis]).is_some() => self.selectors[axis],
            AxisRole::Spread => Span::of(index[axis] / MAX_PANELS * MAX_PANELS..self.info.shape[axis]).into(),
            _ => Selector::ALL,
        };
        let slice = Slice((0..index.len()).map(reach).collect());
        // The cell itself is wanted, not an average that it is part of.
        let unreduced = |role: &AxisRole| if matches!(role, AxisRole::Reduced(_)) { AxisRole::Slider } else { *role };
        let roles: Vec<AxisRole> = self.asked_roles.iter().map(unreduced).collect();
        let there = Self::new(&self.info, self.layout, &slice, roles.clone(), ComplexPart::default());
        let around = |role: AxisRole, width: u64| {
            let span = there.spans[there.axis(role)?];
            let at = span.position_of(index[there.axis(role)?])?;
            let width = if span.count > 3 * width { width } else { span.count };
            let start = at.saturating_sub(width / 2).min(span.count - width);
            Some((start as f64, (start + width) as f64))
        };
        let mut changes = vec![
            keys::CELL.to(index.to_vec()),
            keys::UNTIL.reset(),
            keys::AXES.to((!roles.is_empty()).then_some(roles)),
        ];
        changes.push(keys::SLICE.to(slice.0.iter().any(|selector| *selector != Selector::ALL).then_some(slice)));
        changes.extend(match self.layout {
            AxisLayout::Heatmap | AxisLayout::Image => Some(
                keys::ZOOM.to(around(AxisRole::Rows, NEIGHBOURHOOD[1])
                    .zip(around(AxisRole::Columns, NEIGHBOURHOOD[0]))
                    .map(|(y, x)| vec![y, x])),
            ),
            AxisLayout::Line => Some(keys::SPAN.to(around(AxisRole::Columns, NEIGHBOURHOOD[2]))),
            AxisLayout::Scatter | AxisLayout::Pooled => Some(keys::VIEW.to("values".to_owned())),
            AxisLayout::Grid => None,
        });
        changes
    }
}

/// The settings that open an array, which is not the selection yet, on one of its cells.
pub fn showing_cell(dtype: &DType, shape: &[u64], index: &[u64]) -> Vec<Change> {
    let order = (0..shape.len()).collect();
    let profile = Default::default();
    let annotations = Default::default();
    let info =
        ArrayInfo { dtype: dtype.clone(), shape: shape.to_vec(), order, profile, annotations, has_checksum: false };
    Framing::new(&info, AxisLayout::for_shape(shape), &Slice::default(), Vec::new(), ComplexPart::default())
        .go_to(index)
}
