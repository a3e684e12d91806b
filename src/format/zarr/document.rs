//! The JSON that describes one node, from its own files or from consolidated metadata.

use std::collections::BTreeMap;

use futures::join;
use serde_json::{Map, Value as Json};

use super::malformed;
use super::metadata::unsupported;
use crate::container::Folder;
use crate::format::detect::zarr::NODE_FILES;
use crate::format::json;
use crate::model::{AttributeValue, Node, Section, Value};
use crate::source::SourceRef;
use crate::{Error, Result, limits};

const DRAFT: &str = "this store follows a draft of Zarr 3, with meta/ and data/ folders, which ndpeek does not read; \
    copy it to a version 2 store with zarr-python 2";

#[derive(Clone, Default)]
pub struct NodeDocument {
    /// As in `zarr.json`, `.zarray` or `.zgroup`, less the attributes.
    pub fields: Map<String, Json>,
    pub attributes: Map<String, Json>,
    /// The file that holds the fields, unless they come from consolidated metadata.
    pub source: Option<SourceRef>,
}

/// The nodes under a group, by their paths from it.
pub type Consolidated = BTreeMap<String, NodeDocument>;

impl NodeDocument {
    /// `None` if the folder has no metadata of its own.
    pub async fn read(folder: &Folder) -> Result<Option<Self>> {
        let mut refusal = None;
        for name in NODE_FILES {
            let found = match name {
                "zarr.json" => Self::read_v3(folder, name).await,
                ".zmetadata" => Self::read_consolidated_v2(folder).await.map(|mut all| all.as_mut()?.remove("")),
                _ => Self::read_v2(folder, name).await,
            };
            match found {
                Ok(None) => {}
                // Some hosts refuse a missing file, so a refusal counts only if nothing else is there.
                Err(error) if folder.is_remote() && matches!(error.cause(), Error::Io(_) | Error::Unreachable(_)) => {
                    refusal.get_or_insert(error);
                }
                found => return found,
            }
        }
        refusal.map_or(Ok(None), Err)
    }

    async fn read_v2(folder: &Folder, name: &str) -> Result<Option<Self>> {
        let (fields, has_attributes) = join!(read_object(folder, name), folder.contains(".zattrs"));
        let Some((fields, source)) = fields? else { return Ok(None) };
        if name == ".zarray" && !fields.contains_key("shape") {
            return Err(malformed(".zarray has no shape"));
        }
        let attributes = if has_attributes? { read_object(folder, ".zattrs").await? } else { None };
        Ok(Some(Self {
            fields,
            attributes: attributes.map(|(json, _)| json).unwrap_or_default(),
            source: Some(source),
        }))
    }

    async fn read_v3(folder: &Folder, name: &str) -> Result<Option<Self>> {
        let Some((fields, source)) = read_object(folder, name).await? else { return Ok(None) };
        Ok(Some(Self { source: Some(source), ..Self::from_v3(fields) }))
    }

    fn from_v3(mut fields: Map<String, Json>) -> Self {
        Self { attributes: object(fields.remove("attributes")), fields, source: None }
    }

    async fn read_consolidated_v2(folder: &Folder) -> Result<Option<Consolidated>> {
        let Some((mut whole, _)) = read_object(folder, ".zmetadata").await? else { return Ok(None) };
        let mut nodes = Consolidated::new();
        for (key, json) in object(whole.remove("metadata")) {
            let (path, file) = key.rsplit_once('/').unwrap_or(("", &key));
            let node = nodes.entry(path.to_owned()).or_default();
            match file {
                ".zattrs" => node.attributes = object(Some(json)),
                _ => node.fields = object(Some(json)),
            }
        }
        Ok(Some(nodes))
    }

    /// The consolidated metadata of this group, which is in `folder`.
    pub async fn consolidated(&self, folder: &Folder) -> Result<Option<Consolidated>> {
        if self.is_v2() {
            return Self::read_consolidated_v2(folder).await;
        }
        let nodes = self.fields.get("consolidated_metadata").and_then(|inline| inline["metadata"].as_object());
        let node = |(path, json): (&String, &Json)| (path.clone(), Self::from_v3(object(Some(json.clone()))));
        Ok(nodes.map(|nodes| nodes.iter().map(node).collect()))
    }

