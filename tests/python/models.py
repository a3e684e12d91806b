"""Seeded models for the overview and the comparison."""

import numpy as np

FIELDS = {"attn.w": (24, 32), "attn.b": (32,), "mlp.w": (32, 48), "mlp.b": (48,), "ln.w": (32,)}


def healthy(layers: int = 40) -> dict[str, np.ndarray]:
    """Five arrays a layer, whose scale grows with depth as a trained model's does."""
    rng = np.random.default_rng(0)
    return {
        f"blocks.{layer}.{name}": rng.normal(0, 0.02 * (1 + layer / 10), shape).astype("f4")
        for layer in range(layers)
        for name, shape in FIELDS.items()
    }
