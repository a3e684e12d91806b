"""A first visit, by a link to a sample."""

import shutil
from pathlib import Path

from bench import tab
from bench.process import ROOT
from bench.row import Input, Rng, Row


def copy_sample(file: Path, rng: Rng, scale: float) -> None:
    """The same at every size."""
    shutil.copy(ROOT / "www/samples" / file.name, file)


ROWS = [
    Row(
        "first visit to a first picture",
        Input("training-run.zanj", copy_sample),
        page=tab.first_visit,
        ceilings={"done": 400, "viewer gzipped, kB": 1000},
    )
]
