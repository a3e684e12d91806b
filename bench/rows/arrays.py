"""Statistics and a picture for one array, in each dtype and layout. Each is 64 MiB at the usual size."""

from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np
from scipy import sparse

from bench.row import Array, Input, Rng, Row, figures, weights
from bench.tab import look_at

BYTES = 64 << 20
COLUMNS = 4000
DTYPES = ["float32", "float64", "float16", "bfloat16", "int8", "uint8", "int16", "int32", "int64", "uint64", "bool"]
RECORD = np.dtype([("id", "i8"), ("x", "f4"), ("flag", "u1")])


def values(rng: Rng, dtype: np.dtype[np.generic], scale: float) -> Array:
    noise = weights(rng, (int(BYTES * scale) // COLUMNS // dtype.itemsize, COLUMNS))
    if dtype.kind in "iu":
        noise = np.abs(noise) * min(5.0 * np.iinfo(dtype.name).max, 1e12)
    return (noise > 0 if dtype.kind == "b" else noise).astype(dtype)


def write_plain(dtype: str, order: str, file: Path, rng: Rng, scale: float) -> None:
    array = values(rng, np.dtype(dtype), scale)
    np.save(file, np.asfortranarray(array) if order == "F" else array)


def write_records(file: Path, rng: Rng, scale: float) -> None:
    records = np.zeros(int(BYTES * scale) // RECORD.itemsize, RECORD)
    records["x"] = weights(rng, records.shape)
    np.save(file, records)


def write_sparse(file: Path, rng: Rng, scale: float) -> None:
    rows, stored = int(BYTES * scale) // 8 // 40, 40
    columns = np.sort(rng.integers(0, COLUMNS * 5 // stored, (rows, stored)) * stored + np.arange(stored)).ravel()
    parts = (weights(rng, columns.shape), columns.astype("i4"), np.arange(rows + 1, dtype="i4") * stored)
    sparse.save_npz(file, sparse.csr_array(parts, (rows, COLUMNS * 5)), compressed=False)


def plain(file: Path) -> float:
    array = np.load(file)
    # NumPy's sums of half floats overflow or stall, so a user has to widen them.
    if array.dtype.kind in "fV" and array.itemsize == 2:
        array = (array.view(ml_dtypes.bfloat16) if array.dtype.kind == "V" else array).astype("f4")
    return figures(array)


def one_field(file: Path) -> float:
    return figures(np.load(file)["x"])


def sparse_figures(file: Path) -> float:
    matrix = sparse.load_npz(file)
    matrix.min(), matrix.max(), matrix.power(2).sum(), np.isnan(matrix.data).sum(), np.isinf(matrix.data).sum()
    return float(matrix.sum() / np.prod(matrix.shape))


CASES = [
    *((dtype, Input(f"{dtype}.npy", partial(write_plain, dtype, "C")), plain, "") for dtype in DTYPES),
    ("big-endian", Input("big-endian.npy", partial(write_plain, ">f4", "C")), plain, ""),
    ("Fortran order", Input("fortran.npy", partial(write_plain, "f4", "F")), plain, ""),
    ("a field of records", Input("records.npy", write_records), one_field, "/x"),
    ("sparse", Input("sparse.npz", write_sparse), sparse_figures, ""),
]
ROWS = [
    Row(
        f"statistics: {name}",
        wanted,
        python,
        ["info", "{file}", path, "--json", "--all"],
        partial(look_at, path),
        speedups={"command": 3, "page": 1},
    )
    for name, wanted, python, path in CASES
]
