//! Every array under a node, with its figures and what stands out among them.

mod findings;
mod layers;

use serde::{Deserialize, Serialize};

pub use self::findings::{Case, Concern, Finding, findings, lookalikes};
pub use self::layers::{Family, families};
use super::{Statistics, UNASKED_DOWNLOAD_BYTES};
use crate::model::{Array, Content, DType, FieldPath, Node, Value, Walk, cell_count};
use crate::{Error, Result, limits};

const BARS: usize = 24;
/// A list of numbers counts as an array from this length on. A shorter one is a setting.
const MIN_SERIES_LENGTH: u64 = 16;
/// A list longer than this is searched only if its first item holds an array.
const MAX_SEARCHED_LENGTH: u64 = 10_000;
const MAX_PEEKED_NODES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    pub rows: Vec<ArrayRow>,
    pub unreadable: Vec<(FieldPath, Error)>,
    /// Long lists and tables that do not begin with an array.
    pub unsearched: Vec<FieldPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArrayRow {
    pub path: FieldPath,
    pub dtype: DType,
    pub shape: Vec<u64>,
    /// The value that marks an unused cell.
    pub fill: Option<f64>,
    /// An earlier row that has the very same cells.
    pub same_as: Option<usize>,
    /// `None` until it is read, and for cells that are not numbers. Those of complex numbers are of their magnitudes.
    pub figures: Option<Result<Figures>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// Without its distribution, which is too large to keep for every array.
    pub statistics: Statistics,
    /// A histogram from the minimum to the maximum, with the tallest bar at 255 and no occupied bar at 0.
    pub bars: Vec<u8>,
}

/// A column of the overview.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    Bytes,
    Min,
    Max,
    Mean,
    #[default]
    Std,
    Norm,
    Zeros,
    Nan,
    Inf,
}

impl Inventory {
    /// `on_array` sees the array of each row that is added.
    pub async fn of(path: FieldPath, node: Node, mut on_array: impl FnMut(&Array)) -> Result<Self> {
        let mut inventory = Self::default();
        let mut walk = Walk::new(path, node);
        let mut shared_rows = std::collections::HashMap::new();
        while let Some(visit) = walk.next().await {
            let found = async { array_or_branch(visit.node.as_ref().map_err(Clone::clone)?).await };
            match found.await {
                Ok(NodeRole::Array(array)) => {
                    let shared = visit.node.as_ref().ok().and_then(|node| node.shared.as_ref());
                    let first = shared.map(|shared| *shared_rows.entry(shared.id).or_insert(inventory.rows.len()));
                    inventory.rows.push(ArrayRow::new(
                        visit.path,
                        &array,
                        first.filter(|_| visit.first_seen.is_some()),
                    ));
                    on_array(&array);
                }
                Ok(NodeRole::Branch) => walk.enter(&visit),
                Ok(NodeRole::LongList) => inventory.unsearched.push(visit.path),
                Ok(NodeRole::Nothing) => {}
                Err(error) if error.is_missing_part() => return Err(error),
                Err(error) => inventory.unreadable.push((visit.path, error)),
            }
            limits::check_members((inventory.rows.len() + inventory.unreadable.len()) as u64)?;
        }
        Ok(inventory)
    }

    /// The rows in the file's order, or by a measure and whether the order is descending. Those that lack it come last.
    pub fn sorted(&self, order: Option<(Measure, bool)>) -> Vec<usize> {
        let Some((measure, descending)) = order else { return (0..self.rows.len()).collect() };
        let key = |row: &ArrayRow| {
            measure.number(row).map_or(f64::INFINITY, |number| if descending { -number } else { number })
        };
        super::sorted_by(0..self.rows.len(), &|row| key(&self.rows[row]))
    }
}

enum NodeRole {
    Array(Array),
    Branch,
    LongList,
    Nothing,
}

async fn array_or_branch(node: &Node) -> Result<NodeRole> {
    let items = match &node.content {
        Content::Array(array) if !matches!(array.dtype(), DType::Record(_)) => {
            return Ok(NodeRole::Array(array.clone()));
        }
        Content::Array(_) | Content::Group(_) => return Ok(NodeRole::Branch),
        Content::List(items) | Content::Table(items) => items,
        _ => return Ok(NodeRole::Nothing),
    };
    let Ok(Some(first)) = items.get(0).await else { return Ok(NodeRole::Branch) };
    let count = items.known_count().unwrap_or(u64::MAX);
    if count >= MIN_SERIES_LENGTH
        && !(items.access().remote && items.pass_bytes() > UNASKED_DOWNLOAD_BYTES)
        && matches!(first.content, Content::Value(Value::Int(_) | Value::Float(..)))
        && let Some(series) = node.as_array().await?.filter(|array| array.dtype().is_real())
    {
        return Ok(NodeRole::Array(series));
    }
    let is_short =
        count <= MAX_SEARCHED_LENGTH || (count == u64::MAX && matches!(items.get(MAX_SEARCHED_LENGTH).await, Ok(None)));
    Ok(if is_short || holds_an_array(first).await { NodeRole::Branch } else { NodeRole::LongList })
}

