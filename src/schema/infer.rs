//! Writes the dataclasses that some data would pass.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexMap;

use crate::model::{Content, Node, Value, is_python_name, python_string};
use crate::{Error, Result, task};

/// Below this depth, anything goes.
const DEEPEST: usize = 32;
/// A group with more keys than this reads better as a dict.
const MAX_FIELDS: usize = 100;
const ANY: &str = "Any";
const ARRAY: &str = "np.ndarray";

/// For a group, or for each row of a table.
pub async fn dataclass_for(node: &Node) -> Result<String> {
    let seen = Box::pin(Seen::of(node, 0, &mut HashSet::new())).await?;
    let group = match (&node.content, seen) {
        (Content::Table(_), Seen { items: Some(rows), .. }) if rows.names.is_empty() && rows.items.is_none() => {
            rows.group
        }
        (_, seen) => seen.group,
    };
    let no_fields = || Error::Request("a dataclass describes named fields, and there are none here".to_owned());
    let mut module = InferredModule::default();
    module.class("Data", group.ok_or_else(no_fields)?);
    Ok(module.finish())
}

/// Everything that has been seen in one position.
#[derive(Default)]
struct Seen {
    /// Of the types that have no parts.
    names: BTreeSet<&'static str>,
    /// The dtype and shape of the first array.
    array: Option<String>,
    items: Option<Box<Seen>>,
    group: Option<SeenGroup>,
}

#[derive(Default)]
struct SeenGroup {
    label: Option<String>,
    count: u64,
    has_other_keys: bool,
    /// Each with how many of the groups had it.
    fields: IndexMap<String, (u64, Seen)>,
}

impl Seen {
    fn named(name: &'static str) -> Self {
        Self { names: [name].into(), ..Self::default() }
    }

    async fn of(node: &Node, depth: usize, shared: &mut HashSet<(usize, usize)>) -> Result<Self> {
        Ok(match &node.content {
            Content::Value(Value::Float(..)) => Self::named("float"),
            Content::Value(Value::Complex(..) | Value::DateTime(..) | Value::Duration(..)) | Content::Opaque { .. } => {
                Self::named(ANY)
            }
            Content::Value(value) => Self::named(value.type_name()),
            Content::Array(array) => {
                Self { array: Some(format!("{}{:?}", array.dtype(), array.shape())), ..Self::named(ARRAY) }
            }
            _ if depth > DEEPEST || node.shared.as_ref().is_some_and(|own| !shared.insert(own.id)) => Self::named(ANY),
            content => {
                task::pace().await;
                let mut items = Self::default();
                let mut group = SeenGroup { label: node.label.clone(), count: 1, ..SeenGroup::default() };
                for index in 0..node.child_count().await? {
                    let Some((key, child)) = node.child_at(index).await else { break };
                    let seen = match child {
                        Ok(child) => Box::pin(Self::of(&child, depth + 1, shared)).await?,
                        Err(_) => Self::named(ANY),
                    };
                    if let Content::Group(members) = content {
                        group.has_other_keys |= !matches!(members.typed_key(index as usize), Value::Text(_));
                        group.fields.insert(key, (1, seen));
                    } else {
                        items.merge(seen);
                    }
                }
                match content {
                    Content::Group(_) => Self { group: Some(group), ..Self::default() },
                    _ => Self { items: Some(items.into()), ..Self::default() },
                }
            }
        })
    }

    fn merge(&mut self, other: Self) {
        self.names.extend(other.names);
        self.array = self.array.take().or(other.array);
        if let Some(items) = other.items {
            self.items.get_or_insert_default().merge(*items);
        }
        if let Some(other) = other.group {
            let group = self.group.get_or_insert_default();
            group.label = group.label.take().or(other.label);
            group.count += other.count;
            group.has_other_keys |= other.has_other_keys;
            for (key, (count, seen)) in other.fields {
                let field = group.fields.entry(key).or_default();
                field.0 += count;
                field.1.merge(seen);
            }
        }
    }
}

#[derive(Default)]
struct InferredModule {
    /// The name of each class, by its body. Inner classes come first.
    classes: IndexMap<String, String>,
    names: HashSet<String>,
    imports: BTreeSet<&'static str>,
    /// The root has keys that no field can have, so it must be of a kind that lets them pass.
    is_lenient: bool,
}

impl InferredModule {
    fn annotation(&mut self, key: &str, seen: Seen) -> String {
        if seen.names.contains(ANY) || (seen.names.is_empty() && seen.items.is_none() && seen.group.is_none()) {
            self.imports.insert("from typing import Any");
            return ANY.to_owned();
        }
        self.imports.extend(seen.names.contains(ARRAY).then_some("import numpy as np"));
        let mut options: Vec<String> = seen.names.into_iter().map(str::to_owned).collect();
        options.extend(seen.items.map(|items| format!("list[{}]", self.annotation(key, *items))));
        options.extend(seen.group.map(|group| self.group(key, group)));
        options.sort_by_key(|option| option == "None");
        options.join(" | ")
    }

    fn group(&mut self, key: &str, group: SeenGroup) -> String {
        if (1..=MAX_FIELDS).contains(&group.fields.len()) && group.fields.keys().all(|key| is_identifier(key)) {
            return self.class(key, group);
        }
        let mut values = Seen::default();
        group.fields.into_values().for_each(|(_, seen)| values.merge(seen));
        let keys = self.annotation(key, Seen::named(if group.has_other_keys { ANY } else { "str" }));
        format!("dict[{keys}, {}]", self.annotation(key, values))
    }

    fn class(&mut self, key: &str, group: SeenGroup) -> String {
        let mut body = String::new();
        for (key, (count, mut seen)) in group.fields {
            if !is_identifier(&key) {
                self.is_lenient = true;
                body += &format!("    # {} is no name for a field\n", python_string(&key));
                continue;
            }
            let default = if count < group.count { " = None" } else { "" };
            seen.names.extend((count < group.count).then_some("None"));
            let note = seen.array.take().map(|array| format!("  # {array}")).unwrap_or_default();
            body += &format!("    {key}: {}{default}{note}\n", self.annotation(&key, seen));
        }
        if body.lines().all(|line| line.starts_with("    #")) {
            body += "    pass\n";
        }
        let stem = class_name(group.label.as_deref().unwrap_or(key));
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        let fresh = || names.find(|name| self.names.insert(name.clone())).unwrap_or_default();
        self.classes.entry(body).or_insert_with(fresh).clone()
    }

    fn finish(mut self) -> String {
        self.imports.insert("from dataclasses import dataclass");
        let lenient = "from muutils.json_serialize import SerializableDataclass, serializable_dataclass";
        self.imports.extend(self.is_lenient.then_some(lenient));
        let mut text = format!("from __future__ import annotations\n\n{}\n", Vec::from_iter(self.imports).join("\n"));
        for (place, (body, name)) in self.classes.iter().enumerate() {
            text += &match self.is_lenient && place + 1 == self.classes.len() {
                true => {
                    format!("\n\n@serializable_dataclass(kw_only=True)\nclass {name}(SerializableDataclass):\n{body}")
                }
                false => format!("\n\n@dataclass(kw_only=True)\nclass {name}:\n{body}"),
            };
        }
        text
    }
}

/// In a class, Python mangles two leading underscores.
fn is_identifier(key: &str) -> bool {
    is_python_name(key) && !key.starts_with("__")
}

/// `train_config` gives `TrainConfig`.
fn class_name(hint: &str) -> String {
    let words = hint.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    if is_identifier(&name) && ![ANY, "SerializableDataclass"].contains(&name.as_str()) {
        name
    } else {
        format!("Data{name}")
    }
}
