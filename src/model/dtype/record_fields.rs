//! The fields of a record. There can be many thousands, so copies share them, and they are indexed by name.

use std::ops::Deref;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Field;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Field>", into = "Vec<Field>")]
pub struct RecordFields(Arc<Indexed>);

#[derive(Debug, Default, PartialEq, Eq)]
struct Indexed {
    list: Vec<Field>,
    positions: IndexMap<String, usize>,
}

impl RecordFields {
    pub fn named(&self, name: &str) -> Option<&Field> {
        self.0.positions.get(name).map(|position| &self.0.list[*position])
    }

    pub fn change_each(&mut self, change: impl FnMut(&mut Field)) {
        let mut list = self.to_vec();
        list.iter_mut().for_each(change);
        *self = list.into();
    }
}

impl From<Vec<Field>> for RecordFields {
    fn from(list: Vec<Field>) -> Self {
        // Backwards, so that a name which is used twice leads to its first field.
        let positions = list.iter().enumerate().rev().map(|(position, field)| (field.name.clone(), position)).collect();
        Self(Arc::new(Indexed { list, positions }))
    }
}

impl From<RecordFields> for Vec<Field> {
    fn from(fields: RecordFields) -> Self {
        fields.to_vec()
    }
}

impl Deref for RecordFields {
    type Target = [Field];

    fn deref(&self) -> &[Field] {
        &self.0.list
    }
}

impl<'a> IntoIterator for &'a RecordFields {
    type Item = &'a Field;
    type IntoIter = std::slice::Iter<'a, Field>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
