//! An array whose cells are those of another, converted one by one.

use std::rc::Rc;

use async_trait::async_trait;

use super::{Array, BlockData, Cells, Profile, Region, Storage};
use crate::Result;
use crate::model::DType;
use crate::source::Inputs;

struct MappedStorage<F> {
    inner: Rc<dyn Storage>,
    convert: F,
}

impl Array {
    /// `convert` gives as many cells of `dtype` as it is given.
    pub fn map(&self, dtype: DType, convert: impl Fn(Cells) -> Result<Cells> + 'static) -> Self {
        Self { dtype, storage: Rc::new(MappedStorage { inner: self.storage.clone(), convert }), ..self.clone() }
    }
}

#[async_trait(?Send)]
impl<F: Fn(Cells) -> Result<Cells>> Storage for MappedStorage<F> {
    async fn read(&self, region: &Region) -> Result<Cells> {
        (self.convert)(self.inner.read(region).await?)
    }

    async fn read_block(&self, region: &Region) -> Result<BlockData> {
        Ok(match self.inner.read_block(region).await? {
            BlockData::Dense(cells) => BlockData::Dense((self.convert)(cells)?),
            BlockData::Sparse { fill, positions, cells } => {
                BlockData::Sparse { fill: (self.convert)(fill)?, positions, cells: (self.convert)(cells)? }
            }
        })
    }

    fn profile(&self) -> Profile {
        self.inner.profile()
    }

    fn inputs(&self) -> Inputs {
        self.inner.inputs()
    }
}
