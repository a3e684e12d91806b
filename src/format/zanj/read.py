"""Pasted, after `decode`, into the Python that ndpeek writes for a ZANJ archive.

zanj's own reader fails on many files that its writer makes, and on those of other versions.
"""

import json
import zipfile
from typing import Any

import numpy as np

decode: Any


def read_zanj(path: Any) -> Any:
    """Reads an archive, or the folder that it was unzipped to."""
    archive = None if path.is_dir() else zipfile.ZipFile(path.open("rb"))
    trees = [name for name in archive.namelist() if name.endswith("__zanj__.json")] if archive else [""]
    top = min(trees, key=len).removesuffix("__zanj__.json")

    def load(name: str) -> Any:
        stored = name.replace("/", "\\") if top.endswith("\\") else name
        with archive.open(top + stored) if archive else (path / name).open("rb") as file:
            if name.endswith(".npy"):
                return np.load(file)
            texts = list(file) if name.endswith(".jsonl") else [file.read()]
        values = [json.loads(text, object_hook=lambda item: decode(item, load)) for text in texts]
        return values if name.endswith(".jsonl") else values[0]

    return load("__zanj__.json")
