//! `ndpeek export`, with its inputs written and its outputs read by the real Python libraries.

use std::fs;

use futures::executor::block_on;
use ndpeek::analysis::table::{Query, Sort};
use ndpeek::client::Pool;
use ndpeek::engine::jobs::Export;
use ndpeek::engine::{Document, Location};
use ndpeek::export::{Colours, Format, Sink};
use ndpeek::model::FieldPath;

use crate::support::Scratch;

#[test]
fn a_slice_is_numpys_slice_in_every_format() {
    let scratch = Scratch::with(
        "a = np.arange(210, dtype='f4').reshape(5, 6, 7) / 7
np.savez_compressed('in.npz', c=a, fortran=np.asfortranarray(a.astype('>f4')))",
    );
    for (key, slice) in [("c", "3, :, 1:5"), ("fortran", "::-2, -1"), ("c", "..., 2"), ("fortran", "-1")] {
        for format in ["npy", "npz", "zanj", "csv", "json", "jsonl"] {
            scratch
                .ndpeek(&["export", "in.npz", &format!("/{key}"), "--slice", slice, "-o", &format!("out.{format}")])
                .success();
        }
        scratch.python(&format!(
            "wanted = np.load('in.npz')['{key}'][{slice}]
for found in (np.load('out.npy'), np.load('out.npz')['{key}'], ZANJ().read('out.zanj')['{key}']):
    assert found.dtype == 'f4' and np.array_equal(found, wanted)
assert np.array_equal(np.loadtxt('out.csv', 'f4', delimiter=','), wanted)
assert json.load(open('out.json')) == [json.loads(line) for line in open('out.jsonl')] == wanted.tolist()"
        ));
    }
}

#[test]
fn an_array_of_many_runs_keeps_its_order() {
    let scratch = Scratch::with("np.save('in.npy', np.arange(1_500_000, dtype='u4').reshape(3, 500, 1000).T)");
    scratch.ndpeek(&["export", "in.npy", "-o", "whole.zanj"]).success();
    scratch.ndpeek(&["export", "in.npy", "--slice", "::-1, 1:", "-o", "part.npy"]).success();
    scratch.python(
        "a = np.load('in.npy')
assert np.array_equal(ZANJ().read('whole.zanj')['data'], a) and np.array_equal(np.load('part.npy'), a[::-1, 1:])",
    );
}

#[test]
fn json_keeps_every_digit_and_every_shape() {
    let scratch = Scratch::with(
        "np.savez('in.npz', big=np.array([2**64 - 1], 'u8'), odd=np.array([np.nan, -np.inf, -0.0, 1e22]),
    none=np.zeros((2, 0, 3)), one=np.float32(0.1), rows=np.array([(1, [2, 3])], [('a\"', '>i2'), ('b', 'u1', 2)]))",
    );
    scratch.ndpeek(&["export", "in.npz", "-o", "out.JSON"]).success();
    assert_eq!(
        scratch.python("print(json.dumps(json.load(open('out.JSON'))))").trim(),
        r#"{"big": [18446744073709551615], "odd": [NaN, -Infinity, -0.0, 1e+22], "none": [[], []], "one": 0.10000000149011612, "rows": [{"a\"": 1, "b": [2, 3]}]}"#
    );
}

#[test]
fn a_table_becomes_csv_whose_text_is_no_formula() {
    let scratch = Scratch::with(
        r#"rows = [{'=name': '=1+1', 'x': -1.5}, {'=name': ' @a;+b', 'late': {'k': [1]}}, {'=name': 'a,"b"\nc', 'x': None}]
open('in.jsonl', 'w').writelines(json.dumps(row) + '\n' for row in rows)"#,
    );
    scratch.ndpeek(&["export", "in.jsonl", "-o", "out.csv"]).success();
    scratch.ndpeek(&["export", "in.jsonl", "--slice", "::-2", "-o", "out.jsonl"]).success();
    scratch.python(
        r#"import csv
wanted = [["'=name", 'x', 'late'], ["'=1+1", '-1.5', ''], ["' @a;+b", '', '{"k": [1]}'], ['a,"b"\nc', '', '']]
assert list(csv.reader(open('out.csv', newline=''))) == wanted
assert open('out.jsonl').readlines() == open('in.jsonl').readlines()[::-2]"#,
    );
}

