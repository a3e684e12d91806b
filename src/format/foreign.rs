//! Files that no reader is for: known kinds that are not read, stand-ins for the real file, and plain text.

use super::numpy::npy;
use super::text::UTF8_MARK;
use super::{Probe, gzip, safetensors};
use crate::container::{Member, Zip};
use crate::model::{Content, Node, PythonStep, Value};
use crate::source::SourceRef;
use crate::{Error, Result};

/// A longer text is listed by its size.
const MAX_TEXT_BYTES: u64 = 256 << 10;
/// A stand-in shows itself within this many bytes.
const STAND_IN_BYTES: u64 = 512;
const UNPACK: &str = "unpack it first, or pack it as a zip";
const SAVE_AGAIN: &str = "save it again with PyTorch 1.6 or later";
/// A pickled integer, whose place depends on the protocol.
const LEGACY_TORCH: &[u8] = b"\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
const QUOTED_CHARACTERS: usize = 80;

#[derive(Clone, Copy)]
pub struct Foreign {
    /// With its article.
    kind: &'static str,
    advice: &'static str,
}

/// Where the signature is, the signature, the kind of file, and what to do about it.
const SIGNATURES: &[(usize, &[u8], &str, &str)] = &[
    (0, b"MATLAB ", "a MATLAB file", "load it with scipy.io.loadmat or h5py"),
    (0, b"\x89HDF\r\n\x1a\n", "an HDF5 file", "open it with h5py or H5Web"),
    (512, b"\x89HDF\r\n\x1a\n", "an HDF5 file", "open it with h5py or H5Web"),
    (0, b"CDF\x01\0\0", "a NetCDF file", "convert it with xarray's to_zarr"),
    (0, b"CDF\x02\0\0", "a NetCDF file", "convert it with xarray's to_zarr"),
    (0, b"PAR1", "a Parquet file", "convert it with pandas' to_json(orient=\"records\", lines=True)"),
    (0, b"ARROW1\0", "an Arrow or Feather file", "convert it with pandas' to_json(orient=\"records\", lines=True)"),
    (0, b"GGUF", "a GGUF file", "open it with gguf-dump or Netron"),
    (0, b"L119547037146038801333356L", "a legacy torch file", SAVE_AGAIN),
    (2, LEGACY_TORCH, "a legacy torch file", SAVE_AGAIN),
    (11, LEGACY_TORCH, "a legacy torch file", SAVE_AGAIN),
    (4, b"TFL3", "a TensorFlow Lite model", "open it with Netron"),
    (0, b"SIMPLE  =", "a FITS file", "load it with astropy"),
    (0, b"SQLite format 3\0", "an SQLite database", "export a table as JSON Lines"),
    (0, b"\x89PNG\r\n", "a PNG image", ""),
    (0, b"\xff\xd8\xff\xe0", "a JPEG image", ""),
    (0, b"\xff\xd8\xff\xe1", "a JPEG image", ""),
    (0, b"GIF8", "a GIF image", ""),
    (0, b"II*\0\x08", "a TIFF image", ""),
    (0, b"MM\0*", "a TIFF image", ""),
    (0, b"%PDF-", "a PDF document", ""),
    (257, b"ustar\x0000", "a tar archive", UNPACK),
    (257, b"ustar  \0", "a tar archive", UNPACK),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", UNPACK),
    (0, b"Rar!\x1a\x07", "a RAR archive", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "a Zstandard file", UNPACK),
    (0, b"\xfd7zXZ\0", "an xz file", UNPACK),
    (4, b"1AY&SY", "a bzip2 file", UNPACK),
    (0, b"PK\x07\x08", "a part of a split zip", UNPACK),
    (0, b"\x04\x22\x4d\x18", "an LZ4 file", UNPACK),
];

impl Foreign {
    pub fn of(probe: &Probe) -> Option<Self> {
        // An archive or an array can hold any signature, and a text can begin with one that is a word.
        let is_binary = || probe.head.iter().any(is_control) && !holds_others(probe);
        let has = |at: usize, signature: &[u8]| {
            let is_sure = || at == 0 && signature.iter().any(|byte| !byte.is_ascii_alphanumeric() && *byte != b' ');
            probe.head.get(at..).is_some_and(|rest| rest.starts_with(signature)) && (is_sure() || is_binary())
        };
        let known = SIGNATURES.iter().find(|(at, signature, ..)| has(*at, signature));
        Self::stand_in(&probe.head).or(known.map(|&(.., kind, advice)| Self { kind, advice }))
    }

