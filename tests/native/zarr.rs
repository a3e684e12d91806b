//! Zarr stores beyond the fixtures: what zarr-python writes at random, what is refused, and what a read costs.

mod changes;
mod layouts;
mod settings;

use std::fs;
use std::path::Path;

use futures::StreamExt;
use futures::executor::block_on;
use ndpeek::analysis::ArrayInfo;
use ndpeek::container::{Directory, Folder};
use ndpeek::format::{Input, Readers};
use ndpeek::model::{Array, BlockData, Node, Region, Value};
use ndpeek::{Error, Result, limits};
use serde_json::{Value as Json, json};
use tempfile::{TempDir, tempdir};

use crate::support::host::{Habit, Host};
use crate::support::{ndpeek, python};

fn open(store: &Path) -> Result<Node> {
    block_on(Readers::default().open(Input::Folder(Folder::new(Directory::new(store.to_owned())))))
}

fn open_url(url: &str) -> Node {
    block_on(async { Readers::default().open(Input::from_url(url).await?).await }).unwrap()
}

fn at(root: &Node, path: &str) -> Node {
    block_on(root.resolve(&path.parse().unwrap())).unwrap()
}

fn array(node: &Node) -> Array {
    block_on(node.as_array()).unwrap().unwrap()
}

fn values(store: &Path) -> Result<Vec<Value>> {
    let array = array(&open(store)?);
    block_on(array.values(&array.whole()))
}

fn detail(node: &Node, name: &str) -> String {
    let found = node.attributes.iter().find(|attribute| attribute.name == name);
    found.unwrap_or_else(|| panic!("{:?}", node.attributes)).value.to_string()
}

fn regular(chunk_shape: &[u64]) -> Json {
    json!({ "name": "regular", "configuration": { "chunk_shape": chunk_shape } })
}

/// A root array of 2 × 2 bytes in one chunk, but for `changes`.
fn store_with(changes: Json, chunk: Option<&[u8]>) -> TempDir {
    let mut metadata = json!({
        "zarr_format": 3, "node_type": "array", "shape": [2, 2], "data_type": "uint8", "fill_value": 0,
        "chunk_grid": regular(&[2, 2]), "chunk_key_encoding": { "name": "v2" }, "codecs": ["bytes"],
    });
    metadata.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let store = tempdir().unwrap();
    fs::write(store.path().join("zarr.json"), metadata.to_string()).unwrap();
    chunk.inspect(|chunk| fs::write(store.path().join("0.0"), chunk).unwrap());
    store
}

