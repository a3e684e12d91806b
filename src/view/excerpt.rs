//! What a share takes of the array in view besides its cells, and the link that opens it there.

use super::setting::{Change, Setting, Settings};
use super::{AxisLayout, AxisRole, Framing, RangeChoice, Snapshot, keys, presets};
use crate::analysis::ColourMap;
use crate::analysis::expr::Expr;
use crate::engine::Subject;
use crate::engine::jobs::{SharedArray, SharedLabels};
use crate::link;
use crate::model::Span;

#[derive(Clone, PartialEq)]
pub struct SharedView {
    pub array: SharedArray,
    /// To make in the recipient's link.
    pub changes: Vec<Change>,
    /// In words, what goes along.
    pub extras: Vec<String>,
}

impl Snapshot {
    /// For a share that holds the whole field, and none of its siblings that the view does not use.
    pub fn shared_field(&self) -> SharedView {
        let whole = |axis: usize| {
            self.label_choices[axis].chosen.as_ref().map(|source| (source.key.clone(), source.subject.clone()))
        };
        let mut labels: Vec<_> = (0..self.axes.len()).filter_map(whole).collect();
        let colours =
            self.point_colours(Span::of(0..0)).map(|(key, subject)| (key, subject.within(Default::default())));
        labels.extend(colours);
        let keys_of = |axis: usize| keys::LABELS.numbered(axis).to(whole(axis).map(|(key, _)| key));
        self.shared(None, labels, (0..self.axes.len()).map(keys_of).collect())
    }

    /// For a share that holds only the value in view, in the place of the field.
    pub fn shared_value(&self) -> SharedView {
        let framing = &self.framing;
        let axes = framing.value_axes();
        let mut changes = presets::starting_from(&Expr::X, &self.settings);
        let mut labels = Vec::new();
        for (place, axis) in axes.iter().enumerate() {
            let choice = &self.label_choices[*axis];
            let own =
                choice.chosen.as_ref().map(|source| (source.axis_name(), choice.subject(source, framing.spans[*axis])));
            let key = own.map(|(name, subject)| {
                // Two axes may take different parts of one sibling.
                let is_taken = labels.iter().any(|(key, other)| key == name && *other != subject);
                let key = if is_taken { format!("{name} {place}") } else { name.to_owned() };
                labels.push((key.clone(), subject));
                key
            });
            changes.push(keys::LABELS.numbered(place).to(key.unwrap_or_default()));
        }
        labels.extend(self.axis(AxisRole::Rows).and_then(|rows| self.point_colours(rows.span)));
        changes.extend(self.same_look(&axes));
        self.shared(Some(axes), labels, changes)
    }

    /// For a share that holds all the value of the link's expression, and opens on this view of it.
    pub fn shared_expression(&self) -> SharedView {
        let mut framing =
            Framing::new(&self.framing.info, &self.framing.derivation, AxisLayout::Pooled, &Settings::default());
        framing.part = None;
        let mut shared = Self { framing: framing.into(), ..self.clone() }.shared_value();
        shared.changes.retain(|(name, _)| {
            [keys::LABELS.name(), keys::CAPTION.name(), keys::EXPR.name()]
                .iter()
                .any(|own| own == link::unnumbered(name))
        });
        shared
    }

    /// The settings with which the value alone looks as it does in its array.
    fn same_look(&self, axes: &[usize]) -> Vec<Change> {
        let Self { settings, framing, .. } = self;
        let kept = [keys::ZOOM.name(), keys::SPAN.name(), keys::BOUNDS.name(), keys::SCALE.name(), keys::SHADE.name()];
        let more = [keys::RANGE.name(), keys::LOG_COUNTS.name(), keys::COLOUR_BY.name(), keys::TOP.name()];
        let mut changes: Vec<Change> =
            kept.into_iter().chain(more).map(|name| (name.clone(), settings.0.get(&name).cloned())).collect();
        changes.push(keys::VIEW.to(self.kind.to_text()));
        changes.push(keys::CAPTION.to(caption(settings, &framing.value())));
        let roles = axes.iter().map(|axis| framing.roles[*axis]).collect();
        changes.push(keys::AXES.to((framing.layout != AxisLayout::Pooled && axes.len() > 1).then_some(roles)));
        if let Some(colouring) =
            self.colouring.as_ref().filter(|_| matches!(framing.layout, AxisLayout::Heatmap | AxisLayout::Image))
        {
            changes.push(keys::COLOURS.to(colouring.map));
            if colouring.map == ColourMap::Categories {
                changes.push(keys::CLASSES.to(colouring.categories.clone()));
            } else if self.contrast.is_none() && settings.get(&keys::RANGE) != Some(RangeChoice::Tile) {
                changes.push(keys::RANGE.to(RangeChoice::Custom(colouring.range.0, colouring.range.1)));
            }
        }
        changes
    }

    /// `axes` are those of the value, if that is what is shared.
    fn shared(&self, axes: Option<Vec<usize>>, mut labels: Vec<(String, Subject)>, changes: Vec<Change>) -> SharedView {
        let mut annotations = self.framing.info.annotations.clone();
        labels.sort_by(|a, b| a.0.cmp(&b.0));
        labels.dedup_by(|a, b| a.0 == b.0);
        let seen: Vec<&str> = labels.iter().map(|(key, _)| key.as_str()).collect();
        let shown = axes.clone().unwrap_or_else(|| (0..self.axes.len()).collect());
        let names: Vec<&str> = shown.iter().filter_map(|axis| self.framing.info.annotations.axis_name(*axis)).collect();
        if axes.is_some() {
            annotations.axes = shown.iter().filter_map(|axis| annotations.axes.get(*axis).cloned()).collect();
            annotations.axes.iter_mut().for_each(|axis| axis.coordinates = None);
            annotations.units = Some(self.units()).filter(|units| !units.is_empty());
            annotations.fill.take_if(|_| self.framing.is_reduced());
            annotations.batch_axes = 0;
        }
        let extras = [
            (!names.is_empty()).then(|| format!("the axis names {}", names.join(", "))),
            (!seen.is_empty()).then(|| format!("the labels in {}", seen.join(", "))),
            annotations.units.as_ref().map(|units| format!("the units {units}")),
            annotations.long_name.as_ref().map(|name| format!("the name {name}")),
            annotations.fill.as_ref().map(|fill| format!("the fill value {fill}")),
        ];
        let array = SharedArray {
            path: self.place.path.clone(),
            value: axes.map(|_| (self.framing.value(), annotations)),
            labels: labels.into_iter().map(|(key, subject)| SharedLabels { key, subject }).collect(),
        };
        SharedView { array, changes, extras: extras.into_iter().flatten().collect() }
    }
}

/// The user's, or else what the value is.
fn caption(settings: &Settings, value: &Expr) -> Option<String> {
    settings.get(&keys::CAPTION).or_else(|| (*value != Expr::X).then(|| value.to_string()))
}
