"""Random expressions, each with the value that NumPy gives it, over one array in many storages."""

import json
import pickle
import random
import subprocess
import warnings
from dataclasses import dataclass, replace

import numpy as np
import safetensors.numpy
import scipy.special
import zarr
from zanj import ZANJ

SHAPE = (5, 4, 6)
DTYPES = ["bool", "uint8", "int16", ">i4", "int64", "float16", "float32", "float64", "complex64"]
REDUCTIONS = ["sum", "mean", "std", "var", "min", "max", "argmin", "argmax"]
SMOOTH = ["sqrt", "exp", "log", "tanh", "angle"]


@dataclass
class Case:
    text: str
    value: np.ndarray
    # How far rounding may have moved it. A step that jumps, as a comparison does, takes only exact values.
    epsilon: float = 0.0

    def then(self, text, value, rounds=False):
        value = np.asarray(value)
        own = 8 * np.finfo(value.dtype).eps if rounds and value.dtype.kind in "fc" else 0.0
        return Case(text, value, self.epsilon + float(own))


def cells(dtype, numbers):
    """Small multiples of a quarter, whose sums and products are exact."""
    values = numbers.integers(-12, 13, SHAPE)
    match np.dtype(dtype).kind:
        case "b":
            return values > 0
        case "f":
            values = np.where(numbers.random(SHAPE) < 0.03, np.nan, values / 4)
        case "c":
            values = values / 4 + 1j * numbers.integers(-4, 5, SHAPE)
    return values.astype(dtype)


def store(name, x, y):
    """Each file that holds the two arrays, as /x and /y."""
    both = {"x": x, "y": y}
    np.savez(f"{name}.npz", **both)
    np.savez_compressed(f"{name}-fortran.npz", x=np.asfortranarray(x), y=y)
    with open(f"{name}.pkl", "wb") as file:
        pickle.dump(both, file)
    files = [f"{name}.npz", f"{name}-fortran.npz", f"{name}.pkl"]
    for kind, how in {"v2": {"zarr_format": 2, "order": "F"}, "v3": {}, "shards": {"shards": (4, 6, 4)}}.items():
        files.append(f"{name}-{kind}.zarr")
        for key, chunks in [("x", (2, 3, 4)), ("y", (4, 2, 1))]:
            zarr.open_group(files[-1], zarr_format=how.get("zarr_format", 3))
            zarr.create_array(files[-1], name=key, data=both[key], chunks=chunks, **how)
    if x.dtype.isnative and y.dtype.isnative:
        ZANJ(external_array_threshold=1).save(both, f"{name}.zanj")
        safetensors.numpy.save_file(both, f"{name}.safetensors")
        files += [f"{name}.zanj", f"{name}.safetensors"]
    return files


def wide(value):
    return value.astype("complex128" if value.dtype.kind == "c" else "float64")


def index(dice, case, _):
    def selector(length):
        ends = [dice.choice(["", dice.randint(-length, length)]) for _ in range(2)]
        return dice.choice(
            [":", dice.randrange(-length, length), f"{ends[0]}:{ends[1]}", f"::{dice.choice([-2, -1, 3])}"]
        )

    selectors = [str(selector(length)) for length in case.value.shape]
    cut = dice.randint(1, len(selectors))
    selectors = dice.choice([selectors[:cut], ["...", *selectors[-cut:]], ["None", *selectors]])
    text = f"[{', '.join(selectors)}]"
    return case.then(f"({case.text}){text}", eval(f"value{text}", {"value": case.value}))


def rearrange(dice, case, _):
    order = dice.sample(range(case.value.ndim), case.value.ndim)
    shape = dice.choice([(-1,), (2, -1), (-1, 3), (2, -1, 2)])
    text = dice.choice([".T", f".transpose({', '.join(map(str, order))})", f".reshape{shape}"])
    return case.then(f"({case.text}){text}", eval(f"value{text}", {"value": case.value}))


def function(dice, case, _):
    name = dice.choice(["abs", "isnan", "real", "imag", "square", "conj"] + ([] if case.epsilon else SMOOTH))
    text = f"{dice.choice(['', 'np.'])}{name}({case.text})"
    rounds = name in SMOOTH or name == "square" or case.value.dtype.kind == "c"
    return case.then(text, getattr(np, name)(case.value), rounds)


def operator(dice, case, leaves):
    constant = dice.choice([2, 3, 0.5, -1.25])
    other = Case(str(constant), constant) if dice.random() < 0.3 else grow(dice, leaves, dice.randint(0, 1))
    signs = ["*"] if case.epsilon or other.epsilon else ["+", "-", "*", "/", "//", "%", "<", ">=", "==", "!=", "&", "|"]
    sign = dice.choice(signs)
    if sign in ("<", ">=") and np.result_type(case.value, other.value).kind == "c":
        raise TypeError("complex numbers have no order")
    left, right = dice.sample([case, other], 2)
    value = eval(f"left {sign} right", {"left": left.value, "right": right.value})
    both = replace(case, epsilon=case.epsilon + other.epsilon)
    return both.then(f"({left.text}) {sign} ({right.text})", value, sign in "*/")


