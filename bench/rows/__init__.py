"""Each module here has a list, ROWS."""

from importlib import import_module
from pkgutil import iter_modules

from bench.row import Row


def all_rows() -> list[Row]:
    return [row for module in iter_modules(__path__) for row in import_module(f"{__name__}.{module.name}").ROWS]
