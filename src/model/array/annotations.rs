//! What a file says that an array's cells and axes mean. Views take it from here, and never from a name.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::model::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations {
    /// Empty, or one for each axis.
    pub axes: Vec<NamedAxis>,
    /// What the cells measure, in words.
    pub long_name: Option<String>,
    /// Of the cells as they are read.
    pub units: Option<String>,
    /// The value that marks an unused or missing cell.
    pub fill: Option<Value>,
    /// How many leading axes are a batch.
    pub batch_axes: usize,
    /// How many bits hold each cell, if the cells are unpacked from bits.
    pub bits: Option<u32>,
    /// Of a table's column: why the first row that could not be read is among its missing cells.
    pub unreadable: Option<Error>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedAxis {
    pub name: Option<String>,
    /// The key of the sibling that holds its coordinates, if there is such a sibling. Their units are that array's.
    pub coordinates: Option<String>,
}

impl Annotations {
    pub fn axis_name(&self, axis: usize) -> Option<&str> {
        self.axes.get(axis)?.name.as_deref()
    }

    pub fn coordinates(&self, axis: usize) -> Option<&str> {
        self.axes.get(axis)?.coordinates.as_deref()
    }
}
