"""Writes the samples that the empty page offers: scripts/setup test python scripts/make_samples.py

The data is made up from a seed, in the shapes and with the flaws that real work has.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from muutils.json_serialize import SerializableDataclass, serializable_dataclass
from numpy.typing import NDArray
from zanj import ZANJ

Array = NDArray[Any]
Rng = np.random.Generator

FOLDER = Path(__file__).resolve().parent.parent / "www" / "samples"
PROMPT = "<bos> the quick brown fox jumps over the lazy dog . the quick brown fox jumps over the lazy dog"
# The file, the field that it opens on, a title and a description.
INDEX = [
    (
        "training-run.zanj",
        "/attention/pattern",
        "A training run",
        "A small transformer: config, weights, attention maps and loss history",
    ),
    (
        "measurements.npz",
        "/sea_temperature",
        "Measurements",
        "A temperature field with gaps, microscope images, a heartbeat and a point cloud",
    ),
    ("sweep.jsonl", "", "A sweep's log", "Twelve runs in JSON Lines, one of which diverges"),
]


@serializable_dataclass
class TransformerConfig(SerializableDataclass):
    n_layers: int
    n_heads: int
    d_model: int
    d_head: int
    d_mlp: int
    d_vocab: int
    n_ctx: int
    activation: str
    tie_embeddings: bool


def smooth_noise(rng: Rng, shape: tuple[int, int], roughness: float) -> Array:
    """Unit variance, with less power at each finer scale."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(shape)) / (frequency + 0.012) ** (3 - roughness), shape)
    return np.asarray((field - field.mean()) / field.std())


def weights(rng: Rng, *shape: int) -> Array:
    """Noise from initialisation, under a few learned directions."""
    learned = rng.standard_t(4, (*shape[:-1], 2)) @ rng.standard_normal((*shape[:-2], 2, shape[-1]))
    # As if trained in half precision, which also keeps the file small.
    return np.asarray(0.015 * rng.standard_normal(shape) + 0.02 * learned, "f2").astype("f4")


def state_dict(rng: Rng, config: TransformerConfig) -> dict[str, Array]:
    angles = np.arange(config.n_ctx)[:, None] / 60 ** np.linspace(0, 1, config.d_model) + np.arange(config.d_model) % 2
    state = {"embed.W_E": weights(rng, config.d_vocab, config.d_model), "pos_embed.W_pos": np.sin(angles, dtype="f4")}
    for layer in range(config.n_layers):
        block = {f"attn.W_{name}": weights(rng, config.n_heads, config.d_model, config.d_head) for name in "QKV"}
        block["attn.W_O"] = weights(rng, config.n_heads, config.d_head, config.d_model)
        block["mlp.W_in"] = weights(rng, config.d_model, config.d_mlp)
        block["mlp.b_in"] = rng.normal(-0.1, 0.05, config.d_mlp).astype("f4")
        block["mlp.W_out"] = weights(rng, config.d_mlp, config.d_model)
        block["ln.weight"] = rng.normal(1, 0.08, config.d_model).astype("f4")
        state |= {f"blocks.{layer}.{name}": array for name, array in block.items()}
    return state | {"unembed.W_U": weights(rng, config.d_model, config.d_vocab)}


def attention(rng: Rng, config: TransformerConfig, tokens: Array) -> Array:
    """Heads of the kinds that are found in real models."""
    query, key = np.indices((len(tokens), len(tokens)))
    induction = (tokens[query] == tokens[key - 1]) & (key > 0)
    repeat = (tokens[query] == tokens[key]) & (key < query)
    habits = np.array([induction, key == query - 1, repeat, key == 0, (key - query) / 12, key == query])
    scores = np.stack([np.roll(habits, layer, axis=0) for layer in range(config.n_layers)]) * 3.5
    scores += 1.2 * (key == 0) + rng.normal(0, 0.6, scores.shape)
    shares = np.exp(scores) * (key <= query)
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True), "f4")


def loss_curve(rng: Rng, steps: Array, pace: float) -> Array:
    """A power law, with the sudden drop that comes when induction heads form."""
    trend = 1.1 + 3.6 / (1 + steps * pace / 80) ** 0.6 + 0.8 / (1 + np.exp((steps * pace - 3500) / 250))
    return np.asarray(trend * rng.lognormal(0, 0.025, len(steps)))


def training_run(rng: Rng) -> dict[str, Any]:
    sizes = {"n_layers": 2, "n_heads": 6, "d_model": 48, "d_head": 8, "d_mlp": 192, "d_vocab": 256, "n_ctx": 96}
    config = TransformerConfig(**sizes, activation="gelu", tie_embeddings=False)
    tokens, steps = PROMPT.split(), np.arange(0, 12_000, 8)
    loss = loss_curve(rng, steps, 1)
    rate = 3e-3 * np.minimum(steps / 400, (1 + np.cos(np.pi * steps / steps[-1])) / 2)
    columns = {
        "step": steps,
        "loss": loss.round(4),
        "accuracy": np.exp(-0.45 * loss).round(4),
        "lr": rate.round(7),
        "grad_norm": (loss * rng.lognormal(-1.5, 0.3, len(steps))).round(3),
    }
    return {
        "config": config,
        "optimizer": {"name": "AdamW", "lr": 3e-3, "betas": [0.9, 0.95], "weight_decay": 0.1, "warmup_steps": 400},
        "state_dict": state_dict(rng, config),
        "attention": {"tokens": tokens, "pattern": attention(rng, config, np.array(tokens))},
        "history": [{name: column[row].item() for name, column in columns.items()} for row in range(len(steps))],
        "validation_loss": (loss_curve(rng, steps[::5], 1) + steps[::5] / 90_000).round(4).tolist(),
    }


