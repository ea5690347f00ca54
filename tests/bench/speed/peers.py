"""What a Python user would write in evowatt's place: `peers.py FUNCTION ARGUMENT...`

Prints the function's result and its processor seconds, which leave out starting Python and its imports.
"""

import json
import runpy
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import numpy.typing as npt
import pandas as pd
from simulated import TARGET

Timed = tuple[float, Any]


def timed(function: Callable[..., Any], *arguments: Any) -> Timed:
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def read(path: str, names: Sequence[str] | None = None) -> Any:
    """A frame from CSV, or a dict of arrays from HDF5."""
    if path.endswith(".csv"):
        return pd.read_csv(path, usecols=names)
    with h5py.File(path) as file:
        return {name: file[name][:] for name in names or file}


def load(path: str) -> None:
    read(path)


def convert(source: str, out: str) -> None:
    table = read(source)
    if out.endswith(".csv"):
        pd.DataFrame(table | {"workload": table["workload"].astype(str)}).to_csv(out, index=False)
        return
    with h5py.File(out, "w") as file:
        for name, column in table.items():
            file[name] = column.to_numpy("S" if name == "workload" else None)


def apply(run: str, path: str, *others: str) -> tuple[Any, npt.NDArray[np.float64]]:
    """Reads only the columns that are needed, and calls the exported model."""
    inputs = [entry["name"] for entry in json.loads(Path(run, "model.json").read_text())["inputs"]]
    table = read(path, [*inputs, *others])
    return table, runpy.run_path(f"{run}/model.py")["predict"](table)


def predict(run: str, path: str, out: str) -> None:
    pd.DataFrame({"prediction": apply(run, path)[1]}).to_csv(out, index=False)


def score(run: str, path: str) -> float:
    table, predicted = apply(run, path, TARGET, "workload")
    measured = np.asarray(table[TARGET])
    miss = np.abs(predicted - measured)
    rows = pd.DataFrame({"square": miss**2, "miss": miss, "share": miss / measured, "measured": measured})
    wanted = {"square": "mean", "miss": ["mean", "max"], "share": "mean", "measured": "var"}
    rows.groupby(pd.factorize(table["workload"])[0]).agg(wanted)
    return float(np.sqrt(rows.agg(wanted)["square"]["mean"]))


def predict_row(run: str) -> Timed:
    row = {entry["name"]: entry["max"] for entry in json.loads(Path(run, "model.json").read_text())["inputs"]}
    model, calls = runpy.run_path(f"{run}/model.py")["predict"], 200
    return timed(lambda: [model(row) for _ in range(calls)])[0] / calls, None


def inspect(path: str) -> None:
    frame = pd.read_csv(path, index_col="time")
    frame.agg(["count", "min", "max", "sum"])
    np.median(np.diff(frame.index))


def read_logs(paths: Sequence[str]) -> tuple[list[pd.DataFrame], npt.NDArray[np.float64]]:
    """The logs, and the edges of rows of 1 s over the time that they share."""
    frames = [pd.read_csv(path, index_col="time") for path in paths]
    start, end = max(frame.index[0] for frame in frames), min(frame.index[-1] for frame in frames)
    return frames, np.append(np.arange(start, end - 0.1), end)


def align_with_pandas(out: str, *paths: str) -> None:
    """The same table as evowatt's: each counter's rate, and each gauge's mean over time."""
    frames, edges = read_logs(paths)
    with h5py.File(out, "w") as table:
        table["time"] = edges[:-1]
        while frames:
            frame = frames.pop()
            frame = frame.reindex(frame.index.union(edges)).interpolate("index")
            gauges = frame.filter(like="watts")
            areas = (gauges + gauges.shift()).mul(frame.index.to_series().diff() / 2, axis=0).fillna(0).cumsum()
            totals = pd.concat([frame.filter(like="joules"), areas], axis=1).loc[edges]
            for name, column in totals.diff().iloc[1:].div(np.diff(edges), axis=0).items():
                table[name] = column.to_numpy()