#[test]
fn sorted_rows_that_are_too_large_to_hold_at_once_keep_their_order() {
    let scratch = Scratch::with(
        "open('in.jsonl', 'w').writelines('{\"n\": %d%s}\\n' % (n * 3 % 5, ' ' * (17 << 20)) for n in range(5))",
    );
    let job = Export {
        subject: Document::new(Location::Path(scratch.path("in.jsonl"))).at(FieldPath::default()).into(),
        query: Some(Query { sort: Some(Sort { column: "n".into(), descending: true }), ..Query::default() }),
        format: Format::Csv,
        colours: Colours::default(),
    };
    let pool = Pool::of_threads();
    let mut csv = Vec::new();
    block_on(pool.run_on(0, &job, async |bytes| csv.write(bytes).await)).unwrap();
    assert_eq!(csv, b"n\n4\n3\n2\n1\n0\n");
}

#[test]
fn records_and_groups_of_columns_get_a_header() {
    let scratch = Scratch::with(
        "np.save('records.npy', np.array([(1, ([2, 3], '-x'))], [('id', '>i2'), ('at', [('xy', 'f4', 2), ('s', 'U2')])]))
np.savez('columns.npz', step=[1, 2], text=['', 'b'])
np.save('blank.npy', ['a', '', 'c'])",
    );
    for (input, wanted) in [
        ("records.npy", "id,at.xy[0],at.xy[1],at.s\n1,2.0,3.0,'-x\n"),
        ("columns.npz", "step,text\n1,\n2,b\n"),
        ("blank.npy", "a\n\"\"\nc\n"),
    ] {
        scratch.ndpeek(&["export", input, "-o", "out.csv"]).success();
        assert_eq!(fs::read_to_string(scratch.path("out.csv")).unwrap(), wanted);
    }
}

#[test]
fn a_table_becomes_an_npz_of_its_columns() {
    let scratch = Scratch::with(
        "json.dump({'log': [{'step': 1, 'split': 'a'}, {'step': 2, 'split': 'bc'}], 'lr': 0.5}, open('in.json', 'w'))",
    );
    scratch.ndpeek(&["export", "in.json", "-o", "out.npz"]).success();
    let found = scratch.python("print({key: array.tolist() for key, array in np.load('out.npz').items()})");
    assert_eq!(found.trim(), "{'log/step': [1, 2], 'log/split': ['a', 'bc'], 'lr': 0.5}");
}

#[test]
fn a_zanj_is_laid_out_as_zanj_lays_it_out() {
    let scratch = Scratch::with(
        "rows = [{'step': i, 'grid': np.full((16, 16) if i < 2 else 2, i)} for i in range(256)]
ZANJ().save({'small': np.arange(255), 'large': np.ones((2, 128), 'f4'), 'short': [1] * 255, 'rows': rows}, 'in.zanj')",
    );
    scratch.ndpeek(&["export", "in.zanj", "-o", "out.zanj"]).success();
    scratch.python(
        "import zipfile
theirs, ours = zipfile.ZipFile('in.zanj'), zipfile.ZipFile('out.zanj')
assert sorted(ours.namelist()) == sorted(theirs.namelist()) and ours.testzip() is None
for name in ('__zanj__.json', '__zanj_meta__.json'):
    assert json.loads(ours.read(name)).keys() == json.loads(theirs.read(name)).keys()
assert json.loads(ours.read('__zanj__.json')) == json.loads(theirs.read('__zanj__.json'))
info = [json.loads(archive.read('__zanj_meta__.json'))['externals_info'] for archive in (ours, theirs)]
assert info[0] == info[1]
assert ZANJ().read('out.zanj')['rows'][1]['grid'].sum() == 256",
    );
}

