//! A pass over one deflated member, which the workers share, gives the figures that NumPy does.

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{ndpeek, python};

/// `make` sets `w`, of about 30 MB: enough for four legs.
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

fn agrees(make: &str, level: u8) {
    let (folder, expected) = saved(make, level);
    let info = ndpeek(&[&"info", &folder.path().join("w.npz"), &"/w", &"--json"]).success();
    let stats = &serde_json::from_str::<Value>(&info).unwrap()["stats"];
    assert_eq!(["min", "max", "zeros"].map(|name| &stats[name]), ["min", "max", "zeros"].map(|name| &expected[name]));
    assert!((stats["mean"].as_f64().unwrap() - expected["mean"].as_f64().unwrap()).abs() < 1e-9, "{stats} {expected}");
}

#[test]
fn noise_whose_legs_can_be_guessed() {
    agrees("w = rng.standard_normal((3, 700, 1801))", 1);
}

#[test]
fn repeats_that_keep_a_guess_wrong() {
    agrees("w = rng.standard_normal((3800, 1000)); w[:, :250] = w[0, :250]", 1);
}

#[test]
fn stored_blocks_and_uneven_compression() {
    agrees("w = rng.standard_normal(3_700_000)", 0);
    agrees("w = np.zeros((2000, 3000), order='F'); w[:, -100:] = rng.standard_normal((2000, 100))", 6);
}

#[test]
fn a_flipped_bit_in_any_leg_is_refused() {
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
