//! Damaged copies of the fixtures may be refused, but never panic or hang.

use std::fs;
use std::io::{Cursor, Read, Write};

use futures::executor::block_on;
use ndpeek::analysis;
use ndpeek::container::Member;
use ndpeek::format::{Input, Readers};
use ndpeek::model::{FieldPath, Region, Walk};
use ndpeek::source;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::support::cases::cases;

const MAX_NODES: usize = 150;
const MAX_SCANNED_BYTES: u64 = 1 << 20;
/// What lengths, counts and brackets turn into.
const SPLICES: [&[u8]; 9] =
    [b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"4294967297", b"-1", b"0", b"[", b"\"", b"9"];

fn below(random: &mut TestRng, end: usize) -> usize {
    random.next_u32() as usize % end.max(1)
}

fn damage(bytes: &mut Vec<u8>, random: &mut TestRng) {
    // Most of the structure is near the ends.
    let near = below(random, bytes.len().min(256));
    let at = [near, bytes.len().saturating_sub(near + 1), below(random, bytes.len())][below(random, 3)];
    let splice = SPLICES[below(random, SPLICES.len())];
    match below(random, 6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.splice(at..at, splice.iter().copied())),
        2 | 3 => bytes[at..].iter_mut().zip(splice).for_each(|(byte, new)| *byte = *new),
        _ => bytes[at..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << below(random, 8)),
    }
}

/// A zip with one member damaged under a sound checksum, which would otherwise shield the readers.
fn with_damaged_member(zip: &[u8], random: &mut TestRng) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(zip)).ok()?;
    let victim = below(random, archive.len());
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).ok()?;
        let mut bytes = Vec::new();
        member.read_to_end(&mut bytes).ok()?;
        if index == victim || (member.name_raw() == b"__zanj__.json" && below(random, 2) == 0) {
            damage(&mut bytes, random);
        }
        copy.start_file(
            member.name().ok()?,
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        )
        .ok()?;
        copy.write_all(&bytes).ok()?;
    }
    Some(copy.finish().ok()?.into_inner())
}

/// Whether all that was looked at could be read.
async fn look_through(name: &str, bytes: Vec<u8>) -> bool {
    let Ok(root) = Readers::default().open(Input::File(Member::new(name, source::memory(bytes)))).await else {
        return false;
    };
    let mut walk = Walk::new(FieldPath::default(), root);
    let mut is_sound = true;
    for _ in 0..MAX_NODES {
        let Some(visit) = walk.next().await else { break };
        walk.enter(&visit);
        let Ok(node) = visit.node else {
            is_sound = false;
            continue;
        };
        node.outline().summary();
        if let Ok(Some(array)) = node.as_array().await {
            let corner = Region(array.shape().iter().map(|length| length.saturating_sub(2)..*length).collect());
            is_sound &= array.values(&corner).await.is_ok();
            if array.dtype().is_real() && array.bytes() < MAX_SCANNED_BYTES {
                is_sound &= analysis::statistics(&array).await.is_ok();
            }
        }
    }
    is_sound
}

/// `MUTATIONS` sets how many copies of each fixture are tried.
#[test]
fn damaged_fixtures_are_read_or_refused() {
    let copies: usize = std::env::var("MUTATIONS").map_or(12, |copies| copies.parse().unwrap());
    let mut files: Vec<_> = cases().into_iter().map(|case| case.file).filter(|file| file.is_file()).collect();
    files.dedup();
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut refused = 0;
    let mut panicked = Vec::new();
    for file in &files {
        let name = file.file_name().unwrap().to_str().unwrap();
        let sound = fs::read(file).unwrap();
        for copy in 0..copies {
            let bytes =
                (copy % 4 != 0).then(|| with_damaged_member(&sound, &mut random)).flatten().unwrap_or_else(|| {
                    let mut bytes = sound.clone();
                    damage(&mut bytes, &mut random);
                    bytes
                });
            match std::panic::catch_unwind(|| block_on(look_through(name, bytes))) {
                Ok(is_sound) => refused += usize::from(!is_sound),
                Err(_) => panicked.push(format!("{name}, copy {copy}")),
            }
        }
    }
    assert_eq!(panicked, [""; 0]);
    assert!(
        refused > files.len() * copies / 4,
        "only {refused} were refused, so the damage is not reaching the readers"
    );
}
