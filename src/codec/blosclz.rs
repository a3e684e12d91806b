//! BloscLZ, Blosc's own compressor: runs of literals, and copies from earlier output.

use bytes::Buf;

const MAX_SHORT_LENGTH: u8 = 7;
const MAX_SHORT_DISTANCE: usize = 8191;

/// How much of `plain` was filled. `None` if the stream is corrupt or does not fit.
pub fn decode(mut stream: &[u8], plain: &mut [u8]) -> Option<usize> {
    let mut filled = 0;
    // The top bits of the first byte are a version.
    let mut control = stream.try_get_u8().ok()? & 31;
    loop {
        if control < 32 {
            let literals = stream.split_off(..usize::from(control) + 1)?;
            plain.get_mut(filled..)?.get_mut(..literals.len())?.copy_from_slice(literals);
            filled += literals.len();
        } else {
            let length = copy_length(control, &mut stream)?;
            let from = filled.checked_sub(copy_distance(control, &mut stream)?)?;
            let end = filled.checked_add(length).filter(|end| *end <= plain.len())?;
            // A copy may overlap itself, and then repeats. Each step doubles what there is to copy from.
            while filled < end {
                let step = (filled - from).min(end - filled);
                plain.copy_within(from..from + step, filled);
                filled += step;
            }
        }
        let Ok(next) = stream.try_get_u8() else { return Some(filled) };
        control = next;
    }
}

fn copy_length(control: u8, stream: &mut &[u8]) -> Option<usize> {
    let mut length = usize::from(control >> 5) + 2;
    let mut goes_on = control >> 5 == MAX_SHORT_LENGTH;
    while goes_on {
        let more = stream.try_get_u8().ok()?;
        length = length.checked_add(more.into())?;
        goes_on = more == u8::MAX;
    }
    Some(length)
}

fn copy_distance(control: u8, stream: &mut &[u8]) -> Option<usize> {
    let short = usize::from(control & 31) << 8 | usize::from(stream.try_get_u8().ok()?);
    let further = if short == MAX_SHORT_DISTANCE { stream.try_get_u16().ok()? } else { 0 };
    Some(short + usize::from(further) + 1)
}
