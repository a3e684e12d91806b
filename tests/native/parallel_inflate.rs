//! A pass over one deflated member, which the workers share, gives the figures that NumPy does.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use futures::channel::mpsc;
use futures::executor::block_on;
use ndpeek::analysis::Wanted;
use ndpeek::client::{self, Inbox, Pool, Port, Spawner};
use ndpeek::container::Member;
use ndpeek::engine::{self, Document, Engine, Host, Location};
use ndpeek::format::Input;
use ndpeek::source::{Access, FileSource, Inputs, Source, SourceRef};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{ndpeek, python};

/// Workers that each count the bytes that they read, whatever the machine's number of cores.
#[derive(Clone, Default)]
struct CountingWorkers(Arc<Mutex<Vec<Arc<AtomicU64>>>>);

struct CountingHost(Arc<AtomicU64>);

struct Counted(SourceRef, Arc<AtomicU64>);

impl Spawner for CountingWorkers {
    fn spawn(&self, inbox: Inbox) -> Box<dyn Port> {
        let (port, orders) = mpsc::unbounded();
        let count = Arc::<AtomicU64>::default();
        self.0.lock().unwrap().push(count.clone());
        let deliver = move |message| inbox.deliver(message);
        std::thread::spawn(|| block_on(engine::serve(Engine::new(CountingHost(count)), orders, deliver)));
        Box::new(port)
    }
}

#[async_trait(?Send)]
impl Host for CountingHost {
    async fn open(&self, location: &Location) -> ndpeek::Result<Input> {
        let Location::Path(path) = location else { unreachable!() };
        Ok(Input::File(Member::new("w.npz", Rc::new(Counted(FileSource::open(path)?, self.0.clone())))))
    }
}

#[async_trait(?Send)]
impl Source for Counted {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn access(&self) -> Access {
        self.0.access()
    }

    async fn read_within(&self, range: Range<u64>) -> ndpeek::Result<Bytes> {
        self.1.fetch_add(range.end - range.start, Ordering::Relaxed);
        self.0.read_within(range).await
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        self.0.clone().inputs()
    }
}

/// The share of the file that each of two workers reads in a pass, and the mean that they find.
fn scan_on_two_workers(file: &Path) -> (Vec<f64>, f64) {
    let workers = CountingWorkers::default();
    let pool = Pool::new(workers.clone(), 2);
    let subject = Document::new(Location::Path(file.to_owned())).at("/w".parse().unwrap()).into();
    let wanted = Wanted { statistics: true, ..Wanted::default() };
    let scan = block_on(client::scan(&pool, &subject, &wanted, &|_| ())).unwrap();
    let size = file.metadata().unwrap().len() as f64;
    let shares = workers.0.lock().unwrap().iter().map(|count| count.load(Ordering::Relaxed) as f64 / size).collect();
    (shares, scan.statistics.unwrap().mean().unwrap())
}

/// `make` sets `w`, of about 30 MB: enough for four segments.
fn saved(make: &str, level: u8) -> (TempDir, Value) {
    let folder = TempDir::new().unwrap();
    let code = format!(
        "import json, zipfile, numpy as np
rng = np.random.default_rng(0)
{make}
with zipfile.ZipFile('w.npz', 'w', zipfile.ZIP_DEFLATED, compresslevel={level}) as archive, archive.open('w.npy', 'w') as member:
    np.save(member, w)
print(json.dumps(dict(min=w.min().item(), max=w.max().item(), mean=w.mean(dtype='f8'), zeros=int((w == 0).sum()))))"
    );
    let expected = serde_json::from_str(&python(folder.path(), &code)).unwrap();
    (folder, expected)
}

/// Gives each worker's share of the reading.
fn agrees(make: &str, level: u8) -> Vec<f64> {
    let (folder, expected) = saved(make, level);
    let file = folder.path().join("w.npz");
    let info = ndpeek(&[&"info", &file, &"/w", &"--json"]).success();
    let stats = &serde_json::from_str::<Value>(&info).unwrap()["stats"];
    assert_eq!(["min", "max", "zeros"].map(|name| &stats[name]), ["min", "max", "zeros"].map(|name| &expected[name]));
    let (shares, mean) = scan_on_two_workers(&file);
    for mean in [mean, stats["mean"].as_f64().unwrap()] {
        assert!((mean - expected["mean"].as_f64().unwrap()).abs() < 1e-9, "{mean} {expected}");
    }
    shares
}

#[track_caller]
fn assert_shared(shares: &[f64]) {
    assert!(shares.len() == 2 && shares.iter().all(|share| (0.25..0.8).contains(share)), "{shares:?}");
}

#[test]
fn noise_whose_segments_can_be_guessed() {
    assert_shared(&agrees("w = rng.standard_normal((3, 700, 1801))", 1));
}

#[test]
fn repeats_that_keep_a_guess_wrong() {
    assert_shared(&agrees("w = rng.standard_normal((3800, 1000)); w[:, :250] = w[0, :250]", 1));
}

#[test]
fn stored_blocks_and_uneven_compression() {
    assert_shared(&agrees("w = rng.standard_normal(3_700_000)", 0));
    agrees("w = np.zeros((2000, 3000), order='F'); w[:, -100:] = rng.standard_normal((2000, 100))", 6);
}

#[test]
fn a_flipped_bit_in_any_segment_is_refused() {
    let (folder, _) = saved("w = rng.standard_normal(3_700_000)", 1);
    let file = folder.path().join("w.npz");
    let sound = std::fs::read(&file).unwrap();
    for share in [20, 4, 2] {
        let mut bytes = sound.clone();
        bytes[sound.len() - sound.len() / share] ^= 4;
        std::fs::write(&file, bytes).unwrap();
        let cause = ndpeek(&[&"info", &file, &"/w", &"--json"]).refusal();
        assert!(cause.contains("corrupt") || cause.contains("cut short"), "{cause}");
    }
}
