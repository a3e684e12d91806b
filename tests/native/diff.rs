//! `ndpeek diff`

use serde_json::{Value, json};

use crate::support::cases::cases;
use crate::support::{Ran, Scratch, fixture, ndpeek};

struct Files(Scratch);

impl Files {
    fn written(code: &str) -> Self {
        Self(Scratch::with(&format!("import pickle, scipy.sparse as sp\nrng = np.random.default_rng(0)\n{code}")))
    }

    fn run(&self, a: &str, b: &str, options: &[&str]) -> Ran {
        self.0.ndpeek(&[&["diff", a, b], options].concat())
    }

    #[track_caller]
    fn changes(&self, a: &str, b: &str, options: &[&str]) -> Vec<Value> {
        let ran = self.run(a, b, &[options, &["--json"]].concat());
        let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
        let changes = report["changes"].as_array().unwrap().clone();
        assert_eq!(ran.code, Some(i32::from(!changes.is_empty())), "{ran:?}");
        changes
    }

    /// Sorted, each like `changed /a/b`.
    #[track_caller]
    fn summary(&self, a: &str, b: &str, options: &[&str]) -> Vec<String> {
        let line =
            |change: &Value| format!("{} {}", change["change"].as_str().unwrap(), change["path"].as_str().unwrap());
        let mut lines: Vec<String> = self.changes(a, b, options).iter().map(line).collect();
        lines.sort();
        lines
    }
}

#[test]
fn every_sound_fixture_equals_itself() {
    for case in
        cases().iter().filter(|case| ["numpy/", "checkpoints/", "zanj/"].iter().any(|name| case.name.starts_with(name)))
    {
        assert_eq!(ndpeek(&[&"diff", &case.file, &case.file]).success(), "No differences\n", "{}", case.name);
    }
}

#[test]
fn format_layout_byte_order_and_key_order_are_not_differences() {
    ndpeek(&[&"diff", &fixture("checkpoints/dtypes.pt"), &fixture("checkpoints/dtypes.safetensors")]).success();
    let files = Files::written(
        "w, fields = rng.normal(size=(300, 70, 3)), [('a', 'u1'), ('b', 'f8')]
w[5, 6, 1] = np.nan
np.savez('a', w=w, n=np.arange(5), zero=0.0, records=np.ones(3, fields))
np.savez_compressed('b', zero=-0.0, n=np.arange(5).astype('>i8'), w=np.asfortranarray(w),
    records=np.ones(3, np.dtype(fields[::-1], align=True)))",
    );
    assert!(files.changes("a.npz", "b.npz", &[]).is_empty());
}

#[test]
fn differences_are_reported_at_the_deepest_path() {
    let files = Files::written(
        "a = dict(cfg=dict(lr=0.1, n=1, old=dict(x=1), on=True), rows=[dict(k=1, v='a'), dict(k=2, v='b')], big=2**70,
    dtype=np.ones(2, 'f4'), shape=np.ones(2), kind=[1], ids=np.int64([2**60]), text=np.array(['a', 'b']), nan=float('nan'))
b = dict(cfg=dict(new=[1], lr=0.2, n=1.0, on=1), rows=[dict(k=1, v='a'), dict(k=2, v='c'), dict(k=3)], big=2**70 + 1,
    dtype=np.ones(2), shape=np.ones((2, 1)), kind={'0': 1}, ids=np.int64([2**60 + 1]), text=np.array(['a', 'c']), nan=a['nan'])
pickle.dump(a, open('a.pkl', 'wb')); pickle.dump(b, open('b.pkl', 'wb'))",
    );
    let changed = ["big", "cfg/lr", "cfg/n", "cfg/on", "dtype", "ids", "kind", "rows/1/v", "shape", "text"];
    let mut wanted = vec!["added /cfg/new".to_owned(), "added /rows/2".to_owned()];
    wanted.extend(changed.map(|path| format!("changed /{path}")));
    wanted.push("removed /cfg/old".to_owned());
    assert_eq!(files.summary("a.pkl", "b.pkl", &[]), wanted);
    let rate = json!({"path": "/cfg/lr", "change": "changed", "before": 0.1, "after": 0.2});
    assert_eq!(files.changes("a.pkl", "b.pkl", &["/cfg/lr"]), [rate]);
    assert_eq!(files.changes("a.pkl", "b.pkl", &["/ids"])[0]["max_abs"], 1.0);
    assert_eq!(files.summary("a.pkl", "a.pkl", &["/rows/0", "/rows/1"]), ["changed /rows/0/k", "changed /rows/0/v"]);
}

