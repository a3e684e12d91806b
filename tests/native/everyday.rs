//! Files as people really handle them. Each reads like the clean one, or gets a message that names the cause.

use std::fs;

use crate::json::{at, open};
use crate::support::{Scratch, fixture, ndpeek};

/// One of each kind of file, with a field that has statistics.
const FILES: [(&str, &str); 7] = [
    ("numpy/header-v1.npy", ""),
    ("numpy/layouts.npz", "/fortran_3d"),
    ("numpy/protocol-5.pkl", "/numbers/1"),
    ("checkpoints/training.pt", "/model/0.weight"),
    ("checkpoints/dtypes.safetensors", "/uint8"),
    ("json/muutils-arrays.json", "/array_b64_meta"),
    ("zarr/dtypes.zarr.zip", "/bool"),
];

/// What `info` says, short of how it is stored.
fn shown(file: &std::path::Path, path: &str) -> String {
    let info = ndpeek(&[&"info", &file, &path, &"--json"]).success();
    info.split("\"metadata\"").next().unwrap().trim_end_matches([',', '}', '\n']).to_owned()
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], cause: &str) {
    let message = open(name, bytes).err().expect("it was read").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_file_may_be_renamed_gzipped_or_put_in_a_zip() {
    for (name, path) in FILES {
        let folder = Scratch::with(&format!(
            "import gzip, zipfile
clean = open({:?}, 'rb').read()
open('download (1)', 'wb').write(clean); open('A.DAT.GZ', 'wb').write(gzip.compress(clean))
with zipfile.ZipFile('a.zip', 'w', zipfile.ZIP_DEFLATED) as archive: archive.writestr('inner', clean)",
            fixture(name)
        ));
        for (copy, before) in [("download (1)", ""), ("A.DAT.GZ", ""), ("a.zip", "/inner")] {
            assert_eq!(shown(&folder.path(copy), &format!("{before}{path}")), shown(&fixture(name), path), "{copy}");
        }
    }
}

#[test]
fn a_half_finished_download_is_cut_short() {
    for (name, path) in FILES {
        let whole = fs::read(fixture(name)).unwrap();
        let half = open(name, &whole[..whole.len() / 2]).and_then(|root| at(&root, path));
        assert!(half.err().unwrap().to_string().contains("cut short"), "{name}");
        assert_refused(name, &vec![0; whole.len()], "unfinished download");
    }
    assert_refused("a.json", b"[1, 2, \0\0\0", "unfinished download");
}

#[test]
fn half_a_zip_is_not_taken_for_an_archive_inside_it() {
    let folder = Scratch::with(
        "import zipfile
np.savez('inner.npz', a=1)
with zipfile.ZipFile('whole.zip', 'w') as archive:
    archive.write('inner.npz'); archive.writestr('b', bytes(9000)); archive.comment = b'PK\\5\\6 is a signature'",
    );
    let whole = fs::read(folder.path("whole.zip")).unwrap();
    at(&open("whole.zip", &whole[..]).unwrap(), "/inner.npz/a").unwrap();
    assert_refused("half.zip", &whole[..5000], "incomplete download");
}

#[test]
fn an_archive_may_be_zipped_again_by_any_system() {
    let cases = [("zanj/nested-externals.zanj", "/rows/0/big"), FILES[3], FILES[6]];
    for (name, path) in cases {
        let folder = Scratch::with(&format!(
            "import zipfile
clean = zipfile.ZipFile({:?})
for name, (slash, others) in dict(
    mac=('/', ['top/', 'top/.DS_Store', '__MACOSX/top/._a']), explorer=('/', ['top/desktop.ini']),
    powershell=('\\\\', []), mixed=('\\\\', ['top/']),
).items():
    with zipfile.ZipFile(name, 'w') as archive:
        for other in others: archive.writestr(other, '')
        for member in clean.namelist(): archive.writestr(f'top/{{member}}'.replace('/', slash), clean.read(member))",
            fixture(name)
        ));
        for copy in ["mac", "explorer", "powershell", "mixed"] {
            assert_eq!(shown(&folder.path(copy), path), shown(&fixture(name), path), "{name} from {copy}");
        }
    }
}

#[test]
fn names_in_code_page_437_are_decoded() {
    let folder = Scratch::with(
        "np.savez('a.npz', grXXe=7)
open('b.npz', 'wb').write(open('a.npz', 'rb').read().replace(b'grXXe', 'größe'.encode('cp437')))",
    );
    assert!(shown(&folder.path("b.npz"), "/größe").contains("\"max\":7"));
}

#[test]
fn a_checkpoint_may_be_saved_without_checksums() {
    let clean = fixture(FILES[3].0);
    let folder = Scratch::with(&format!(
        "import re
open('a.pt', 'wb').write(re.sub(b'(?s)(PK\\1\\2.{{12}})....', lambda found: found[1] + bytes(4), open({clean:?}, 'rb').read()))"
    ));
    let unchecked = shown(&folder.path("a.pt"), FILES[3].1);
    assert!(
        unchecked.strip_prefix(&shown(&clean, FILES[3].1)).is_some_and(|note| note.contains("unverified")),
        "{unchecked}"
    );
}

#[test]
fn text_in_another_encoding_is_read_or_named() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (name, text) in [("a.json", "{\"é\": 7}"), ("a.yaml", "a: 1\r\né: 7\r\n"), ("a.txt", "a: 1\r\né: 7\r\n")] {
        at(&open(name, utf16(&format!("\u{feff}{text}"))).unwrap(), "/é").unwrap();
    }
    for name in ["a.json", "a.jsonl", "a.yaml"] {
        assert_refused(name, &utf16("[1]\r\n"), "UTF-16 without a byte order mark");
        assert_refused(name, b"\xFF\xFE\0\x007\0\0\0", "UTF-32");
    }
    assert_refused("a.yaml", b"a: 1\nb: caf\xE9\n", "line 2: not valid UTF-8");
    assert_refused("a.json", b"{'a': True}", "single quote");
}

#[test]
fn what_a_server_said_in_place_of_the_file_is_shown() {
    assert_refused("a.npz", b"404: Not Found", "download the file again");
    assert_refused("a.pt", b"Access to this model is restricted.\n", "\"Access to this model is restricted.\"");
}

#[test]
fn data_that_holds_another_format_s_signature_is_read() {
    for text in ["MATLAB version: 7", "GGUF: true", "PAR1: 3"] {
        assert_eq!(open("a.yaml", text).unwrap().outline().len, Some(1));
    }
    let folder = Scratch::with("cells = np.zeros(40, 'S16'); cells[8] = b'mustar\\00000'; np.save('a.npy', cells)");
    assert!(shown(&folder.path("a.npy"), "").contains("\"shape\":[40]"));
    assert_refused("a.h5", &[&[1; 512][..], b"\x89HDF\r\n\x1a\n"].concat(), "HDF5");
    assert_refused("a.pt", b"L119547037146038801333356L\n.M\xe9\x03.", "legacy torch");
}
