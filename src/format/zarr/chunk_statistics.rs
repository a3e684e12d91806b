//! How much of an array is stored, found without listing its folder.

use futures::future::join_all;

use super::files::ArrayFiles;
use super::metadata::Metadata;
use crate::human;
use crate::model::{DType, Region, cell_count};

const LOCAL_SAMPLES: u64 = 16;
const REMOTE_SAMPLES: u64 = 3;
/// A request takes about as long as downloading this much, however little it brings.
const REQUEST_BYTES: u64 = 16 << 10;

/// Of the files that hold an array's chunks or shards.
#[derive(Default)]
pub struct ChunkStatistics {
    /// How many the grid has room for.
    places: u64,
    looked_at: u64,
    present: u64,
    stored_bytes: u64,
    /// Of the array's cells in the present files, where that is known.
    plain_bytes: Option<f64>,
}

impl ChunkStatistics {
    pub async fn take(chunks: &ArrayFiles, metadata: &Metadata) -> Self {
        let place = &chunks.place;
        let Metadata { shape, chunk_shape, dtype, .. } = metadata;
        let counts: Vec<u64> = shape.iter().zip(chunk_shape).map(|(whole, length)| whole.div_ceil(*length)).collect();
        let mut chunk_statistics = Self { places: cell_count(&counts).unwrap_or(u64::MAX), ..Self::default() };
        let found: Vec<(Vec<u64>, u64)> = if let Some(files) = place.files() {
            chunk_statistics.looked_at = chunk_statistics.places;
            let named = files.iter().map(|file| (&file.name[place.prefix().len()..], file.size));
            let indexed = named.filter_map(|(name, size)| Some((index_in(name, &counts)?, name, size?)));
            let recognised = indexed.filter(|(index, name, _)| chunks.recognises(name, index));
            recognised.map(|(index, _, size)| (index, size)).collect()
        } else {
            let samples =
                chunk_statistics.places.min(if place.folder.is_remote() { REMOTE_SAMPLES } else { LOCAL_SAMPLES });
            let looks = (0..samples).map(async |sample| {
                let position = u128::from(chunk_statistics.places) * u128::from(sample) / u128::from(samples);
                let index = Region::whole(&counts).index_of(position as u64);
                chunks.look_for(&index).await.map(|file| Some((index, file?.size())))
            });
            // A file that cannot be opened is left out, and refuses the array when it is read.
            let looks: Vec<_> = join_all(looks).await.into_iter().flatten().collect();
            chunk_statistics.looked_at = looks.len() as u64;
            looks.into_iter().flatten().collect()
        };
        let cells_in = |index: &[u64]| -> f64 {
            let axes = index.iter().zip(chunk_shape).zip(shape);
            axes.map(|((at, length), whole)| (whole - at * length).min(*length) as f64).product()
        };
        let cells: f64 = found.iter().map(|(index, _)| cells_in(index)).sum();
        chunk_statistics.plain_bytes = (*dtype != DType::Object).then_some(cells * dtype.size() as f64);
        chunk_statistics.present = found.len() as u64;
        chunk_statistics.stored_bytes = found.iter().fold(0, |sum, (_, size)| sum.saturating_add(*size));
        chunk_statistics
    }

    fn is_exact(&self) -> bool {
        self.looked_at == self.places
    }

    /// What a pass over an array of `plain_bytes` downloads. From a sample it errs high, by taking every file to
    /// be present.
    pub fn download_bytes(&self, plain_bytes: u64) -> u64 {
        if self.is_exact() {
            return self.stored_bytes;
        }
        let sampled = self.stored_bytes.checked_div(self.present).map(|each| each.saturating_mul(self.places));
        sampled.unwrap_or(plain_bytes).max(self.places.saturating_mul(REQUEST_BYTES))
    }

    /// `noun` is what a file holds.
    pub fn presence(&self, noun: &str) -> String {
        let present = human::count(self.present);
        let looked_at = human::counted(self.looked_at, noun);
        format!("{present} of {looked_at}{}", if self.is_exact() { "" } else { " sampled" })
    }

    pub fn compression(&self) -> Option<String> {
        let plain = self.plain_bytes?;
        let stored = Some(self.stored_bytes).filter(|bytes| *bytes > 0)?;
        let ratio = plain / stored as f64;
        Some(match self.is_exact() {
            true => format!("{} to {} ({ratio:.2}×)", human::bytes(plain as u64), human::bytes(stored)),
            false => format!("about {ratio:.2}×, from {}", human::counted(self.present, "file")),
        })
    }
}

/// The place in a grid of `counts` that the numbers in a file's name would give.
fn index_in(name: &str, counts: &[u64]) -> Option<Vec<u64>> {
    let index: Vec<u64> = name.split(['/', '.']).filter_map(|part| part.parse().ok()).take(counts.len()).collect();
    (index.len() == counts.len() && index.iter().zip(counts).all(|(at, count)| at < count)).then_some(index)
}
