//! Files and folders on hosts of every habit, and what reading them costs.

mod changes;
mod faults;
mod python_lines;
mod services;

use std::fs::{self, File};
use std::path::Path;

use futures::executor::block_on;
use futures::future::try_join_all;
use ndpeek::container::Folder;
use ndpeek::container::web::data_address;
use ndpeek::format::Input;
use ndpeek::source::{SourceRef, http};
use ndpeek::{Error, Result, limits};
use tempfile::{TempDir, tempdir};

use crate::support::host::Habit::{self, *};
use crate::support::host::Host;
use crate::support::{eventually, ndpeek, python};

const MIB: u64 = 1 << 20;

fn pattern(size: u64, seed: u64) -> Vec<u8> {
    (0..size).map(|at| ((at + seed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as u8).collect()
}

fn hosting(bytes: &[u8], habits: &[Habit]) -> (TempDir, Host) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("data"), bytes).unwrap();
    let host = Host::serve(folder.path(), habits);
    (folder, host)
}

fn open(url: &str) -> Result<SourceRef> {
    match block_on(Input::from_url(url))? {
        Input::File(member) => Ok(member.source),
        Input::Folder(_) => panic!("{url} opened as a folder"),
    }
}

fn open_folder(url: &str) -> Folder {
    match block_on(Input::from_url(url)).unwrap() {
        Input::Folder(folder) => folder,
        Input::File(_) => panic!("{url} opened as a file"),
    }
}

#[test]
fn every_host_gives_the_same_bytes() {
    let hosts: [&[Habit]; 12] = [
        &[NoValidators, CapsRanges],
        &[],
        &[NoRanges],
        &[HiddenHeaders],
        &[HiddenHeaders, WrongHeadLength],
        &[HiddenHeaders, RefusesHead],
        &[SignedRedirects],
        &[RateLimited],
        &[DropsConnections],
        &[CapsRanges],
        &[EncodedRanges],
        &[StoredGzipped],
    ];
    for habits in hosts {
        for size in [0, 1, 65_535, 65_536, 65_537, 1_100_001] {
            let bytes = pattern(size, 0);
            let (_folder, host) = hosting(&bytes, habits);
            let source = open(&host.url("data")).unwrap();
            assert_eq!(source.size(), size, "{habits:?}");
            let middle = block_on(source.read(size / 3..size / 2)).unwrap();
            assert!(middle == bytes[size as usize / 3..size as usize / 2], "{habits:?}, {size}");
            assert!(block_on(source.read_whole("it")).unwrap() == bytes, "{habits:?}, {size}");
            let has_ranges = !matches!(habits, [NoRanges | EncodedRanges | StoredGzipped]);
            assert!(size < MIB || source.access().remote == has_ranges, "{habits:?}");
        }
    }
}

#[test]
fn reads_of_the_same_place_share_one_request_and_are_counted() {
    let (_folder, host) = hosting(&pattern(4 * MIB, 0), &[]);
    let source = open(&host.url("data")).unwrap();
    block_on(try_join_all((0..20).map(|step| source.read(MIB + 999 * (step % 7)..MIB + 200_000)))).unwrap();
    block_on(source.read(MIB..MIB + 9)).unwrap();
    assert_eq!(host.log().len(), 2);
    assert_eq!(http::fetched_bytes(), host.sent_bytes());
}

#[test]
fn a_pass_in_small_steps_takes_few_requests_and_fetches_nothing_twice() {
    let (_folder, host) = hosting(&pattern(16 * MIB, 0), &[]);
    let source = open(&host.url("data")).unwrap();
    for start in (0..16 * MIB).step_by(50_000) {
        block_on(source.read_up_to(start, 50_000)).unwrap();
    }
    assert!(host.log().len() <= 16, "{} requests", host.log().len());
    assert_eq!(host.sent_bytes(), 16 * MIB);
}

#[test]
fn a_long_pass_takes_few_requests() {
    let folder = tempdir().unwrap();
    python(folder.path(), "import numpy as np; np.lib.format.open_memmap('long.npy', 'w+', 'f8', (1 << 26,))[-1] = 7");
    let host = Host::serve(folder.path(), &[]);
    ndpeek(&[&"export", &host.url("long.npy"), &"--output", &folder.path().join("out.npy")]).success();
    assert!(host.log().len() <= 48, "{} requests", host.log().len());
    assert_eq!(host.sent_bytes(), folder.path().join("long.npy").metadata().unwrap().len());
}