#[track_caller]
fn assert_refused(changes: Json, chunk: Option<&[u8]>, words: &str) {
    let refusal = values(store_with(changes, chunk).path()).unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

#[test]
fn what_zarr_python_writes_reads_back_the_same() {
    let folder = tempdir().unwrap();
    let names = python(folder.path(), "import zarr_stores; zarr_stores.write_all()");
    assert!(names.lines().count() > 200);
    for name in names.lines() {
        let store = folder.path().join(name);
        let read = || {
            let array = array(&open(&store)?);
            block_on(array.read(&array.whole()))
        };
        let metadata = fs::read_to_string(store.join("zarr.json")).or(fs::read_to_string(store.join(".zarray")));
        let found = read();
        let expected = fs::read(store.with_extension("bin")).unwrap();
        assert!(
            found.as_ref().is_ok_and(|cells| cells.bytes() == expected),
            "{:?}: {}",
            found.err(),
            metadata.unwrap()
        );
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    for order in [json!([0, 0]), json!([1]), json!([1, 2]), json!([-1, 0]), json!([0, 1, 2]), json!(null)] {
        let codecs = json!([{ "name": "transpose", "configuration": { "order": order } }, "bytes"]);
        assert_refused(json!({ "codecs": codecs }), None, &format!("transpose order {order} is not a permutation"));
    }
    for codecs in [json!(["bytes", "snazzy"]), json!(["snazzy", "bytes"]), json!(["snazzy"])] {
        assert_refused(json!({ "codecs": codecs }), None, "codec \"snazzy\"");
    }
    assert_refused(json!({ "codecs": [] }), None, "no codec");
    assert_refused(json!({ "data_type": "int3" }), None, "data type \"int3\"");
    assert_refused(json!({ "chunk_grid": { "name": "hexagonal" } }), None, "chunk grid \"hexagonal\"");
    assert_refused(json!({ "storage_transformers": [{ "name": "twist" }] }), None, "\"twist\"");
    assert_refused(json!({ "chunk_grid": regular(&[2]) }), None, "do not fit");
    assert_refused(json!({ "chunk_grid": regular(&[2, 0]) }), None, "nonzero");
    assert_refused(json!({ "fill_value": 256 }), None, "fill value 256");
}

#[test]
fn a_bad_chunk_is_never_shown_as_fill_values() {
    assert_refused(json!({}), Some(b""), "0 bytes, not 4");
    assert_refused(json!({}), Some(b"12345"), "5 bytes, not 4");
    assert_refused(json!({ "codecs": ["bytes", "crc32c"] }), Some(b"12345678"), "checksum");
    for compressor in ["blosc", "gzip", "zstd", "numcodecs.lz4", "numcodecs.zlib", "numcodecs.bz2"] {
        for chunk in [&b""[..], b"abc", &[0xff; 40]] {
            assert_refused(json!({ "codecs": ["bytes", compressor] }), Some(chunk), "chunk 0.0");
        }
    }
    let strings = json!({ "data_type": "string", "fill_value": "", "codecs": ["vlen-utf8"] });
    assert_refused(strings, Some(&[[4, 0, 0, 0], [0xff; 4], [0; 4], [0; 4], [0; 4]].concat()), "cut short");

    let settings = json!({ "chunk_shape": [2, 2], "codecs": ["bytes"], "index_codecs": ["bytes"] });
    let sharded = json!({ "codecs": [{ "name": "sharding_indexed", "configuration": settings }] });
    assert_refused(sharded.clone(), Some(b"short"), "cut short");
    assert_refused(sharded, Some(&[u64::MAX.to_le_bytes(), 4_u64.to_le_bytes()].concat()), "cut short");
}

#[test]
fn a_chunk_cannot_expand_past_its_size() {
    let folder = tempdir().unwrap();
    for name in ["blosc", "bz2", "gzip", "lz4", "zlib", "zstd"] {
        let code = format!(
            "import numcodecs; open('x', 'wb').write(numcodecs.get_codec({{'id': '{name}'}}).encode(bytes(99999)))"
        );
        python(folder.path(), &code);
        let chunk = fs::read(folder.path().join("x")).unwrap();
        assert_refused(json!({ "codecs": ["bytes", format!("numcodecs.{name}")] }), Some(&chunk), "past the 4 bytes");
    }
}

#[test]
fn a_chunk_may_be_as_large_as_the_limit() {
    let of_length = |length: u64| values(store_with(json!({ "chunk_grid": regular(&[1, length]) }), None).path());
    assert_eq!(of_length(limits::WHOLE_BYTES).unwrap().len(), 4);
    assert!(matches!(of_length(limits::WHOLE_BYTES + 1), Err(Error::Limit { .. })));
}

#[test]
fn every_spelling_of_a_fill_value_is_read() {
    let time = json!({ "name": "numpy.timedelta64", "configuration": { "unit": "μs", "scale_factor": 1 } });
    let spellings = [
        (json!("float32"), json!("0x3fc00000"), "1.5"),
        (json!("float32"), json!(-0.0), "-0.0"),
        (json!("bfloat16"), json!("-Infinity"), "-inf"),
        (json!("complex64"), json!(["NaN", 2]), "(nan+2j)"),
        (json!("int16"), json!(-3.0), "-3"),
        (json!("uint64"), json!(u64::MAX), "18446744073709551615"),
        (json!("r16"), json!([104, 105]), "b'hi'"),
        (time, json!("NaT"), "NaT"),
    ];
    for (data_type, fill, text) in spellings {
        let store = store_with(json!({ "data_type": data_type, "fill_value": fill }), None);
        assert_eq!(values(store.path()).unwrap()[3].to_string(), text);
    }
}

#[test]
fn absent_chunks_of_bytes_and_of_times_read_as_in_zarr_python() {
    let folder = tempdir().unwrap();
    let code = "import zarr
for version in (2, 3):
    zarr.create_array(f'bytes{version}', shape=1, dtype=zarr.dtype.VariableLengthBytes(), fill_value=b'xy', zarr_format=version)
zarr.create_array('times', shape=1, dtype='M8[s]', fill_value=None, zarr_format=2, attributes={'odd': '\\ud800'})
print(zarr.open('times')[0])";
    assert_eq!(python(folder.path(), code), "NaT\n");
    for (name, text) in [("bytes2", "b'xy'"), ("bytes3", "b'xy'"), ("times", "NaT")] {
        assert_eq!(values(&folder.path().join(name)).unwrap()[0].to_string(), text);
    }
}

#[test]
fn metadata_may_have_a_byte_order_mark_and_bare_nan() {
    let store = store_with(json!({ "data_type": "float32", "fill_value": "?", "attributes": { "low": "?" } }), None);
    let path = store.path().join("zarr.json");
    fs::write(&path, format!("\u{feff}{}\r\n", fs::read_to_string(&path).unwrap().replace("\"?\"", "NaN"))).unwrap();
    assert_eq!(values(store.path()).unwrap()[0].to_string(), "nan");
    assert_eq!(detail(&open(store.path()).unwrap(), "low"), "NaN");
}

#[test]
fn a_trillion_cells_open_at_once_and_absent_chunks_are_not_expanded() {
    let changes = json!({ "shape": [1_000_000, 1_000_000], "chunk_grid": regular(&[1000, 1000]), "fill_value": 7 });
    let store = store_with(changes, Some(&vec![1; 1_000_000]));
    let array = array(&open(store.path()).unwrap());
    assert!(ArrayInfo::from(&array).is_costly(&array.whole()));
    assert_eq!(block_on(array.values(&Region(vec![999..1001, 999..1000]))).unwrap(), [Value::Int(1), Value::Int(7)]);
    let last = block_on(array.blocks(999_999..1_000_000).next()).unwrap().unwrap();
    assert!(matches!(last.block_data, BlockData::Sparse { positions, .. } if positions.is_empty()));
}

#[test]
fn attributes_give_the_grids_the_codecs_and_the_ratio() {
    let codecs = json!([{ "name": "transpose", "configuration": { "order": [1, 2, 0] } }, "bytes"]);
    let store = store_with(json!({ "shape": [2, 3, 4], "chunk_grid": regular(&[2, 3, 4]), "codecs": codecs }), None);
    assert_eq!(detail(&open(store.path()).unwrap(), "transpose"), "order [1, 2, 0] gives 3 × 4 × 2");

    let store = store_with(json!({ "shape": [4, 2], "codecs": ["bytes", "crc32c"] }), Some(&[0; 8]));
    let node = open(store.path()).unwrap();
    assert_eq!(detail(&node, "Chunks"), "2 × 2, in a grid of 2 × 1; 4 B each");
    assert_eq!(detail(&node, "Stored"), "1 of 2 chunks");
    assert_eq!(detail(&node, "Compression"), "4 B to 8 B (0.50×)");
}

#[test]
fn a_wrapping_folder_is_passed_over_but_a_group_without_metadata_is_not() {
    let folder = tempdir().unwrap();
    let code = "import shutil, zarr
for store in ('wrapped/a.zarr', 'bare/inner', 'named/store', 'beside/a.zarr', 'beside/b.zarr'):
    zarr.open_group(store).create_array('x', shape=(3,), dtype='i4')[:] = 5
for name in ('named', 'beside'):
    shutil.make_archive(name, 'zip', name)";
    python(folder.path(), code);
    for (name, path) in [("wrapped", "/x"), ("bare", "/inner/x"), ("named.zip", "/x"), ("beside.zip", "/b.zarr/x")] {
        assert!(ndpeek(&[&"info", &folder.path().join(name), &path, &"--json"]).success().contains("int32"));
    }
}

#[test]
fn a_host_that_cannot_list_is_read_through_consolidated_metadata() {
    let folder = tempdir().unwrap();
    let code = "import zarr
for version in (2, 3):
    root = zarr.open_group(f'v{version}', zarr_format=version)
    root.create_array('deep/x', shape=(3,), dtype='i4', attributes={'_ARRAY_DIMENSIONS': ['time']})[:] = 5
    zarr.consolidate_metadata(f'v{version}')
zarr.open_group('plain').create_array('x', shape=(3,), dtype='i4')";
    python(folder.path(), code);
    for habits in [&[][..], &[Habit::DeniesMissing]] {
        let host = Host::serve(folder.path(), habits);
        for name in ["v2/", "v3/"] {
            let root = open_url(&host.url(name));
            assert_eq!(block_on(at(&root, "/deep").child_at(0)).unwrap().0, "x");
            let x = array(&at(&root, "/deep/x"));
            let names: Vec<_> = x.annotations.axes.iter().map(|axis| axis.name.clone()).collect();
            assert_eq!(names, [Some("time".to_owned())]);
            assert_eq!(block_on(x.values(&x.whole())).unwrap(), vec![Value::Int(5); 3]);
        }
        assert!(!host.log().iter().any(|asked| asked.target.contains("deep") && asked.target.contains("zarr")));
        assert_eq!(array(&at(&open_url(&host.url("plain/")), "/x")).shape(), [3]);
    }
}

#[test]
fn only_the_wanted_parts_of_a_shard_are_downloaded() {
    let folder = tempdir().unwrap();
    let code = "import numpy, zarr
cells = numpy.arange(4096 * 1024, dtype='i4').reshape(4096, 1024)
zarr.create_array('a', data=cells, chunks=(64, 64), shards=(4096, 1024), compressors=None)";
    python(folder.path(), code);
    let host = Host::serve(folder.path(), &[]);
    let array = array(&open_url(&host.url("a/")));
    let found = block_on(array.values(&Region(vec![2047..2049, 500..501]))).unwrap();
    assert_eq!(found, [Value::Int(2047 * 1024 + 500), Value::Int(2048 * 1024 + 500)]);
    assert!(host.sent_bytes() < 1 << 20, "{} bytes of 16 MiB", host.sent_bytes());
}
