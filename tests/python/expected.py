"""Holds what Python loads, from an export or by a generated script, against a case's expectations."""

import datetime as dt
import json
import sys
import warnings
from collections.abc import Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pickle_cases
from expect import Check, digest

# Too large to install for the tests. Scripts that import one are run where it happens to be present.
OPTIONAL_MODULES = {"jax", "tensorflow", "xtructure"}


def as_numpy(value: Any) -> Any:
    if type(value).__module__.startswith("torch") and hasattr(value, "detach"):
        is_narrow = value.is_floating_point() and value.element_size() < 4
        return (value.float() if is_narrow else value).detach().numpy(force=True)
    return value.toarray() if hasattr(value, "toarray") else value


def child(value: Any, key: str) -> Any:
    if type(value).__name__ == "DataFrame":
        return value.iloc[int(key)].to_dict() if hasattr(value, "iloc") else value.row(int(key), named=True)
    return value[int(key)] if isinstance(value, (list, tuple)) else value[key]


def printed(value: Any) -> str:
    """As the expectations give a value that JSON has no form for."""
    if isinstance(value, dt.timedelta):
        return str(np.timedelta64(value))
    if isinstance(value, type):
        return f"{value.__module__}.{value.__name__}"
    if isinstance(value, np.ndarray) and value.dtype.kind in "SV":
        return str(value.item())
    return value.isoformat() if isinstance(value, dt.date) else str(bytes(value) if type(value) is bytearray else value)


def same_value(found: Any, wanted: Any) -> bool:
    found = as_numpy(found)
    if isinstance(wanted, str) and printed(found) == wanted:
        return True
    found = found.item() if isinstance(found, (np.generic, np.ndarray)) else found
    # A frame makes floats of its integers beside a missing value, and NaN of that value.
    return found == wanted or (found != found and (wanted is None or wanted != wanted))


def faults(found: Any, check: Check) -> Iterator[str]:
    if "digest" in check:
        array = np.asarray(as_numpy(found))
        if list(array.shape) != check["shape"] or digest(array) != check["digest"]:
            yield f"the array differs: {array!r:.200}"
    if "value" in check and not same_value(found, check["value"]):
        yield f"{found!r:.200} is not {check['value']!r:.200}"
    if "len" in check and len(found) != check["len"]:
        yield f"the length is {len(found)}"
    # Keys such as 1 and "1" are told apart in paths, but not by `str`.
    if "keys" in check and isinstance(found, Mapping) and len(set(map(str, found))) == len(found):
        keys = {str(key) for key in found if not str(key).endswith("_format__") and "_class_" not in str(key)}
        # NumPy gives xtructure's nested fields under their dotted names.
        if set(check["keys"]) not in (keys, {key.partition(".")[0] for key in keys}):
            yield f"the keys are {sorted(keys)}"


def checks_of(expectation: str) -> list[Check]:
    return json.loads(Path(expectation).read_text())["checks"]


def print_export_faults() -> None:
    """Entry N of exports.json names the expectations that N.zanj should meet."""
    from zanj import ZANJ  # PyTorch's environment lacks it.

    for number, expectation in json.loads(Path("exports.json").read_text()):
        root, checks = ZANJ().read(f"{number}.zanj"), checks_of(expectation)
        if isinstance(root, dict) and checks[0]["path"] == "" and checks[0].get("kind", "group") != "group":
            root = root["data"]
        for check in checks:
            try:
                found = root
                for key in check["path"].split("/")[1:]:
                    # A cycle stays a reference, which a path may pass through.
                    found = followed(root, child(found, key.replace("~1", "/").replace("~0", "~")))
                messages = list(faults(found, check))
            except Exception as error:
                messages = [repr(error)]
            for message in messages:
                print(f"{Path(expectation).name} {check['path']!r}: {message}")


def followed(root: Any, value: Any) -> Any:
    if not (isinstance(value, dict) and list(value) == ["$ref"] and value["$ref"].startswith("#")):
        return value
    try:
        for key in value["$ref"].split("/")[1:]:
            root = child(root, key.replace("~1", "/").replace("~0", "~"))
    except KeyError:
        return value  # The user's own, and no reference of ours.
    return root


def print_script_faults() -> None:
    """Each entry of scripts.json is a script, with the expectations and the path of the field that it loads."""
    warnings.simplefilter("ignore")
    # A pickle finds the classes of the script that wrote it only if they are there again.
    vars(sys.modules["__main__"]).update(Point=pickle_cases.Point, Slotted=pickle_cases.Slotted)
    if find_spec("torch"):
        vars(sys.modules["__main__"]).update(Tagged=type("Tagged", (import_module("torch").Tensor,), {}))
    for script, expectation, path in json.loads(Path("scripts.json").read_text()):
        names: dict[str, Any] = {}
        try:
            exec(script, names)
            checks = [check for check in checks_of(expectation) if check["path"] == path]
            # What NumPy makes of a long double depends on the machine.
            checks = [check for check in checks if check.get("dtype") != "float128"]
            messages = [message for check in checks for message in faults(names["value"], check)]
        except ImportError as error:
            messages = [] if any(name in str(error) for name in OPTIONAL_MODULES) else [repr(error)]
        except Exception as error:
            messages = [f"{error!r:.200} from {script.splitlines()[-1]}"]
        for message in messages:
            print(f"{Path(expectation).name} {path!r}: {message}")