#[test]
fn a_chunk_takes_one_request() {
    let folder = tempdir().unwrap();
    let code = "import numpy as np, zarr
zarr.create_array('a.zarr', data=np.ones((20, 100_000)), chunks=(1, 100_000), compressors=None)";
    python(folder.path(), code);
    let host = Host::serve(folder.path(), &[]);
    ndpeek(&[&"export", &host.url("a.zarr/"), &"--output", &folder.path().join("out.npy")]).success();
    let requests = host.log().iter().filter(|request| request.target.contains("/c/")).count();
    // The few that are sampled for their size take two.
    assert!(requests <= 25, "{requests} requests");
}

#[test]
fn dropping_a_read_ends_its_download() {
    let (_folder, host) = hosting(&pattern(4 * MIB, 0), &[Slow]);
    let source = open(&host.url("data")).unwrap();
    let read = block_on(ndpeek::task::Started::new(source.read(MIB..4 * MIB)));
    eventually(|| host.log().len() == 2);
    drop(read);
    eventually(|| host.log()[1].abandoned);
}

#[test]
fn a_host_without_ranges_is_read_up_to_the_limit() {
    let (folder, host) = hosting(&[], &[NoRanges]);
    let resize = |size| File::create(folder.path().join("data")).unwrap().set_len(size).unwrap();
    resize(limits::WHOLE_BYTES + 1);
    let refusal = open(&host.url("data")).err().unwrap().to_string();
    assert!(refusal.contains("does not serve ranges") && refusal.contains("512 MiB"), "{refusal}");
    assert!(host.sent_bytes() < 64 * MIB);
    resize(limits::WHOLE_BYTES);
    assert_eq!(open(&host.url("data")).unwrap().size(), limits::WHOLE_BYTES);
}

#[test]
fn refusals_name_the_url_and_the_cause() {
    let (_folder, host) = hosting(&[], &[]);
    let refusal = ndpeek(&[&"info", &host.url("absent.npz")]).refusal();
    assert!(refusal.contains("absent.npz") && refusal.contains("404"), "{refusal}");
    assert!(ndpeek(&[&"info", &host.url("data")]).refusal().contains("empty"));
    assert!(ndpeek(&[&"info", &host.url("data").replace("://", "://me:secret@")]).refusal().contains("password"));
}

#[test]
fn pasted_pages_lead_to_their_bytes() {
    let rewritten = [
        ("huggingface.co/o/m/blob/main/a/b.npz", "huggingface.co/o/m/resolve/main/a/b.npz"),
        ("huggingface.co/gpt2/blob/main/b.pt?x=1", "huggingface.co/gpt2/resolve/main/b.pt"),
        ("hf.co/datasets/o/blob/tree/v1/x.zarr", "huggingface.co/datasets/o/blob/resolve/v1/x.zarr/"),
        ("github.com/o/r/blob/main/a b.npy?raw=true#L1", "raw.githubusercontent.com/o/r/main/a%20b.npy"),
        ("www.github.com/o/r/raw/refs/heads/main/a.npy", "raw.githubusercontent.com/o/r/refs/heads/main/a.npy"),
        ("zenodo.org/records/12/files/a.npz?download=1", "zenodo.org/api/records/12/files/a.npz/content"),
        ("zenodo.org/records/12", "zenodo.org/api/records/12/files/"),
        ("huggingface.co/o/m", "huggingface.co/o/m/resolve/main/"),
        ("hf.co/datasets/o/d/?x=1", "huggingface.co/datasets/o/d/resolve/main/"),
        ("huggingface.co/o/m/tree/main", "huggingface.co/o/m/resolve/main/"),
        ("zenodo.org/records/12?preview_file=a.npz", "zenodo.org/api/records/12/files/a.npz/content"),
    ];
    let kept = [
        "huggingface.co/api/models",
        "huggingface.co/o/m/resolve/main/blob/b.npz?download=true",
        "example.org/o/r/blob/main/a.npy?sig=%2F",
    ];
    for (pasted, bytes) in rewritten.into_iter().chain(kept.map(|url| (url, url))) {
        assert_eq!(data_address(&format!(" https://{pasted}\n")).unwrap().to_string(), format!("https://{bytes}"));
    }
    assert_eq!(data_address("https://zenodo.org/record/12/files/a%20b.npz").unwrap().name(), "a b.npz");
    for refused in ["javascript:alert(1)", "file:///data.npz", "data.npz"] {
        assert!(data_address(refused).is_err());
    }
}

