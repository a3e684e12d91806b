//! safetensors files and their index, TensorFlow checkpoints and SavedModels.
#![no_main]

use ndpeek_fuzz::{Bundle, open_bundle};
use prost::encoding::encode_varint;

const MAGIC: [u8; 8] = 0xDB47_7524_8B80_FB57_u64.to_le_bytes();

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bundle = Bundle::parse(bytes);
    for (name, content) in &mut bundle.0 {
        if name.ends_with(".index") && !content.ends_with(&MAGIC) {
            *content = table_of(content);
        }
    }
    open_bundle(bundle);
});

/// A LevelDB table with sound checksums around one block of entries.
fn table_of(entries: &[u8]) -> Vec<u8> {
    let mut table = Vec::new();
    let handle = push_block(&mut table, entries);
    let mut footer = push_block(&mut table, &[&[0, 0, handle.len() as u8], &handle[..], &[0; 4]].concat()).repeat(2);
    footer.resize(40, 0);
    [&table, &footer, &MAGIC[..]].concat()
}

/// Gives the block's handle.
fn push_block(table: &mut Vec<u8>, block: &[u8]) -> Vec<u8> {
    let start = table.len();
    let mut handle = Vec::new();
    table.extend([block, &[0]].concat());
    table.extend(crc32c::crc32c(&table[start..]).rotate_right(15).wrapping_add(0xA282_EAD8).to_le_bytes());
    encode_varint(start as u64, &mut handle);
    encode_varint(block.len() as u64, &mut handle);
    handle
}
