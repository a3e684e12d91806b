//! What a result was read from, and the checks that make it final.
//!
//! Every source and every storage names its inputs, and has no default for that, so no wrapper can lose a checksum.

use std::rc::Rc;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::{ParallelStream, PartialCrc, SourceRef};
use crate::Result;

#[async_trait(?Send)]
pub trait Checksum {
    /// Of the ranges read so far, for another worker to verify with.
    fn partial_crcs(&self) -> Vec<PartialCrc>;

    /// Reads whatever neither this worker nor `others` have covered.
    async fn verify(&self, others: &[PartialCrc]) -> Result<()>;
}

#[derive(Clone, Default)]
pub struct Inputs {
    list: Vec<CheckedInput>,
    /// Files that only have to stay as they are.
    watched: Vec<SourceRef>,
    /// Set while there is one compressed input, through which the reader goes evenly and in order.
    stream: Option<Rc<dyn ParallelStream>>,
}

#[derive(Clone)]
struct CheckedInput {
    file: Option<SourceRef>,
    checksum: Option<Rc<dyn Checksum>>,
    is_remote: bool,
    is_read_in_part: bool,
}

/// What workers have summed, by the number of the input.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct PartialCrcs(Vec<Vec<PartialCrc>>);

impl Inputs {
    /// For what is held in memory, and was checked as it was read.
    pub fn none() -> Self {
        Self::default()
    }

    /// `file` answers [`super::Source::check_unchanged`].
    pub fn file(file: SourceRef) -> Self {
        let is_remote = file.access().remote;
        Self::one(CheckedInput { file: Some(file), checksum: None, is_remote, is_read_in_part: false })
    }

    fn one(input: CheckedInput) -> Self {
        Self { list: vec![input], ..Self::none() }
    }

    /// `checksum` covers all that is read through it, so it takes the place of any over the bytes around.
    pub fn covered_by(self, checksum: Rc<dyn Checksum>, is_remote: bool) -> Self {
        let file = self.list.into_iter().find_map(|input| input.file);
        Self { list: vec![CheckedInput { file, checksum: Some(checksum), is_remote, is_read_in_part: false }], ..self }
    }

    /// The files behind `sources` must still be as they were opened.
    pub fn watching(sources: impl IntoIterator<Item = SourceRef>) -> Self {
        let inputs = sources.into_iter().flat_map(|source| source.inputs().list);
        Self { watched: inputs.filter_map(|input| input.file).collect(), ..Self::none() }
    }

    pub fn decoded_by(self, stream: Option<Rc<dyn ParallelStream>>) -> Self {
        Self { stream, ..self }
    }

    /// For a reader that goes through them in an order of its own.
    pub fn rearranged(self) -> Self {
        self.decoded_by(None)
    }

    /// For a reader of a part that the user chose.
    pub fn in_part(mut self) -> Self {
        self.list.iter_mut().for_each(|input| input.is_read_in_part = true);
        self.rearranged()
    }

    /// The way for several workers to share a pass.
    pub fn stream(self) -> Option<Rc<dyn ParallelStream>> {
        self.stream
    }

    pub fn has_checksum(&self) -> bool {
        self.list.iter().any(|input| input.checksum.is_some())
    }

    /// Whether [`Self::verify`] leaves a checksum out.
    pub fn skips_a_checksum(&self) -> bool {
        self.list.iter().any(|input| input.checksum.is_some() && input.checksum_to_verify().is_none())
    }

    pub fn partial_crcs(&self) -> PartialCrcs {
        let of_input = |input: &CheckedInput| input.checksum.as_ref().map(|checksum| checksum.partial_crcs());
        PartialCrcs(self.list.iter().map(|input| of_input(input).unwrap_or_default()).collect())
    }

    /// Makes sure that all that was read is sound, and is of one version of each file.
    pub async fn verify(&self, others: &PartialCrcs) -> Result<()> {
        for (number, input) in self.list.iter().enumerate() {
            match (input.checksum_to_verify(), &input.file) {
                (Some(checksum), _) => checksum.verify(others.0.get(number).map_or(&[], Vec::as_slice)).await?,
                (None, Some(file)) => file.check_one_version().await?,
                (None, None) => {}
            }
        }
        self.check_watched().await
    }

    /// As [`Self::verify`], but an input of which only a part was read is not worth reading the rest for.
    pub async fn verify_those_read_whole(mut self, others: &PartialCrcs) -> Result<()> {
        self.list.iter_mut().filter(|input| input.is_read_in_part).for_each(|input| input.checksum = None);
        self.verify(others).await
    }

    /// As [`Self::verify`], without reading anything more for a checksum.
    pub async fn check_unchanged(&self) -> Result<()> {
        for file in self.list.iter().filter_map(|input| input.file.as_ref()) {
            file.check_one_version().await?;
        }
        self.check_watched().await
    }

    async fn check_watched(&self) -> Result<()> {
        try_join_all(self.watched.iter().map(|file| file.check_unchanged())).await?;
        Ok(())
    }
}

impl CheckedInput {
    /// A checksum is over the whole, and a part of a remote file is asked for so as not to download that.
    fn checksum_to_verify(&self) -> Option<&Rc<dyn Checksum>> {
        self.checksum.as_ref().filter(|_| !(self.is_remote && self.is_read_in_part))
    }
}

impl FromIterator<Self> for Inputs {
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        let mut all = Self::none();
        for part in parts {
            all.list.extend(part.list);
            all.watched.extend(part.watched);
        }
        all
    }
}

impl PartialCrcs {
    pub fn merge(&mut self, other: Self) {
        self.0.resize(self.0.len().max(other.0.len()), Vec::new());
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| own.extend(more));
    }
}