    /// Anything else would show as a group with nothing in it. A folder with no metadata is a group.
    pub fn check_kind(&self) -> Result<()> {
        let unknown = |key: &str, known: [Json; 2]| self.fields.get(key).filter(|value| !known.contains(value));
        match (unknown("zarr_format", [2.into(), 3.into()]), unknown("node_type", ["array".into(), "group".into()])) {
            (Some(Json::String(url)), _) if url.contains("/protocol/core/3") => {
                Err(Error::Unsupported(DRAFT.to_owned()))
            }
            (Some(version), _) => Err(unsupported("version", &version.to_string())),
            (_, Some(kind)) => Err(unsupported("node type", kind.as_str().unwrap_or_default())),
            (None, None) => Ok(()),
        }
    }

    pub fn has_grid_of(&self, other: &Self) -> bool {
        ["shape", "chunks", "chunk_grid"].iter().all(|key| self.fields.get(*key) == other.fields.get(*key))
    }

    pub fn is_v2(&self) -> bool {
        self.fields.get("zarr_format").is_some_and(|format| format == 2)
    }

    pub fn is_array(&self) -> bool {
        self.fields.get("node_type").map_or(self.fields.contains_key("shape"), |kind| kind == "array")
    }

    /// Adds the version and the attributes.
    pub fn describe(&self, mut node: Node) -> Node {
        if let Some(format) = self.fields.get("zarr_format") {
            node = node.in_format(format!("Zarr version {format}"));
        }
        for (name, json) in &self.attributes {
            node = node.with_attribute(Section::Attributes, name, attribute_value(json));
        }
        node
    }
}

fn attribute_value(json: &Json) -> AttributeValue {
    match json {
        Json::Null => Value::Null.into(),
        Json::Bool(flag) => Value::Bool(*flag).into(),
        Json::Number(number) if let Some(integer) = number.as_i128() => Value::Int(integer).into(),
        Json::Number(number) => number.as_f64().map_or(Value::Null, Value::float).into(),
        Json::String(text) if let ("NaN" | "Infinity" | "-Infinity", Ok(number)) = (&**text, text.parse()) => {
            Value::float(number).into()
        }
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => AttributeValue::List(items.iter().map(attribute_value).collect()),
        Json::Object(entries) => {
            AttributeValue::Object(entries.iter().map(|(key, value)| (key.clone(), attribute_value(value))).collect())
        }
    }
}

fn object(json: Option<Json>) -> Map<String, Json> {
    if let Some(Json::Object(fields)) = json { fields } else { Map::new() }
}

async fn read_object(folder: &Folder, name: &str) -> Result<Option<(Map<String, Json>, SourceRef)>> {
    let Some(member) = folder.open(name).await? else { return Ok(None) };
    limits::check_header(member.source.size())?;
    let parsed = json::parse(member.source.read_whole("metadata").await?).await;
    match to_standard(&parsed.map_err(|error| error.within(name))?) {
        Json::Object(fields) => Ok(Some((fields, member.source))),
        _ => Err(malformed(format!("{name} does not hold an object"))),
    }
}

/// Python writes bare `NaN` and `Infinity`. They become the strings that Zarr has for them.
fn to_standard(json: &json::Json) -> Json {
    if json.is_object() {
        return json.entries().into_iter().map(|(key, value)| (key, to_standard(&value))).collect();
    }
    if json.is_list() {
        return json.items().map(|item| to_standard(&item)).collect();
    }
    match json.value() {
        Ok(Value::Null) => Json::Null,
        Ok(Value::Bool(flag)) => flag.into(),
        Ok(Value::Int(number)) if let Some(number) = serde_json::Number::from_i128(number) => number.into(),
        Ok(Value::Float(number, _)) if number.is_finite() => number.into(),
        Ok(Value::Text(text)) => text.into(),
        _ => json.to_string().into(),
    }
}
