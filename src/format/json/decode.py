"""Pasted into the Python that ndpeek writes for JSON in which muutils has marked objects."""

import base64
from ast import literal_eval
from typing import Any

import numpy as np


def decode(item: dict[str, Any], open_member: Any = None) -> Any:
    """Turns what muutils and zanj write, in any version, back into arrays, lists and scalars."""
    if {"__class__", "sourcefile", "str", "type"} <= item.keys():
        name = {"complex": "complex128", "date": "M8[D]", "datetime": "M8[us]"}.get(item["type"], item["type"])
        if name in ("bool", "bool_"):
            return item["str"] == "True"
        return np.array(item["str"]).astype(name)[()] if name in np.sctypeDict or "[" in name else item["str"]
    marks = [item.pop(key, "") for key in ("__muutils_format__", "__format__", "__write_format__")]
    kind, _, mode = "".join(marks).partition(":")
    if kind in ("set", "frozenset", "list", "tuple", "pandas.DataFrame", "polars.DataFrame"):
        return open_member(item["$ref"]) if mode else item["data"]
    if kind not in ("numpy.ndarray", "torch.Tensor"):
        return item
    name = item["dtype"].removeprefix("torch.")
    if name.startswith(("bfloat", "float8")):
        name = getattr(__import__("ml_dtypes"), name)
    dtype = np.dtype(literal_eval(name) if str(name)[0] in "[{" else name)
    if mode == "external":
        array = open_member(item["$ref"])
        return array.view(dtype) if array.dtype.kind == "V" else array
    data = item["data"]
    if mode in ("array_hex_meta", "array_b64_meta"):
        data = bytes.fromhex(data) if "hex" in mode else base64.b64decode(data)
        return np.frombuffer(data, dtype).reshape(item["shape"])
    if dtype.kind in "SV" and not dtype.name.startswith(("bfloat", "float8")):
        cells = [data]
        for _ in item["shape"]:
            cells = [cell for row in cells for cell in row]
        data = [tuple(cell) if dtype.names else bytes(cell) for cell in cells]
    return np.array(data, dtype).reshape(item["shape"])
