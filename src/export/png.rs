//! A picture with a pixel for each cell: a heatmap of up to two axes, or an image of three with RGB or RGBA channels.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::sink::{Outbox, Sink};
use crate::analysis::expr::magnitude;
use crate::analysis::{self, Colouring, Picture, Scale, Wanted};
use crate::model::{Array, Region, Selector, Slice};
use crate::{Error, Result, human, task};

/// libpng, and so most programs, reads nothing larger.
const MAX_SIDE: u64 = 1_000_000;
/// The picture is made in bands of about this many pixels.
const BAND_PIXELS: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Colours {
    /// As in a view. `None` for what suits the cells that are written.
    pub colouring: Option<Colouring>,
    /// Cells with this value are marked.
    pub fill: Option<f64>,
}

pub async fn write(array: &Array, colours: &Colours, sink: &mut dyn Sink) -> Result<()> {
    let array = rows_first(array)?;
    let (rows, columns) =
        if let [rows, columns, ..] = *array.shape() { (rows, columns) } else { (1, array.cell_count()) };
    if rows.max(columns) > MAX_SIDE {
        let what = format!("a picture of {} pixels", human::shape(&[rows, columns]));
        return Err(Error::Limit { what, limit: format!("{} a side; take a slice", human::count(MAX_SIDE)) });
    }
    let fill = colours.fill;
    let colouring = match &colours.colouring {
        Some(colouring) => colouring.clone(),
        None => Colouring::suited(array.dtype(), &analysis::statistics(&array).await?, None, Scale::Linear, fill),
    };
    let has_channels = array.shape().len() == 3;
    let paint = |picture: &Picture| match has_channels {
        true => picture.composite(&[], [1, 1], &colouring),
        false => colouring.paint(picture, &[]),
    };

    let outbox = Outbox::default();
    let mut encoder = png::Encoder::new(outbox.clone(), columns as u32, rows as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut file = encoder.write_header().map_err(failure)?;
    let mut stream = file.stream_writer_with_size(64 << 10).map_err(failure)?;
    let band_rows = (BAND_PIXELS / columns / array.shape().get(2).unwrap_or(&1)).max(1);
    for top in (0..rows.div_ceil(band_rows)).map(|band| band * band_rows) {
        task::report("Exporting", top, rows);
        let mut region = array.whole();
        if let [own_rows, _, ..] = &mut region.0[..] {
            *own_rows = top..rows.min(top + band_rows);
        }
        let picture = band(&array, &region, fill).await?;
        stream.write_all(paint(&picture).as_flattened())?;
        sink.write(outbox.take()).await?;
    }
    array.inputs().verify_those_read_whole(&Default::default()).await?;
    stream.finish().map_err(failure)?;
    file.finish().map_err(failure)?;
    sink.write(outbox.take()).await
}

fn failure(error: png::EncodingError) -> Error {
    Error::Io(error.to_string())
}

/// As rows and columns, then any channels.
fn rows_first(array: &Array) -> Result<Array> {
    let refusal = |cause: &str| Err(Error::Request(cause.to_owned()));
    let mut spare = array.shape().len().saturating_sub(2);
    let squeezed = array.shape().iter().map(|length| match *length == 1 && spare > 0 {
        true => {
            spare -= 1;
            Selector::Index(0)
        }
        false => Selector::ALL,
    });
    let array = magnitude(&array.slice(&Slice(squeezed.collect()))?);
    match array.shape() {
        _ if array.cell_count() == 0 => refusal("an empty array has no picture"),
        _ if !array.dtype().is_real() => refusal(&format!("an array of {} has no picture", array.dtype())),
        [_] | [_, _] | [_, _, 3 | 4] => Ok(array),
        [3 | 4, _, _] => Ok(array.transposed(&[1, 2, 0])),
        _ => refusal("a picture needs one or two axes, or three with 3 or 4 channels first or last; take a slice"),
    }
}

async fn band(array: &Array, region: &Region, fill: Option<f64>) -> Result<Picture> {
    let mut cells = array.slice(&region.into())?;
    // A picture has its channels first.
    if cells.shape().len() == 3 {
        cells = cells.transposed(&[2, 0, 1]);
    }
    let wanted = Wanted { statistics: false, picture: Some(cells.shape().to_vec()), fill, classes: None };
    let fold = analysis::scan(&cells, 0..cells.tiling().count(), &wanted, async |_, _| Ok(())).await?;
    fold.picture.ok_or(Error::Changed)
}
