//! Jobs that look at the tree.

use std::ops::Range;

use futures::stream::{self, StreamExt};
use serde::{Deserialize, Serialize};

use super::Derivation;
use crate::analysis::config::{ConfigLine, config_lines};
use crate::analysis::{ArrayInfo, is_costly_to_pass};
use crate::engine::{Document, Engine, Job, Location, Place, Subject, Updates};
use crate::model::{Attribute, Content, FieldPath, Kind, Node, Outline, Role, Value};
use crate::{Result, task};

const CHILDREN_AT_ONCE: usize = 8;
/// A file with more fields than this is not searched for a lone array.
const MAX_SEARCHED_CHILDREN: u64 = 8;

/// Everything about a node but its children and cells.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Describe(pub Place);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub outline: Outline,
    pub role: Option<Role>,
    pub attributes: Vec<Attribute>,
    /// Its own and its ancestors'.
    pub caveats: Vec<String>,
    /// In full, unlike the outline's.
    pub value: Option<Value>,
    /// Also for a list that can be seen as an array.
    pub array: Option<ArrayInfo>,
    /// Whether it can be seen as a table.
    pub has_rows: bool,
    /// For a small tree of plain values.
    pub config: Option<Vec<ConfigLine>>,
    /// Where an alias leads.
    pub anchor: Option<FieldPath>,
    /// How it comes from the field, if it is the value of an expression.
    pub derivation: Derivation,
}

impl Job for Describe {
    const NAME: &str = "describe";
    type Output = Description;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Description> {
        let Self(place) = self;
        let node = engine.node(&place).await?;
        // To know a list as an array takes a pass over it.
        let is_costly = matches!(&node.content, Content::List(items) if is_costly_to_pass(&**items));
        let array = if is_costly { None } else { node.as_array().await.map_err(|error| place.blame(error))? };
        let anchor = node.shared.as_ref().and_then(|shared| shared.anchor.as_ref()).map(|(up, down)| {
            let document = place.path.ancestor(place.path.keys().len().saturating_sub(*up));
            document.join(down)
        });
        Ok(Description {
            outline: node.outline(),
            value: if let Content::Value(value) = &node.content { Some(value.clone()) } else { None },
            array: array.as_ref().map(ArrayInfo::from),
            has_rows: node.rows().await?.is_some(),
            config: config_lines(&node).await,
            role: node.role,
            attributes: node.attributes,
            caveats: caveats(engine, &place).await?,
            anchor,
            derivation: Derivation::default(),
        })
    }
}

pub(super) async fn caveats(engine: &Engine, Place { document, path }: &Place) -> Result<Vec<String>> {
    let mut caveats = Vec::new();
    for depth in 0..=path.keys().len() {
        let node = engine.node(&document.at(path.ancestor(depth))).await?;
        caveats.extend(node.caveats.iter().map(ToString::to_string));
    }
    Ok(caveats)
}

/// What should be said along with anything that is made from a subject.
#[derive(Serialize, Deserialize)]
pub struct ListCaveats(pub Subject);

impl Job for ListCaveats {
    const NAME: &str = "list caveats";
    type Output = Vec<String>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<String>> {
        const UNVERIFIED: &str =
            "this slice is unverified, since the checksum would take a download of the whole array";
        let mut caveats = caveats(engine, &self.0.place).await?;
        if engine.node(&self.0.place).await?.kind() == Kind::Array
            && engine.array(&self.0).await?.inputs().skips_a_checksum()
        {
            caveats.push(UNVERIFIED.to_owned());
        }
        Ok(caveats)
    }
}

/// Fewer come back where the children end.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListChildren {
    pub place: Place,
    pub range: Range<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Child {
    pub key: String,
    pub outline: Result<Outline>,
}

impl Child {
    /// From its hint, if it has one.
    pub async fn of(parent: &Node, index: u64) -> Option<Self> {
        task::pace().await;
        parent.child_outline(index).await.map(|(key, outline)| Self { key, outline })
    }
}

impl Job for ListChildren {
    const NAME: &str = "list children";
    type Output = Vec<Child>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<Child>> {
        let node = engine.node(&self.place).await?;
        // The items of a list usually share one stream.
        let at_once = if matches!(node.content, Content::Group(_)) { CHILDREN_AT_ONCE } else { 1 };
        let mut answers = stream::iter(self.range).map(|index| Child::of(&node, index)).buffered(at_once);
        let mut children = Vec::new();
        while let Some(Some(child)) = answers.next().await {
            children.push(child);
        }
        Ok(children)
    }
}

/// May take a pass over a list of unknown length.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CountChildren(pub Place);

impl Job for CountChildren {
    const NAME: &str = "count children";
    type Output = u64;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<u64> {
        engine.node(&self.0).await?.child_count().await.map_err(|error| self.0.blame(error))
    }
}

/// Where a file opens when no path is given: on its one array, if it holds only one.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FindDefaultPath(pub Document);

impl Job for FindDefaultPath {
    const NAME: &str = "find default path";
    type Output = FieldPath;
    type Update = ();

    async fn run(self, engine: &Engine, updates: &Updates<()>) -> Result<FieldPath> {
        let mut place = self.0.at(FieldPath::default());
        let mut kind = engine.node(&place).await?.kind();
        while kind == Kind::Group && place.path.keys().len() < MAX_SEARCHED_CHILDREN as usize {
            if engine.node(&place).await?.child_count().await? > MAX_SEARCHED_CHILDREN {
                break;
            }
            let mut children =
                ListChildren { place: place.clone(), range: 0..MAX_SEARCHED_CHILDREN }.run(engine, updates).await?;
            children.retain(|child| !child.outline.as_ref().is_ok_and(|outline| outline.kind == Kind::Value));
            let [Child { key, outline: Ok(_) }] = &children[..] else { break };
            place = place.child(key);
            kind = engine.node(&place).await.map_or(Kind::Opaque, |node| node.kind());
        }
        Ok(if kind == Kind::Array { place.path } else { FieldPath::default() })
    }
}

/// Frees what one worker holds of a file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Close(pub Location);

impl Job for Close {
    const NAME: &str = "close";
    type Output = ();
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<()> {
        engine.close(&self.0);
        Ok(())
    }
}
