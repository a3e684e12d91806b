"""Has NumPy itself load exported arrays."""

import json
from pathlib import Path

import numpy as np
from expect import digest


def print_differing() -> None:
    """Entry N of digests.json gives the place, shape and digest that N.npy should have."""
    for number, (place, shape, wanted) in enumerate(json.loads(Path("digests.json").read_text())):
        array = np.load(f"{number}.npy", allow_pickle=False)
        if list(array.shape) != shape or digest(array) != wanted:
            print(place)
