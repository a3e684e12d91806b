//! The text of an npy header.

use std::cell::RefCell;

use hashlink::LruCache;
use npyz::{NpyHeader, Order};

use super::{Descr, Literal};
use crate::{Error, Result};

/// NumPy pads the header of an array without records to this.
const PLAIN_HEADER_BYTES: usize = 128;
/// No product of lengths with so few digits between them overflows.
const MAX_DIGITS: usize = 19;
const MAX_KEPT: usize = 1024;

thread_local! {
    /// Parsing is most of the work of listing an archive, whose members mostly share a few headers.
    static PARSED: RefCell<LruCache<Vec<u8>, HeaderFields>> = RefCell::new(LruCache::new(MAX_KEPT));
}

#[derive(Clone)]
pub struct HeaderFields {
    pub descr: Descr,
    pub fortran_order: bool,
    pub shape: Vec<u64>,
}

impl HeaderFields {
    /// `header` runs from the signature on, and has its text from `text_start`.
    pub fn of(version: u8, header: &[u8], text_start: usize) -> Result<Self> {
        if let Some(known) = PARSED.with_borrow_mut(|parsed| parsed.get(header).cloned()) {
            return Ok(known);
        }
        let text = &header[text_start..];
        // npyz's grammar would add 35 kB to what every visitor downloads.
        let plain = if cfg!(not(target_arch = "wasm32")) && is_plain(text) { Self::of_plain(header) } else { None };
        let fields = plain.map_or_else(|| Self::of_any(version, text), Ok)?;
        if text.len() < PLAIN_HEADER_BYTES {
            PARSED.with_borrow_mut(|parsed| parsed.insert(header.to_vec(), fields.clone()));
        }
        Ok(fields)
    }

    fn of_plain(header: &[u8]) -> Option<Self> {
        let header = NpyHeader::from_reader(header).ok()?;
        let npyz::DType::Plain(code) = header.dtype() else { return None };
        let descr = code.to_string().parse().ok()?;
        Some(Self { descr, fortran_order: header.order() == Order::Fortran, shape: header.shape().to_vec() })
    }

    /// Also what npyz cannot read: records with titles or offsets, Python 2's spellings, and the rarer types.
    fn of_any(version: u8, text: &[u8]) -> Result<Self> {
        let malformed = |cause: &str| Error::malformed("npy", cause);
        let text = match version {
            3 => String::from_utf8(text.to_vec()).map_err(|_| malformed("the header is not UTF-8"))?,
            _ => text.iter().copied().map(char::from).collect(),
        };
        let fields = Literal::parse(&text).map_err(|error| error.within("the npy header"))?;
        let flag = fields.get("fortran_order").and_then(Literal::as_flag);
        let shape = fields.get("shape").and_then(Literal::as_shape);
        Ok(Self {
            descr: Descr::from_literal(fields.get("descr").ok_or_else(|| malformed("the header has no descr"))?)?,
            fortran_order: flag.ok_or_else(|| malformed("the header has no valid fortran_order"))?,
            shape: shape.ok_or_else(|| malformed("the header has no valid shape"))?,
        })
    }
}

/// npyz bounds neither the nesting of a header nor the product of its lengths, so it gets only what is safe.
fn is_plain(text: &[u8]) -> bool {
    let count = |is_counted: fn(&u8) -> bool| text.iter().filter(|byte| is_counted(byte)).count();
    text.len() < PLAIN_HEADER_BYTES
        && count(|byte| b"{([".contains(byte)) <= 3
        && count(u8::is_ascii_digit) <= MAX_DIGITS
        // Its lengths could be in hexadecimal.
        && !text.iter().any(|byte| byte.eq_ignore_ascii_case(&b'x'))
}