#[test]
fn members_neither_clash_nor_lead_out_of_a_folder() {
    let scratch = Scratch::with(
        "import pickle
keys = ['a/b', '../up', '/rooted', 'C:/drive', '..\\\\back', 'nul\\0']
pickle.dump({'a': {'b': np.full(300, 9)}} | {key: np.full(300, i) for i, key in enumerate(keys)}, open('in.pkl', 'wb'))",
    );
    scratch.ndpeek(&["export", "in.pkl", "-o", "out.zanj"]).success();
    scratch.ndpeek(&["export", "in.pkl", "-o", "out.npz"]).success();
    scratch.python(
        "import pickle, zipfile
assert repr(ZANJ().read('out.zanj')) == repr(pickle.load(open('in.pkl', 'rb')))
assert sorted(array[0] for array in np.load('out.npz').values()) == [0, 1, 2, 3, 4, 5, 9]
for name in zipfile.ZipFile('out.zanj').namelist() + zipfile.ZipFile('out.npz').namelist():
    assert '..' not in name.split('/') and '\\\\' not in name and not name.startswith(('/', 'C:')), name",
    );
}

#[test]
fn tied_arrays_are_copied_but_cycles_and_nested_aliases_stay_references() {
    let scratch = Scratch::with(
        "import pickle
tied, cycle, bomb = np.arange(300), {}, ['x']
cycle['me'] = cycle
for _ in range(60): bomb = [bomb, bomb]
pickle.dump({'a': tied, 'b': tied, 'cycle': cycle, 'bomb': bomb}, open('in.pkl', 'wb'))",
    );
    scratch.ndpeek(&["export", "in.pkl", "-o", "out.zanj"]).success();
    scratch.python(
        "found = ZANJ().read('out.zanj')
assert found['a'].tolist() == found['b'].tolist() == list(range(300))
assert found['cycle'] == {'me': {'$ref': '#/cycle'}} and found['bomb'][1] == {'$ref': '#/bomb/0'}",
    );
    assert!(scratch.ndpeek(&["export", "in.pkl", "/cycle", "-o", "out.npz"]).refusal().contains("/cycle/me"));
}

