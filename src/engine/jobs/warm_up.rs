//! A browser optimises WebAssembly only once it has run for a while. This spends that while before a file arrives.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{self, Wanted};
use crate::container::{Compression, Decoded};
use crate::engine::{Engine, Job, Updates};
use crate::model::{ByteOrder, DType, Strided};
use crate::source::{self, CRC_32, Checked};

/// A deflate block of random bytes, which ends on a byte and so can be repeated.
const BLOCK: &str = "\
    JJGBDcQwDAL3grC5h+tBX9U3sQFjqpzfu5PyTu+cSC/2E3Xz9jqUfZdXePLo3gM+8gMseoZ4cB99/iiFKtgARQs4vIIuDiN17qOpbWJt+NKW\
    QIPiiocTxpzdFdwg2rNrQ0XUIG0KGSzuTvXs1mkDFAfXtNF7/6jCehMmIGS7j/s6a4tnm3qsX/HHFWHNARPVnLp1d3Qmy49wEbxqvc5E5hog\
    A5lBvREuSZ7M98LzvFLBW8OrRp2h2G0va9Z5pdVsx9UcvqZ2G9mcaoxT+iEadb8H/PsAAAD//w==";
const BLOCK_BYTES: usize = 512;
const SHAPE: [u64; 2] = [256, 2048];
const PIXELS: [u64; 2] = [16, 400];
const ROUNDS: usize = 3;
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
        let block = BASE64_STANDARD.decode(BLOCK).unwrap_or_default();
        let stream = source::memory(block.repeat(size as usize / BLOCK_BYTES + 1));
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