def sea_temperature(rng: Rng, latitude: Array, longitude: Array) -> Array:
    """By season, in °C, with NaN where clouds hid the sea."""
    shape = (len(latitude), len(longitude))
    sun = latitude[:, None] - np.array([-9, 0, 9, 0])[:, None, None]
    eddies = smooth_noise(rng, shape, 1.2) + 0.4 * np.stack([smooth_noise(rng, shape, 1.6) for _ in sun])
    field = np.maximum(1 + 27 * np.cos(np.radians(sun + 5 * eddies)) ** 2, 0.5)
    clouds = np.stack([smooth_noise(rng, shape, 1.3) > 2.4 for _ in sun])
    return np.where(clouds, np.nan, np.round(field * 16) / 16).astype("f4")


def micrograph(rng: Rng, side: int) -> Array:
    """Stained cells: blue nuclei in green or red bodies."""
    y, x = np.indices((side, side))
    image = np.full((side, side, 3), 0.03)
    for _ in range(rng.integers(4, 11)):
        centre, radii = rng.uniform(0, side, 2), rng.uniform(5, 11, 2)
        distance = np.hypot((y - centre[0]) / radii[0], (x - centre[1]) / radii[1])[..., None]
        body = [0.9, 0.2, 0.15] if rng.random() < 0.3 else [0.1, 0.7, 0.3]
        image += np.exp(-(distance**4)) * body + np.exp(-((distance * 2.4) ** 4)) * [0, -0.2, 0.8]
    return np.asarray(np.clip(image, 0, 1) * 255, "u1")


def heartbeat(rng: Rng, samples: int) -> Array:
    """An electrocardiogram at 250 Hz, in microvolts."""
    seconds = np.arange(samples) / 250
    phase = (1.1 * seconds + 0.15 * np.sin(seconds / 1.3)) % 1
    waves = [(0.2, 0.03, 120), (0.37, 0.008, -150), (0.4, 0.01, 1100), (0.43, 0.009, -260), (0.68, 0.05, 280)]
    signal = sum(height * np.exp(-(((phase - at) / width) ** 2)) for at, width, height in waves)
    return np.asarray(signal + 60 * np.sin(seconds / 2) + rng.normal(0, 9, samples), "i2")


def measurements(rng: Rng) -> dict[str, Any]:
    latitude, longitude = np.arange(89.25, -90, -1.5), np.arange(-179.25, 180, 1.5)
    cluster, along = rng.integers(0, 5, 5000), rng.gamma(4, 0.5, 5000)
    angle = 2 * np.pi * cluster / 5 + 0.7 * along
    points = np.stack([np.cos(angle), np.sin(angle)], axis=1) * along[:, None] + rng.normal(0, 0.13, (5000, 2))
    return {
        "sea_temperature": sea_temperature(rng, latitude, longitude),
        "latitude": latitude,
        "longitude": longitude,
        "cells": np.stack([micrograph(rng, 64) for _ in range(12)]),
        "heartbeat": heartbeat(rng, 15_000),
        "embedding": points.astype("f4"),
        "cluster": cluster.astype("u1"),
        "sampled_on": np.datetime64("2025-03-03") + np.cumsum(rng.integers(1, 9, 12)),
    }


def sweep(rng: Rng) -> list[dict[str, Any]]:
    rows, steps = [], np.arange(0, 12_000, 80)
    settings = [(rate, batch) for rate in (3e-4, 1e-3, 3e-3, 1e-2) for batch in (256, 128, 64)]
    for number, (rate, batch) in enumerate(settings, 1):
        loss = loss_curve(rng, steps, (rate / 2e-3) ** 0.5 * (batch / 128) ** 0.3)
        if number == len(settings):
            loss[90:] *= np.where(steps[90:] < 8000, 1.25 ** np.arange(60), np.nan)
        for step, value in zip(steps.tolist(), loss.round(4).tolist(), strict=True):
            row = {"run": f"run-{number:02}", "lr": rate, "batch_size": batch, "step": step, "loss": value}
            row["tokens_per_second"] = int(rng.normal(9000 * batch**0.4, 900))
            if step % 800 == 0:
                row["eval"] = {"loss": round(value + 0.08, 4), "perplexity": round(float(np.exp(value + 0.08)), 2)}
            rows.append(row)
    return rows


def main() -> None:
    run, field, log = np.random.default_rng(0).spawn(3)
    FOLDER.mkdir(exist_ok=True)
    ZANJ().save(training_run(run), FOLDER / "training-run.zanj")
    np.savez_compressed(FOLDER / "measurements.npz", **measurements(field))
    (FOLDER / "sweep.jsonl").write_text("".join(json.dumps(row) + "\n" for row in sweep(log)))
    (FOLDER / "index.tsv").write_text("".join("\t".join(sample) + "\n" for sample in INDEX))


if __name__ == "__main__":
    main()
