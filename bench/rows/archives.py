"""One matrix in an archive: from the drop to its complete picture, then moving about in it, then exporting it."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from zanj import ZANJ

from bench import tab
from bench.row import Array, Input, Rng, Row, figures, weights

INFO = ["info", "{file}", "/w", "--json"]
EARLY = {"tree": 100.0, "first picture": 200.0}
SMOOTH = {"done": 50.0, "longest task": 50.0}


def matrix(rng: Rng, scale: float) -> Array:
    return weights(rng, (int(8192 * scale), 4096))


def write_deflated(file: Path, rng: Rng, scale: float) -> None:
    ZANJ().save({"w": matrix(rng, scale)}, file)


def write_stored(file: Path, rng: Rng, scale: float) -> None:
    np.savez(file, w=matrix(rng, scale))


def write_stack(file: Path, rng: Rng, scale: float) -> None:
    np.save(file, weights(rng, (max(int(32 * scale), 4), 1024, 1024)))


def write_for_export(file: Path, rng: Rng, scale: float) -> None:
    np.savez(file, w=weights(rng, (int(2000 * scale), 1000)))


def read_deflated(file: Path) -> float:
    return figures(ZANJ().read(file)["w"])


def read_stored(file: Path) -> float:
    return figures(np.load(file)["w"])


def export(extension: str, file: Path) -> None:
    w = np.load(file)["w"]
    match extension:
        case "npy":
            np.save("out.npy", w)
        case "npz":
            np.savez("out.npz", w=w)
        case "zanj":
            ZANJ().save({"w": w}, "out.zanj")
        case "csv":
            np.savetxt("out.csv", w, "%.9g", ",")
        case "json":
            Path("out.json").write_text(json.dumps(w.tolist()))
        case "jsonl":
            Path("out.jsonl").write_text("".join(json.dumps(row) + "\n" for row in w.tolist()))
        case "png":
            levels = ((w - w.min()) / np.ptp(w) * 255).astype("u1")
            palette = np.linspace([68, 1, 84], [253, 231, 37], 256).astype("u1")
            Image.fromarray(palette[levels]).save("out.png")


DEFLATED, STORED = Input("deflated.zanj", write_deflated), Input("stored.npz", write_stored)
FOR_EXPORT = Input("to-export.npz", write_for_export)
LOOK = partial(tab.look_at, "/w")
ROWS = [
    Row("race: deflated", DEFLATED, read_deflated, INFO, LOOK, speedups={"command": 2, "page": 2}, ceilings=EARLY),
    Row("race: stored", STORED, read_stored, INFO, LOOK, speedups={"command": 3, "page": 1}, ceilings=EARLY),
    Row("redraw, 95th percentile: zoom", STORED, page=tab.zoom, ceilings=SMOOTH),
    Row("redraw, 95th percentile: pan", STORED, page=tab.pan, ceilings=SMOOTH),
    Row("redraw, 95th percentile: scrub", Input("stack.npy", write_stack), page=tab.scrub, ceilings=SMOOTH),
    *(
        Row(
            f"export: array to .{extension}",
            STORED if extension in ("npy", "npz") else FOR_EXPORT,
            partial(export, extension),
            ["export", "{file}", "/w", "--output", f"out.{extension}"],
            partial(tab.export, "/w", extension),
            speedups={"command": 2},
        )
        for extension in ("npy", "npz", "zanj", "csv", "json", "jsonl", "png")
    ),
]
