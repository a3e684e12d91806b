//! A browser optimises only the code that has run for a while, so the first real pass would run on slow code.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{self, Wanted};
use crate::engine::{Engine, Job, Updates};
use crate::model::{Array, ByteOrder, DType, FloatType};
use crate::source::CRC_32;

const SIDE: u64 = 1024;

/// Sums the checksum, the statistics and a picture of some made-up float32 cells, and drops them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct WarmUp;

impl Job for WarmUp {
    const NAME: &str = "warm up";
    type Output = ();
    type Update = ();

    async fn run(self, _: &Engine, _: &Updates<()>) -> Result<()> {
        let bytes: Vec<u8> = (0..SIDE * SIDE).flat_map(|cell| (cell as f32 / 7.0 - 99.0).to_le_bytes()).collect();
        std::hint::black_box((CRC_32.of)(&bytes));
        let array = Array::from_bytes(DType::Float(FloatType::F32), ByteOrder::Little, vec![SIDE; 2], bytes)?;
        let wanted = Wanted { statistics: true, picture: Some(vec![SIDE / 4; 2]), ..Wanted::default() };
        analysis::scan(&array, 0..array.tiling().count(), &wanted, async |_, _| Ok(())).await.map(drop)
    }
}
