//! NumPy's files, pickles and checkpoints: those too large to keep as fixtures, damaged ones, and the limits.

use std::path::Path;

use ndpeek::format::numpy::Descr;

use crate::support::cases::{field, number, parse};
use crate::support::{Ran, Scratch, fixture, ndpeek, python};

const IMPORTS: &str = "import pickle, struct, zipfile, scipy.sparse as sp
rng = np.random.default_rng(0)
def npy(name, header, data=b''):
    open(name, 'wb').write(b'\\x93NUMPY\\2\\0' + struct.pack('<I', len(header)) + header.encode() + data)
def safetensors(name, header, data):
    open(name, 'wb').write(struct.pack('<Q', len(json.dumps(header))) + json.dumps(header).encode() + data)
";

fn written(code: &str) -> Scratch {
    Scratch::with(&format!("{IMPORTS}{code}"))
}

fn info(folder: &Scratch, name: &str, path: &str) -> Ran {
    ndpeek(&[&"info", &folder.path(name), &path, &"--json"])
}

#[track_caller]
fn assert_refused(ran: Ran, cause: &str) {
    let message = ran.refusal();
    assert!(message.contains(cause), "{message}");
}

/// Holds each slice of each file against the same slice of `dense.npy`.
fn assert_slices_agree(folder: &Scratch, files: &[&str], path: &str, slices: &[&str]) {
    let mut checks = "dense = np.load('dense.npy')\n".to_owned();
    for file in files {
        for (number, slice) in slices.iter().enumerate() {
            let name = format!("{file}-{number}.npy");
            ndpeek(&[&"export", &folder.path(file), &path, &"--slice", slice, &"--output", &folder.path(&name)])
                .success();
            checks += &format!("assert np.array_equal(np.load('{name}'), dense[{slice}]), '{name}'\n");
        }
    }
    folder.python(&checks);
}