async fn holds_an_array(node: Node) -> bool {
    let mut walk = Walk::new(FieldPath::default(), node);
    for _ in 0..MAX_PEEKED_NODES {
        let Some(visit) = walk.next().await else { break };
        if visit.node.as_ref().is_ok_and(|node| matches!(node.content, Content::Array(_))) {
            return true;
        }
        walk.enter(&visit);
    }
    false
}

impl ArrayRow {
    fn new(path: FieldPath, array: &Array, same_as: Option<usize>) -> Self {
        let fill = array.annotations.fill.as_ref().and_then(Value::as_f64);
        Self { path, dtype: array.dtype().clone(), shape: array.shape().to_vec(), fill, same_as, figures: None }
    }

    pub fn has_figures(&self) -> bool {
        self.dtype.is_real() || matches!(self.dtype, DType::Complex(_))
    }

    pub fn cells(&self) -> u64 {
        cell_count(&self.shape).unwrap_or(u64::MAX)
    }

    pub fn bytes(&self) -> u64 {
        self.cells().saturating_mul(self.dtype.size() as u64)
    }

    pub fn statistics(&self) -> Option<&Statistics> {
        Some(&self.figures.as_ref()?.as_ref().ok()?.statistics)
    }
}

impl From<Statistics> for Figures {
    fn from(mut statistics: Statistics) -> Self {
        let distribution = std::mem::take(&mut statistics.distribution);
        let counts = statistics.range().map_or_else(Vec::new, |(min, max)| {
            let place = |value: f64| if min < max { (value / 2.0 - min / 2.0) / (max / 2.0 - min / 2.0) } else { 0.5 };
            distribution.histogram(BARS, place)
        });
        let tallest = counts.iter().copied().fold(0.0, f64::max);
        Self { statistics, bars: counts.iter().map(|count| (count / tallest * 255.0).ceil() as u8).collect() }
    }
}

impl Measure {
    pub const ALL: [Self; 9] =
        [Self::Bytes, Self::Min, Self::Max, Self::Mean, Self::Std, Self::Norm, Self::Zeros, Self::Nan, Self::Inf];

    pub fn name(self) -> &'static str {
        ["bytes", "min", "max", "mean", "std", "norm", "zeros", "nan", "inf"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|measure| measure.name() == name)
    }

    pub fn value(self, row: &ArrayRow) -> Option<Value> {
        let count = |count: u64| Some(Value::Int(count.into()));
        if self == Self::Bytes {
            return count(row.bytes());
        }
        let statistics = row.statistics()?;
        let moment =
            |moment: Option<f64>| moment.filter(|_| !matches!(row.dtype, DType::DateTime(_))).map(Value::float);
        match self {
            Self::Min => statistics.min.as_ref().map(|extreme| extreme.value.clone()),
            Self::Max => statistics.max.as_ref().map(|extreme| extreme.value.clone()),
            Self::Mean => moment(statistics.mean()),
            Self::Std => moment(statistics.std()),
            Self::Norm => moment(statistics.norm()),
            Self::Zeros => count(statistics.zeros),
            Self::Nan => count(statistics.nan),
            Self::Inf | Self::Bytes => count(statistics.inf),
        }
    }

    pub fn number(self, row: &ArrayRow) -> Option<f64> {
        self.value(row)?.as_f64()
    }

    /// Short enough for a column.
    pub fn text(self, row: &ArrayRow) -> String {
        match (self, self.value(row)) {
            (Self::Bytes, _) => crate::human::bytes(row.bytes()),
            (Self::Zeros | Self::Nan | Self::Inf, Some(Value::Int(count))) => crate::human::count(count as u64),
            (_, Some(Value::Float(number, _))) => crate::human::figure(number),
            (_, value) => value.map(|value| value.to_string()).unwrap_or_default(),
        }
    }
}

/// Whether two arrays of one dtype and shape hold the same bytes.
pub async fn are_copies(one: &Array, other: &Array) -> Result<bool> {
    let [one, other] = [one, other].map(|array| array.transposed(one.order()));
    for tile in one.tiling().into_tiles() {
        if one.read(&tile).await? != other.read(&tile).await? {
            return Ok(false);
        }
        crate::task::pace().await;
    }
    Ok(true)
}
