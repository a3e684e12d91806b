"""Fields that xtructure has packed into a few bits each: 64 MB once unpacked, at the usual size."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.row import Input, Rng, Row, figures
from bench.tab import look_at

UNPACKED_BYTES = 64_000_000
COLUMNS = 8000
PARTS = "board.__xtructure_bitpack__"


def write_packed(bits: int, file: Path, rng: Rng, scale: float) -> None:
    """Stored, so that the time is that of unpacking and not of inflating."""
    count = int(UNPACKED_BYTES * scale) // unpacked_size(bits)
    members: dict[str, Any] = {
        f"{PARTS}.data": rng.integers(0, 256, count * bits // 8, "u1"),
        f"{PARTS}.shape": np.array([count // COLUMNS, COLUMNS], "i4"),
        f"{PARTS}.bits": np.array([bits], "u1"),
        "__xtructure_class_module__": "games",
        "__xtructure_class_name__": "State",
    }
    np.savez(file, **members)


def unpacked_size(bits: int) -> int:
    return 1 if bits <= 8 else 4


def unpack(bits: int, file: Path) -> float:
    planes = np.unpackbits(np.load(file)[f"{PARTS}.data"], bitorder="little").reshape(-1, bits)
    values = planes[:, 0].astype(f"u{unpacked_size(bits)}")
    for bit in range(1, bits):
        values |= planes[:, bit].astype(values.dtype) << bit
    return figures(values)


ROWS = [
    Row(
        f"unpacking, with statistics: {bits}-bit",
        Input(f"packed-{bits}.npz", partial(write_packed, bits)),
        partial(unpack, bits),
        ["info", "{file}", "/board", "--json"],
        partial(look_at, "/board"),
        output_bytes=UNPACKED_BYTES,
    )
    for bits in (1, 3, 12)
]