fn hosting_folder(habits: &[Habit]) -> (TempDir, Host) {
    let root = tempdir().unwrap();
    fs::create_dir_all(root.path().join("bucket/my run/inner")).unwrap();
    for name in ["a & b#1?.txt", "größe%20", "c:d", "inner/deep", "../outside"] {
        fs::write(root.path().join("bucket/my run").join(name), name).unwrap();
    }
    let host = Host::serve(root.path(), habits);
    (root, host)
}

fn text_of(folder: &Folder, name: &str) -> Option<String> {
    let source = block_on(folder.open(name)).unwrap()?.source;
    Some(String::from_utf8(block_on(source.read_whole("it")).unwrap().to_vec()).unwrap())
}

#[test]
fn folders_are_listed_from_an_index_or_a_bucket() {
    for (habit, path) in
        [(Index, "my run/"), (Index, "my run"), (Bucket("/"), "my run/"), (Bucket("/bucket/"), "my run/")]
    {
        let (_root, host) = hosting_folder(&[habit]);
        let folder = open_folder(&host.url(&format!("bucket/{path}")));
        let names = |folder: &Folder| -> Vec<_> {
            block_on(folder.list())
                .unwrap()
                .into_iter()
                .map(|entry| entry.name + if entry.is_folder { "/" } else { "" })
                .collect()
        };
        assert_eq!(names(&folder), ["a & b#1?.txt", "c:d", "größe%20", "inner/"], "{habit:?}");
        assert_eq!(names(&folder.subfolder("inner")), ["deep"]);
        assert_eq!(text_of(&folder, "a & b#1?.txt").unwrap(), "a & b#1?.txt");
        assert_eq!(text_of(&folder, "inner"), None);
    }
}

#[test]
fn members_open_by_name_where_nothing_is_listed() {
    for habits in [&[][..], &[DeniesMissing]] {
        let (_root, host) = hosting_folder(habits);
        let folder = open_folder(&host.url("bucket/my run/"));
        assert!(matches!(block_on(folder.list()), Err(Error::Unsupported(_))));
        assert_eq!(text_of(&folder, "inner/deep").unwrap(), "inner/deep");
        assert_eq!([text_of(&folder, "absent"), text_of(&folder, "../outside")], [None, None]);
    }
    // Where the bucket may be listed, a denial is a real one and must not read as an absent chunk.
    let (_root, host) = hosting_folder(&[DeniesMissing, Bucket("/")]);
    assert!(block_on(open_folder(&host.url("bucket/my run/")).open("absent")).is_err());
}

fn export_costs(folder: &Path, file: &str, more: &[&str], expected: &str) -> (usize, u64) {
    assert!(folder.join(file).metadata().unwrap().len() >= 1 << 30);
    let host = Host::serve(folder, &[]);
    let url = host.url(file);
    let output = folder.join("out.npy");
    let mut arguments: Vec<&dyn AsRef<std::ffi::OsStr>> = vec![&"export", &url, &"--output", &output];
    arguments.extend(more.iter().map(|argument| argument as &dyn AsRef<std::ffi::OsStr>));
    ndpeek(&arguments).success();
    python(folder, &format!("import numpy as np; np.testing.assert_array_equal(np.load('out.npy'), {expected})"));
    (host.log().len(), host.sent_bytes())
}

#[test]
fn a_small_field_of_a_large_archive_costs_little() {
    let folder = tempdir().unwrap();
    python(folder.path(), "import large_archives; large_archives.write()");
    for file in ["large.npz", "large.zanj"] {
        let (requests, bytes) = export_costs(folder.path(), file, &["/layer500.weight"], "np.arange(300)");
        assert!(requests <= 6 && bytes <= MIB, "{file}: {requests} requests, {bytes} bytes");
    }
}

#[test]
fn a_frame_of_a_large_stack_costs_little() {
    let folder = tempdir().unwrap();
    python(
        folder.path(),
        "import numpy as np; np.lib.format.open_memmap('stack.npy', 'w+', 'f4', (4096, 256, 256))[2000] = 7",
    );
    let (_, bytes) = export_costs(folder.path(), "stack.npy", &["--slice", "2000"], "np.full((256, 256), 7)");
    assert!(bytes <= 2 * MIB, "{bytes} bytes");
}