#[test]
fn figures_and_tolerances_agree_with_numpy() {
    let files = Files::written(
        "a = {name: (rng.normal(size=shape) * 50).astype(dtype) for name, dtype, shape in
    [('large', 'f4', (1500, 1001)), ('half', 'f2', (999,)), ('int', 'i4', (70, 90)), ('wave', 'c16', (50,)), ('holed', 'f8', (9000,))]}
b = {name: np.asfortranarray(x + rng.normal(size=x.shape) * (rng.random(x.shape) < 0.3)).astype(x.dtype) for name, x in a.items()}
a['holed'][[1, 2, 3]], b['holed'][[2, 3, 5000]] = [np.nan, np.nan, np.inf], [np.nan, np.inf, -np.inf]
np.savez('a', **a); np.savez('b', **b)",
    );
    for (rtol, atol) in [("0", "0"), ("0.01", "0.3")] {
        let changes = files.changes("a.npz", "b.npz", &["--rtol", rtol, "--atol", atol]);
        assert_eq!((changes.len(), &changes[0]["path"]), (5, &json!("/holed")));
        let check = format!(
            "import numpy as np
for change in {}:
    a, b = (np.load(name)[change['path'][1:]].astype('c16') for name in ('a.npz', 'b.npz'))
    differs, finite = ~np.isclose(a, b, {rtol}, {atol}, True), np.isfinite(a) & np.isfinite(b)
    gap = np.where(differs & finite, abs(a - b), 0)
    relative = np.where(finite & (b != 0), gap / abs(b), 0)
    cosine = np.vdot(a[finite], b[finite]).real / np.linalg.norm(a[finite]) / np.linalg.norm(b[finite])
    assert (change['differing'], change['unmeasured']) == (differs.sum(), (differs & ~finite).sum()), change
    found = [change['max_abs'], gap[*change['max_abs_at']], change['max_rel'], relative[*change['max_rel_at']], change['cosine']]
    assert np.allclose(found, [gap.max(), gap.max(), relative.max(), relative.max(), cosine], 1e-11, 0), change",
            json!(changes)
        );
        files.0.python(&check);
    }
    assert_eq!(files.summary("a.npz", "b.npz", &["--atol", "99"]), ["changed /holed"]);
    files.run("a.npz", "b.npz", &["--atol", "-1"]).refusal();
}

#[test]
fn sparse_matrices_are_compared_by_their_entries() {
    let files = Files::written(
        "a = sp.random_array((3000, 2000), density=0.05, rng=rng).tolil()
sp.save_npz('csr', a.tocsr()); sp.save_npz('csc', a.tocsc()); np.save('dense', a.toarray())
a[2900, 17] += 4
sp.save_npz('other', a.tocsc())
for name, value in dict(vast=1.0, vaster=3.0).items(): sp.save_npz(name, sp.coo_array(([value], ([7], [9])), shape=(10**9, 10**9)))",
    );
    assert!(files.changes("csr.npz", "csc.npz", &[]).is_empty());
    for (a, b, at) in [
        ("csr.npz", "other.npz", [2900, 17]),
        ("other.npz", "dense.npy", [2900, 17]),
        ("vast.npz", "vaster.npz", [7, 9]),
    ] {
        let change = &files.changes(a, b, &[])[0];
        assert_eq!((&change["differing"], &change["max_abs_at"]), (&json!(1), &json!(at)));
    }
}

#[test]
fn an_unreadable_field_is_never_equal() {
    let files = Files::written(
        "np.savez('good', small=np.arange(9), large=np.zeros(2_000_000))
bytes = bytearray(open('good.npz', 'rb').read())
bytes[200] ^= 1; bytes[9_000_000] ^= 1
open('bad.npz', 'wb').write(bytes)",
    );
    let changes = files.changes("bad.npz", "bad.npz", &[]);
    assert_eq!(changes.len(), 2);
    assert!(changes.iter().all(|change| change["error"].as_str().unwrap().contains("checksum")), "{changes:?}");
    assert!(files.run("good.npz", "absent.npz", &[]).refusal().contains("absent.npz"));
}

#[test]
fn cycles_and_shared_objects_end_and_are_still_compared() {
    let files = Files::written(
        "for name, value in dict(a=1, b=2).items():
    shared = {'n': value}; shared['self'] = shared
    doubled = [1]
    for _ in range(100): doubled = [doubled, doubled]
    pickle.dump({'one': shared, 'two': shared, 'doubled': doubled}, open(name + '.pkl', 'wb'))",
    );
    assert_eq!(files.summary("a.pkl", "b.pkl", &[]), ["changed /one/n", "changed /two/n"]);
}

#[test]
fn long_tables_are_summed_up_for_people_and_files_are_compared_by_their_bytes() {
    let files = Files::written(
        "import os
for name, rows in dict(a=500, b=502).items():
    os.mkdir(name); open(name + '/same.bin', 'wb').write(b'\\0\\1'); open(name + '/other.bin', 'wb').write(b'\\0' + name.encode())
    open(name + '/log.jsonl', 'w').writelines(json.dumps(dict(step=n, loss=n * rows)) + '\\n' for n in range(rows))",
    );
    let text = files.run("a", "b", &[]).stdout;
    assert!(text.contains("499 rows changed, 2 rows added; in loss") && text.ends_with("502 differences\n"), "{text}");
    assert!(text.contains("/other.bin") && !text.contains("/same.bin") && text.lines().count() < 30, "{text}");
    assert_eq!(files.changes("a", "b", &[]).len(), 502);
}
