"""Expressions on a matrix of the size of GPT-2's embedding. NumPy works in the matrix's own float32."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np

from bench import tab
from bench.row import Array, Input, Rng, Row, weights


def write_embedding(file: Path, rng: Rng, scale: float) -> None:
    np.savez(file, w=weights(rng, (int(50257 * scale), 768)))


def nearest(w: Array) -> object:
    return np.argsort(w @ w[17] / np.linalg.norm(w, axis=1))[-100:]


def pca(w: Array) -> object:
    centred = w - w.mean(0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]


def standardised(w: Array) -> object:
    return np.abs((w - w.mean(0)) / w.std(0)).max(1)


def with_numpy(work: Callable[[Array], object], file: Path) -> None:
    work(np.load(file)["w"])


EMBEDDING = Input("embedding.npz", write_embedding)
CASES: list[tuple[str, str, Callable[[Array], object], dict[str, float]]] = [
    ("singular values", "svdvals(x)", np.linalg.svdvals, {"command": 2, "page": 1}),
    ("nearest rows", "cosine(x, x[17])", nearest, {}),
    ("PCA", "pca(x, 2)", pca, {}),
    ("largest z-score of each row", "abs((x - x.mean(0)) / x.std(0)).max(1)", standardised, {}),
]
ROWS = [
    Row(
        f"matrix: {name}",
        EMBEDDING,
        partial(with_numpy, work),
        ["export", "{file}", "/w", "--expr", expr, "--output", "value.npy"],
        partial(tab.open_on, f"{tab.at('/w')}&expr={quote(expr)}"),
        speedups=speedups,
    )
    for name, expr, work, speedups in CASES
]
