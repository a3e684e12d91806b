//! What a row gains once there is time to read its node.

use serde::{Deserialize, Serialize};

use super::thumbnail::ThumbnailPlan;
use super::{Thumbnail, Totals};
use crate::analysis::expr::magnitude;
use crate::analysis::{ArrayInfo, Statistics, Wanted, scan};
use crate::model::{Array, Content, DType, Kind, Node, Outline, Region, Value};
use crate::{Result, human};

/// A pass over more than this waits until the array is selected.
const MAX_READ_BYTES: u64 = 512 << 20;
/// Lists are parsed, which is far slower than reading cells.
const MAX_PARSED_BYTES: u64 = 32 << 20;
const MAX_ITEMS: u64 = 2_000_000;
/// This many values are spelled out rather than drawn.
const MAX_SPELLED: u64 = 4;
const VALUE_CHARACTERS: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub thumbnail: Option<Thumbnail>,
    /// The range of a whole array, a few values, or totals.
    pub note: String,
    /// `2 NaN`, or the cause for which the array cannot be read.
    pub alarm: String,
    /// Of all the arrays in a group.
    pub bytes: String,
    /// From the node itself, which may say more than the hint that the row began with.
    pub outline: Option<Outline>,
}

impl Preview {
    /// `None` for a node that has only its totals or its children to show. Of a remote one, no more than about
    /// `max_download` bytes are read.
    pub async fn at(node: &Node, max_download: u64) -> Result<Option<Self>> {
        let array = match &node.content {
            Content::Array(array) => Some(array.clone()),
            Content::List(items) => {
                let limit = if items.access().remote { max_download } else { MAX_PARSED_BYTES };
                let is_cheap = items.pass_bytes() <= limit && items.estimated_count() <= MAX_ITEMS;
                let is_plain = items.hint(0).is_none() && items.known_count().is_none_or(|count| count > MAX_SPELLED);
                if is_cheap && is_plain { node.as_array().await? } else { None }
            }
            _ => None,
        };
        match array {
            Some(array) => Self::at_array(&array, max_download).await.map(Some),
            None => Ok(None),
        }
    }

    async fn at_array(array: &Array, max_download: u64) -> Result<Self> {
        let info = ArrayInfo::from(array);
        let is_remote = info.profile.access.remote;
        let limit = if is_remote { max_download } else { MAX_READ_BYTES };
        if array.cell_count() == 0 || info.cost(&info.whole()) > limit || array.bytes() > MAX_READ_BYTES {
            return Ok(Self::default());
        }
        if let DType::Record(record) = array.dtype() {
            let names: Vec<&str> = record.fields.iter().take(12).map(|field| field.name.as_str()).collect();
            return Ok(Self { note: names.join(", "), ..Self::default() });
        }
        let numbers = magnitude(array);
        let plan = ThumbnailPlan::new(numbers.dtype(), numbers.shape());
        let Some(plan) = plan.filter(|_| numbers.dtype().is_real() && array.cell_count() > MAX_SPELLED) else {
            return Self::spelled(array).await;
        };
        let picture = Some(plan.max_pixels(array.shape().len()));
        let wanted = Wanted { statistics: true, picture, ..Wanted::default() };
        let fold = scan(&numbers, 0..numbers.tiling().count(), &wanted, async |_, _| Ok(())).await?;
        // A view's checksum may cover far more than the view, which is not worth a download.
        if !is_remote {
            numbers.verify().await?;
        }
        let statistics = fold.statistics().unwrap_or_default();
        let is_complex = matches!(array.dtype(), DType::Complex(_));
        Ok(Self {
            thumbnail: fold.picture.map(|picture| plan.draw(numbers.dtype(), &picture, &statistics)),
            note: range(&statistics)
                .map(|range| if is_complex { format!("|z| {range}") } else { range })
                .unwrap_or_default(),
            alarm: alarm(statistics.nan, statistics.inf, array.dtype()),
            ..Self::default()
        })
    }

    async fn spelled(array: &Array) -> Result<Self> {
        let mut values = Vec::new();
        for position in 0..array.cell_count().min(MAX_SPELLED) {
            values.extend(array.values(&Region::cell(&array.whole().index_of(position))).await?);
        }
        let count = |is: fn(f64) -> bool| values.iter().filter(|value| value.as_f64().is_some_and(is)).count() as u64;
        Ok(Self {
            note: listed(values.iter().map(brief).collect(), array.cell_count() > MAX_SPELLED),
            alarm: alarm(count(f64::is_nan), count(f64::is_infinite), array.dtype()),
            ..Self::default()
        })
    }

    /// `noun` is what the cells are called.
    pub fn of_totals(totals: Totals, noun: &str) -> Self {
        let bound = if totals.is_partial { "≥ " } else { "" };
        let bytes = format!("{bound}{}", human::bytes(totals.bytes));
        let plural = if totals.cells == 1 { "" } else { "s" };
        match totals {
            Totals { bytes: 0, .. } => Self::default(),
            Totals { arrays: 0, .. } => Self { bytes, ..Self::default() },
            _ => Self {
                note: format!("{bound}{} {noun}{plural}", human::short_count(totals.cells)),
                bytes,
                ..Self::default()
            },
        }
    }

    /// The first children, or a table's first columns.
    pub async fn of_children(node: &Node) -> Self {
        let is_table = node.kind() == Kind::Table;
        let row = if is_table { node.child_at(0).await.and_then(|(_, row)| row.ok()) } else { None };
        let shown = row.as_ref().unwrap_or(node);
        let mut parts = Vec::new();
        while let Some((key, child)) = shown.child_at(parts.len() as u64).await {
            if parts.len() == 2 * MAX_SPELLED as usize {
                return Self { note: listed(parts, true), ..Self::default() };
            }
            let value = child.ok().and_then(|child| child.outline().value).map(|value| brief(&value));
            let key = Value::Text(key).abbreviated(VALUE_CHARACTERS).to_string();
            parts.push(match (shown.kind(), value) {
                (Kind::Group, Some(value)) if !is_table => format!("{key}: {value}"),
                (Kind::Group, _) => key,
                (_, Some(value)) => value,
                (_, None) => return Self::default(),
            });
        }
        Self { note: listed(parts, false), ..Self::default() }
    }
}

fn listed(parts: Vec<String>, has_more: bool) -> String {
    parts.join(", ") + if has_more { ", …" } else { "" }
}

fn brief(value: &Value) -> String {
    match value.abbreviated(VALUE_CHARACTERS) {
        Value::Float(number, _) if number.is_finite() => human::figure(number),
        Value::Text(text) => format!("{text:?}"),
        other => other.to_string(),
    }
}

fn range(statistics: &Statistics) -> Option<String> {
    let min = &statistics.min.as_ref()?.value;
    let max = &statistics.max.as_ref()?.value;
    Some(match min == max {
        true if statistics.finite() == statistics.cells() => format!("all {}", brief(min)),
        true => brief(min),
        false => format!("{} … {}", brief(min), brief(max)),
    })
}

fn alarm(nan: u64, inf: u64, dtype: &DType) -> String {
    let nan_name = if let DType::DateTime(_) | DType::Duration(_) = dtype { "NaT" } else { "NaN" };
    let found = [(nan, nan_name), (inf, "inf")].into_iter().filter(|(count, _)| *count > 0);
    found.map(|(count, name)| format!("{} {name}", human::short_count(count))).collect::<Vec<_>>().join(", ")
}
