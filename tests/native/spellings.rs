//! The cases in `fixtures/reported`, in their other forms.

use crate::support::Scratch;
use crate::support::cases::{field, number, parse};

#[test]
fn every_type_code_of_numpy_is_read() {
    let scratch = Scratch::with(
        "import io
os.mkdir('coded'); os.mkdir('usual')
for number, code in enumerate([*'?bBhHiIlLqQefdFD', '>d', '>H', 'float', 'double', 'intc', 'complex']):
    values = np.arange(4).astype(code)
    np.save(f'usual/{number}.npy', values)
    with open(f'coded/{number}.npy', 'wb') as file:
        np.lib.format.write_array_header_1_0(file, {'descr': code, 'fortran_order': False, 'shape': (4,)})
        file.write(values.tobytes())",
    );
    scratch.ndpeek(&["diff", "coded", "usual"]).success();
}

#[test]
fn a_pickle_with_changed_line_ends_is_refused_in_any_protocol() {
    let scratch = Scratch::with(
        r"import pickle
values = ['text', ['a\nb', 10, 1.5], {'w': np.full(3, 10)}]
for number, (value, protocol) in enumerate([(values[0], 0), *((value, n) for value in values[1:] for n in range(6))]):
    open(f'{number}.pkl', 'wb').write(pickle.dumps(value, protocol).replace(b'\n', b'\r\n'))
open('own.pkl', 'wb').write(b'Vtext\r\np0\n.')",
    );
    for number in 0..13 {
        let refusal = scratch.ndpeek(&["info", &format!("{number}.pkl")]).refusal();
        assert!(refusal.contains("CRLF"), "{refusal}");
    }
    // Python 2 wrote a CR as it was.
    assert!(scratch.ndpeek(&["info", "own.pkl", "--json"]).success().contains(r#""text\r""#));
}

#[test]
fn a_list_of_words_is_text_whatever_it_begins_with() {
    let scratch = Scratch::with(
        r#"os.mkdir('model')
for number, first in enumerate(['[PAD]', '"', '-', '?', ':', '{', 'note:']):
    open(f'model/{number}.vocab', 'w').write(first + '\nthe\n...\n##ing\n')"#,
    );
    let tree = scratch.ndpeek(&["info", "model"]).success();
    assert_eq!(tree.matches(r#"\nthe\n...\n##ing\n""#).count(), 7, "{tree}");
}

#[test]
fn json_values_in_a_row_are_rows_however_they_are_laid_out() {
    let scratch = Scratch::with(
        r"rows = [{'step': step, 'note': 'a\nb'} for step in range(3)]
open('rows.jsonl', 'w').write(''.join(json.dumps(row) + '\n' for row in rows))
for name, indent, between in [('joined.json', None, ''), ('pretty.jsonl', 2, '\n'), ('log', 4, '\r\n\r\n')]:
    open(name, 'w').write(between.join(json.dumps(row, indent=indent) for row in rows))
open('broken.json', 'w').write(open('pretty.jsonl').read().replace(': 2', ': two'))",
    );
    for name in ["joined.json", "pretty.jsonl", "log"] {
        scratch.ndpeek(&["diff", name, "rows.jsonl"]).success();
        let lines = scratch.ndpeek(&["info", name, "--python"]).success();
        scratch.python(&format!("{lines}\nassert value == [json.loads(line) for line in open('rows.jsonl')]"));
    }
    assert!(scratch.ndpeek(&["info", "broken.json"]).refusal().contains("line 10"));
}

#[test]
fn a_small_spread_about_a_long_integer_keeps_its_deviation() {
    let scratch = Scratch::with(
        "import zarr
steps = np.arange(100)
many = np.random.default_rng(0).integers(0, 1000, 3_000_000)
gaps = np.where(steps % 7 == 0, np.timedelta64('NaT', 'ns'), (1_700_000_000_000_000_000 + steps).astype('m8[ns]'))
cases = {
    'signed': (1_700_000_000_000_000_000 + steps, steps),
    'negative': (-2**63 + steps, steps),
    'unsigned': (np.uint64(2**64 - 100) + steps.astype('u8'), steps),
    'many': (2**62 + np.sort(many), many),
    'durations': (gaps, steps[steps % 7 != 0]),
    'floats': (2.0**53 + 2 * np.sort(many), 2 * many),
}
for name, (values, _) in cases.items():
    np.save(name, values)
zarr.create_array('filled', shape=8, chunks=4, dtype='i8', fill_value=2**62 + 1)[:4] = 2**62 + 3
json.dump({f'{name}.npy': offsets.std() for name, (_, offsets) in cases.items()} | {'filled': 1}, open('std.json', 'w'))",
    );
    let wanted: serde_json::Map<_, _> =
        serde_json::from_slice(&std::fs::read(scratch.path("std.json")).unwrap()).unwrap();
    for (name, wanted) in wanted {
        let info = parse(&scratch.ndpeek(&["info", &name, "--json"]).success());
        let found = number(field(field(&info, "stats").unwrap(), "std").unwrap()).unwrap();
        assert!((found / wanted.as_f64().unwrap() - 1.0).abs() < 1e-9, "{name}: {found}, not {wanted}");
    }
}
