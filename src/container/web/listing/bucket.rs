//! A listing in the XML of S3, which Google Cloud Storage and others answer too.
//! <https://docs.aws.amazon.com/AmazonS3/latest/API/API_ListObjectsV2.html>

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::{entry, report_page};
use crate::container::FolderEntry;
use crate::container::web::folder::WebFolder;
use crate::source::Address;
use crate::source::address::{decode, encode};
use crate::source::http::{Ask, Contact};
use crate::{Error, Result, limits};

#[derive(Default)]
struct BucketPage {
    /// Whole keys, with their sizes. A folder's ends in `/`.
    keys: Vec<(String, Option<u64>)>,
    is_truncated: bool,
    /// The part of a query that asks for the next page.
    resume: Option<String>,
}

/// `None` if the path up to `bucket_end` is no bucket that may be listed.
pub async fn entries(host: &WebFolder, folder: &Address, bucket_end: usize) -> Result<Option<Vec<FolderEntry>>> {
    let (bucket, prefix) = folder.path.split_at(bucket_end);
    let prefix = decode(prefix);
    let mut entries = Vec::new();
    let mut resume = String::new();
    loop {
        let query = format!("?list-type=2&delimiter=%2F&prefix={}{resume}", encode(&prefix));
        let address = Address { origin: folder.origin.clone(), path: bucket.to_owned(), query };
        let is_first_page = resume.is_empty();
        // The first page is a guess, which may lead anywhere.
        let contact = if is_first_page { Contact::First } else { host.contact() };
        let reply = match host.fetch(&address, Ask::All, contact).await {
            Err(Error::Unreachable(_)) if is_first_page => return Ok(None),
            reply => reply?,
        };
        let Some(page) = BucketPage::parse(&String::from_utf8_lossy(&reply.body))? else {
            return if is_first_page && !reply.is_passing_failure() { Ok(None) } else { Err(reply.refusal()) };
        };
        let listed = entries.len();
        entries.extend(page.keys.iter().filter_map(|(key, size)| Some(entry(key.strip_prefix(&prefix)?, *size))));
        limits::check_members(entries.len() as u64)?;
        if !page.is_truncated {
            return Ok(Some(entries));
        }
        report_page(entries.len(), listed);
        let next = page.resume.filter(|next| *next != resume);
        resume = next.ok_or_else(|| malformed("it stops without saying how to go on"))?;
    }
}

impl BucketPage {
    /// `None` if `xml` is something other than a listing.
    fn parse(xml: &str) -> Result<Option<Self>> {
        let mut reader = Reader::from_str(xml);
        loop {
            match reader.read_event() {
                Ok(Event::Start(root)) if root.local_name().into_inner() == "ListBucketResult" => break,
                Ok(Event::Start(_) | Event::Eof) | Err(_) => return Ok(None),
                Ok(_) => {}
            }
        }
        let mut page = Self::default();
        loop {
            match reader.read_event().map_err(malformed)? {
                Event::Start(tag) if matches!(tag.local_name().into_inner(), "Contents" | "CommonPrefixes") => {
                    page.keys.extend(read_key(&mut reader)?);
                }
                Event::Start(tag) => {
                    let text = reader.read_text(tag.name()).map_err(malformed)?;
                    page.take(tag.local_name().into_inner(), &unescape(&text).map_err(malformed)?);
                }
                Event::End(_) => return Ok(Some(page)),
                Event::Eof => return Err(cut_short()),
                _ => {}
            }
        }
    }

    fn take(&mut self, element: &str, text: &str) {
        match element {
            "IsTruncated" => self.is_truncated = text == "true",
            "NextContinuationToken" => self.resume = Some(format!("&continuation-token={}", encode(text))),
            // A host that knows only the first version of the API.
            "NextMarker" if self.resume.is_none() => self.resume = Some(format!("&marker={}", encode(text))),
            _ => {}
        }
    }
}

/// Reads the rest of a file's element or a folder's.
fn read_key(reader: &mut Reader<&[u8]>) -> Result<Option<(String, Option<u64>)>> {
    let mut key = None;
    let mut size = None;
    loop {
        match reader.read_event().map_err(malformed)? {
            Event::Start(tag) => {
                let text = reader.read_text(tag.name()).map_err(malformed)?;
                match tag.local_name().into_inner() {
                    "Key" | "Prefix" => key = Some(unescape(&text).map_err(malformed)?.into_owned()),
                    "Size" => size = text.parse().ok(),
                    _ => {}
                }
            }
            Event::End(_) => return Ok(key.map(|key| (key, size))),
            Event::Eof => return Err(cut_short()),
            _ => {}
        }
    }
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("as a bucket's listing", cause)
}

fn cut_short() -> Error {
    Error::CutShort("the bucket's listing stops before its end".to_owned())
}
