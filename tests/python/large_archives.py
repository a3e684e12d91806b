"""Archives of 1 GiB and 1,000 members, whose zeros are holes and so cost no disk."""

import io
import re
import zipfile

import numpy as np
import zanj


class Holes(io.FileIO):
    def write(self, data):
        if len(data) < 1 << 16 or np.frombuffer(data, "u1").any():
            return super().write(data)
        self.seek(len(data), io.SEEK_CUR)
        return len(data)


def write():
    """Writes large.npz and large.zanj, in which only layer500.weight is small."""
    zeros = np.zeros(135_000)
    arrays = {f"layer{number}.weight": zeros for number in range(1000)} | {"layer500.weight": np.arange(300)}
    with Holes("large.npz", "w+") as file:
        np.savez(file, **arrays)
    # zanj itself lays out a small twin, whose arrays and shapes are then enlarged.
    twin = zanj.ZANJ().save({key: array[:777] for key, array in arrays.items()}, "twin.zanj")
    with zipfile.ZipFile(twin) as small, Holes("large.zanj", "w+") as file, zipfile.ZipFile(file, "w") as large:
        for name in small.namelist():
            if name.endswith(".npy"):
                with large.open(name, "w") as member:
                    np.lib.format.write_array(member, arrays[name.removesuffix(".npy")])
            else:
                large.writestr(name, re.sub(rb"(?<![\d.])777(?![\d.])", b"135000", small.read(name)))