def align_with_numpy(out: str, *paths: str) -> None:
    """The same again, tuned: pandas only reads, and NumPy works on one column at a time."""
    frames, edges = read_logs(paths)
    lengths = np.diff(edges)
    with h5py.File(out, "w") as table:
        table["time"] = edges[:-1]
        while frames:
            frame = frames.pop()
            stamps = frame.index.to_numpy()
            steps = np.diff(stamps)
            before = np.clip(np.searchsorted(stamps, edges, side="right") - 1, 0, len(steps) - 1)
            into = edges - stamps[before]
            for name in frame:
                values = frame[name].to_numpy()
                at_edges = np.interp(edges, stamps, values)
                if name.endswith("watts"):
                    area = np.append(0, np.cumsum(steps * (values[1:] + values[:-1]) / 2))
                    at_edges = area[before] + into * (values[before] + at_edges) / 2
                table[name] = np.diff(at_edges) / lengths


def evaluate_with_operon(expressions: str, path: str) -> Timed:
    """The time is for the values alone."""
    import pyoperon

    table = np.array(list(read(path).values()), np.float32).T
    dataset = pyoperon.Dataset(table)
    names = {variable.Name: variable.Hash for variable in dataset.Variables}
    trees = [pyoperon.InfixParser.Parse(line, names) for line in Path(expressions).read_text().splitlines()]
    values = np.ones(len(trees) * len(table), np.float32)
    seconds, _ = timed(pyoperon.EvaluateTrees, trees, dataset, pyoperon.Range(0, len(table)), values, 1)
    errors = [np.mean((row.astype(float) - table[:, -1]) ** 2) for row in values.reshape(len(trees), -1)]
    return seconds / len(trees), errors


def evaluate_with_numpy(expressions: str, path: str) -> Timed:
    """As PonyGE2 does: Python's eval of each text over NumPy columns, here in float32."""
    scope = {name: column.astype(np.float32) for name, column in read(path).items()}
    scope |= {name: getattr(np, name) for name in ("sin", "cos", "exp", "log")}
    lines = Path(expressions).read_text().splitlines()
    seconds, errors = timed(lambda: [float(np.mean(np.square(eval(line, scope) - scope["Y"]))) for line in lines])
    return seconds / len(lines), errors


def learn(train: Callable[[Any, Any], Any], run: str, path: str) -> Timed:
    """The RMSE on the workloads that evowatt held out, of a model of the others in standard units."""
    held_out = json.loads(Path(run, "summary.json").read_text())["errors"]["held_out"]["workloads"]
    table = read(path)
    unseen = np.isin(table.pop("workload"), np.array(list(held_out), "S"))
    measured = table.pop(TARGET)
    inputs = np.array([(column - column.mean()) / column.std() for column in table.values()], np.float32).T
    mean, deviation = measured.mean(), measured.std()
    tested = np.asfortranarray(inputs[unseen])  # pyoperon crashes on a large array in rows.
    with warnings.catch_warnings(action="ignore"):
        seconds, model = timed(train, inputs[~unseen], ((measured[~unseen] - mean) / deviation).astype(np.float32))
    return seconds, float(np.sqrt(np.mean((mean + deviation * model.predict(tested) - measured[unseen]) ** 2)))


def fit_with_operon(run: str, path: str, seconds: str) -> Timed:
    """On a draw of as many rows as one round of evowatt sees; on a million it would not finish a generation."""
    from pyoperon.sklearn import SymbolicRegressor

    def train(inputs: Any, target: Any) -> Any:
        drawn = np.random.default_rng(1).permutation(len(target))[:8192]
        limits = {"max_time": round(float(seconds)), "max_evaluations": 10**9, "generations": 10**6}
        return SymbolicRegressor(**limits, random_state=1).fit(inputs[drawn], target[drawn])

    return learn(train, run, path)


def fit_with_mlp(run: str, path: str, seconds: str) -> Timed:
    from sklearn.neural_network import MLPRegressor

    def train(inputs: Any, target: Any) -> Any:
        model, rng = (
            MLPRegressor(hidden_layer_sizes=(20,), learning_rate_init=0.01, random_state=1),
            np.random.default_rng(1),
        )
        end = time.process_time() + float(seconds)
        while time.process_time() < end:
            drawn = rng.integers(len(target), size=8192)
            model.partial_fit(inputs[drawn], target[drawn])
        return model

    return learn(train, run, path)


if __name__ == "__main__":
    outcome = timed(globals()[sys.argv[1]], *sys.argv[2:])
    # A function that returns a pair has timed the part of itself that counts.
    print(json.dumps(outcome[1] if isinstance(outcome[1], tuple) else outcome))
