//! Typed access to the link's text.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use crate::model::{FieldPath, Slice};

/// How long a setting lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingScope {
    /// Whatever is selected.
    Page,
    /// While the selection moves between arrays of one shape.
    Shape,
    /// Until the selection moves.
    Node,
}

pub struct Key<T> {
    name: &'static str,
    number: Option<usize>,
    value: PhantomData<T>,
}

/// The text of each key that is not at its default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(pub BTreeMap<String, String>);

impl FromIterator<(String, String)> for Settings {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(crate::sort::inserted(pairs))
    }
}

impl Settings {
    pub fn get<T: Setting>(&self, key: &Key<T>) -> Option<T> {
        T::from_text(self.0.get(&key.name())?)
    }

    pub fn is_on(&self, key: &Key<bool>) -> bool {
        self.get(key) == Some(true)
    }

    pub fn change(&mut self, changes: Vec<Change>) {
        for (name, text) in changes {
            match text {
                Some(text) => self.0.insert(name, text),
                None => self.0.remove(&name),
            };
        }
    }
}

/// A key's name, and its new text or `None` for its default.
pub type Change = (String, Option<String>);

impl<T: Setting> Key<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, number: None, value: PhantomData }
    }

    /// For a setting that each axis or file has: `labels0`, `labels1`.
    pub const fn numbered(&self, number: usize) -> Self {
        Self { number: Some(number), ..Self::new(self.name) }
    }

    pub fn name(&self) -> String {
        self.number.map_or_else(|| self.name.to_owned(), |number| format!("{}{number}", self.name))
    }

    pub fn to(&self, value: impl Into<Option<T>>) -> Change {
        (self.name(), value.into().map(|value| value.to_text()))
    }

    pub fn reset(&self) -> Change {
        (self.name(), None)
    }
}

pub trait Setting: Sized {
    /// `None` for text that makes no sense, which then counts as the default.
    fn from_text(text: &str) -> Option<Self>;
    fn to_text(&self) -> String;
}

/// One of a few options, each with its word in the link and its name in the page.
pub trait Choice: Copy + PartialEq + 'static {
    const OPTIONS: &[(Self, &str, &str)];

    fn name(self) -> &'static str {
        Self::OPTIONS.iter().find(|(option, ..)| *option == self).map_or("", |(.., name)| name)
    }
}

impl<T: Choice> Setting for T {
    fn from_text(text: &str) -> Option<Self> {
        T::OPTIONS.iter().find(|(_, word, _)| *word == text).map(|(option, ..)| *option)
    }

    fn to_text(&self) -> String {
        T::OPTIONS.iter().find(|(option, ..)| option == self).map_or("", |(_, word, _)| word).to_owned()
    }
}

impl Choice for bool {
    const OPTIONS: &[(Self, &str, &str)] = &[(false, "0", "Off"), (true, "1", "On")];
}

macro_rules! settings_by_parsing {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            fn from_text(text: &str) -> Option<Self> {
                text.parse().ok()
            }

            fn to_text(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

settings_by_parsing!(String, u64, usize, FieldPath);

impl Setting for f64 {
    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &Self| number.is_finite())
    }

    fn to_text(&self) -> String {
        [self.to_string(), format!("{self:e}")].into_iter().min_by_key(|text| text.len().max(12)).unwrap_or_default()
    }
}

impl Setting for Slice {
    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn to_text(&self) -> String {
        self.to_string().replace(' ', "")
    }
}

/// With commas between items, which must have none of their own.
impl<T: Setting> Setting for Vec<T> {
    fn from_text(text: &str) -> Option<Self> {
        text.split_terminator(',').map(T::from_text).collect()
    }

    fn to_text(&self) -> String {
        self.iter().map(T::to_text).collect::<Vec<_>>().join(",")
    }
}

/// With a colon after the first, which must have none of its own.
impl<A: Setting, B: Setting> Setting for (A, B) {
    fn from_text(text: &str) -> Option<Self> {
        let (first, second) = text.split_once(':')?;
        A::from_text(first).zip(B::from_text(second))
    }

    fn to_text(&self) -> String {
        format!("{}:{}", self.0.to_text(), self.1.to_text())
    }
}
