//! Any subtree as a ZANJ archive, laid out as zanj lays it out and kept within what its reader accepts.

mod summary;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use base64::Engine;
use indexmap::IndexMap;
use serde_json::json;
use web_time::{SystemTime, UNIX_EPOCH};

use super::archive::{ArchiveWriter, MemberNames};
use super::json::{Dialect, JsonWriter, PythonKey, field_path, is_plain};
use super::npy::{Npy, descr};
use super::repeats::Repeats;
use super::runs::Runs;
use super::{Sink, scalar_array};
use crate::format::json::annotations;
use crate::model::{Annotations, Array, ByteOrder, Cells, Content, DType, Fields, Items, Node, Role};
use crate::{Error, Result};

const MARKER: &str = "__muutils_format__";
/// Arrays and lists of this many items become members.
const THRESHOLD: u64 = 256;

#[derive(Default)]
struct Zanj {
    /// A zip takes one member at a time, so each waits here until the JSON that refers to it is written.
    members: RefCell<IndexMap<Vec<PythonKey>, ZanjMember>>,
    names: RefCell<MemberNames>,
    /// The reader does not look inside the rows of a frame.
    in_frame: Cell<bool>,
    /// Whether arrays keep their axis names, units and fill values, under a key that only ndpeek reads.
    is_annotated: bool,
}

#[derive(Clone)]
struct ZanjMember {
    name: String,
    data: Data,
}

#[derive(Clone)]
enum Data {
    Array(Npy),
    Lines { items: Rc<dyn Items>, count: u64, is_frame: bool },
}

/// Whether `node` is written as `{name: node}`, since the reader cannot load an archive whose root is a member.
async fn is_wrapped(node: &Node) -> Result<bool> {
    Ok(match &node.content {
        Content::Group(_) | Content::Value(_) => false,
        Content::List(items) | Content::Table(items) => items.count().await? >= THRESHOLD || is_frame(node),
        Content::Array(_) | Content::Opaque { .. } => true,
    })
}

pub async fn write(node: Node, name: &str, sink: &mut dyn Sink) -> Result<()> {
    write_as(Zanj::default(), node, name, sink).await
}

/// For a share, which should look as its original does.
pub async fn write_annotated(node: Node, sink: &mut dyn Sink) -> Result<()> {
    write_as(Zanj { is_annotated: true, ..Zanj::default() }, node, "data", sink).await
}

async fn write_as(zanj: Zanj, node: Node, name: &str, sink: &mut dyn Sink) -> Result<()> {
    let root =
        if is_wrapped(&node).await? { Node::group(Fields::from([(name.to_owned(), node.into())])) } else { node };
    let mut archive = ArchiveWriter::deflated(sink);
    archive.start("__zanj__.json")?;
    let mut json = JsonWriter { indented: true, ..zanj.json(&mut archive, Repeats::default()) };
    json.node(&root).await?;
    let mut repeats = json.finish().await?;
    let mut written = 0;
    while let Some((path, ZanjMember { name, data })) = zanj.member(written) {
        archive.start(&name)?;
        match data {
            Data::Array(npy) => npy.write(&mut archive).await.map_err(|error| error.within(field_path(&path)))?,
            Data::Lines { items, is_frame, .. } => {
                let mut json = JsonWriter { path, ..zanj.json(&mut archive, repeats) };
                zanj.in_frame.set(is_frame);
                json.lines(&items).await?;
                repeats = json.finish().await?;
            }
        }
        written += 1;
    }
    // Last, since rows can hold members that come to light only as they are written.
    archive.start("__zanj_meta__.json")?;
    let mut json = zanj.json(&mut archive, repeats);
    zanj.write_meta(&mut json).await?;
    json.finish().await?;
    archive.finish().await
}

fn is_frame(node: &Node) -> bool {
    matches!(node.role, Some(Role::Frame(_)))
}

