//! A list as an array: of scalars, of evenly nested lists, or of arrays of one shape.
//!
//! A first pass settles the dtype and the shape, and cuts the list into runs. Runs are cached, and read again if the
//! cache has let them go, so the array need not fit in memory.

mod common_type;
mod stack;

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;

use self::common_type::CommonType;
pub use self::stack::Stack;
use super::memo::memoised;
use super::table::report_items;
use super::{Array, BlockData, Cells, Content, DType, Items, Profile, Region, Storage, Value};
use crate::source::cache::CacheHandle;
use crate::source::{Access, Inputs};
use crate::{Error, Result, limits, task};

/// An item with more cells is a run by itself, and is left unread until it is needed.
const MAX_GATHERED_CELLS: u64 = 4096;
/// What such an item counts for in the cache, since it may hold a file or a decoder open.
const OPEN_ITEM_BYTES: usize = 1 << 20;

struct ListLayout {
    common_type: CommonType,
    shape: Vec<u64>,
    /// Where each run ends, in items.
    ends: Vec<u64>,
    runs: CacheHandle<ListRun>,
    unreadable: Option<Error>,
}

enum ListRun {
    /// Neighbouring items, in C order.
    Gathered(DType, Cells),
    Single(Array),
}

/// What lies at some place in a list.
enum NextRun {
    Gathered(Stack),
    Single(Array, CommonType),
    Uneven,
}

struct StackedList {
    items: Rc<dyn Items>,
    layout: Rc<ListLayout>,
}

/// Goes through a list and the lists inside it.
#[derive(Default)]
struct ListScanner {
    /// A list that is met twice ends the scan, since shared objects are never expanded.
    seen: HashSet<(usize, usize)>,
    depth: usize,
    /// Of the text that has been copied. More than a document can hold means that it is repeated by reference.
    copied_bytes: u64,
    /// See [`super::Annotations::unreadable`].
    unreadable: Option<Error>,
}

pub async fn as_array(items: &Rc<dyn Items>) -> Result<Option<Array>> {
    let layout = memoised(items, ListScanner::default().layout(&**items)).await?;
    Ok(Option::clone(&layout).and_then(|layout| array(items, layout)))
}

fn array(items: &Rc<dyn Items>, layout: Rc<ListLayout>) -> Option<Array> {
    let unreadable = layout.unreadable.clone();
    let array =
        Array::new(layout.common_type.dtype(), layout.shape.clone(), StackedList { items: items.clone(), layout })
            .ok()?;
    Some(array.annotated(|annotations| annotations.unreadable = unreadable))
}

impl ListScanner {
    async fn layout(&mut self, items: &dyn Items) -> Result<Option<Rc<ListLayout>>> {
        let mut common_type = CommonType::default();
        let mut item_shape = None;
        let mut ends = Vec::new();
        let runs = CacheHandle::default();
        loop {
            let start = ends.last().copied().unwrap_or(0);
            let found = self.find(items, start..u64::MAX).await?;
            let (count, shape, own) = match &found {
                NextRun::Gathered(stack) if stack.count == 0 => break,
                NextRun::Gathered(stack) => (stack.count, &stack.item_shape[..], &stack.common_type),
                NextRun::Single(array, common_type) => (1, array.shape(), common_type),
                NextRun::Uneven => return Ok(None),
            };
            common_type.merge(own);
            if item_shape.get_or_insert_with(|| shape.to_vec()) != shape
                || (common_type.is_heterogeneous && items.as_column().is_none())
            {
                return Ok(None);
            }
            keep(&runs, ends.len(), found, &common_type.dtype())?;
            ends.push(start + count);
            if self.depth == 0 {
                report_items("Reading the list", items, start + count).await;
            }
        }
        let shape = ends.last().zip(item_shape).map(|(count, item)| [vec![*count], item].concat());
        let shape = shape.filter(|_| !common_type.is_blank() || items.as_column().is_some());
        Ok(shape
            .map(|shape| Rc::new(ListLayout { common_type, shape, ends, runs, unreadable: self.unreadable.clone() })))
    }

