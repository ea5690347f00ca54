#!/usr/bin/env python3
"""Split each real training table again by workload, and score ridge and LightGBM on each split.

The folders that this writes have the layout of the originals, so accuracy.py reads them with --data.
The original test files are not read, which makes these splits fit for choosing defaults.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HELD_OUT = 0.3


def choose_test_rows(table: pd.DataFrame, group: str | None, split: int, splits: int, seed: int) -> np.ndarray:
    """Whole workloads, taken in turn so that the splits cover them evenly; or else one stretch of rows."""
    if group is None:
        start = (1 - HELD_OUT) * (split + np.random.default_rng([seed, split]).random()) / splits
        position = np.arange(len(table)) / len(table)
        return np.asarray((position >= start) & (position < start + HELD_OUT))
    names = sorted(table[group].unique())
    count = max(1, round(HELD_OUT * len(names)))
    rng = np.random.default_rng(seed)
    queue = np.concatenate([rng.permutation(names) for _ in range(splits)])
    return np.asarray(table[group].isin(queue[split * count : (split + 1) * count]))


def learner_errors(train: pd.DataFrame, test: pd.DataFrame, inputs: list[str], target: str) -> dict[str, float]:
    learners = {
        "ridge": make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13))),
        "lightgbm": LGBMRegressor(n_jobs=1, verbose=-1),
    }
    errors = {}
    for name, learner in learners.items():
        predicted = learner.fit(train[inputs], train[target]).predict(test[inputs])
        errors[name] = float(np.sqrt(np.mean((predicted - test[target]) ** 2)))
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of NAME/train.csv and NAME/about.json")
    parser.add_argument("out", type=Path)
    parser.add_argument("--splits", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    for path in sorted(args.data.glob("*/about.json")):
        about = json.loads(path.read_text())
        if not about["scored"]:
            continue
        table = pd.read_csv(path.parent / "train.csv")
        for split in range(args.splits):
            tested = choose_test_rows(table, about["group"], split, args.splits, args.seed)
            folder = args.out / f"{path.parent.name}.{split}"
            folder.mkdir(parents=True)
            table[~tested].to_csv(folder / "train.csv", index=False)
            table[tested].to_csv(folder / "test.csv", index=False)
            errors = learner_errors(table[~tested], table[tested], about["inputs"], about["target"])
            kept = {key: about[key] for key in ("scored", "inputs", "target")}
            (folder / "about.json").write_text(json.dumps({**kept, "learner_rmse": errors}))


if __name__ == "__main__":
    main()
