//! One place in the tree, and the steps from it to its children.

use std::cell::Cell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{
    Array, Attribute, AttributeValue, Caveat, DType, Declared, Field, FieldPath, Items, Kind, Members, Outline,
    PythonStep, Section, Value,
};
use crate::source::SourceRef;
use crate::{Error, Result};

const OUTLINE_CHARACTERS: usize = 200;

#[derive(Clone)]
pub struct Node {
    pub content: Content,
    /// The type that the file gives it: a class, a tag.
    pub label: Option<String>,
    pub role: Option<Role>,
    /// Whether it is all that a file or a store holds, and not a part of the document around it.
    pub is_file_root: bool,
    pub attributes: Vec<Attribute>,
    pub caveats: Vec<Caveat>,
    /// How Python gets here from the parent. With no steps, it indexes the parent.
    pub python: Vec<PythonStep>,
    /// Set where several paths can lead to this node, as with an alias or a pickled reference.
    pub shared: Option<Shared>,
    /// Set where a user's declaration names this field.
    pub declared: Option<Box<Declared>>,
    /// The folders that were passed over on the way here, the outermost first. A path may name them or not.
    pub enclosing: Vec<String>,
}

#[derive(Clone)]
pub enum Content {
    Group(Rc<dyn Members>),
    List(Rc<dyn Items>),
    /// A list whose items are rows.
    Table(Rc<dyn Items>),
    Array(Array),
    Value(Value),
    /// A file in no known format.
    Opaque(SourceRef),
}

/// What a reader knows a node to be, where its content does not tell and something depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A group whose fields share their leading axes.
    Batch,
    Frame(FrameLibrary),
    SavedModel,
    Tuple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FrameLibrary {
    Pandas,
    Polars,
}

impl Role {
    /// Those that zanj keeps, with the names that it writes for them.
    const PYTHON_TYPES: [(Self, &str); 3] = [
        (Self::Frame(FrameLibrary::Pandas), "pandas.DataFrame"),
        (Self::Frame(FrameLibrary::Polars), "polars.DataFrame"),
        (Self::Tuple, "tuple"),
    ];

    pub fn of_python_type(name: &str) -> Option<Self> {
        Self::PYTHON_TYPES.into_iter().find(|(_, known)| *known == name).map(|(role, _)| role)
    }

