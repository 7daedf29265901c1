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
    missing = [it for it in zip(lines, paths) if not it[1].exists()]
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


def main() -> None:
    model, out = sys.argv[1:]
    rows = corpus()
    seen = features(model, rows)
    save_file({"x": seen[:1]}, out)


if __name__ == "__main__":
    main()