#[test]
fn printed_dtypes_mean_what_their_descr_does() {
    let code = "import numpy as np
for spec in ['>f4', 'U5', 'S2', '?', 'c8', 'M8[15m]', 'm8', [('a', '?'), ('é\\'\"', '>i2', (2, 3)), (('T', 'n'), [('x', 'S1')])],
        np.dtype([('a', 'u1'), ('b', 'f8', 2), ('c', [('d', 'i2')])], align=True), (np.record, [('a', 'i8')])]:
    print(np.dtype(spec), np.lib.format.dtype_to_descr(np.dtype(spec)), np.dtype(spec).itemsize, sep='\\t')";
    for line in python(Path::new("."), code).lines() {
        let [printed, descr, size] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let printed: Descr = printed.parse().unwrap();
        assert_eq!(printed, descr.parse().unwrap(), "{line}");
        assert_eq!(printed.dtype.size().to_string(), size, "{line}");
    }
}

#[test]
fn sparse_matrices_of_several_bands_read_as_scipy_reads_them() {
    let folder = written(
        "at = rng.integers(0, (900, 700), (400_000, 2)).T
coo = sp.coo_array((rng.integers(1, 99, 400_000).astype('i2'), at), shape=(900, 700))
np.save('dense.npy', coo.toarray())
for name, matrix in dict(coo=coo, csr=coo.tocsr(), csc=coo.tocsc(), bsr=coo.tobsr((3, 2)), dia=coo.todia()).items():
    sp.save_npz(name, matrix, compressed=name == 'csr')",
    );
    let files = ["coo.npz", "csr.npz", "csc.npz", "bsr.npz", "dia.npz"];
    assert_slices_agree(&folder, &files, "", &[":,:", "250:700,301:340"]);
}

#[test]
fn sparse_statistics_follow_the_entries_and_not_the_shape() {
    let folder =
        written("sp.save_npz('vast', sp.coo_array(([2.5, -1.0], ([7, 10**9 - 1], [3, 5])), shape=(10**9, 10**9)))");
    let found = parse(&info(&folder, "vast.npz", "").success());
    let figure = |name| field(field(&found, "stats").unwrap(), name).and_then(number);
    assert_eq!((figure("min"), figure("max")), (Some(-1.0), Some(2.5)));
}

#[test]
fn sparse_indices_that_lie_are_refused() {
    let folder = written(
        "good = dict(format=b'csr', shape=(2, 3), data=[1.0, 2.0], indices=[0, 2], indptr=[0, 1, 2])
for name, fault in dict(outside={'indices': [0, 3]}, negative={'indices': [-1, 0]}, falling={'indptr': [0, 2, 1]},
        past={'indptr': [0, 1, 3]}, rows={'shape': (5, 3)}).items():
    np.savez(name, **good | fault)",
    );
    for name in ["outside.npz", "negative.npz", "falling.npz", "past.npz", "rows.npz"] {
        assert_refused(info(&folder, name, ""), "not valid as a sparse array");
    }
}

#[test]
fn long_arrays_in_pickles_are_read_by_range_in_every_protocol() {
    let folder = written(
        "dense = rng.normal(size=(300, 400))
np.save('dense.npy', dense)
for protocol in range(6):
    pickle.dump({'before': dense + 1, 'w': dense, 'after': 1}, open(f'{protocol}.pkl', 'wb'), protocol)",
    );
    let files = ["0.pkl", "1.pkl", "2.pkl", "3.pkl", "4.pkl", "5.pkl"];
    assert_slices_agree(&folder, &files, "/w", &[":,:", "290:,::7"]);
}

#[test]
fn python_2_pickles_hold_text_and_cells_in_one_kind_of_string() {
    let folder = written(
        r#"open('old.pkl', 'wb').write(b"(dp1\nS'it\\'s'\np2\ncnumpy.core.multiarray\n_reconstruct\np3\n(cnumpy\nndarray\np4\n"
    b"(I0\ntS'b'\ntRp5\n(I1\n(L2L\ntcnumpy\ndtype\np6\n(S'u1'\nI0\nI1\ntRp7\n(I3\nS'|'\nNNNI-1\nI-1\nI0\ntbI00\nS'\\xff\\n'\ntbs.")
np.save('dense.npy', pickle.load(open('old.pkl', 'rb'), encoding='latin1')["it's"])"#,
    );
    assert_slices_agree(&folder, &["old.pkl"], "/it's", &[":"]);
}

#[test]
fn cycles_and_shared_objects_stay_references() {
    let folder = written(
        "loop = {'n': 1}; loop['self'] = loop
doubled, key = [1], (1,)
for _ in range(200): doubled = [doubled, doubled]
for _ in range(20): key = (key, key)
box = np.empty((), object); box[()] = box
pickle.dump({'loop': loop, 'doubled': doubled, 'box': box, key: 0}, open('knots.pkl', 'wb'))",
    );
    assert!(info(&folder, "knots.pkl", "/loop/self/self/n").success().contains("\"value\":1"));
    assert!(info(&folder, "knots.pkl", &format!("/doubled{}/0", "/1".repeat(200))).success().contains("\"value\":1"));
    let tree = ndpeek(&[&"info", &folder.path("knots.pkl")]).success();
    assert!(tree.lines().count() < 500, "{tree}");
}

#[test]
fn masks_of_records_and_of_objects_are_kept() {
    let folder = written(
        "records = np.ma.array(np.zeros(3, 'i2,f8'), mask=[(0, 1), (0, 0), (1, 1)])
pickle.dump([records, np.ma.array(['a', 1], object, mask=[0, 1])], open('a.pkl', 'wb'))",
    );
    for (path, mask) in [("/0/mask/f1", "[true,false,true]"), ("/1/mask", "[false,true]")] {
        let output = format!("{}.npy", path.len());
        folder.ndpeek(&["export", "a.pkl", path, "--output", &output]).success();
        assert_eq!(
            folder.python(&format!("print(json.dumps(np.load('{output}').tolist()))")).replace([' ', '\n'], ""),
            mask
        );
    }
}

#[test]
fn no_part_of_a_pickle_is_dropped_in_silence() {
    let folder = written(
        "class Length(float): pass
class Config(dict): pass
length, config = Length(2.5), Config(a=1)
length.unit, config.a = 'm', 2
for protocol in (0, 4):
    open(f'{protocol}.pkl', 'wb').write(pickle.dumps([length, config], protocol) + pickle.dumps(None))",
    );
    for name in ["0.pkl", "4.pkl"] {
        for (path, part) in [("/0", "2.5"), ("/1/a", ":1"), ("/1/.a", ":2"), ("", "not shown (4 B more)")] {
            assert!(info(&folder, name, path).success().contains(part), "{name} {path}");
        }
    }
}

#[test]
fn a_call_in_a_pickle_is_shown_and_not_made() {
    let folder = written("open('call.pkl', 'wb').write(b'cos\\nmkdir\\n(V' + os.getcwd().encode() + b'/made\\ntR.')");
    assert!(info(&folder, "call.pkl", "/args/0").success().contains("/made"));
    assert!(!folder.path("made").exists());
}

#[test]
fn a_pickle_counts_towards_the_limit_only_without_its_arrays() {
    let folder = written(
        "for name, opcode in dict(text=b'X', bytes=b'B').items():
    with open(name + '.pkl', 'wb') as file:
        file.write(b'\\x80\\4(' + opcode + struct.pack('<I', 2**29 + 1)); file.seek(2**29 + 1, 1); file.write(b'K\\7t.')
open('cut.pkl', 'wb').write(pickle.dumps(list(range(99)))[:-9])",
    );
    assert_refused(info(&folder, "text.pkl", "/1"), "512 MiB");
    assert!(info(&folder, "bytes.pkl", "/1").success().contains("\"value\":7"));
    assert_refused(info(&folder, "cut.pkl", ""), "cut short");
}

#[test]
fn headers_are_held_to_the_limits() {
    let folder = written(
        "header = lambda descr, shape: f\"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\"
for axes in (64, 65): npy(f'axes-{axes}.npy', header('\"u1\"', (1,) * axes), b'7')
for depth in (249, 250): npy(f'depth-{depth}.npy', header('[(\"a\", ' * depth + '\"u1\"' + ')]' * depth, (1,)), b'7')
open('full.safetensors', 'wb').write(struct.pack('<Q', 10**8) + b'{}'.ljust(10**8))
npy('vast.npy', header('\"f8\"', (2**40, 2**40)))
for name in ('long.npy', 'long.safetensors'):
    open(name, 'wb').write(b'\\x93NUMPY\\2\\0' * name.endswith('y') + struct.pack('<Q', 10**8 + 1) + b'{\"')",
    );
    info(&folder, "axes-64.npy", "").success();
    assert_refused(info(&folder, "axes-65.npy", ""), "64 axes");
    info(&folder, "depth-249.npy", "").success();
    assert_refused(info(&folder, "depth-250.npy", ""), "500 levels");
    assert_refused(info(&folder, "vast.npy", ""), "cut short");
    info(&folder, "full.safetensors", "").success();
    assert_refused(info(&folder, "long.npy", ""), "100 MB");
    assert_refused(info(&folder, "long.safetensors", ""), "100 MB");
}

#[test]
fn an_npz_zipped_again_in_a_folder_keeps_its_keys() {
    let folder = written(
        "np.save('a', [1]); again = zipfile.ZipFile('again.npz', 'w')
again.mkdir('run'); again.write('a.npy', 'run/a.npy'); again.writestr('__MACOSX/run/._a.npy', 'x'); again.close()",
    );
    assert!(info(&folder, "again.npz", "").success().contains("\"keys\":[\"a\"]"));
}

#[test]
fn a_bad_tensor_spoils_no_other() {
    let folder = written(
        "entry = lambda start, end, dtype='U8', cells=2: dict(dtype=dtype, shape=[cells], data_offsets=[start, end])
safetensors('bad.safetensors', dict(good=entry(0, 2), size=entry(2, 5), one=entry(5, 7), other=entry(6, 8),
    packed=entry(8, 9, 'F4'), cut=entry(9, 11)), bytes(10))",
    );
    info(&folder, "bad.safetensors", "/good").success();
    for (path, cause) in [("/size", "data_offsets"), ("/one", "overlap"), ("/packed", "F4"), ("/cut", "cut short")] {
        assert_refused(info(&folder, "bad.safetensors", path), cause);
    }
}

#[test]
fn a_missing_storage_or_shard_is_an_error() {
    let views = fixture("checkpoints/views.pt");
    let sharded = fixture("checkpoints/sharded");
    let folder = written(&format!(
        "import shutil, os
with zipfile.ZipFile({views:?}) as whole, zipfile.ZipFile('holed.pt', 'w') as holed:
    for name in whole.namelist():
        if not name.endswith('/data/0'): holed.writestr(name, whole.read(name))
shutil.copytree({sharded:?}, 'sharded')
os.remove('sharded/' + json.load(open('sharded/model.safetensors.index.json'))['weight_map']['0.weight'])"
    ));
    assert_refused(info(&folder, "holed.pt", "/base"), "the storage data/0 is missing");
    info(&folder, "holed.pt", "/channels_last").success();
    assert_refused(info(&folder, "sharded", "/0.weight"), "safetensors is missing");
    info(&folder, "sharded/model.safetensors.index.json", "/4.weight").success();
}