def axes(dice, case):
    rank = case.value.ndim
    return dice.choice([None, dice.randrange(-rank, rank), tuple(dice.sample(range(rank), dice.randint(1, rank)))])


def reduction(dice, case, _):
    name = dice.choice(["min", "max"] if case.epsilon else REDUCTIONS)
    if case.value.dtype.kind == "c" and name[-3:] in ("min", "max"):
        raise TypeError("complex numbers have no order")
    name = dice.choice(["", "nan"]) + name
    how = {"axis": axes(dice, case), "keepdims": dice.random() < 0.3}
    arguments = f"axis={how['axis']}, keepdims={how['keepdims']}"
    text = dice.choice([f"({case.text}).{name}({arguments})", f"np.{name}({case.text}, {arguments})"])
    is_summed = case.value.dtype.kind in "fc" and name[-3:] not in ("min", "max")
    value = getattr(np, name)(wide(case.value) if is_summed else case.value, **how)
    return case.then(text, value, name[-3:] not in ("sum", "min", "max"))


def linear_algebra(dice, case, leaves):
    if case.epsilon or case.value.dtype.kind == "c":
        raise TypeError("only exact real numbers")
    axis = dice.randrange(case.value.ndim)
    value = wide(case.value)
    match dice.choice(["norm", "softmax", "svdvals", "@"]):
        case "norm":
            return case.then(f"np.linalg.norm({case.text}, axis={axis})", np.linalg.norm(value, axis=axis), True)
        case "softmax":
            return case.then(f"softmax({case.text}, axis={axis})", scipy.special.softmax(value, axis), True)
        case "svdvals" if np.isfinite(value).all():
            return Case(f"svdvals({case.text})", np.linalg.svdvals(value), 1e-10)
    other = grow(dice, leaves, 1)
    if other.epsilon:
        raise TypeError("only exact numbers")
    has_floats = np.result_type(case.value, other.value).kind in "fc"
    product = wide(case.value) @ wide(other.value) if has_floats else case.value @ other.value
    return case.then(f"({case.text}) @ ({other.text})", product)


def grow(dice, leaves, steps):
    case = dice.choice(leaves)
    while steps and case.value.ndim:
        step = dice.choice([index, index, rearrange, function, operator, operator, reduction, linear_algebra])
        try:
            grown = step(dice, case, leaves)
        except (ValueError, TypeError, OverflowError):
            continue
        if grown.value.size:
            case, steps = grown, steps - 1
    return case


def fault(found, case):
    expected = case.value
    if (found.shape, found.dtype.newbyteorder("=")) != (expected.shape, expected.dtype.newbyteorder("=")):
        return f"{found.dtype} {found.shape}, not {expected.dtype} {expected.shape}"
    if not case.epsilon:
        return None if np.array_equal(found, expected, equal_nan=True) else f"{found}, not {expected}"
    size = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    is_close = np.allclose(wide(found), wide(expected), case.epsilon, case.epsilon * float(size), equal_nan=True)
    return None if is_close else f"{found}, not close to {expected}"


def faults(ndpeek, seed, count):
    """Of the export, and of the value that the generated Python gives."""
    warnings.simplefilter("ignore")
    dice, numbers = random.Random(seed), np.random.default_rng(seed)
    for number, dtype in enumerate(DTYPES):
        x, y = cells(dtype, numbers), cells(dice.choice(DTYPES), numbers)
        leaves = [Case("x", x)] * 3 + [Case('field("/y")', y), Case('field("/*")[1]', np.stack([x, y])[1])]
        files = store(number, x, y)
        for turn in range(count):
            case, file = grow(dice, leaves, dice.randint(1, 4)), files[turn % len(files)]
            asked = [file, "/x", f"--expr={case.text}"]
            export = subprocess.run(
                [ndpeek, "export", *asked, "-o", "v.npy"], capture_output=True, text=True, check=False
            )
            if export.returncode:
                yield f"{asked}: {export.stderr}"
                continue
            made = {}
            exec(subprocess.check_output([ndpeek, "info", *asked, "--python"]), made)
            for way, found in [("export", np.load("v.npy")), ("Python", np.asarray(made["value"]))]:
                if cause := fault(found, case):
                    yield f"{way} of {json.dumps(asked)} in {dtype} and {y.dtype}: {cause[:300]}"
