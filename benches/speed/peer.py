"""LightGBM on one thread, on the rows that the benchmark has written to a folder.

Usage: peer.py FOLDER LOSS TREES. For each setting it prints a line of JSON: the CPU time to
reach that held-out loss (or its best, if it never does), and the time to predict with TREES trees.
"""

import json
import sys
import time
from pathlib import Path

import lightgbm
import numpy as np
from numpy.typing import NDArray

COMMON: dict[str, object] = {
    "objective": "binary",
    "num_leaves": 32,
    "learning_rate": 0.1,
    "lambda_l2": 50,
    "feature_fraction": 0.5,
    "max_bin": 31,
    "num_threads": 1,
    "verbosity": -1,
    "metric": "binary_logloss",
}
SETTINGS: dict[str, dict[str, object]] = {
    "all rows": {},
    "one-side sampling": {
        "data_sample_strategy": "goss",
        "top_rate": 0.05,
        "other_rate": 0.05,
    },
}


def load(stem: Path) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Rows, and their weights, negated for negatives."""
    weights = np.fromfile(stem.with_suffix(".weights"), np.float32)
    cells = np.fromfile(stem.with_suffix(".cells"), np.uint8)
    return cells.reshape(len(weights), -1).astype(np.float32), weights


def predict_time(
    booster: lightgbm.Booster, rows: NDArray[np.float32], batch: int, trees: int
) -> float:
    """Microseconds a row."""
    rows = rows[: batch * 5000]
    start = time.process_time()
    for first in range(0, len(rows), batch):
        part = rows[first : first + batch]
        booster.predict(part, num_iteration=trees, raw_score=True, num_threads=1)
    return (time.process_time() - start) * 1e6 / len(rows)


def main(folder: Path, target: float, trees: int) -> None:
    rows, weights = load(folder / "fitted")
    tried, tried_weights = load(folder / "tried")
    for setting, options in SETTINGS.items():
        parameters = COMMON | options
        start = time.process_time()
        data = lightgbm.Dataset(rows, weights > 0, weight=np.abs(weights))
        booster = lightgbm.Booster(parameters, data)
        spent = time.process_time() - start
        margins = np.zeros(len(tried))
        best = (float("inf"), 0, 0.0)
        for tree in range(2 * trees):
            if best[0] <= target and tree >= trees:
                break
            start = time.process_time()
            booster.update()
            spent += time.process_time() - start
            margins += np.asarray(booster.predict(tried, tree, 1, raw_score=True, num_threads=1))
            losses = np.logaddexp(0, -np.sign(tried_weights) * margins)
            loss = float(np.average(losses, weights=np.abs(tried_weights)))
            if best[0] > target and loss < best[0]:
                best = (loss, tree + 1, spent)
        batches = [1, 64, len(tried)]
        result = {
            "setting": setting,
            "loss": best[0],
            "trees": best[1],
            "fit_seconds": best[2],
            "predict": [predict_time(booster, tried, size, trees) for size in batches],
        }
        print(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
