"""Reads against the grain of the storage, each beside the same read along it."""

import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import zarr

from bench.row import Input, Rng, Row, figures, weights


def write_grids(folder: Path, rng: Rng, scale: float) -> None:
    data = weights(rng, (int(2000 * scale), 8000)).round(4)
    for name, chunks in {"rows": (20, 8000), "rows-again": (20, 8000), "columns": (len(data), 20)}.items():
        zarr.create_array(str(folder / name), data=data, chunks=chunks)


def write_columns(folder: Path, rng: Rng, scale: float) -> None:
    data = weights(rng, (8000, int(8000 * scale))).round(4)
    zarr.create_array(str(folder), data=data, chunks=(8000, 50))


def write_bzip2(file: Path, rng: Rng, scale: float) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_BZIP2) as archive, archive.open("x.npy", "w") as member:
        np.save(member, weights(rng, (int(4096 * scale), 4096)).round(2))


def write_many(file: Path, rng: Rng, scale: float) -> None:
    np.savez_compressed(file, allow_pickle=False, **{f"a{n}": weights(rng, (8,)) for n in range(int(40_000 * scale))})


def compare(other: str, folder: Path) -> None:
    np.array_equal(zarr.open_array(folder / "rows", mode="r")[:], zarr.open_array(folder / other, mode="r")[:])


def export_columns(step: int, folder: Path) -> None:
    np.save("out.npy", zarr.open_array(folder, mode="r")[::step])


def export_member(step: int, file: Path) -> None:
    np.save("out.npy", np.load(file)["x"][::step])


def overview(file: Path) -> None:
    for array in np.load(file).values():
        figures(array)


def export(path: str, step: int) -> list[str]:
    return ["export", "{file}", path, "--slice", f"::{step}", "--output", "out.npy"]


GRIDS = Input("grids", write_grids)
COLUMNS = Input("columns.zarr", write_columns)
BZIP2 = Input("bzip2.npz", write_bzip2)
ROWS = [
    *(
        Row(f"Zarr diff: {name}", GRIDS, partial(compare, other), ["diff", "{file}/rows", f"{{file}}/{other}"])
        for name, other in (("equal chunks", "rows-again"), ("crossed chunks", "columns"))
    ),
    *(
        Row(f"Zarr in columns: export ::{step}", COLUMNS, partial(export_columns, step), export("", step))
        for step in (1, 2)
    ),
    *(
        Row(f"bzip2 member: export ::{step}", BZIP2, partial(export_member, step), export("/x", step))
        for step in (1, -1)
    ),
    Row("Overview: 40,000 deflated arrays", Input("many.npz", write_many), overview, ["info", "{file}", "--stats"]),
]
