//! JSON values as nodes.

use std::rc::Rc;

use async_trait::async_trait;
use indexmap::IndexMap;

use super::annotations::annotated;
use super::lines::Lines;
use super::list::{List, Texts};
use super::marker::{Meaning, is_frame, is_marker_key, is_record};
use super::scope::StubScope;
use super::{Json, inline};
use crate::format::numpy::npy;
use crate::format::with_member_details;
use crate::model::{DType, Kind, Members, Node, Outline, Role};
use crate::{Error, Result};

struct JsonObject {
    scope: Rc<StubScope>,
    entries: IndexMap<String, Json>,
}

pub async fn node(scope: &Rc<StubScope>, json: &Json) -> Result<Node> {
    let typed = |node: Node, python_type| annotated(node, json).with_storage_detail("Python type", python_type);
    Ok(match Meaning::of(json) {
        None if json.is_list() => List::new(scope, Texts::inline(json).await).into_node(false).await?,
        None => json.value()?.into(),
        Some(Meaning::Record(class)) => {
            let mut entries = json.entries();
            entries.retain(|key, value| !is_marker_key(key.as_bytes()) || value.written_string().is_none());
            Node { label: class, ..Node::group(JsonObject { scope: scope.clone(), entries }) }
        }
        Some(Meaning::Fallback(fallback)) => Node::from(fallback.value())
            .with_storage_detail("Stored", "as the text that Python prints")
            .labelled(fallback.class),
        Some(Meaning::InlineArray(python_type, encoding)) => {
            typed(inline::open(scope, json, encoding).await?, python_type)
        }
        Some(Meaning::ExternalArray(python_type)) => {
            let member = scope.member(json).await?;
            let named = inline::descr(json).ok();
            let array = npy::open(member.source.clone(), named.as_ref().map(|descr| &descr.dtype)).await;
            with_member_details(typed(array.map_err(|error| error.within(&member.name))?, python_type), &member)
        }
        Some(Meaning::ExternalList(python_type)) => marked_list(scope, json, json, python_type).await?,
        Some(Meaning::InlineList(python_type)) => {
            let data = json.get("data").filter(|data| data.is_list() || data.get("$ref").is_some());
            let data =
                data.ok_or_else(|| Error::malformed(&format!("as a {python_type}"), "it has no list of data"))?;
            marked_list(scope, json, &data, python_type).await?
        }
    })
}

/// `data` is the list of `marked`, or a stub for it.
async fn marked_list(scope: &Rc<StubScope>, marked: &Json, data: &Json, python_type: &str) -> Result<Node> {
    let (mut list, member) = match data.is_list() {
        true => (List::new(scope, Texts::inline(data).await), None),
        false => {
            let (member, inner) = scope.enter(data).await?;
            let mut list = List::new(&inner, Texts::Lines(Box::new(Lines::new(member.source.clone(), 0))));
            list.stated_count = scope.stated_length(data);
            (list, Some((member, inner.identity())))
        }
    };
    // As an object, `columns` is in no useful order.
    let names = marked.get("columns").into_iter().flat_map(|columns| columns.items());
    list.columns = names.map(|name| name.as_plain_text()).collect();
    let role = Role::of_python_type(python_type);
    let node = Node { label: label(python_type), role, ..list.into_node(is_frame(python_type)).await? };
    Ok(match member {
        Some((member, shared)) => with_member_details(Node { shared, ..node }, &member),
        None => node,
    })
}

fn label(python_type: &str) -> Option<String> {
    (python_type != "list").then(|| python_type.to_owned())
}

/// What a stub says of its member.
pub fn hint(scope: &StubScope, json: &Json) -> Option<Outline> {
    match Meaning::of(json)? {
        Meaning::ExternalArray(_) => {
            let shape = json.get("shape")?.as_counts()?;
            // A stub may say only "void" of records, so then the member itself must tell.
            let dtype =
                inline::descr(json).ok().map(|descr| descr.dtype).filter(|dtype| !matches!(dtype, DType::Void(_)));
            Some(Outline::of_array(&dtype?, &shape))
        }
        Meaning::ExternalList(python_type) => {
            let is_table = is_frame(python_type) || json.get("data[0]").is_some_and(|first| is_record(&first));
            let kind = if is_table { Kind::Table } else { Kind::List };
            Some(Outline { kind, label: label(python_type), len: scope.stated_length(json), ..Outline::default() })
        }
        _ => None,
    }
}

#[async_trait(?Send)]
impl Members for JsonObject {
    fn count(&self) -> usize {
        self.entries.len()
    }

    fn key(&self, index: usize) -> String {
        self.entries.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        node(&self.scope, &self.entries[index]).await
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.entries.get_index_of(key)
    }

    fn hint(&self, index: usize) -> Option<Outline> {
        self.scope.is_archive().then(|| hint(&self.scope, &self.entries[index]))?
    }
}
