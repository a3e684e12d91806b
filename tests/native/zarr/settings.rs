//! Metadata as other writers spell it is understood, and metadata that makes no sense is refused.

use std::fs;

use ndpeek::model::Value;
use serde_json::json;

use super::{assert_refused, open, store_with, values};
use crate::support::host::Host;
use crate::support::{Scratch, ndpeek};

#[test]
fn a_shuffle_takes_its_size_however_it_is_spelled() {
    let scratch = Scratch::with(
        "import zarr, numcodecs
for name, size in [('zero', 0), ('quoted', '8'), ('quoted-zero', '0')]:
    zarr.create_array(name, data=np.arange(9) / 7, zarr_format=2, filters=[numcodecs.Shuffle(8)])
    metadata = json.load(open(f'{name}/.zarray'))
    metadata['filters'][0]['elementsize'] = size
    json.dump(metadata, open(f'{name}/.zarray', 'w'))",
    );
    let wanted: Vec<Value> = (0..9).map(|number| Value::float(f64::from(number) / 7.0)).collect();
    for name in ["zero", "quoted", "quoted-zero"] {
        assert_eq!(values(&scratch.path(name)).unwrap(), wanted);
    }
}

#[test]
fn chunks_are_found_under_the_other_separator() {
    let scratch = Scratch::with(
        "import zarr
data = np.zeros((200, 4), 'i2')
data[101] = 5
np.save('wanted.npy', data)
for version, encoding, file in [(2, 'v2', '.zarray'), (3, 'default', 'zarr.json')]:
    for number, (real, stated) in enumerate(['./', '/.']):
        name, keys = f'{version}-{number}', {'name': encoding, 'separator': real}
        zarr.create_array(name, data=data, chunks=(1, 2), zarr_format=version, chunk_key_encoding=keys)
        text = open(f'{name}/{file}').read().replace(f'separator\": \"{real}', f'separator\": \"{stated}')
        open(f'{name}/{file}', 'w').write(text)
        assert not zarr.open(name)[...].any()
        __import__('shutil').make_archive(name, 'zip', name)",
    );
    let host = Host::serve(&scratch.path(""), &[]);
    for name in ["2-0", "2-1", "3-0", "3-1"] {
        for file in [name.to_owned(), format!("{name}.zip"), format!("{}/{name}/", host.origin)] {
            scratch.ndpeek(&["diff", &file, "wanted.npy"]).success();
        }
        let lines = scratch.ndpeek(&["info", &format!("{name}.zip"), "--python"]).success();
        scratch.python(&format!("{lines}\nassert np.array_equal(value, np.load('wanted.npy'))"));
    }
}

#[test]
fn a_setting_that_makes_no_sense_is_refused() {
    let codec = |name: &str, settings| json!({ "name": name, "configuration": settings });
    let after_bytes = |name, settings| json!({ "codecs": ["bytes", codec(name, settings)] });
    let cases = [
        (json!({ "codecs": [codec("bytes", json!({ "endian": "BIG" }))] }), "endian \"BIG\""),
        (after_bytes("numcodecs.shuffle", json!({ "elementsize": -4 })), "elementsize -4"),
        (after_bytes("numcodecs.shuffle", json!({ "elementsize": "four" })), "elementsize \"four\""),
        (after_bytes("numcodecs.crc32", json!({ "location": "middle" })), "location \"middle\""),
        (after_bytes("numcodecs.delta", json!({})), "delta has no dtype"),
        (json!({ "data_type": codec("fixed_length_utf32", json!({ "length_bytes": 6 })) }), "length_bytes 6"),
        (json!({ "data_type": codec("numpy.datetime64", json!({ "unit": "s", "scale_factor": 0.5 })) }), "factor 0.5"),
        (json!({ "data_type": "string", "codecs": ["vlen-utf8"], "fill_value": 7 }), "fill value 7"),
        (json!({ "chunk_key_encoding": codec("v2", json!({ "separator": "_" })) }), "separator \"_\""),
        (json!({ "fill_value": "300" }), "fill value 300"),
        (json!({ "node_type": "table" }), "node type \"table\""),
        (json!({ "zarr_format": 4, "node_type": "group" }), "version \"4\""),
    ];
    for (changes, words) in cases {
        assert_refused(changes, None, words);
    }
}

#[test]
fn a_store_in_the_draft_of_version_3_is_named() {
    let store = store_with(json!({}), None);
    let protocol = "https://purl.org/zarr/spec/protocol/core/3.0";
    let entry = json!({ "zarr_format": protocol, "metadata_encoding": protocol, "metadata_key_suffix": ".json" });
    fs::write(store.path().join("zarr.json"), entry.to_string()).unwrap();
    assert!(open(store.path()).err().unwrap().to_string().contains("draft of Zarr 3"));
}

#[test]
fn packed_bits_and_new_shapes_are_read() {
    let packbits = |settings| json!([{ "name": "packbits", "configuration": settings }]);
    let ints = |numbers: [i128; 4]| numbers.map(Value::Int).to_vec();
    let cases = [
        ("bool", packbits(json!({})), &[0b1101][..], [true, false, true, true].map(Value::Bool).to_vec()),
        // 001, 111, 010 and 100, from the lowest bit up, and then four bits of padding.
        (
            "int8",
            packbits(json!({ "first_bit": 1, "last_bit": 3, "padding_encoding": "first_byte" })),
            &[4, 0b1011_1001, 0b1000],
            ints([2, -2, 4, -8]),
        ),
        (
            "uint8",
            json!([{ "name": "reshape", "configuration": { "shape": [-1] } }, "bytes"]),
            &[1, 2, 3, 4],
            ints([1, 2, 3, 4]),
        ),
    ];
    for (data_type, codecs, chunk, wanted) in cases {
        let store = store_with(json!({ "data_type": data_type, "codecs": codecs }), Some(chunk));
        assert_eq!(values(store.path()).unwrap(), wanted);
    }
}

#[test]
fn attributes_keep_their_types_and_give_axes_and_units() {
    let attributes =
        json!({ "units": "K", "valid_range": [0, 1.5], "id": u64::MAX, "run": { "done": true, "by": null } });
    let info = |attributes| {
        let store = store_with(json!({ "attributes": attributes, "dimension_names": ["lat", null] }), None);
        serde_json::from_str::<serde_json::Value>(&ndpeek(&[&"info", &store.path(), &"--json"]).success()).unwrap()
    };
    let found = info(attributes.clone());
    assert_eq!(
        [&found["attributes"], &found["axes"], &found["units"]],
        [&attributes, &json!(["lat", null]), &json!("K")]
    );
    assert_eq!(found["metadata"]["Attributes"]["valid_range"], "[0,1.5]");
    // Stored values are not in the units of what they would unpack to.
    assert!(info(json!({ "units": "K", "scale_factor": 0.01 })).get("units").is_none());
}
