//! JSON and JSON Lines as Python reads them, with bare `NaN` and integers of any size.

mod array;

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;

use super::cell::{push_json, push_json_string};
use super::repeats::Repeats;
use super::rows::{RowBlock, RowPass};
use super::sink::{Batched, Sink};
use crate::model::{Array, Content, Datum, FieldPath, Items, Members, Node, Value};
use crate::{Error, Result, limits, task};

/// Reporting costs more than a short row does.
const ITEMS_A_REPORT: u64 = 1024;
const MAX_INDENTED_ITEMS: u64 = 32;

/// A step of a path, as Python would index with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(untagged)]
pub enum PythonKey {
    Name(String),
    Index(u64),
}

/// A format built on JSON, with its own form for some nodes.
#[async_trait(?Send)]
pub trait Dialect {
    /// Whether it wrote the node.
    async fn write(&self, json: &mut JsonWriter<'_>, node: &Node) -> Result<bool>;
}

pub struct JsonWriter<'a> {
    pub out: Batched<'a>,
    /// Of the node being written, from the top of the export.
    pub path: Vec<PythonKey>,
    /// Whether each child goes on a line of its own.
    pub indented: bool,
    pub dialect: Option<&'a dyn Dialect>,
    pub repeats: Repeats,
}

/// A group or a list that has been begun.
struct Open {
    children: OpenChildren,
    left: Range<u64>,
    indented: bool,
}

enum OpenChildren {
    Named(Rc<dyn Members>),
    Listed(Rc<dyn Items>),
}

pub async fn write_document(node: &Node, sink: &mut dyn Sink) -> Result<()> {
    let mut json = JsonWriter { indented: true, ..JsonWriter::new(sink) };
    json.node(node).await?;
    json.push("\n");
    json.out.flush().await
}

/// One line for each item of a list or a table, or along the first axis of an array.
pub async fn write_lines(node: &Node, sink: &mut dyn Sink) -> Result<()> {
    let mut json = JsonWriter::new(sink);
    match &node.content {
        Content::List(items) | Content::Table(items) => json.lines(items).await?,
        Content::Array(array) if !array.shape().is_empty() => array::write_lines(array, &mut json.out).await?,
        _ => {
            json.node(node).await?;
            json.push("\n");
        }
    }
    json.out.flush().await
}

impl<'a> JsonWriter<'a> {
    pub fn new(sink: &'a mut dyn Sink) -> Self {
        Self { out: Batched::new(sink), path: Vec::new(), indented: false, dialect: None, repeats: Repeats::default() }
    }

