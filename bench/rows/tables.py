"""A log in JSON Lines: 100 MB at the usual size, and 1 GB at the large one. And a table of very many columns."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from zanj import ZANJ

from bench import tab
from bench.row import Input, Rng, Row, figures

BATCH_ROWS = 8_000
WIDE_ROWS, WIDE_COLUMNS = 50, 10_000
WORDS = ["warmup", "steady", "checkpoint saved", "gradient clipped", "evaluating on the held-out set"]


def write_log(rows: int, file: Path, rng: Rng, scale: float) -> None:
    with file.open("w") as out:
        for start in range(0, int(rows * scale), BATCH_ROWS):
            for step, (loss, norm, pick) in enumerate(rng.random((BATCH_ROWS, 3)).tolist(), start):
                split, note = "train" if pick < 0.9 else "val", WORDS[int(pick * 997) % len(WORDS)]
                numbers = f'"step": {step}, "loss": {3 * loss}, "grad_norm": {norm:.4f}, "lr": {3 / (step + 1e4):.3e}'
                out.write(f'{{{numbers}, "split": "{split}", "note": "{note}"}}\n')


def write_wide(file: Path, rng: Rng, scale: float) -> None:
    names = [f"c{column}" for column in range(int(WIDE_COLUMNS * scale))]
    cells = rng.random((WIDE_ROWS, len(names)))
    if file.suffix == ".npy":
        np.save(file, cells.view([(name, "f8") for name in names])[:, 0])
    else:
        file.write_text("".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in cells.tolist()))


def columns_to_npz(file: Path) -> None:
    frame = pd.read_json(file, lines=True)
    np.savez("out.npz", allow_pickle=False, **{str(name): column.to_numpy() for name, column in frame.items()})


def field_figures(file: Path) -> None:
    records = np.load(file, max_header_size=file.stat().st_size)
    for name in records.dtype.names:
        figures(records[name])


def with_pandas(work: str, file: Path) -> None:
    frame = pd.read_json(file, lines=True)
    match work:
        case "column summaries":
            frame.describe(include="all")
        case "sort":
            frame.sort_values("loss").head(50)
        case "filter":
            frame[frame["loss"] > 2.9].head(50)


def with_polars(work: str, file: Path) -> None:
    frame = pl.read_ndjson(file)
    match work:
        case "column summaries":
            frame.describe()
        case "sort":
            frame.sort("loss").head(50)
        case "filter":
            frame.filter(pl.col("loss") > 2.9).head(50)


def export(extension: str, file: Path) -> None:
    if extension == "csv":
        pd.read_json(file, lines=True).to_csv("out.csv", index=False)
    else:
        with file.open() as lines:
            ZANJ().save({"data": [json.loads(line) for line in lines]}, "out.zanj")


LOG, SHORT_LOG = Input("log.jsonl", partial(write_log, 800_000)), Input("short.jsonl", partial(write_log, 80_000))
# The command line does not summarise, sort or filter a table.
COMMANDS = {"count": ["info", "{file}", "--json"]}
ROWS = [
    *(
        Row(
            f"JSON Lines: {work}",
            LOG,
            partial(with_pandas, work),
            COMMANDS.get(work, ()),
            partial(tab.table, work),
            peers={"polars": partial(with_polars, work)},
            speedups={"command": 5, "page": 5},
            ceilings={"first rows": 100} if work == "count" else {},
        )
        for work in ("count", "column summaries", "sort", "filter")
    ),
    *(
        Row(
            f"export: table to .{extension}",
            SHORT_LOG,
            partial(export, extension),
            ["export", "{file}", "--output", f"out.{extension}"],
            partial(tab.export, "", extension),
            speedups={"command": 2},
        )
        for extension in ("csv", "zanj")
    ),
    Row(
        "export: wide table to .npz",
        Input("wide.jsonl", write_wide),
        columns_to_npz,
        ["export", "{file}", "--output", "out.npz"],
        speedups={"command": 1},
    ),
    Row("statistics: wide records", Input("wide.npy", write_wide), field_figures, ["info", "{file}", "--stats"]),
]