#[async_trait(?Send)]
impl Dialect for Zanj {
    async fn write(&self, json: &mut JsonWriter<'_>, node: &Node) -> Result<bool> {
        match &node.content {
            _ if self.in_frame.get() => return Ok(false),
            Content::Array(array) => self.write_array(json, array).await?,
            // The reader turns an array with no axes into something equal to the value.
            Content::Value(value) if !is_plain(value) => self.write_array(json, &scalar_array(value)?).await?,
            Content::List(items) | Content::Table(items) => {
                let count = items.count().await.map_err(|error| json.blame(error))?;
                if count < THRESHOLD && !is_frame(node) {
                    return Ok(false);
                }
                self.write_list_stub(json, node, items, count).await?;
            }
            Content::Group(members) if (0..members.count()).any(|index| members.key(index) == MARKER) => {
                return Err(json.blame(Error::Unsupported(format!("ZANJ keeps the key {MARKER} for itself"))));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl Zanj {
    fn json<'a>(&'a self, sink: &'a mut dyn Sink, repeats: Repeats) -> JsonWriter<'a> {
        JsonWriter { dialect: Some(self), repeats, ..JsonWriter::new(sink) }
    }

    fn member(&self, index: usize) -> Option<(Vec<PythonKey>, ZanjMember)> {
        self.members.borrow().get_index(index).map(|(path, member)| (path.clone(), member.clone()))
    }

    /// Begins the stub for the member at the path being written. A first row is written more than once, and so asks
    /// for its members again.
    fn begin_stub(&self, json: &mut JsonWriter<'_>, class: &str, data: Data) -> Result<()> {
        let mut members = self.members.borrow_mut();
        if !members.contains_key(&json.path) {
            let name = self.names.borrow_mut().claim(&field_path(&json.path).keys().join("/"), data.extension())?;
            members.insert(json.path.clone(), ZanjMember { name, data });
        }
        let name = json!(members[&json.path].name);
        json.push(&format!(r#"{{"{MARKER}": "{class}:external", "$ref": {name}"#));
        Ok(())
    }

    async fn write_array(&self, json: &mut JsonWriter<'_>, array: &Array) -> Result<()> {
        let npy = match Npy::of(array.clone()).await {
            Err(Error::Unsupported(_)) if *array.dtype() == DType::Object => return write_objects(json, array).await,
            npy => npy.map_err(|error| json.blame(error))?,
        };
        let dtype = npy.dtype().clone();
        let cells = array.cell_count();
        let is_inline = (1..THRESHOLD).contains(&cells) && dtype.size() > 0 && !matches!(dtype, DType::Record(_));
        if !is_inline && !json.path.is_empty() {
            self.begin_stub(json, "numpy.ndarray", Data::Array(npy))?;
        } else if matches!(dtype, DType::Bool | DType::Int(_) | DType::Float(_)) && dtype.size() <= 8 {
            begin_inline(json, if array.shape().is_empty() { "zero_dim" } else { "array_list_meta" });
            json.array(array).await?;
        } else {
            begin_inline(json, "array_b64_meta");
            let bytes = npy.c_order_bytes().await.map_err(|error| json.blame(error))?;
            json.push(&json!(base64::prelude::BASE64_STANDARD.encode(bytes)).to_string());
        }
        if self.is_annotated && *array.annotations != Annotations::default() {
            json.push(&format!(r#", "{}": {}"#, annotations::KEY, annotations::to_json(&array.annotations)));
        }
        end_array(json, &dtype, array)
    }

    async fn write_list_stub(
        &self,
        json: &mut JsonWriter<'_>,
        node: &Node,
        items: &Rc<dyn Items>,
        count: u64,
    ) -> Result<()> {
        let is_frame = is_frame(node);
        let class = node.role.and_then(Role::python_type).unwrap_or("list");
        self.begin_stub(json, class, Data::Lines { items: items.clone(), count, is_frame })?;
        json.push(&format!(r#", "len(data)": {count}"#));
        if let Some(columns) = summary::columns(items).await.map_err(|error| json.blame(error))? {
            let columns = if is_frame { json!(Vec::from_iter(columns.keys())) } else { json!(columns) };
            json.push(&format!(r#", "columns": {columns}"#));
            self.write_first_row(json, &**items, is_frame).await?;
        }
        json.push("}");
        Ok(())
    }

    async fn write_first_row(&self, json: &mut JsonWriter<'_>, items: &dyn Items, is_frame: bool) -> Result<()> {
        let Some(row) = items.get(0).await.transpose() else { return Ok(()) };
        let indented = std::mem::take(&mut json.indented);
        json.push(r#", "data[0]": "#);
        self.in_frame.set(is_frame);
        json.child(PythonKey::Index(0), row).await?;
        self.in_frame.set(false);
        json.indented = indented;
        Ok(())
    }

    async fn write_meta(&self, json: &mut JsonWriter<'_>) -> Result<()> {
        let settings = json!({
            "error_mode": "ErrorMode.Except",
            "array_mode": "array_list_meta",
            "external_array_threshold": THRESHOLD,
            "external_list_threshold": THRESHOLD,
            "compress": 8,
            "serialization_handlers": {},
            "load_handlers": {},
        });
        let system = json!({ "ndpeek": { "version": env!("CARGO_PKG_VERSION") } });
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        json.push(&format!(
            r#"{{"zanj_cfg": {settings}, "sysinfo": {system}, "timestamp": {now:?}, "externals_info": {{"#
        ));
        for (index, (path, ZanjMember { name, data })) in (0..).map_while(|index| self.member(index)).enumerate() {
            let (class, count) = match &data {
                Data::Array(npy) => ("numpy.ndarray", npy.shape().first().copied().unwrap_or(1)),
                Data::Lines { count, .. } => ("list", *count),
            };
            let comma = if index == 0 { "" } else { "," };
            let name = json!(name);
            let kind = data.extension();
            json.push(&format!("{comma}\n\t{name}: {{\"item_type\": \"{kind}\", \"path\": {}", json!(path)));
            json.push(&format!(r#", "type(data)": "<class '{class}'>", "len(data)": {count}"#));
            if let Data::Lines { items, is_frame, .. } = data {
                json.path = path;
                self.write_first_row(json, &*items, is_frame).await?;
            }
            json.push("}");
            json.out.flush_if_full().await?;
        }
        json.push("\n}}");
        Ok(())
    }
}

impl Data {
    fn extension(&self) -> &'static str {
        if matches!(self, Self::Array(_)) { "npy" } else { "jsonl" }
    }
}

/// Objects that are not all text would need a pickle to be a member, so they stay inline at any size.
async fn write_objects(json: &mut JsonWriter<'_>, array: &Array) -> Result<()> {
    let mut runs = Runs::new(array);
    while let Some((Cells::Objects(values), _)) = runs.next().await.map_err(|error| json.blame(error))? {
        if let Some(other) = values.iter().find(|value| !is_plain(value)) {
            let refusal = format!("ZANJ cannot hold this array of objects, for its {}", other.type_name());
            return Err(json.blame(Error::Unsupported(refusal)));
        }
    }
    begin_inline(json, if array.shape().is_empty() { "zero_dim" } else { "array_list_meta" });
    json.array(array).await?;
    end_array(json, &DType::Object, array)
}

fn begin_inline(json: &mut JsonWriter<'_>, mode: &str) {
    json.push(&format!(r#"{{"{MARKER}": "numpy.ndarray:{mode}", "data": "#));
}

fn end_array(json: &mut JsonWriter<'_>, dtype: &DType, array: &Array) -> Result<()> {
    // The reader converts to this type, and `numpy.dtype` cannot parse the text that zanj itself writes for records.
    let name = match dtype {
        DType::Record(_) => "void".to_owned(),
        DType::Unicode(_) | DType::Bytes(_) | DType::Void(_) => descr(dtype, ByteOrder::Little)?.replace('\'', ""),
        _ => dtype.to_string(),
    };
    let shape = array.shape();
    let cells = array.cell_count();
    json.push(&format!(r#", "shape": {shape:?}, "dtype": "{name}", "n_elements": {cells}}}"#));
    Ok(())
}
