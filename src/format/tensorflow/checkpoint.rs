//! A checkpoint: an index of tensors whose bytes lie in numbered data files beside it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::messages::{BundleEntry, BundleHeader, decode};
use super::table::{self, CRC_32C, IndexTable};
use super::{IMPORT, dtypes, malformed, slices, strings};
use crate::container::{Folder, Member};
use crate::format::detect::tensorflow::INDEX_SUFFIX;
use crate::model::{Array, ByteOrder, DType, Fields, Lazy, Node, Outline, PythonStep, Strided, python_string};
use crate::source::{Checked, SourceRef, SourceWindow};
use crate::{Error, Result, human, limits};

const VALUE_SUFFIX: &str = "/.ATTRIBUTES/VARIABLE_VALUE";
const OBJECT_GRAPH: &str = "_CHECKPOINTABLE_OBJECT_GRAPH";

struct TensorBundle {
    table: IndexTable,
    header: BundleHeader,
    /// The name of the index, less its extension.
    prefix: String,
    folder: Option<Folder>,
    shards: RefCell<HashMap<i32, SourceRef>>,
}

pub async fn open(index: Member) -> Result<Node> {
    limits::check_header(index.source.size())?;
    let table = table::read(&index.source.read_whole("an index").await?)?;
    let header = decode(table.get(&[][..]).ok_or_else(|| malformed("the index has no header"))?.clone())?;
    let prefix = index.file_name().trim_end_matches(INDEX_SUFFIX).to_owned();
    let bundle = Rc::new(TensorBundle { table, header, prefix, folder: index.folder, shards: RefCell::default() });

    let mut fields = Fields::new();
    // The keys of slices begin with a zero, and the header's is empty.
    for (key, entry) in bundle.table.range(vec![1]..).filter(|(key, _)| *key != OBJECT_GRAPH.as_bytes()) {
        let full_name = String::from_utf8_lossy(key);
        let name = full_name.strip_suffix(VALUE_SUFFIX).filter(|name| !fields.contains_key(*name));
        let hint = decode(entry.clone()).and_then(|entry| layout(&entry)).ok();
        let bundle = bundle.clone();
        let key = key.clone();
        let tensor = Lazy::new(hint.map(|(dtype, shape)| Outline::of_array(&dtype, &shape)), move || {
            bundle.clone().tensor(key.clone())
        });
        fields.insert(name.unwrap_or(&full_name).to_owned(), tensor);
    }
    let load = PythonStep::new(IMPORT, "tf.train.load_checkpoint(str(", ".with_suffix(\"\")))");
    // The header may claim any number, but no checkpoint has more data files than entries.
    let data_files = (0..bundle.header.shard_count).take(bundle.table.len()).map(|number| bundle.shard_name(number));
    Ok(Node::group(fields)
        .in_format("TensorFlow checkpoint")
        .with_storage_detail("Data files", bundle.header.shard_count)
        .reached_by(load.reading_neighbours(data_files.collect())))
}

fn layout(entry: &BundleEntry) -> Result<(DType, Vec<u64>)> {
    limits::check_axes(entry.shape.axes.len())?;
    let shape = entry.shape.axes.iter().map(|axis| u64::try_from(axis.size)).collect::<Result<_, _>>();
    Ok((dtypes::cell_type(entry.dtype)?, shape.map_err(|_| malformed("a tensor has an axis of unknown length"))?))
}

impl TensorBundle {
    async fn tensor(self: Rc<Self>, key: Vec<u8>) -> Result<Node> {
        let entry = self.entry(&key)?;
        let node = match entry.slices.len() as u64 {
            0 => Node::from(self.stored(&entry).await?).with_storage_detail("Data file", self.shard_name(entry.shard)),
            count => Node::from(self.sliced(&key, &entry).await?).with_storage_detail("Slices", human::count(count)),
        };
        let key = String::from_utf8_lossy(&key);
        Ok(node
            .with_storage_detail("Key", &key)
            .with_storage_detail("TensorFlow dtype", dtypes::name(entry.dtype).unwrap_or_default())
            .reached_by(PythonStep::new(&[], "", &format!(".get_tensor({})", python_string(&key)))))
    }

    fn entry(&self, key: &[u8]) -> Result<BundleEntry> {
        decode(self.table.get(key).ok_or_else(|| Error::MissingMember("a slice of the tensor".to_owned()))?.clone())
    }

    async fn sliced(&self, key: &[u8], entry: &BundleEntry) -> Result<Array> {
        let (dtype, shape) = layout(entry)?;
        let mut parts = Vec::new();
        for slice in &entry.slices {
            let place = slices::region(slice, &shape)?;
            parts.push((place, self.stored(&self.entry(&slices::key(key, slice))?).await?));
        }
        slices::join(dtype, shape, parts)
    }

    async fn stored(&self, entry: &BundleEntry) -> Result<Array> {
        let ((dtype, shape), name) = (layout(entry)?, self.shard_name(entry.shard));
        let bytes = SourceWindow::over(self.shard(entry.shard).await?, entry.offset, entry.size);
        let bytes = bytes.map_err(|error| error.within(&name))?;
        let checksum = table::unmask(entry.masked_crc);
        let byte_order = if self.header.is_big_endian { ByteOrder::Big } else { ByteOrder::Little };
        if dtype == DType::Object {
            return strings::read(&bytes.read_whole("a tensor of strings").await?, shape, byte_order, checksum);
        }
        let checked = Checked::over(bytes, &format!("this tensor in {name}"), &CRC_32C, checksum);
        let array = Strided::new(checked, 0, dtype, byte_order).c_order(shape)?;
        if array.bytes() != entry.size {
            return Err(malformed(format!("a tensor of {} bytes is stored in {}", array.bytes(), entry.size)));
        }
        Ok(array)
    }

    fn shard_name(&self, number: i32) -> String {
        format!("{}.data-{number:05}-of-{:05}", self.prefix, self.header.shard_count)
    }

    async fn shard(&self, number: i32) -> Result<SourceRef> {
        if let Some(source) = self.shards.borrow().get(&number) {
            return Ok(source.clone());
        }
        let name = self.shard_name(number);
        let Some(folder) = &self.folder else {
            return Err(Error::Request(format!("the values are in {name}; open the folder that holds both files")));
        };
        let source = folder.require(&name).await?.source;
        self.shards.borrow_mut().insert(number, source.clone());
        Ok(source)
    }
}
