//! Which part of an array a view shows, and what each axis does there: the link's wishes, repaired to fit the shape.

mod changes;
mod value;

pub use self::changes::showing_cell;
use super::keys;
use super::roles::{AxisLayout, AxisRole, assign_roles, range_length};
use super::setting::{Choice, Setting, Settings};
use crate::analysis::ArrayInfo;
use crate::engine::jobs::Derivation;
use crate::model::{DType, Region, Selector, Slice, Span};

/// Along one spread axis, and along each of two.
const MAX_PANELS: [u64; 2] = [64, 24];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ComplexPart {
    #[default]
    Magnitude,
    Phase,
    Real,
    Imaginary,
}

impl Choice for ComplexPart {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Magnitude, "magnitude", "Magnitude"),
        (Self::Phase, "phase", "Phase"),
        (Self::Real, "real", "Real part"),
        (Self::Imaginary, "imaginary", "Imaginary part"),
    ];
}

/// "The array" here is the field, or the value of the link's expression if it has one.
#[derive(Clone, Debug, PartialEq)]
pub struct Framing {
    pub info: ArrayInfo,
    pub derivation: Derivation,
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
    /// All of the same array, with its axes as they are.
    pub fn whole(&self) -> Self {
        let mut settings = Settings::default();
        settings.change(vec![keys::PART.to(self.part)]);
        self.with(AxisLayout::Pooled, &settings)
    }

    /// The same cells in the same order, for a view that has no use for rows and columns.
    pub fn pooled(&self) -> Self {
        Self { layout: AxisLayout::Pooled, ..self.clone() }
    }

    /// Of the same array.
    pub fn with(&self, layout: AxisLayout, settings: &Settings) -> Self {
        Self::new(&self.info, &self.derivation, layout, settings)
    }

    pub fn new(info: &ArrayInfo, derivation: &Derivation, layout: AxisLayout, settings: &Settings) -> Self {
        let slice = settings.get(&keys::SLICE).unwrap_or_default();
        let asked_roles = settings.get(&keys::AXES).unwrap_or_default();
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
        let max_panels = max_panels(&roles);
        let fit = |axis: usize| {
            let own = if matches!(asked[axis], Selector::Index(_)) { Selector::ALL } else { asked[axis] };
            match (roles[axis], resolve(own, axis)) {
                (AxisRole::Slider, _) if info.shape[axis] > 0 => {
                    Selector::Index(resolve(asked[axis], axis).start as i64)
                }
                (AxisRole::Spread, span) if span.count > max_panels => {
                    let first = settings.get(&keys::FROM.numbered(axis)).unwrap_or(0).min(span.count - 1);
                    span.sliced(Span::of(first..span.count.min(first + max_panels))).into()
                }
                _ => own,
            }
        };
        let selectors: Vec<Selector> = (0..rank).map(fit).collect();
        let spans = (0..rank).map(|axis| resolve(selectors[axis], axis)).collect();
        let part = matches!(info.dtype, DType::Complex(_)).then(|| settings.get(&keys::PART).unwrap_or_default());
        Self {
            info: info.clone(),
            derivation: derivation.clone(),
            layout,
            roles,
            selectors,
            spans,
            part,
            asked,
            asked_roles,
        }
    }

    pub fn axis(&self, role: AxisRole) -> Option<usize> {
        self.roles.iter().position(|own| *own == role)
    }

    pub fn axes(&self, role: AxisRole) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(move |axis| self.roles[*axis] == role)
    }

    pub fn max_panels(&self) -> u64 {
        max_panels(&self.roles)
    }

    /// What the link's slice takes of an axis, of which a spread may show only a page.
    pub fn asked_span(&self, axis: usize) -> Span {
        let whole = Span::of(0..self.info.shape[axis]);
        self.asked[axis].resolve(whole.count).ok().filter(|span| span.keeps_axis).unwrap_or(whole)
    }

    pub fn allows(&self, role: AxisRole, axis: usize) -> bool {
        self.layout.allows(role, &self.info, range_length(self.asked[axis], self.info.shape[axis]))
    }

    /// The array's axes that the subject has, in its order.
    pub fn shown(&self) -> Vec<usize> {
        [AxisRole::Pooled, AxisRole::Spread, AxisRole::Channels, AxisRole::Rows, AxisRole::Columns]
            .into_iter()
            .flat_map(|role| self.axes(role))
            .collect()
    }

    /// Of the subject.
    pub fn shape(&self) -> Vec<u64> {
        self.shown().into_iter().map(|axis| self.spans[axis].count).collect()
    }

    /// The value whose cells are marked, and left out of the colour range.
    pub fn marked_fill(&self, settings: &Settings) -> Option<f64> {
        self.info.annotations.fill.as_ref()?.as_f64().filter(|_| settings.is_on(&keys::FILL))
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
}

fn max_panels(roles: &[AxisRole]) -> u64 {
    MAX_PANELS[usize::from(roles.iter().filter(|role| **role == AxisRole::Spread).count() > 1)]
}
