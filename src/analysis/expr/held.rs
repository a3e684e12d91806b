//! A value that is small beside the work of making it, and so is computed once and kept.
//!
//! It computes itself on its first read. A caller with several workers can instead have each make a part beforehand.

use std::cell::OnceCell;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::lock::Mutex;

use crate::analysis::ArrayInfo;
use crate::model::{Array, Cells, DType, Profile, Region, RegionBuilder, Storage, inverse, permuted};
use crate::source::{Access, Inputs, PartialCrcs};
use crate::task::{self, WorkShare};
use crate::{Result, limits};

/// A larger value stays with the worker that finished it.
const MAX_COPIED_BYTES: u64 = 4 << 20;

#[async_trait(?Send)]
pub trait Computation {
    fn max_shares(&self) -> u64;

    async fn partial(&self, share: WorkShare) -> Result<Bytes>;

    /// From the partials of all shares, in their order.
    async fn finish(&self, partials: Vec<Bytes>) -> Result<Cells>;
}

pub struct Held {
    computation: Rc<dyn Computation>,
    /// What is read to compute it.
    source: Array,
    /// About how many additions and multiplications that takes.
    pub operations: f64,
    /// Of the computation, while it runs.
    pub working_bytes: u64,
    dtype: DType,
    whole: Region,
    cells: OnceCell<Cells>,
    computing: Mutex<()>,
}

/// A lazy array, tile by tile.
struct Tiles(Array);

impl Held {
    /// `computation` gives cells of `dtype` that fill `shape` in C order.
    pub fn new(computation: Rc<dyn Computation>, source: &Array, dtype: DType, shape: &[u64], operations: f64) -> Self {
        let whole = Region::whole(shape);
        Self {
            computation,
            source: source.clone(),
            operations,
            working_bytes: whole.cell_count().saturating_mul(dtype.size() as u64),
            dtype,
            whole,
            cells: OnceCell::new(),
            computing: Mutex::new(()),
        }
    }

    pub fn can_hold(array: &Array) -> bool {
        array.cell_count() <= limits::HELD_CELLS
    }

    /// Holds the cells of `lazy`, for which `computation` may know a better way than to read it.
    pub fn of(lazy: &Array, computation: Option<Rc<dyn Computation>>, operations: f64) -> Result<(Rc<Self>, Array)> {
        let computation = computation.unwrap_or_else(|| Rc::new(Tiles(lazy.transposed(lazy.order()))));
        let shape = permuted(lazy.shape(), lazy.order());
        let held = Rc::new(Self::new(computation, lazy, lazy.dtype().clone(), &shape, operations));
        Ok((held.clone(), held.array()?.transposed(&inverse(lazy.order()))))
    }

    pub fn array(self: Rc<Self>) -> Result<Array> {
        Array::new(self.dtype.clone(), self.whole.shape(), self)
    }

    pub fn source(&self) -> ArrayInfo {
        ArrayInfo::from(&self.source)
    }

    pub fn bytes(&self) -> u64 {
        self.whole.cell_count() * self.dtype.size() as u64
    }

    pub fn is_computed(&self) -> bool {
        self.cells.get().is_some()
    }

    pub fn max_shares(&self) -> u64 {
        let Access { remote, sequential, in_memory } = self.source.profile().access;
        if remote || sequential || in_memory { 1 } else { self.computation.max_shares() }
    }

    pub async fn partial(&self, share: WorkShare) -> Result<(Bytes, PartialCrcs)> {
        Ok((self.computation.partial(share).await?, self.source.inputs().partial_crcs()))
    }

    /// From the results of [`Self::partial`] for all shares, or from none.
    pub async fn finish(&self, mut shares: Vec<(Bytes, PartialCrcs)>) -> Result<&Cells> {
        let _turn = self.computing.lock().await;
        if let Some(cells) = self.cells.get() {
            return Ok(cells);
        }
        if shares.is_empty() {
            shares.push((self.computation.partial(WorkShare::WHOLE).await?, PartialCrcs::default()));
        }
        let (partials, of_each): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
        let mut crcs = PartialCrcs::default();
        of_each.into_iter().for_each(|own| crcs.merge(own));
        self.source.inputs().verify_those_read_whole(&crcs).await?;
        let cells = self.computation.finish(partials).await?;
        Ok(self.cells.get_or_init(|| cells))
    }

    /// Whether other workers are sent its cells, for [`Self::keep`].
    pub fn is_worth_copying(&self) -> bool {
        self.bytes() <= MAX_COPIED_BYTES
    }

    pub fn keep(&self, cells: Cells) {
        self.cells.get_or_init(|| cells);
    }
}

#[async_trait(?Send)]
impl Storage for Rc<Held> {
    async fn read(&self, region: &Region) -> Result<Cells> {
        Ok(self.finish(Vec::new()).await?.crop(&self.dtype, &self.whole, region))
    }

    /// The same before and after it is computed, since all workers must cut a pass alike.
    fn profile(&self) -> Profile {
        Profile { access: Access { in_memory: !self.is_worth_copying(), ..Access::default() }, ..Profile::default() }
    }

    fn inputs(&self) -> Inputs {
        self.source.inputs().rearranged()
    }
}

#[async_trait(?Send)]
impl Computation for Tiles {
    fn max_shares(&self) -> u64 {
        self.0.tiling().count()
    }

    async fn partial(&self, share: WorkShare) -> Result<Bytes> {
        let tiling = self.0.tiling();
        let tiles = share.tiles(tiling.count());
        let mut bytes = Vec::new();
        for tile in tiles.clone() {
            task::report("Computing", tile - tiles.start, tiles.end - tiles.start);
            bytes.extend_from_slice(self.0.read(&tiling.tile(tile)).await?.bytes());
            task::pace().await;
        }
        Ok(bytes.into())
    }

    async fn finish(&self, partials: Vec<Bytes>) -> Result<Cells> {
        let mut bytes = Bytes::from(partials.concat());
        let mut whole = RegionBuilder::blank(self.0.dtype(), &self.0.whole());
        for tile in self.0.tiling().into_tiles() {
            whole.paste(&tile, &Cells::Packed(bytes.split_to(tile.cell_count() as usize * self.0.dtype().size())));
        }
        Ok(whole.finish())
    }
}
