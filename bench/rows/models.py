"""A model of 200 arrays: its overview, and what differs from a second one. It is 300 MB at the usual size.

BENCH_MODEL may name a real .safetensors file to use in place of the made-up one. Give a new --seed with it.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from zanj import ZANJ

from bench import tab
from bench.row import Array, Input, Rng, Row, figures, weights

BLOCKS = 20


def state_dict(rng: Rng, scale: float) -> dict[str, Array]:
    width = int(560 * scale**0.5)
    shapes = {"attn.qkv": (3, 1), "attn.out": (1, 1), "mlp.in": (4, 1), "mlp.out": (1, 4)}
    state = {}
    for block in range(BLOCKS):
        for name, (rows, columns) in shapes.items():
            state[f"blocks.{block}.{name}.weight"] = weights(rng, (rows * width, columns * width))
            state[f"blocks.{block}.{name}.bias"] = weights(rng, (max(rows * width, 256),))
        state |= {f"blocks.{block}.ln{n}.weight": 1 + weights(rng, (max(width, 256),)) for n in (1, 2)}
    return state


def write_zanj(file: Path, rng: Rng, scale: float) -> None:
    """A fifth of the size, since Python takes long to deflate it."""
    ZANJ().save({"state_dict": state_dict(rng, scale / 5)}, file)


def write_pair(file: Path, rng: Rng, scale: float) -> None:
    real = os.environ.get("BENCH_MODEL")
    state = load_file(real) if real else state_dict(rng, scale)
    save_file(state, file)
    save_file({name: array * array.dtype.type(1.001) for name, array in state.items()}, tuned(file))


def tuned(file: Path) -> Path:
    return Path(f"{file}.tuned.safetensors")


def overview(file: Path) -> None:
    state = ZANJ().read(file)["state_dict"] if file.suffix == ".zanj" else load_file(file)
    for array in state.values():
        figures(array), np.linalg.norm(array), np.count_nonzero(array)


def diff(file: Path) -> None:
    after = load_file(tuned(file))
    for name, a in load_file(file).items():
        b = after[name]
        distance = np.abs(a - b)
        with np.errstate(all="ignore"):
            (a != b).sum(), distance.argmax(), (distance / np.abs(b)).max()
            np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def compare(page: tab.Tab, file: Path) -> tab.Figures:
    return tab.compare(page, file, tuned(file))


PAIR = Input("model.safetensors", write_pair)
OVERVIEW = partial(Row, python=overview, command=["info", "{file}", "--stats"], page=tab.overview)
DIFF = ["diff", "{file}", str(tuned(Path("{file}")))]
ROWS = [
    OVERVIEW(
        "overview: deflated ZANJ",
        Input("model.zanj", write_zanj),
        speedups={"command": 3, "page": 3},
        ceilings={"tree": 100},
    ),
    OVERVIEW("overview: safetensors", PAIR, speedups={"command": 3, "page": 1}),
    Row("diff: safetensors", PAIR, diff, DIFF, compare, speedups={"command": 3, "page": 1}),
]
