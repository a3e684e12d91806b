//! A small tree of plain values, as the lines of one document.

use serde::{Deserialize, Serialize};

use crate::human;
use crate::model::{Content, FieldPath, Kind, Node, Outline, Value};

const MAX_LINES: usize = 600;
const MAX_DEPTH: usize = 24;
/// Arrays, tables, files and long lists each get one line. With more of them than this it is no config.
const MAX_BULKY: usize = 8;
const MAX_LIST_ITEMS: u64 = 32;
const VALUE_CHARACTERS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfigLine {
    /// From the config.
    pub path: FieldPath,
    pub label: Option<String>,
    pub text: String,
    pub style: Style,
    /// How many of the lines that follow lie under this one.
    pub lines_under: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    Text,
    Number,
    /// `None`, `True` or `False`.
    Word,
    /// Of plain values, on one line.
    List,
    Summary,
    Failed,
}

#[derive(Default)]
struct ConfigWriter {
    lines: Vec<ConfigLine>,
    bulky: usize,
    /// The shared nodes being written, since one may hold itself.
    within: Vec<(usize, usize)>,
}

/// `None` if `node` is not such a tree. That is found out after a few reads at most.
pub async fn config_lines(node: &Node) -> Option<Vec<ConfigLine>> {
    let mut writer =
        ConfigWriter { within: node.shared.iter().map(|shared| shared.id).collect(), ..ConfigWriter::default() };
    writer.write_children(is_unfolded(&node.outline()).then_some(node)?, &FieldPath::default()).await?;
    (writer.lines.len() > 4 * writer.bulky).then_some(writer.lines)
}

fn is_unfolded(outline: &Outline) -> bool {
    outline.len.is_some_and(|len| outline.kind == Kind::Group || (outline.kind == Kind::List && len <= MAX_LIST_ITEMS))
}

fn spelled(value: &Value) -> (String, Style) {
    match value.abbreviated(VALUE_CHARACTERS) {
        Value::Text(text) if text.contains('\n') => (text, Style::Text),
        Value::Text(text) => (human::quoted(&text), Style::Text),
        Value::Null | Value::Bool(_) => (value.to_string(), Style::Word),
        other => (other.to_string(), Style::Number),
    }
}

impl ConfigWriter {
    async fn write_children(&mut self, parent: &Node, path: &FieldPath) -> Option<()> {
        let count = parent.outline().len.filter(|count| *count <= MAX_LINES as u64)?;
        for index in 0..count {
            match parent.hint_at(index).filter(|hint| hint.kind != Kind::Value) {
                Some(hint) => self.write_bulky(path.child(parent.key_at(index)), Ok(hint)),
                None => match parent.child_at(index).await? {
                    (key, Ok(node)) => Box::pin(self.write(&node, path.child(key))).await?,
                    (key, Err(error)) => self.write_bulky(path.child(key), Err(error)),
                },
            }
            (self.lines.len() <= MAX_LINES && self.bulky <= MAX_BULKY).then_some(())?;
        }
        Some(())
    }

    async fn write(&mut self, node: &Node, path: FieldPath) -> Option<()> {
        let outline = node.outline();
        let id = node.shared.as_ref().map(|shared| shared.id);
        if let Content::Value(value) = &node.content {
            self.push(path, outline.label, spelled(value));
            return Some(());
        }
        let is_cycle = id.is_some_and(|id| self.within.contains(&id));
        if !is_unfolded(&outline) || node.is_file_root || is_cycle || path.keys().len() > MAX_DEPTH {
            self.write_bulky(path, Ok(outline));
            return Some(());
        }
        let at = self.lines.len();
        let outer = self.within.len();
        self.push(path.clone(), outline.label.clone(), (outline.summary(), Style::Summary));
        self.within.extend(id);
        self.write_children(node, &path).await?;
        self.within.truncate(outer);

        let items = &self.lines[at + 1..];
        let is_plain = |line: &ConfigLine| line.style != Style::Summary && line.label.is_none() && line.text.len() < 40;
        let is_flat = outline.len == Some(items.len() as u64) && items.iter().all(is_plain);
        if outline.kind == Kind::List && is_flat {
            let texts: Vec<String> = self.lines.drain(at + 1..).map(|line| line.text).collect();
            (self.lines[at].text, self.lines[at].style) = (format!("[{}]", texts.join(", ")), Style::List);
        }
        self.lines[at].lines_under = self.lines.len() - at - 1;
        Some(())
    }

    fn write_bulky(&mut self, path: FieldPath, outline: crate::Result<Outline>) {
        self.bulky += 1;
        match outline {
            Ok(outline) => self.push(path, outline.label.clone(), (outline.summary(), Style::Summary)),
            Err(error) => self.push(path, None, (error.cause().to_string(), Style::Failed)),
        }
    }

    fn push(&mut self, path: FieldPath, label: Option<String>, (text, style): (String, Style)) {
        self.lines.push(ConfigLine { path, label, text, style, lines_under: 0 });
    }
}
