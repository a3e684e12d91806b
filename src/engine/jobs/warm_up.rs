//! A browser optimises WebAssembly only once it has run for a while. This spends that while before a file arrives.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{self, Wanted};
use crate::container::{Compression, Decoded};
use crate::engine::{Engine, Job, Updates};
use crate::model::{ByteOrder, DType, Strided};
use crate::source::{self, CRC_32, Checked};

const SHAPE: [u64; 2] = [256, 2048];
const PIXELS: [u64; 2] = [16, 400];
const ROUNDS: usize = 4;
/// What a leg of a relay needs. Memory that has been touched once costs no page faults later.
const TOUCHED_BYTES: usize = 28 << 20;

/// Passes over a made-up deflated array.
#[derive(Serialize, Deserialize)]
pub struct WarmUp;

impl Job for WarmUp {
    const NAME: &str = "warm up";
    type Output = ();
    type Update = ();

    async fn run(self, _: &Engine, _: &Updates<()>) -> Result<()> {
        let size = SHAPE[0] * SHAPE[1] * 4;
        // After 0x4B, each byte from 0x48 to 0x4F is one more literal in deflate's fixed code.
        let literals = (0..size + 64).map(|at| 0x48 + (at % 7) as u8);
        let stream = source::memory([0x4B].into_iter().chain(literals).collect::<Vec<u8>>());
        let wanted = Wanted { statistics: true, picture: Some(PIXELS.to_vec()), fill: None };
        for _ in 0..ROUNDS {
            // The last byte is never read, so the checksum is summed but not compared.
            let cells =
                Checked::over(Rc::new(Decoded::new(stream.clone(), Compression::Deflate, size + 1)), "", &CRC_32, 0);
            let array = Strided::new(cells, 0, DType::F32, ByteOrder::Little).c_order(SHAPE.to_vec())?;
            analysis::scan(&array, 0..array.tiling().count(), &wanted, async |_, _| Ok(())).await?.statistics();
        }
        std::hint::black_box(vec![1_u8; TOUCHED_BYTES]);
        Ok(())
    }
}
