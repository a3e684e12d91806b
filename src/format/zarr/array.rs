//! An array's node, with the details of how it is stored.

use super::chunks::Chunks;
use super::document::NodeDocument;
use super::files::ArrayFiles;
use super::metadata::Metadata;
use super::python;
use super::store::StorePlace;
use crate::format::cf;
use crate::model::{Array, Attribute, ChunkLayout, Node, Section, inverse, permuted};
use crate::{Result, human};

pub async fn open(place: StorePlace, document: &NodeDocument) -> Result<Node> {
    let metadata = Metadata::new(document)?;
    let chunks = Chunks::new(ArrayFiles::new(place, document, metadata.keys), metadata).await?;
    let python = python::steps(&chunks, document);
    let Metadata { shape, dtype, axis_names, fill, .. } = &chunks.metadata;
    let axis_names = axis_names.clone();
    let attributes = storage_details(&chunks);
    let order = chunks.layout.chunk.order.clone();
    let layout = ChunkLayout {
        dtype: dtype.clone(),
        shape: permuted(shape, &order),
        chunk_shape: chunks.layout.chunk.stored_shape(),
        fill: fill.clone(),
        decoder: chunks.layout.codec.clone(),
    };
    let array = Array::chunked(layout, chunks)?.transposed(&inverse(&order));
    Ok(cf::annotated(document.describe(Node { attributes, python, ..array.into() }), &axis_names))
}

fn storage_details(Chunks { files, metadata, layout, chunk_statistics, .. }: &Chunks) -> Vec<Attribute> {
    let grid = |unit: &[u64]| {
        let counts: Vec<u64> = metadata.shape.iter().zip(unit).map(|(whole, length)| whole.div_ceil(*length)).collect();
        format!("{}, in a grid of {}", human::shape(unit), human::shape(&counts))
    };
    let mut storage = Vec::new();
    if !metadata.axis_names.is_empty() {
        let names: Vec<&str> = metadata.axis_names.iter().map(|name| name.as_deref().unwrap_or("unnamed")).collect();
        storage.push(("Dimensions", names.join(", ")));
    }
    for (level, sharding) in layout.shardings.iter().enumerate() {
        storage.push((if level == 0 { "Shards" } else { "Inner shards" }, grid(&sharding.shard.shape)));
    }
    storage
        .push(("Chunks", format!("{}; {} each", grid(&layout.chunk.shape), human::bytes(layout.codec.plain_bytes()))));
    storage.push(("Stored", chunk_statistics.presence(if layout.shardings.is_empty() { "chunk" } else { "shard" })));
    if files.keys() != metadata.keys {
        let found = files.keys().separator;
        let stated = metadata.keys.separator;
        storage.push(("Chunk names", format!("separated by {found}, though the metadata has {stated}")));
    }
    storage.extend(chunk_statistics.compression().map(|text| ("Compression", text)));
    storage.push(("Fill value", metadata.fill.value(&metadata.dtype, 0).abbreviated(200).to_string()));

    let detail = |section, name: &str, text: String| Attribute { section, name: name.into(), value: text.into() };
    let codecs = layout.steps.iter().map(|(name, text)| detail(Section::Codecs, name, text.clone()));
    storage.into_iter().map(|(name, text)| detail(Section::Storage, name, text)).chain(codecs).collect()
}
