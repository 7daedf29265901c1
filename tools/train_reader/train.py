"""Trains the heads of the reader, which tells what a partner's line does.

    python3 tools/train_reader/train.py MODEL OUT.safetensors

It needs numpy and safetensors. The model's features of each line are kept in the cache folder as they
come, so a run that was stopped goes on from there. The corpus is model-written and model-labelled.
"""

import csv
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

Floats = NDArray[np.float32]
Row = dict[str, str]

HERE = Path(__file__).parent
PROMPT = HERE / "../../crates/language/weights/reader.txt"
EXTRACTOR = "cargo run --quiet --workspace --example reader_features --"
FEATURES = 3 * 4096
FIELDS = ["move", "stance", "manner"]
# Whole genres, so that the figures say how it does on games that it has not seen.
HELD_OUT = {"racing", "horror"}
# These were chosen on other genres.
DIRECTIONS = 1200
WHITENING = 0.7
DECAY = 1e-3
STEPS = 400
MOMENTUM = 0.95


def corpus() -> list[Row]:
    rows = []
    for path in sorted(HERE.glob("corpus/*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            table = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            rows += [row | {"genre": path.stem} for row in table]
    return rows


def features(model: str, rows: list[Row]) -> Floats:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "resonant-reader"
    cache.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps({key: row[key] for key in ("said", "heard", "shown")}) for row in rows]
    salt = model + PROMPT.read_text()
    paths = [cache / hashlib.sha256((salt + line).encode()).hexdigest()[:24] for line in lines]
    # Lines that start alike share the work of reading that start.
    missing = sorted(it for it in zip(lines, paths) if not it[1].exists())
    if missing:
        command = [*os.environ.get("EXTRACTOR", EXTRACTOR).split(), model]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            assert child.stdin and child.stdout
            for done, (line, path) in enumerate(missing, 1):
                child.stdin.write(f"{line}\n".encode())
                child.stdin.flush()
                values = child.stdout.read(FEATURES * 4)
                if len(values) < FEATURES * 4:
                    sys.exit("the model stopped")
                path.with_suffix(".part").write_bytes(values)
                path.with_suffix(".part").replace(path)
                print(f"{done} of {len(missing)} lines", end="\r", file=sys.stderr)
    return np.stack([np.fromfile(path, dtype="<f4") for path in paths])


def fit(x: Floats, labels: NDArray[np.intp], decay: float = DECAY) -> Floats:
    """Multinomial logistic regression, by gradient descent with momentum. The last row is the bias."""
    x = np.hstack([x, np.ones((len(x), 1), np.float32)])
    truth = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    weights = np.zeros((x.shape[1], truth.shape[1]), np.float32)
    speed = np.zeros_like(weights)
    for _ in range(STEPS):
        slope = x.T @ (softmax(x @ (weights + MOMENTUM * speed)) - truth) / len(x) + decay * weights
        speed = MOMENTUM * speed - slope
        weights += speed
    return weights


def softmax(scores: Floats) -> Floats:
    masses = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds: Floats = masses / masses.sum(axis=1, keepdims=True)
    return odds


def basis(centred: Floats) -> Floats:
    """The main directions of the features, with their sizes partly evened out."""
    variances, mixes = np.linalg.eigh(centred @ centred.T)
    sizes, mixes = np.sqrt(variances[-DIRECTIONS:]), mixes[:, -DIRECTIONS:]
    scale = sizes**-WHITENING / (sizes[-1] ** (1 - WHITENING)) * np.sqrt(len(centred))
    directions: Floats = (centred.T @ mixes / sizes * scale).astype(np.float32)
    return directions


def heads(x: Floats, rows: list[Row]) -> dict[str, Floats]:
    """For each `field.option`, a weight for each feature and then a bias."""
    mean = x.mean(axis=0)
    directions = basis(x - mean)
    trained = {}
    for field in FIELDS:
        options, labels = np.unique([row[field] for row in rows], return_inverse=True)
        fitted = fit((x - mean) @ directions, labels)
        weights = directions @ fitted[:-1]
        for option, column, bias in zip(options, weights.T, fitted[-1] - mean @ weights):
            trained[f"{field}.{option}"] = np.append(column, bias).astype(np.float32)
    return trained


def report(trained: dict[str, Floats], x: Floats, rows: list[Row]) -> None:
    for field in FIELDS:
        names = [name for name in trained if name.startswith(f"{field}.")]
        scores = np.stack([x @ trained[name][:-1] + trained[name][-1] for name in names], axis=1)
        truth = [f"{field}.{row[field]}" for row in rows]
        right = np.mean(np.array(names)[scores.argmax(axis=1)] == truth)
        commonest = max(map(truth.count, names)) / len(rows)
        print(f"{field}: {right:.1%} of {len(rows)} held-out lines; the commonest label is {commonest:.1%}")


def main() -> None:
    model, out = sys.argv[1:]
    rows = corpus()
    taught = [row for row in rows if row["genre"] not in HELD_OUT]
    held_out = [row for row in rows if row["genre"] in HELD_OUT]
    x = features(model, taught + held_out)
    trained = heads(x[: len(taught)], taught)
    report(trained, x[len(taught) :], held_out)
    save_file(trained, out)


if __name__ == "__main__":
    main()
