//! Jobs that put a tree into words, for a front end that cannot fold and scroll.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Child;
use crate::engine::{Engine, Job, Place, Updates};
use crate::model::{Content, DType, FieldPath, Kind, Node, Outline};
use crate::{Error, Result, limits};

/// The top of a tree, depth first. The first line is the place itself.
#[derive(Serialize, Deserialize)]
pub struct TextTree {
    pub place: Place,
    pub depth: usize,
    /// Of each group.
    pub max_fields: u64,
    /// Of each list or table.
    pub max_items: u64,
}

#[derive(Serialize, Deserialize)]
pub struct TreeLine {
    pub depth: usize,
    pub key: String,
    pub content: LineContent,
    /// Among its siblings.
    pub is_last: bool,
}

#[derive(Serialize, Deserialize)]
pub enum LineContent {
    Node(Outline),
    /// It was met before, at this path.
    SameAs(FieldPath),
    Failed(Error),
    /// Stands for the children that are left out, with their count if that is known.
    More(Option<u64>),
}

struct TextTreeBuilder {
    job: TextTree,
    lines: Vec<TreeLine>,
    seen: HashMap<(usize, usize), FieldPath>,
}

impl Job for TextTree {
    const NAME: &str = "text tree";
    type Output = Vec<TreeLine>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<TreeLine>> {
        let node = engine.node(&self.place).await?;
        let path = self.place.path.clone();
        let len = node.child_count().await.map_err(|error| self.place.blame(error))?;
        let outline = Outline { len: Some(len), ..node.outline() };
        let key = if path.is_root() { self.place.document.location.name() } else { path.to_string() };
        let lines = vec![TreeLine { depth: 0, key, content: LineContent::Node(outline), is_last: true }];
        let seen = node.shared.iter().map(|shared| (shared.id, path.clone())).collect();
        let mut builder = TextTreeBuilder { job: self, lines, seen };
        builder.add_children(&node, &path, 1).await?;
        Ok(builder.lines)
    }
}

impl TextTreeBuilder {
    async fn add_children(&mut self, parent: &Node, path: &FieldPath, depth: usize) -> Result<()> {
        if depth > self.job.depth {
            return Ok(());
        }
        let is_list = matches!(parent.kind(), Kind::List | Kind::Table);
        let limit = if is_list { self.job.max_items } else { self.job.max_fields };
        let mut last = None;
        for index in 0.. {
            let Some(Child { key, outline }) = Child::of(parent, index).await else { break };
            limits::check_members(self.lines.len() as u64)?;
            last = Some(self.lines.len());
            let left = parent.outline().len.map(|len| len - index);
            // A line that says "1 more" might as well show it.
            if index >= limit && left != Some(1) {
                self.push(depth, "…".to_owned(), LineContent::More(left));
                break;
            }
            match outline {
                // The rows of a long list are much alike, so only the first is opened.
                Ok(outline) if self.opens(&outline, depth) && (index == 0 || !is_list || fits(parent, limit)) => {
                    Box::pin(self.add_branch(parent, index, path.child(key), depth)).await?;
                }
                Ok(outline) => self.push(depth, key, LineContent::Node(outline)),
                Err(error) => self.push(depth, key, LineContent::Failed(error)),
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
            (Err(error), _) => self.push(depth, key, LineContent::Failed(error)),
            (_, Some(first)) => self.push(depth, key, LineContent::SameAs(first)),
            (Ok(child), None) => {
                self.push(depth, key, LineContent::Node(child.outline()));
                self.add_children(&child, &path, depth + 1).await?;
            }
        }
        Ok(())
    }

    fn push(&mut self, depth: usize, key: String, content: LineContent) {
        self.lines.push(TreeLine { depth, key, content, is_last: false });
    }
}

fn fits(list: &Node, limit: u64) -> bool {
    limit == u64::MAX || list.outline().len.is_some_and(|len| len <= limit)
}

#[derive(Serialize, Deserialize)]
pub struct ListNames(pub Place);

#[derive(Default, Serialize, Deserialize)]
pub struct ChildNames {
    /// Of a group, or of an array of records.
    pub keys: Option<Vec<String>>,
    /// Of a table, over all its rows.
    pub columns: Option<Vec<String>>,
}

impl Job for ListNames {
    const NAME: &str = "list names";
    type Output = ChildNames;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<ChildNames> {
        let node = engine.node(&self.0).await?;
        let keys = match (&node.content, node.outline().dtype) {
            (Content::Group(members), _) => Some((0..members.count()).map(|index| members.key(index)).collect()),
            (_, Some(DType::Record(record))) => Some(record.fields.iter().map(|field| field.name.clone()).collect()),
            _ => None,
        };
        Ok(ChildNames { keys, columns: node.columns().await.map_err(|error| self.0.blame(error))? })
    }
}