    pub fn push(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    /// A loop, since a browser's stack is too small for a call at each level.
    pub fn node<'b>(&'b mut self, node: &'b Node) -> LocalBoxFuture<'b, Result<()>> {
        Box::pin(async move {
            let indented = self.indented;
            let mut open = Vec::from_iter(self.begin(node).await?);
            while let Some(parent) = open.last_mut() {
                if let Some(child) = self.next_child(parent).await {
                    if let Some(inner) = self.begin(&child.map_err(|error| self.blame(error))?).await? {
                        open.push(inner);
                        continue;
                    }
                } else {
                    open.pop();
                    if open.is_empty() {
                        break;
                    }
                }
                self.path.pop();
                self.out.flush_if_full().await?;
            }
            self.indented = indented;
            Ok(())
        })
    }

    pub async fn child(&mut self, key: PythonKey, child: Result<Node>) -> Result<()> {
        self.path.push(key);
        self.node(&child.map_err(|error| self.blame(error))?).await?;
        self.path.pop();
        self.out.flush_if_full().await
    }

    /// Writes a node, or only its opening bracket if its children are to follow.
    async fn begin(&mut self, node: &Node) -> Result<Option<Open>> {
        limits::check_nesting(self.path.len())?;
        // Most nodes are such, and neither repeat nor have a form in a dialect.
        if !matches!(node, Node { content: Content::Value(value), shared: None, .. } if is_plain(value)) {
            if let Some(first) = self.repeats.reference(node, || field_path(&self.path)).await {
                self.push(&serde_json::json!({ "$ref": format!("#{first}") }).to_string());
                return Ok(None);
            }
            if let Some(dialect) = self.dialect
                && dialect.write(self, node).await?
            {
                return Ok(None);
            }
        }
        let (bracket, children, count) = match &node.content {
            Content::Value(value) => {
                push_json(&mut self.out.text, value);
                return Ok(None);
            }
            Content::Array(array) => return self.array(array).await.map(|()| None),
            Content::Opaque { .. } => return Err(self.blame(super::opaque())),
            Content::Group(members) => ("{", OpenChildren::Named(members.clone()), members.count() as u64),
            Content::List(items) | Content::Table(items) => {
                ("[", OpenChildren::Listed(items.clone()), items.count().await.map_err(|error| self.blame(error))?)
            }
        };
        self.push(bracket);
        Ok(Some(Open { children, left: 0..count, indented: self.indented }))
    }

    /// As nested lists.
    pub async fn array(&mut self, array: &Array) -> Result<()> {
        array::write(array, &mut self.out).await.map_err(|error| self.blame(error))
    }

    /// Writes what comes before the next child, and adds its key to the path; or else writes the closing bracket.
    async fn next_child(&mut self, parent: &mut Open) -> Option<Result<Node>> {
        self.indented = parent.indented;
        match (&parent.children, parent.left.next()) {
            (OpenChildren::Named(members), Some(index)) => {
                let key = members.key(index as usize);
                self.separate(index == 0);
                push_json_string(&mut self.out.text, &key);
                self.push(": ");
                self.path.push(PythonKey::Name(key));
                return Some(members.get(index as usize).await);
            }
            (OpenChildren::Listed(items), Some(index)) if let Some(item) = items.get(index).await.transpose() => {
                // A list that begins with a value stays on one line, as does each row of a long one.
                parent.indented &= index > 0 || !matches!(item, Ok(Node { content: Content::Value(_), .. }));
                self.indented = parent.indented;
                self.separate(index == 0);
                self.indented &= items.known_count().is_some_and(|count| count <= MAX_INDENTED_ITEMS);
                if index % ITEMS_A_REPORT == ITEMS_A_REPORT - 1 {
                    task::report("Exporting", index, items.estimated_count());
                }
                self.path.push(PythonKey::Index(index));
                return Some(item);
            }
            (OpenChildren::Named(_), _) => self.end("}"),
            (OpenChildren::Listed(_), _) => self.end("]"),
        }
        None
    }

    pub async fn lines(&mut self, items: &Rc<dyn Items>) -> Result<()> {
        let mut pass = RowPass::new(items).await;
        while let Some(block) = pass.next().await.map_err(|error| self.blame(error))? {
            push_flat_rows(&mut self.out.text, &block);
            for index in block.rest {
                self.child(PythonKey::Index(index), pass.node(index).await).await?;
                self.push("\n");
            }
            self.out.flush_if_full().await?;
        }
        Ok(())
    }

    /// Gives back what it has learned of shared nodes, for the next part of the same export.
    pub async fn finish(mut self) -> Result<Repeats> {
        self.out.flush().await.map(|()| self.repeats)
    }

    /// Names the node being written as the place of `error`.
    pub fn blame(&self, error: Error) -> Error {
        if self.path.is_empty() { error } else { error.within(field_path(&self.path)) }
    }

    fn separate(&mut self, is_first: bool) {
        match (is_first, self.indented) {
            (true, false) => {}
            (false, false) => self.push(", "),
            (true, true) => self.new_line(self.path.len() + 1),
            (false, true) => {
                self.push(",");
                self.new_line(self.path.len() + 1);
            }
        }
    }

    fn end(&mut self, bracket: &str) {
        if self.indented && !self.out.text.ends_with(['{', '[']) {
            self.new_line(self.path.len());
        }
        self.push(bracket);
    }

    fn new_line(&mut self, depth: usize) {
        self.out.text.push('\n');
        self.out.text.extend(std::iter::repeat_n('\t', depth));
    }
}

/// Whether JSON has a form of its own for the value.
pub fn is_plain(value: &Value) -> bool {
    use Value::{BigInt, Bool, Float, Int, Null, Text};
    matches!(value, Null | Bool(_) | Int(_) | BigInt(_) | Float(..) | Text(_))
}

fn push_flat_rows(text: &mut String, block: &RowBlock) {
    let key = |name: &String| format!(", {}: ", serde_json::Value::from(name.as_str()));
    let keys: Vec<String> = block.batch.columns.keys().map(key).collect();
    let mut cursor = block.batch.row_cursor();
    for _ in 0..block.flat_rows {
        text.push('{');
        let mut unwanted_comma = ", ".len();
        cursor.next_row(|column, datum| {
            text.push_str(&keys[column][std::mem::take(&mut unwanted_comma)..]);
            match datum {
                Datum::Scalar(value) => push_json(text, &value),
                Datum::Text(string) => push_json_string(text, string),
                Datum::Nested(_) => {}
            }
        });
        text.push_str("}\n");
    }
}

pub fn field_path(keys: &[PythonKey]) -> FieldPath {
    let text = |key: &PythonKey| match key {
        PythonKey::Name(name) => name.clone(),
        PythonKey::Index(index) => index.to_string(),
    };
    keys.iter().map(text).collect()
}
