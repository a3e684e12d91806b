"""Zarr stores: 107 MB once decoded at the usual size, and 1 GiB at the large one."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.codecs import BloscCodec

from bench import tab
from bench.row import Input, Rng, Row, figures, weights

LAYOUTS: dict[str, dict[str, Any]] = {
    "zstd": {"chunks": (4, 256, 256)},
    "blosc": {"chunks": (4, 256, 256), "compressors": BloscCodec(cname="lz4", shuffle="shuffle")},
    "sharded": {"chunks": (4, 128, 128), "shards": (16, 512, 512)},
}


def write_store(layout: str, folder: Path, rng: Rng, scale: float) -> None:
    data = weights(rng, (int(102.4 * scale), 512, 512)).round(4)
    zarr.create_array(str(folder), data=data, **LAYOUTS[layout])


def statistics(folder: Path) -> float:
    return figures(np.asarray(zarr.open_array(folder, mode="r")[:]))


def take_slice(folder: Path) -> None:
    np.save("out.npy", zarr.open_array(folder, mode="r")[5])


INFO, SLICE = ["info", "{file}", "--json"], ["export", "{file}", "--slice", "5", "--output", "out.npy"]
STORES = {layout: Input(f"{layout}.zarr", partial(write_store, layout)) for layout in LAYOUTS}
ROWS = [
    Row(f"Zarr {work}: {layout}", store, python, command, page, speedups={"command": 2, "page": 1})
    for layout, store in STORES.items()
    for work, python, command, page in (
        ("statistics", statistics, INFO, partial(tab.look_at, "")),
        ("slice", take_slice, SLICE, tab.first_picture),
    )
]
