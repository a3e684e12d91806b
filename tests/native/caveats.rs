//! What is in a file but not shown, and what is shown but not verified, is said.

use std::fs;

use crate::support::host::Host;
use crate::support::{Scratch, fixture};

/// Rewrites each CRC of a zip as zero.
const ZERO_CRCS: &str = "import re
def zero_crcs(name):
    data = bytearray(open(name, 'rb').read())
    for signature, at in [(b'PK\\x03\\x04', 14), (b'PK\\x01\\x02', 16)]:
        for found in re.finditer(signature, bytes(data)):
            data[found.start() + at:found.start() + at + 4] = bytes(4)
    open(name, 'wb').write(data)
";

#[test]
fn what_follows_the_first_object_is_named_and_compared() {
    let scratch = Scratch::with(
        "import pickle, safetensors.numpy
first = {'w': np.arange(3)}
writers = {
    'npy': lambda file, value: np.save(file, value['w']),
    'pkl': lambda file, value: pickle.dump(value, file),
    'safetensors': lambda file, value: file.write(safetensors.numpy.save(value)),
}
for ending, write in writers.items():
    for name, more in [('one', []), ('a', [1]), ('same', [1]), ('b', [2])]:
        with open(f'{name}.{ending}', 'wb') as file:
            for value in [first] + [{'w': np.array([number])} for number in more]:
                write(file, value)",
    );
    for (ending, path, words) in
        [("npy", "", "a second array"), ("pkl", "/w", "a second pickle"), ("safetensors", "/w", "more data")]
    {
        let [one, a, same, b] = ["one", "a", "same", "b"].map(|name| format!("{name}.{ending}"));
        for options in [&[][..], &["--json"], &["--stats"]] {
            assert!(scratch.ndpeek(&[&["info", &a, path], options].concat()).success().contains(words));
            assert!(!scratch.ndpeek(&[&["info", &one, path], options].concat()).success().contains("not shown"));
        }
        assert!(scratch.ndpeek(&["export", &a, path, "-o", "out.csv"]).stderr.contains(words));
        assert_eq!(fs::read_to_string(scratch.path("out.csv")).unwrap(), "0\n1\n2\n");
        scratch.ndpeek(&["diff", &a, &same]).success();
        for other in [&one, &b] {
            let ran = scratch.ndpeek(&["diff", &a, other]);
            assert_eq!((ran.code, ran.stdout.contains("rest of the file")), (Some(1), true), "{ran:?}");
        }
    }
    assert_eq!(scratch.ndpeek(&["info", "."]).success().matches("more follows").count(), 9);
}

#[test]
fn zips_laid_end_to_end_are_a_list() {
    let scratch = Scratch::with(
        "import io
def zipped(cells):
    file = io.BytesIO()
    np.savez(file, w=np.full(cells, cells))
    return file.getvalue()
open('all.distcp', 'wb').write(zipped(2) + zipped(100_000) + zipped(3))
open('cut.distcp', 'wb').write(zipped(2) + zipped(3)[:100])",
    );
    assert!(scratch.ndpeek(&["info", "all.distcp"]).success().contains("3 zips"));
    for (path, cells) in [("/0/w", 2), ("/1/w", 100_000), ("/2/w", 3)] {
        scratch.ndpeek(&["export", "all.distcp", path, "-o", "w.npy"]).success();
        let lines = scratch.ndpeek(&["info", "all.distcp", path, "--python"]).success();
        scratch.python(&format!("{lines}\nassert value.tolist() == np.load('w.npy').tolist() == [{cells}] * {cells}"));
    }
    assert!(scratch.ndpeek(&["info", "cut.distcp"]).success().contains("not shown (100 B more)"));
}

#[test]
fn only_pytorch_may_leave_out_its_checksums() {
    let scratch = Scratch::with(&format!("{ZERO_CRCS}np.savez('z.npz', a=[1], b=[2])\nzero_crcs('z.npz')"));
    assert!(scratch.ndpeek(&["export", "z.npz", "/a", "-o", "a.npy"]).refusal().contains("checksum"));

    fs::copy(fixture("checkpoints/dtypes.pt"), scratch.path("z.pt")).unwrap();
    assert!(!scratch.ndpeek(&["info", "z.pt", "/float32"]).success().contains("unverified"));
    scratch.python(&format!("{ZERO_CRCS}zero_crcs('z.pt')"));
    for arguments in [&["/float32"][..], &["/float32", "--json"], &["--stats"]] {
        assert!(scratch.ndpeek(&[&["info", "z.pt"], arguments].concat()).success().contains("unverified"));
    }
}

#[test]
fn a_slice_of_a_remote_member_says_that_it_is_unverified() {
    let scratch = Scratch::with("np.savez('big.npz', w=np.zeros((1000, 1000)))");
    let url = format!("{}/big.npz", Host::serve(&scratch.path(""), &[]).origin);
    let is_unverified = |file: &str, slice: &str| {
        let ran = scratch.ndpeek(&["export", file, "/w", "--slice", slice, "-o", "out.npy"]);
        assert_eq!(ran.code, Some(0), "{ran:?}");
        ran.stderr.contains("unverified")
    };
    assert!(is_unverified(&url, "3"));
    assert!(!is_unverified(&url, ":"));
    assert!(!is_unverified("big.npz", "3"));
}
