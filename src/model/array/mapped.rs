//! An array whose cells are those of another, converted one by one.

use std::rc::Rc;

use async_trait::async_trait;

use super::{Array, Cells, Filling, Profile, Region, Storage};
use crate::Result;
use crate::model::DType;
use crate::source::Inputs;

struct Mapped<F> {
    inner: Rc<dyn Storage>,
    convert: F,
}

impl Array {
    /// `convert` gives as many cells of `dtype` as it is given.
    pub fn map(&self, dtype: DType, convert: impl Fn(Cells) -> Result<Cells> + 'static) -> Self {
        Self { dtype, storage: Rc::new(Mapped { inner: self.storage.clone(), convert }), ..self.clone() }
    }
}

#[async_trait(?Send)]
impl<F: Fn(Cells) -> Result<Cells>> Storage for Mapped<F> {
    async fn read(&self, region: &Region) -> Result<Cells> {
        (self.convert)(self.inner.read(region).await?)
    }

    async fn read_block(&self, region: &Region) -> Result<Filling> {
        Ok(match self.inner.read_block(region).await? {
            Filling::Dense(cells) => Filling::Dense((self.convert)(cells)?),
            Filling::Sparse { fill, positions, cells } => {
                Filling::Sparse { fill: (self.convert)(fill)?, positions, cells: (self.convert)(cells)? }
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