    /// The run that begins `within`.
    async fn find(&mut self, items: &dyn Items, within: Range<u64>) -> Result<NextRun> {
        let mut stack = Stack::with_room(within.end - within.start);
        while stack.has_room() {
            let next = within.start + stack.count;
            items.stack(next, &mut stack).await?;
            if within.start + stack.count > next || stack.is_uneven {
                continue;
            }
            let item = match items.get(next).await {
                Ok(Some(item)) => item,
                Ok(None) => break,
                Err(error) if !error.is_about_one_item() => return Err(error),
                Err(_) if items.as_column().is_none() => return Ok(NextRun::Uneven),
                Err(error) => {
                    items.count().await?;
                    self.unreadable.get_or_insert_with(|| error.within(format!("row {next}")));
                    Value::Null.into()
                }
            };
            let is_again = item.shared.as_ref().is_some_and(|shared| !self.seen.insert(shared.id));
            let array = match item.content {
                Content::Value(value) => {
                    stack.push(&[], [value]);
                    continue;
                }
                Content::Array(array) if !is_again => Some((CommonType::of_unread(array.dtype()), array)),
                Content::List(inner) if !is_again => self.inner_array(&inner).await?,
                _ => None,
            };
            match array {
                Some((_, array)) if array.cell_count() <= MAX_GATHERED_CELLS => match stack.push_array(&array).await {
                    Err(error) if error.is_about_one_item() => return Ok(NextRun::Uneven),
                    pushed => pushed?,
                },
                Some((common_type, array)) if stack.count == 0 => return Ok(NextRun::Single(array, common_type)),
                Some((_, array)) if array.shape() == stack.item_shape => {
                    // The next run begins with it, which is no second meeting.
                    if let Some(shared) = item.shared {
                        self.seen.remove(&shared.id);
                    }
                    break;
                }
                _ => return Ok(NextRun::Uneven),
            }
            if stack.count.is_multiple_of(256) {
                task::pace().await;
            }
        }
        self.copied_bytes += stack.heap_bytes as u64;
        let is_repeated = self.copied_bytes > limits::WHOLE_BYTES.max(items.pass_bytes());
        Ok(if stack.is_uneven || is_repeated { NextRun::Uneven } else { NextRun::Gathered(stack) })
    }

    async fn inner_array(&mut self, inner: &Rc<dyn Items>) -> Result<Option<(CommonType, Array)>> {
        if self.depth + 1 >= limits::AXES {
            return Ok(None);
        }
        self.depth += 1;
        let layout = Box::pin(self.layout(&**inner)).await;
        self.depth -= 1;
        Ok(layout?.and_then(|layout| Some((layout.common_type.clone(), array(inner, layout)?))))
    }
}

fn keep(runs: &CacheHandle<ListRun>, slot: usize, found: NextRun, dtype: &DType) -> Result<Rc<ListRun>> {
    let (bytes, run) = match found {
        NextRun::Gathered(stack) => (stack.bytes_as(dtype), ListRun::Gathered(dtype.clone(), stack.into_cells(dtype)?)),
        NextRun::Single(array, _) => (OPEN_ITEM_BYTES, ListRun::Single(array)),
        NextRun::Uneven => return Err(Error::Changed),
    };
    let run = Rc::new(run);
    runs.put(slot as u64, run.clone(), bytes);
    Ok(run)
}

impl StackedList {
    /// With `verify`, checks each single item whose last cell is in `region`.
    async fn cells(&self, region: &Region, verify: bool) -> Result<Cells> {
        let ListLayout { common_type, shape, ends, runs, .. } = &*self.layout;
        let dtype = &common_type.dtype();
        let wanted = &region.0[0];
        let within_item = Region(region.0[1..].to_vec());
        let ends_items = region.0.iter().zip(shape).skip(1).all(|(range, length)| range.end == *length);
        let mut parts = Vec::new();
        for slot in ends.partition_point(|end| *end <= wanted.start)..=ends.partition_point(|end| *end < wanted.end) {
            let mut own = Region::whole(shape);
            own.0[0] = slot.checked_sub(1).map_or(0, |before| ends[before])..ends[slot];
            // A run that was kept before the dtype was settled may have lost something.
            let run = match runs
                .get(slot as u64)
                .filter(|run| !matches!(&**run, ListRun::Gathered(own, _) if own != dtype))
            {
                Some(run) => run,
                None => keep(runs, slot, ListScanner::default().find(&*self.items, own.0[0].clone()).await?, dtype)?,
            };
            parts.push(match &*run {
                ListRun::Gathered(_, cells) => cells.crop(dtype, &own, &own.intersection(region)),
                ListRun::Single(item) if item.dtype() == dtype => item.read(&within_item).await?,
                ListRun::Single(item) => Cells::from_values(dtype, item.values(&within_item).await?)?,
            });
            if let ListRun::Single(item) = &*run
                && verify
                && ends_items
            {
                item.verify().await?;
            }
            task::pace().await;
        }
        Ok(Cells::concat(parts))
    }
}

#[async_trait(?Send)]
impl Storage for StackedList {
    async fn read(&self, region: &Region) -> Result<Cells> {
        self.cells(region, false).await
    }

    async fn read_block(&self, region: &Region) -> Result<BlockData> {
        self.cells(region, true).await.map(BlockData::Dense)
    }

    /// Another worker would have to make the first pass again.
    fn profile(&self) -> Profile {
        Profile { access: Access { in_memory: true, ..self.items.access() }, ..Profile::default() }
    }

    /// The first pass has verified the list, and each large item is verified as it is read.
    fn inputs(&self) -> Inputs {
        Inputs::none()
    }
}
