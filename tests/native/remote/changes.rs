//! Files that are replaced, deleted or locked away while they are open.

use std::fs::{self, File};
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use futures::executor::block_on;
use futures::future::{join, try_join_all};
use ndpeek::Error;
use ndpeek::source::JobScope;
use ndpeek::task::Started;

use super::{MIB, hosting, hosting_folder, open, open_folder, pattern, text_of};
use crate::support::host::Habit::{self, *};
use crate::support::host::Host;
use crate::support::{Scratch, eventually};

const KINDS_OF_HOST: [&[Habit]; 6] =
    [&[], &[NoValidators], &[HiddenHeaders], &[NoRanges], &[NoRanges, NoValidators], &[StoredGzipped]];

fn replace(file: &Path, bytes: &[u8]) {
    fs::write(file, bytes).unwrap();
    File::open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[test]
fn a_check_asks_the_host_and_names_the_cause() {
    for (habits, size) in KINDS_OF_HOST.into_iter().flat_map(|habits| [0, 300, MIB + 5].map(|size| (habits, size))) {
        let (folder, host) = hosting(&pattern(size, 0), habits);
        let source = open(&host.url("data")).unwrap();
        let check_with = |habit: &[Habit]| {
            host.set_habits(&[habits, habit].concat());
            block_on(source.check_unchanged())
        };
        assert_eq!(check_with(&[Expired]), Err(Error::Expired));
        assert_eq!(check_with(&[Vanished]), Err(Error::Deleted));
        assert!(check_with(&[DeniesAll]).unwrap_err().to_string().contains("now answers 403"));
        assert_eq!(check_with(&[]), Ok(()), "{habits:?}, {size}");
        for replacement in [pattern(size.max(1), 1), pattern(size + 1, 0), pattern(size / 2, 0)] {
            replace(&folder.path().join("data"), &replacement);
            if size > 0 || !replacement.is_empty() {
                assert_eq!(check_with(&[]), Err(Error::Changed), "{habits:?}, {size} to {}", replacement.len());
            }
        }
    }
}

#[test]
fn checks_share_a_request_but_never_one_sent_before_them() {
    let (_folder, host) = hosting(b"small", &[]);
    let source = open(&host.url("data")).unwrap();
    block_on(source.read_whole("it")).unwrap();
    assert_eq!(host.log().len(), 1);
    block_on(try_join_all((0..50).map(|_| source.check_unchanged()))).unwrap();
    assert!(host.log().len() <= 3, "{} requests", host.log().len());

    let sent = host.sent_bytes();
    let early = block_on(Started::new(source.check_unchanged()));
    eventually(|| host.sent_bytes() > sent);
    host.set_habits(&[Vanished]);
    assert_eq!(block_on(join(source.check_unchanged(), early.finish())), (Err(Error::Deleted), Ok(())));
}

#[test]
fn an_absence_is_believed_only_by_the_job_that_met_it() {
    let (_root, host) = hosting_folder(&[Vanished]);
    let folder = open_folder(&host.url("bucket/my run/"));
    let job = Rc::<JobScope>::default();
    let asks_twice = async { Ok([folder.contains("c:d").await?, folder.contains("c:d").await?]) };
    assert_eq!(block_on(job.run(asks_twice)), Ok([false, false]));
    assert_eq!(host.log().len(), 1);
    host.set_habits(&[Expired]);
    assert_eq!(block_on(folder.open("c:d")).err().unwrap().cause(), &Error::Expired);
    host.set_habits(&[]);
    assert_eq!(text_of(&folder, "c:d").unwrap(), "c:d");
}

#[test]
fn a_replaced_file_is_never_mixed_with_the_old() {
    for habits in [&[][..], &[NoValidators], &[HiddenHeaders]] {
        // A file that only grew keeps its old bytes.
        for replacement in [pattern(MIB, 1), pattern(2 * MIB, 0), pattern(MIB / 4, 0)] {
            let (folder, host) = hosting(&pattern(MIB, 0), habits);
            let source = open(&host.url("data")).unwrap();
            replace(&folder.path().join("data"), &replacement);
            let read = block_on(Rc::<JobScope>::default().run(source.read(MIB / 2..MIB / 2 + 9)));
            assert_eq!(read, Err(Error::Changed), "{habits:?}, {}", replacement.len());
        }
    }
}

/// The two files differ in one early cell and one late one, which no sample would find.
#[test]
fn an_export_is_of_one_version_whenever_the_file_is_replaced() {
    let scratch = Scratch::with(
        "cells = np.zeros(1_500_000); np.save('old.npy', cells); cells[[150_001, 1_400_001]] = 1; np.save('new.npy', cells)",
    );
    for slice in [":", "100000:1450000"] {
        let export = |from: &str| {
            let ran = scratch.ndpeek(&["export", from, "--slice", slice, "--output", "out.npy"]);
            if ran.code == Some(0) { Ok(fs::read(scratch.path("out.npy")).unwrap()) } else { Err(ran.refusal()) }
        };
        let versions = [export("old.npy"), export("new.npy")];
        let host = Host::serve(&scratch.path(""), &[NoValidators]);
        assert!(export(&host.url("old.npy")) == versions[0]);
        let size = scratch.path("old.npy").metadata().unwrap().len();
        assert!(host.sent_bytes() <= 2 * size + MIB, "{} bytes", host.sent_bytes());

        let mut refusals = 0;
        for moment in 1..host.log().len() {
            let host = Host::serve(&scratch.path(""), &[NoValidators]);
            let [served, next] = ["served.npy", "next.npy"].map(|name| scratch.path(name));
            fs::copy(scratch.path("old.npy"), &served).unwrap();
            fs::copy(scratch.path("new.npy"), &next).unwrap();
            host.after_requests(moment, move |_| fs::rename(next, served).unwrap());
            match export(&host.url("served.npy")) {
                Err(refusal) => {
                    assert!(refusal.contains("changed"), "{refusal}");
                    refusals += 1;
                }
                exported => assert!(versions.contains(&exported), "a mix after {moment} requests"),
            }
        }
        assert!(refusals > 0);
    }
}
