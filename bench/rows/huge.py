"""Arrays that need not fit in memory. At the large size: 6 GiB stored, 3 GiB deflated, and cubes of 2 GiB."""

import io
import json
import zipfile
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from bench import tab
from bench.row import Input, Rng, Row

GIB = 1 << 30
SIDE = 512


def write_frames(out: IO[bytes], rng: Rng, frames: int) -> None:
    """A stack of float32 frames, one at a time. They hold whole numbers, which deflate quickly."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f4", "fortran_order": False, "shape": (frames, SIDE, SIDE)}
    )
    out.write(header.getvalue())
    noise = rng.poisson(3, 2 * SIDE * SIDE).astype("f4")
    for start in rng.integers(0, SIDE * SIDE, frames):
        out.write(noise[start : start + SIDE * SIDE].tobytes())


def frame_count(large_bytes: int, scale: float) -> int:
    return int(large_bytes * scale / 10) // (4 * SIDE * SIDE)


def write_stored(large_bytes: int, file: Path, rng: Rng, scale: float) -> None:
    with file.open("wb") as out:
        write_frames(out, rng, frame_count(large_bytes, scale))


def write_deflated(large_bytes: int, file: Path, rng: Rng, scale: float) -> None:
    """By hand, since zanj would need the whole array in memory."""
    frames = frame_count(large_bytes, scale)
    stub = {"__muutils_format__": "numpy.ndarray:external", "$ref": "w.npy"}
    stub_facts = {"shape": [frames, SIDE, SIDE], "dtype": "float32", "n_elements": frames * SIDE * SIDE}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        meta = {"externals_info": {"w.npy": {"item_type": "npy", "path": ["w"]}}}
        archive.writestr("__zanj_meta__.json", json.dumps(meta))
        archive.writestr("__zanj__.json", json.dumps({"w": {**stub, **stub_facts}}))
        with archive.open("w.npy", "w", force_zip64=True) as out:
            write_frames(out, rng, frames)


def take_slice(axis: int, file: Path) -> None:
    array = np.load(file, mmap_mode="r") if file.suffix == ".npy" else np.load(file)["w"]
    np.save("out.npy", array[(slice(None),) * axis + (-3,)])


CUBES = {
    "stored": (Input("cube.npy", partial(write_stored, 2 * GIB)), ""),
    "deflated": (Input("cube.zanj", partial(write_deflated, 2 * GIB)), "/w"),
}
HUGE = {
    "stored": (Input("huge.npy", partial(write_stored, 6 * GIB)), ""),
    "deflated": (Input("huge.zanj", partial(write_deflated, 3 * GIB)), "/w"),
}
ROWS = [
    *(
        Row(f"bounded memory: {kind}", wanted, None, ["info", "{file}", path, "--json"], partial(tab.look_at, path))
        for kind, (wanted, path) in HUGE.items()
    ),
    *(
        Row(
            f"slice: {kind}, axis {axis}",
            wanted,
            partial(take_slice, axis),
            ["export", "{file}", path, "--slice", ":," * axis + "-3", "--output", "out.npy"],
            partial(tab.slice_again, path, axis),
            ceilings={"done": 100} if axis == 0 else {},
        )
        for kind, (wanted, path) in CUBES.items()
        for axis in range(3)
    ),
]
