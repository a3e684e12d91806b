//! Generated Python, where the library that reads a file needs more than its usual call.

use crate::support::{Scratch, python_with_torch};

const WARNING: &str = "# This unpickles the file";

#[test]
fn lines_that_unpickle_say_so() {
    let scratch = Scratch::with(
        "import pickle
pickle.dump({'a': 1}, open('p.pkl', 'wb'))
objects = np.array([None, 'x'])
np.save('objects.npy', objects)
np.savez('both.npz', objects=objects, plain=[1])",
    );
    let says_so = |file, path| scratch.ndpeek(&["info", file, path, "--python"]).success().contains(WARNING);
    assert!(says_so("p.pkl", "/a") && says_so("objects.npy", "") && says_so("both.npz", "/objects"));
    assert!(!says_so("both.npz", "/plain"));
}

#[test]
fn tensors_load_in_any_protocol_and_with_any_step() {
    let scratch = Scratch::with("");
    let make = "import json, os, pickle, numpy as np, torch, safetensors.torch
w = torch.arange(60.).reshape(3, 4, 5)
";
    let save = "for protocol in range(2, 6):
    torch.save({'w': w}, f'{protocol}.pt', pickle_protocol=protocol)
safetensors.torch.save_file({'w': w.bfloat16()}, 'w.safetensors')
os.mkdir('sharded')
torch.save({'w': w}, 'sharded/1.bin', pickle_protocol=4)
json.dump({'weight_map': {'w': '1.bin'}}, open('sharded/pytorch_model.bin.index.json', 'w'))";
    python_with_torch(&scratch.path(""), &format!("{make}{save}"));
    let mut script = make.to_owned();
    for file in ["2.pt", "3.pt", "4.pt", "5.pt", "w.safetensors", "sharded"] {
        for slice in ["1:", "::-1", "1, ::-2, 3:0:-1", "..., ::-3", "0:0:-1, 2:1:-1"] {
            let lines = scratch.ndpeek(&["info", file, "/w", "--python", "--slice", slice]).success();
            assert_eq!(lines.contains(WARNING), file != "w.safetensors");
            script += &format!("{lines}\nassert np.array_equal(value.float(), w.numpy()[{slice}]), '{file} {slice}'\n");
        }
    }
    python_with_torch(&scratch.path(""), &script);
}

#[test]
fn a_large_zarr_array_takes_a_negative_step() {
    let scratch = Scratch::with(
        "import zarr
zarr.create_array('z', shape=(100_000, 100_000), chunks=(10, 10), dtype='i4')[0, :9] = np.arange(9)",
    );
    let lines = scratch.ndpeek(&["info", "z", "--python", "--slice", "1::-1, 8:1:-3"]).success();
    scratch.python(&format!("{lines}\nassert value.tolist() == [[0, 0, 0], [8, 5, 2]]"));
}