    /// What a clone or a download leaves under the name of the real file.
    fn stand_in(head: &[u8]) -> Option<Self> {
        let head = &head[..head.len().min(STAND_IN_BYTES as usize)];
        let text = head.strip_prefix(UTF8_MARK).unwrap_or(head).trim_ascii_start().to_ascii_lowercase();
        let begins = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start.as_bytes()));
        let (kind, advice) = if begins(&["version https://git-lfs"]) {
            ("a Git LFS pointer", "fetch the real file with git lfs pull")
        } else if begins(&["/annex/objects/"]) {
            ("a git-annex pointer", "fetch the real file with git annex get")
        } else if begins(&["<!doctype html", "<html", "<head"]) {
            ("a web page (HTML)", "if it was meant to be data, download it again from the link to the raw file")
        } else if begins(&["<?xml"]) && memchr::memmem::find(&text, b"<error>").is_some() {
            ("a server's error page (XML)", "download the file again")
        } else if matches!(text.trim_ascii_end(), b"404: not found" | b"entry not found") {
            ("a server's \"not found\" message", "check the link and download the file again")
        } else {
            return None;
        };
        Some(Self { kind, advice })
    }

    /// As a folder lists it.
    pub fn node(self, file: SourceRef) -> Node {
        let name = self.kind.split_once(' ').map_or(self.kind, |(_, name)| name);
        Node::from(Content::Opaque(file)).labelled(name).with_storage_detail("Not read", self.refusal())
    }

    pub fn refusal(self) -> Error {
        let Self { kind, advice } = self;
        let separator = if advice.is_empty() { "" } else { "; " };
        Error::Unsupported(format!("this is {kind}, which ndpeek does not read{separator}{advice}"))
    }
}

fn holds_others(probe: &Probe) -> bool {
    Zip::is_zip(&probe.head)
        || gzip::is_gzip(probe)
        || const { [npy::READER.claims, safetensors::READER.claims] }.iter().any(|claims| claims(probe))
}

fn is_control(byte: &u8) -> bool {
    *byte < b' ' && !byte.is_ascii_whitespace() && *byte != 0x1B
}

/// Refuses a member that another one names, if something else has taken its place.
pub async fn refuse_stand_in(member: &Member) -> Result<()> {
    Foreign::stand_in(&member.source.read_up_to(0, STAND_IN_BYTES).await?).map_or(Ok(()), |other| Err(other.refusal()))
}

/// A file in a folder that no reader claims: its text if it is a short one, and otherwise only its size.
pub async fn unclaimed(member: &Member, probe: &Probe<'_>) -> Result<Node> {
    if (1..=MAX_TEXT_BYTES).contains(&probe.size)
        && !probe.head.iter().any(is_control)
        && let Ok(text) = String::from_utf8(member.source.read_whole("a text").await?.into())
    {
        let text = Value::Text(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned());
        return Ok(Node::from(text).reached_by(PythonStep::new(&[], "", ".open(\"rb\").read().decode(\"utf-8-sig\")")));
    }
    Ok(Content::Opaque(member.source.clone()).into())
}

/// Whatever its name says, there is nothing in it to read.
pub fn is_blank(probe: &Probe) -> bool {
    probe.size > 0 && probe.head.iter().all(|byte| *byte == 0)
}

/// Why a file that was opened alone, and that no reader claims, cannot be shown.
pub fn refusal(probe: &Probe) -> Error {
    if probe.size == 0 {
        return Error::CutShort("the file is empty".to_owned());
    }
    if is_blank(probe) {
        return Error::CutShort("the file begins with nothing but zeros, as an unfinished download can".to_owned());
    }
    let name = probe.name.to_lowercase();
    let by_name = [
        (".csv", "a CSV file"),
        (".tsv", "a TSV file"),
        (".joblib", "a joblib file"),
        (".onnx", "an ONNX model"),
        (".msgpack", "a MessagePack file"),
    ];
    match by_name.iter().find(|(ending, _)| name.ends_with(ending)) {
        Some((_, kind)) => Foreign { kind, advice: "" }.refusal(),
        None if !probe.head.iter().any(is_control) => {
            // Often it is what a server said in place of the file.
            let start = Value::Text(String::from_utf8_lossy(probe.head.trim_ascii()).into_owned());
            let start = start.abbreviated(QUOTED_CHARACTERS).to_string();
            Error::Unsupported(format!("this is text, but not JSON or YAML: {start:?}"))
        }
        None => Error::Unsupported("this is not a kind of file that ndpeek reads".to_owned()),
    }
}