#[test]
fn a_png_has_a_pixel_for_each_cell() {
    let scratch = Scratch::with(
        "rgb = np.random.default_rng(0).integers(0, 256, (5, 7, 3), 'u1')
np.savez('in.npz', heat=[[0, 0.5], [1, np.nan]], rgb=rgb, first=rgb.transpose(2, 0, 1)[None] / 255, long=np.arange(70_000.))",
    );
    for key in ["heat", "rgb", "first", "long"] {
        scratch.ndpeek(&["export", "in.npz", &format!("/{key}"), "-o", &format!("{key}.png")]).success();
    }
    scratch.python(
        "from PIL import Image
pixels = lambda name: np.array(Image.open(name).convert('RGB'))
assert pixels('heat.png')[:, 0].tolist() == [[68, 1, 84], [253, 231, 37]], 'the ends of viridis'
assert pixels('heat.png')[1, 1].tolist() == [255, 0, 255], 'the mark for NaN'
assert np.array_equal(pixels('rgb.png'), np.load('in.npz')['rgb']) and np.array_equal(pixels('first.png'), pixels('rgb.png'))
assert pixels('long.png').shape == (1, 70_000, 3)",
    );
    scratch.python("np.save('longer.npy', np.zeros((2, 1_000_001), 'u1'))");
    assert!(scratch.ndpeek(&["export", "longer.npy", "-o", "x.png"]).refusal().contains("1,000,000 a side"));
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_folder_as_it_was() {
    let scratch = Scratch::with(
        "np.savez('in.npz', cube=np.zeros((2, 2, 2)), objects=np.array([1, 'a'], object), spoiled=np.full(600_000, 7.0))
data = bytearray(open('in.npz', 'rb').read())
data[len(data) // 2] ^= 1
open('in.npz', 'wb').write(data)
open('old.npy', 'w').write('precious')
os.symlink('in.npz', 'link.npz')
os.mkdir('folder'); np.save('folder/a.npy', 1)",
    );
    let before = scratch.contents();
    for (arguments, cause) in [
        (&["in.npz", "/spoiled", "-o", "old.npy"][..], "/spoiled: bad checksum"),
        (&["in.npz", "/spoiled", "--slice", "::2", "-o", "new.csv"], "checksum"),
        (&["in.npz", "-o", "new.zanj"], "/spoiled: bad checksum"),
        (&["in.npz", "/objects", "-o", "new.npy"], "without a pickle"),
        (&["in.npz", "/cube", "-o", "new.csv"], "take a slice"),
        (&["in.npz", "/cube", "-o", "new.png"], "take a slice"),
        (&["in.npz", "/cube", "--slice", "2", "-o", "new.npy"], "outside an axis of length 2"),
        (&["in.npz", "-o", "new.npy"], "not an array"),
        (&["in.npz", "-o", "new.xlsx"], "must be one of .npy"),
        (&["in.npz", "/cube", "-o", "./in.npz"], "would replace an input"),
        (&["link.npz", "/cube", "-o", "in.npz"], "would replace an input"),
        (&["folder", "/a.npy", "-o", "folder/a.npy"], "would replace an input"),
        (&["in.npz", "/cube", "-o", "nowhere/new.npy"], "nowhere/new.npy"),
    ] {
        let refusal = scratch.ndpeek(&[&["export"], arguments].concat()).refusal();
        assert!(refusal.contains(cause), "{arguments:?}: {refusal}");
        assert!(scratch.contents() == before, "{arguments:?} changed the folder");
    }
}

#[test]
fn generated_python_takes_the_slice_and_keeps_hostile_names_as_text() {
    let scratch =
        Scratch::with(r#"json.dump({'"]; exit(3) #\n': [[1, 2, 3], [4, 5, 6]]}, open('it\'s "in".json', 'w'))"#);
    let arguments = ["info", "it's \"in\".json", "/\"]; exit(3) #\n", "--python", "--slice", "::-1, 1"];
    let script = scratch.ndpeek(&arguments).success();
    assert_eq!(scratch.python(&format!("{script}print(value.tolist())")), "[5, 2]\n");
}

#[test]
fn a_folder_can_be_exported_into_itself() {
    let scratch = Scratch::with("np.save('a.npy', [1, 2])");
    scratch.ndpeek(&["export", ".", "-o", "all.json"]).success();
    assert_eq!(scratch.python("print(json.load(open('all.json')))"), "{'a.npy': [1, 2]}\n");
}

#[test]
fn a_zanj_deflates_only_what_shrinks() {
    let scratch =
        Scratch::with("np.savez('in.npz', noise=np.random.default_rng(0).normal(size=400_000), flat=np.ones(400_000))");
    scratch.ndpeek(&["export", "in.npz", "-o", "out.zanj"]).success();
    scratch.python(
        "import zipfile
assert [zipfile.ZipFile('out.zanj').getinfo(name).compress_type for name in ('noise.npy', 'flat.npy')] == [0, 8]
assert all(np.array_equal(array, np.load('in.npz')[key]) for key, array in ZANJ().read('out.zanj').items())",
    );
}

#[test]
fn a_broken_row_is_refused_in_every_format() {
    let scratch = Scratch::with(
        r#"for name, row in [('cut', '{"loss": 0.'), ('bare', '7')]:
    open(f'{name}.jsonl', 'w').write('{"loss": 0.5}\n' * 20 + row + '\n{"loss": 0.25}\n')"#,
    );
    for file in ["cut.jsonl", "bare.jsonl"] {
        for (path, output) in [("", "o.csv"), ("", "o.npz"), ("/loss", "o.npy"), ("/loss", "o.png"), ("/loss", "o.csv")]
        {
            let refusal = scratch.ndpeek(&["export", file, path, "-o", output]).refusal();
            assert!(refusal.contains("row 20"), "{refusal}");
        }
        scratch.ndpeek(&["export", file, "/loss", "--slice", ":20", "-o", "sound.npy"]).success();
        scratch.python("assert np.load('sound.npy').tolist() == [0.5] * 20");
    }
}