    pub fn python_type(self) -> Option<&'static str> {
        Self::PYTHON_TYPES.into_iter().find(|(role, _)| *role == self).map(|(_, name)| name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shared {
    /// The same on every path to the node, and unique in the open file: a document's number and the node's in it.
    pub id: (usize, usize),
    /// For an alias, where its anchor is: up this many keys from here, then down this path.
    pub anchor: Option<(usize, FieldPath)>,
}

impl Shared {
    /// A number that no other document on this thread has.
    pub fn new_document() -> usize {
        thread_local!(static DOCUMENTS: Cell<usize> = const { Cell::new(0) });
        DOCUMENTS.replace(DOCUMENTS.get() + 1)
    }
}

impl From<Content> for Node {
    fn from(content: Content) -> Self {
        Self {
            content,
            label: None,
            role: None,
            is_file_root: false,
            attributes: Vec::new(),
            caveats: Vec::new(),
            python: Vec::new(),
            shared: None,
            declared: None,
            enclosing: Vec::new(),
        }
    }
}

impl From<Array> for Node {
    fn from(array: Array) -> Self {
        Content::Array(array).into()
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Content::Value(value).into()
    }
}

impl Node {
    pub fn group(members: impl Members + 'static) -> Self {
        Content::Group(Rc::new(members)).into()
    }

    pub fn list(items: impl Items + 'static) -> Self {
        Content::List(Rc::new(items)).into()
    }

    pub fn labelled(self, label: impl ToString) -> Self {
        Self { label: Some(label.to_string()), ..self }
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    pub fn with_attribute(mut self, section: Section, name: &str, value: impl Into<AttributeValue>) -> Self {
        self.attributes.push(Attribute { section, name: name.to_owned(), value: value.into() });
        self
    }

    /// A line about how it is kept in its file.
    pub fn with_storage_detail(self, name: &str, text: impl ToString) -> Self {
        self.with_attribute(Section::Storage, name, text.to_string())
    }

    /// As the root of a file or a store in the format of this name.
    pub fn in_format(self, name: impl ToString) -> Self {
        Self { is_file_root: true, ..self }.with_storage_detail("Format", name)
    }

    pub fn attribute(&self, section: Section, name: &str) -> Option<&AttributeValue> {
        let found = self.attributes.iter().find(|attribute| attribute.section == section && attribute.name == name);
        found.map(|attribute| &attribute.value)
    }

    pub fn with_caveat(mut self, caveat: Option<Caveat>) -> Self {
        self.caveats.extend(caveat);
        self
    }

    /// What its file holds after it.
    pub fn unread(&self) -> Option<&SourceRef> {
        self.caveats
            .iter()
            .find_map(|caveat| if let Caveat::Unread { bytes, .. } = caveat { Some(bytes) } else { None })
    }

    /// Puts `step` before the node's own steps.
    pub fn reached_by(mut self, step: PythonStep) -> Self {
        self.python.insert(0, step);
        self
    }

    pub fn kind(&self) -> Kind {
        match &self.content {
            Content::Group(_) => Kind::Group,
            Content::List(_) => Kind::List,
            Content::Table(_) => Kind::Table,
            Content::Array(_) => Kind::Array,
            Content::Value(_) => Kind::Value,
            Content::Opaque { .. } => Kind::Opaque,
        }
    }

    pub fn outline(&self) -> Outline {
        let outline = match &self.content {
            Content::Array(array) => Outline::of_array(array.dtype(), array.shape()),
            Content::Value(value) => {
                Outline { value: Some(value.abbreviated(OUTLINE_CHARACTERS)), ..Outline::default() }
            }
            Content::Opaque(file) => Outline { bytes: Some(file.size()), ..Outline::default() },
            Content::Group(members) => Outline { len: Some(members.count() as u64), ..Outline::default() },
            Content::List(items) | Content::Table(items) => Outline { len: items.known_count(), ..Outline::default() },
        };
        let is_alias = self.shared.as_ref().is_some_and(|shared| shared.anchor.is_some());
        let caveat = self.caveats.first().map(|caveat| caveat.in_short().into());
        Outline {
            kind: self.kind(),
            is_alias,
            caveat,
            label: self.label.clone(),
            declared: self.declared.clone(),
            ..outline
        }
    }

    /// The node as an array, if it is one or can be seen as one. For a list, the first call takes a pass.
    pub async fn as_array(&self) -> Result<Option<Array>> {
        Ok(match &self.content {
            Content::Array(array) => Some(array.clone()),
            Content::List(items) => super::stacked::as_array(items).await?,
            _ => None,
        })
    }

    /// May take a pass over a list whose count is not known yet.
    pub async fn child_count(&self) -> Result<u64> {
        match &self.content {
            Content::List(items) | Content::Table(items) => items.count().await,
            _ => Ok(self.outline().len.unwrap_or(0)),
        }
    }

    /// The child's key, and the child or its failure. `None` past the end.
    pub async fn child_at(&self, index: u64) -> Option<(String, Result<Self>)> {
        let position = usize::try_from(index).unwrap_or(usize::MAX);
        match &self.content {
            Content::Group(members) if position < members.count() => {
                Some((members.key(position), members.get(position).await))
            }
            Content::List(items) | Content::Table(items) if items.known_count().is_none_or(|count| index < count) => {
                Some((index.to_string(), items.get(index).await.transpose()?))
            }
            Content::Array(array) => {
                let field = record_fields(array).get(position)?;
                Some((field.name.clone(), array.field(field).map(Self::from)))
            }
            _ => None,
        }
    }

    /// As [`Self::child_at`], but from the child's hint if it has one.
    pub async fn child_outline(&self, index: u64) -> Option<(String, Result<Outline>)> {
        match self.hint_at(index) {
            Some(hint) => Some((self.key_at(index), Ok(hint))),
            None => self.child_at(index).await.map(|(key, child)| (key, child.map(|child| child.outline()))),
        }
    }

    /// See [`Members::hint`].
    pub fn hint_at(&self, index: u64) -> Option<Outline> {
        match &self.content {
            Content::Group(members) if index < members.count() as u64 => members.hint(index as usize),
            Content::List(items) => items.hint(index),
            _ => None,
        }
    }

    /// The key of a child that exists, without reading the child.
    pub fn key_at(&self, index: u64) -> String {
        match &self.content {
            Content::Group(members) => members.key(index as usize),
            Content::Array(array) => record_fields(array)[index as usize].name.clone(),
            _ => index.to_string(),
        }
    }

    pub async fn child(&self, key: &str) -> Result<Option<Self>> {
        match &self.content {
            Content::Group(members) => members.find(key).await,
            Content::List(items) | Content::Table(items) => match key.parse::<u64>() {
                Ok(index) if index.to_string() == key => items.get(index).await,
                _ => self.column(key).await,
            },
            Content::Array(array) if let DType::Record(record) = array.dtype() => {
                record.fields.named(key).map(|field| array.field(field).map(Self::from)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// The child that the last key of `path` names, with any failure placed at `path`.
    pub async fn step_to(&self, path: &FieldPath) -> Result<Self> {
        let (Some(parent), Some(key)) = (path.parent(), path.last()) else { return Ok(self.clone()) };
        let child = self.child(key).await.map_err(|error| error.within(path))?;
        let inside = || match self.enclosing.split_first() {
            Some((folder, enclosing)) if folder == key => Some(Self { enclosing: enclosing.to_vec(), ..self.clone() }),
            _ => None,
        };
        child.or_else(inside).ok_or_else(|| Error::NoSuchField { parent: parent.to_string(), key: key.to_owned() })
    }

    pub async fn resolve(&self, path: &FieldPath) -> Result<Self> {
        let mut node = self.clone();
        for depth in 1..=path.keys().len() {
            node = node.step_to(&path.ancestor(depth)).await?;
        }
        Ok(node)
    }
}

fn record_fields(array: &Array) -> &[Field] {
    match array.dtype() {
        DType::Record(record) => &record.fields,
        _ => &[],
    }
}
