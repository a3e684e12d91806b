//! How the work of a pass is weighed and cut up, as both sides of the engine know it.

use serde::{Deserialize, Serialize};

use crate::analysis::ArrayInfo;
use crate::model::Array;
use crate::source::{Access, PartialCrcs, ResumePoint};
use crate::task::WorkShare;

/// What a pass over one array, or over two in step, will take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub bytes: u64,
    pub access: Access,
    /// Whether it is more than is read without being asked for.
    pub is_costly: bool,
}

impl Load {
    pub fn of(array: &Array) -> Self {
        let info = ArrayInfo::from(array);
        Self { bytes: info.cost(&info.whole()), access: info.profile.access, is_costly: info.is_costly(&info.whole()) }
    }

    /// Both together.
    pub fn and(self, other: Self) -> Self {
        let access = self.access.and(other.access);
        let bytes = self.bytes.saturating_add(other.bytes);
        let is_costly =
            self.is_costly || other.is_costly || (access.remote && bytes > crate::analysis::UNASKED_DOWNLOAD_BYTES);
        Self { bytes, access, is_costly }
    }

    /// For a pass that cannot be cut into shares.
    pub fn undivided(self) -> Self {
        Self { access: Access { sequential: true, ..self.access }, ..self }
    }

    pub fn total<'a>(loads: impl IntoIterator<Item = &'a Self>) -> Self {
        loads.into_iter().copied().fold(Self::default(), Self::and)
    }

    /// The bytes that workers other than the first could read as cheaply as it can.
    pub fn shareable_bytes<'a>(loads: impl IntoIterator<Item = &'a Self>) -> u64 {
        Self::total(loads.into_iter().filter(|load| !load.access.in_memory && !load.access.remote)).bytes
    }
}

/// What one worker is to do in a pass over one array.
#[derive(Clone, Serialize, Deserialize)]
pub enum WorkUnit {
    Share(WorkShare),
    /// Nothing to read yet: this segment's resume point is on its way.
    Guess(u64),
    /// The tiles that begin in a segment. Then the worker guesses its next one.
    Segment {
        segment: u64,
        resume_point: ResumePoint,
        next_segment: u64,
    },
}

/// What a worker made of one unit.
#[derive(Serialize, Deserialize)]
pub struct UnitResult<T> {
    pub partial: T,
    /// For each array that was read. Empty if the worker read them whole, and has verified them.
    pub crcs: Vec<PartialCrcs>,
}

impl<T> UnitResult<T> {
    pub fn verified(partial: T) -> Self {
        Self { partial, crcs: Vec::new() }
    }

    pub fn unverified(partial: T, arrays: &[Array]) -> Self {
        Self { partial, crcs: arrays.iter().map(|array| array.inputs().partial_crcs()).collect() }
    }
}
