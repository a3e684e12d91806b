//! Jobs that put a tree into words, for a front end that cannot fold and scroll.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Child;
use crate::engine::{Engine, Job, Place, Updates};
use crate::model::{Content, DType, FieldPath, Kind, Node, Outline};
use crate::{Error, Result, limits};

/// The top of a tree, depth first. The first line is the place itself.
#[derive(Serialize, Deserialize)]
pub struct Sketch {
    pub place: Place,
    pub depth: usize,
    /// Of each group.
    pub most_fields: u64,
    /// Of each list or table.
    pub most_items: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    pub depth: usize,
    pub key: String,
    pub says: Says,
    /// Among its siblings.
    pub is_last: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Says {
    Node(Outline),
    /// It was met before, at this path.
    SameAs(FieldPath),
    Failed(Error),
    /// Stands for the children that are left out, with their count if that is known.
    More(Option<u64>),
}

struct Sketcher {
    job: Sketch,
    lines: Vec<Line>,
    seen: HashMap<(usize, usize), FieldPath>,
}

impl Job for Sketch {
    const NAME: &str = "sketch";
    type Output = Vec<Line>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<Line>> {
        let (node, path) = (engine.node(&self.place).await?, self.place.path.clone());
        let len = node.child_count().await.map_err(|error| self.place.blame(error))?;
        let outline = Outline { len: Some(len), ..node.outline() };
        let key = if path.is_root() { self.place.document.location.name() } else { path.to_string() };
        let lines = vec![Line { depth: 0, key, says: Says::Node(outline), is_last: true }];
        let seen = node.shared.iter().map(|shared| (shared.id, path.clone())).collect();
        let mut sketcher = Sketcher { job: self, lines, seen };
        sketcher.add_children(&node, &path, 1).await?;
        Ok(sketcher.lines)
    }
}

impl Sketcher {
    async fn add_children(&mut self, parent: &Node, path: &FieldPath, depth: usize) -> Result<()> {
        if depth > self.job.depth {
            return Ok(());
        }
        let is_list = matches!(parent.kind(), Kind::List | Kind::Table);
        let most = if is_list { self.job.most_items } else { self.job.most_fields };
        let mut last = None;
        for index in 0.. {
            let Some(Child { key, outline }) = Child::of(parent, index).await else { break };
            limits::check_members(self.lines.len() as u64)?;
            last = Some(self.lines.len());
            let left = parent.outline().len.map(|len| len - index);
            // A line that says "1 more" might as well show it.
            if index >= most && left != Some(1) {
                self.push(depth, "…".to_owned(), Says::More(left));
                break;
            }
            match outline {
                // The rows of a long list are much alike, so only the first is opened.
                Ok(outline) if self.opens(&outline, depth) && (index == 0 || !is_list || fits(parent, most)) => {
                    Box::pin(self.add_branch(parent, index, path.child(key), depth)).await?;
                }
                Ok(outline) => self.push(depth, key, Says::Node(outline)),
                Err(error) => self.push(depth, key, Says::Failed(error)),
            }
        }
        if let Some(last) = last {
            self.lines[last].is_last = true;
        }
        Ok(())
    }

    fn opens(&self, outline: &Outline, depth: usize) -> bool {
        outline.has_children() && depth < self.job.depth
    }

    async fn add_branch(&mut self, parent: &Node, index: u64, path: FieldPath, depth: usize) -> Result<()> {
        let (key, child) = parent.child_at(index).await.ok_or(Error::Changed)?;
        let first = child.as_ref().ok().and_then(|child| child.shared.as_ref());
        let first = first.map(|shared| self.seen.entry(shared.id).or_insert_with(|| path.clone()).clone());
        match (child, first.filter(|first| *first != path)) {
            (Err(error), _) => self.push(depth, key, Says::Failed(error)),
            (_, Some(first)) => self.push(depth, key, Says::SameAs(first)),
            (Ok(child), None) => {
                self.push(depth, key, Says::Node(child.outline()));
                self.add_children(&child, &path, depth + 1).await?;
            }
        }
        Ok(())
    }

    fn push(&mut self, depth: usize, key: String, says: Says) {
        self.lines.push(Line { depth, key, says, is_last: false });
    }
}

fn fits(list: &Node, most: u64) -> bool {
    most == u64::MAX || list.outline().len.is_some_and(|len| len <= most)
}

#[derive(Serialize, Deserialize)]
pub struct ListNames(pub Place);

#[derive(Serialize, Deserialize)]
pub struct Names {
    /// Of a group, or of an array of records.
    pub keys: Option<Vec<String>>,
    /// Of a table, over all its rows.
    pub columns: Option<Vec<String>>,
}

impl Job for ListNames {
    const NAME: &str = "list names";
    type Output = Names;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Names> {
        let node = engine.node(&self.0).await?;
        let keys = match (&node.content, node.outline().dtype) {
            (Content::Group(members), _) => Some((0..members.count()).map(|index| members.key(index)).collect()),
            (_, Some(DType::Record(record))) => Some(record.fields.iter().map(|field| field.name.clone()).collect()),
            _ => None,
        };
        Ok(Names { keys, columns: node.columns().await.map_err(|error| self.0.blame(error))? })
    }
}
