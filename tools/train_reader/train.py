"""Trains the heads of the reader, which tells what a line does, asks for and holds.

    python3 tools/train_reader/train.py MODEL OUT.safetensors [STAGE...]

With stages named, the heads of the others stay as they are in OUT.
It needs numpy and safetensors. The model's features of each line are kept in the cache folder as they
come, so a run that was stopped goes on from there. The corpus is model-written and model-labelled.
"""

import csv
import hashlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Floats = NDArray[np.float32]

HERE = Path(__file__).parent
PROMPTS = HERE / "../../crates/language/weights"
EXTRACTOR = "cargo run --quiet --workspace --example reader_features --"
FEATURES_A_PROBE = 4096
# Whole genres, so that the figures say how it does on games that it has not seen.
HELD_OUT = {"racing", "horror"}
# These were chosen on other genres.
WHITENING = 0.7
DECAY = 1e-3
STEPS = 400
MOMENTUM = 0.95


@dataclass
class Item:
    genre: str
    values: dict[str, object]
    """For the template of the stage's request."""
    labels: dict[str, str]
    """By field."""


@dataclass
class Stage:
    name: str
    probes: int
    directions: int
    items: list[Item]


def table(folder: str, keys: list[str], fields: list[str]) -> list[Item]:
    items = []
    for path in sorted(HERE.glob(f"{folder}/*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                items.append(Item(path.stem, {key: row[key] for key in keys}, {it: row[it] for it in fields}))
    return items


def reading() -> Stage:
    items = table("lines", ["said", "heard", "shown"], ["move", "stance", "manner"])
    return Stage("reading", probes=3, directions=1200, items=items)


def guard() -> Stage:
    return Stage("guard", probes=2, directions=200, items=table("acts", ["text"], ["act"]))


def lookup() -> Stage:
    items = []
    for path in sorted(HERE.glob("questions/*.json")):
        for sheet in json.loads(path.read_text(encoding="utf-8")):
            for heard, label in sheet["questions"]:
                values = {key: sheet[key] for key in ("name", "role", "notes")} | {"heard": heard}
                # All the notes share one head, and the model's own odds choose among them.
                items.append(Item(path.stem, values, {"note": "*" if isinstance(label, int) else label}))
    return Stage("lookup", probes=2, directions=400, items=items)


def order() -> Stage:
    items = []
    for path in sorted(HERE.glob("orders/*.json")):
        for shop in json.loads(path.read_text(encoding="utf-8")):
            for said, heard, ware, quantity, side, per in shop["lines"]:
                values = {"sold": shop["sells"], "bought": shop["buys"], "said": said, "heard": heard}
                item = ware if ware in ("none", "other", "all") else "*"
                items.append(
                    Item(path.stem, values, {"item": item, "quantity": quantity, "side": side, "per": per})
                )
    return Stage("order", probes=3, directions=400, items=items)


def terms() -> Stage:
    return Stage("terms", probes=2, directions=200, items=table("terms", ["said", "heard"], ["terms"]))


def content() -> Stage:
    return Stage("filter", probes=2, directions=400, items=table("content", ["emotion", "text"], ["content"]))


def features(model: str, stage: Stage) -> Floats:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "resonant-reader"
    cache.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps(item.values) for item in stage.items]
    salt = model + (PROMPTS / f"{stage.name}.txt").read_text()
    paths = [cache / hashlib.sha256((salt + line).encode()).hexdigest()[:24] for line in lines]
    # Lines that start alike share the work of reading that start.
    missing = sorted(it for it in zip(lines, paths) if not it[1].exists())
    if missing:
        command = [*os.environ.get("EXTRACTOR", EXTRACTOR).split(), model, stage.name]
        size = stage.probes * FEATURES_A_PROBE * 4
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            assert child.stdin and child.stdout
            for done, (line, path) in enumerate(missing, 1):
                child.stdin.write(f"{line}\n".encode())
                child.stdin.flush()
                values = child.stdout.read(size)
                if len(values) < size:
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


def basis(centred: Floats, count: int) -> Floats:
    """The main directions of the features, with their sizes partly evened out."""
    variances, mixes = np.linalg.eigh(centred @ centred.T)
    sizes, mixes = np.sqrt(variances[-count:]), mixes[:, -count:]
    scale = sizes**-WHITENING / (sizes[-1] ** (1 - WHITENING)) * np.sqrt(len(centred))
    directions: Floats = (centred.T @ mixes / sizes * scale).astype(np.float32)
    return directions


def heads(x: Floats, items: list[Item], count: int) -> dict[str, Floats]:
    """For each `field.option`, a weight for each feature and then a bias."""
    mean = x.mean(axis=0)
    directions = basis(x - mean, count)
    trained = {}
    for field in items[0].labels:
        options, labels = np.unique([item.labels[field] for item in items], return_inverse=True)
        fitted = fit((x - mean) @ directions, labels)
        weights = directions @ fitted[:-1]
        for option, column, bias in zip(options, weights.T, fitted[-1] - mean @ weights):
            trained[f"{field}.{option}"] = np.append(column, bias).astype(np.float32)
    return trained


def report(trained: dict[str, Floats], x: Floats, items: list[Item]) -> None:
    for field in items[0].labels:
        names = [name for name in trained if name.startswith(f"{field}.")]
        scores = np.stack([x @ trained[name][:-1] + trained[name][-1] for name in names], axis=1)
        truth = [f"{field}.{item.labels[field]}" for item in items]
        right = np.mean(np.array(names)[scores.argmax(axis=1)] == truth)
        commonest = max(map(truth.count, names)) / len(items)
        print(f"{field}: {right:.1%} of {len(items)} held-out lines; the commonest label is {commonest:.1%}")


def main() -> None:
    model, out, *names = sys.argv[1:]
    trained: dict[str, Floats] = load_file(out) if names else {}
    for stage in (reading(), lookup(), guard(), order(), terms(), content()):
        if names and stage.name not in names:
            continue
        stage.items.sort(key=lambda item: item.genre in HELD_OUT)
        taught = sum(item.genre not in HELD_OUT for item in stage.items)
        x = features(model, stage)
        trained |= heads(x[:taught], stage.items[:taught], stage.directions)
        report(trained, x[taught:], stage.items[taught:])
    save_file(trained, out)


if __name__ == "__main__":
    main()
