"""What is timed. Each case yields results, and checks that evowatt and its peer agree."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import expressions
import h5py
import numpy as np
import pandas as pd
from running import Cost, Runner
from simulated import LOGS, NOISE_W, SERIES_PER_LOG, TARGET, WEEK_S, Shape, write_logs, write_table

# Beyond these, pandas takes minutes or more memory than a laptop has.
MOST_CELLS_TO_PRINT, MOST_CELLS_TO_LEARN = 25_000_000, 250_000_000
SHORT_SEARCHES = {"ge": 40, "nn": 2}  # In generations.


@dataclass
class Result:
    name: str
    seconds: float
    megabytes: float
    peer: str = ""
    ratio: float | None = None  # Above 1 where evowatt is the better.
    note: str = ""
    faults: list[str] = field(default_factory=list)
    measure: str = "speed"  # What the ratio compares.


def race(name: str, ours: Cost, peer: str, theirs: Cost) -> Result:
    note = f"{theirs.cpu_s:.3g} s, {theirs.megabytes:.0f} MB"
    return Result(name, ours.cpu_s, ours.megabytes, peer, theirs.cpu_s / ours.cpu_s, note)


@dataclass
class Bench:
    """One shape's inputs, each made when a case first needs it."""

    run: Runner
    shape: Shape
    seed: int
    budget_s: float

    def __truediv__(self, name: str) -> Path:
        return self.run.folder / name

    def convert(self, source: Path, name: str) -> Path:
        replace(self.run, repeats=1).evowatt("convert", source, self / name)
        return self / name

    @cached_property
    def h5(self) -> Path:
        write_table(self / "table.h5", self.shape, self.seed)
        return self / "table.h5"

    @cached_property
    def csv(self) -> Path:
        return self.convert(self.h5, "table.csv")

    def fitted(self, method: str = "ge") -> Path:
        """The folder of a short search, with its model also in Python."""
        folder = self / method
        if not folder.exists():
            self.fit(method, self.h5, "--target", TARGET, "--method", method, "--generations", SHORT_SEARCHES[method])
            self.run.evowatt("export", folder / "model.json", "--to", "python", "--out", folder / "model.py")
        return folder

    def fit(self, out: str, *options: Any, threads: int = 1, ranks: int = 1) -> tuple[Cost, dict[str, Any]]:
        command = [self.run.build / "evowatt", "fit", *options, "--out", self / out, "--overwrite"]
        return self.run.once(command, threads, ranks), json.loads((self / out / "summary.json").read_text())


def load(bench: Bench) -> Iterator[Result]:
    def ours(table: Path) -> Cost:
        """Converting into a missing folder loads the table and then fails at once."""
        return bench.run.evowatt("convert", table, bench / "missing/table.csv", status=2)

    yield race("load csv", ours(bench.csv), "pandas", bench.run.peer("load", bench.csv))
    yield race("load h5", ours(bench.h5), "h5py", bench.run.peer("load", bench.h5))
    checked = bench.convert(bench.h5, "out.h5")
    yield race("load h5 with checksums", ours(checked), "h5py", bench.run.peer("load", checked))
    checked.unlink()
    if bench.shape.cells <= MOST_CELLS_TO_PRINT:
        write_table(bench / "full.h5", bench.shape, bench.seed, decimals=None)
        full = bench.convert(bench / "full.h5", "full.csv")
        yield race("load csv of 17 digits", ours(full), "pandas", bench.run.peer("load", full))


def convert(bench: Bench) -> Iterator[Result]:
    ours = bench.run.evowatt("convert", bench.csv, bench / "out.h5")
    yield race("convert csv to h5", ours, "pandas", bench.run.peer("convert", bench.csv, bench / "theirs.h5"))
    with h5py.File(bench / "out.h5") as mine, h5py.File(bench.h5) as source:
        for name in source:
            np.testing.assert_array_equal(mine[name][:], source[name][:], err_msg=name)
    ours = bench.run.evowatt("convert", bench.h5, bench / "out.csv")
    if bench.shape.cells <= MOST_CELLS_TO_PRINT:
        yield race("convert h5 to csv", ours, "pandas", bench.run.peer("convert", bench.h5, bench / "out.csv"))
    else:
        yield Result("convert h5 to csv", ours.cpu_s, ours.megabytes)
    for name in ("out.h5", "theirs.h5", "out.csv"):
        (bench / name).unlink()


def applications(bench: Bench) -> Iterator[tuple[str, Path, Path]]:
    for method, table in (("ge", bench.csv), ("ge", bench.h5), ("nn", bench.h5)):
        yield f"{method}, {table.suffix[1:]}", bench.fitted(method), table


def predict(bench: Bench) -> Iterator[Result]:
    for name, run, table in applications(bench):
        theirs = bench.run.peer("predict", run, table, bench / "theirs.csv")
        ours = bench.run.evowatt("predict", run / "model.json", table)
        np.testing.assert_allclose(pd.read_csv(ours.output), pd.read_csv(bench / "theirs.csv"), rtol=1e-9)
        yield race(f"predict {name}", ours, "pandas", theirs)


def score(bench: Bench) -> Iterator[Result]:
    for name, run, table in applications(bench):
        theirs = bench.run.peer("score", run, table)
        ours = bench.run.evowatt("score", run / "model.json", table, "--json")
        np.testing.assert_allclose(json.loads(ours.output.read_text())["rmse"], theirs.output, rtol=1e-9)
        yield race(f"score {name}", ours, "pandas", theirs)


def library(bench: Bench) -> Iterator[Result]:
    for method in SHORT_SEARCHES:
        ours = bench.run.best([bench.run.build / "bench_library", bench.fitted(method) / "model.json"])
        ours.cpu_s = float(ours.output.read_text().split()[0]) / 1e9
        yield race(f"library {method}, one row", ours, "NumPy", bench.run.peer("predict_row", bench.fitted(method)))


def results(bench: Bench) -> Iterator[Result]:
    """The commands that read a search's folder."""
    commands = {name: [name, bench.fitted()] for name in ("report", "status", "scale")}
    for language in ("c", "python", "latex", "promql"):
        commands[f"export {language}"] = ["export", bench.fitted() / "model.json", "--to", language]
    for name, arguments in commands.items():
        cost = bench.run.evowatt(*arguments)
        yield Result(name, cost.cpu_s, cost.megabytes)


def search(bench: Bench, name: str, *options: Any, peer: str = "", threads: int = 1, ranks: int = 1) -> Result:
    """A search against the clock. Its seconds are those spent outside the search, loading included."""
    cost, summary = bench.fit("run", *options, "--time", bench.budget_s, threads=threads, ranks=ranks)
    timings, error = summary["timings"], summary["errors"]["held_out"]["rmse"] or np.inf
    late_s = cost.wall_s - timings["loading_s"] - bench.budget_s
    note = f"error {error / NOISE_W:.2f} x noise, {late_s:+.2f} s on the clock, loading {timings['loading_s']:.2f} s"
    if evaluations := summary.get("search", {}).get("evaluations"):
        note += f", {evaluations / timings['searching_s']:,.0f} candidates/s"
    result = Result(name, cost.wall_s - timings["searching_s"], cost.megabytes, note=note, measure="error")
    if late_s > max(1, bench.budget_s / 10):
        result.faults.append(f"ends {late_s:.1f} s after its --time")
    # The papers' presets are kept as published, for comparison.
    if "paper" not in options and bench.shape.rows >= 10_000 and error > 1.5 * NOISE_W:
        result.faults.append(f"the error is {error / NOISE_W:.1f} times the noise")
    if peer and bench.shape.cells <= MOST_CELLS_TO_LEARN:
        theirs = replace(bench.run, repeats=1).peer(
            f"fit_with_{peer.lower()}", bench / "run", bench.h5, 2 * bench.budget_s
        )
        result.peer, result.ratio = peer, theirs.output / error
    return result


def methods(bench: Bench) -> Iterator[Result]:
    for method, peer in (("ge", "Operon"), ("nn", "MLP"), ("grey", "")):
        yield search(bench, f"fit {method}", bench.h5, "--target", TARGET, "--method", method, peer=peer)


def presets(bench: Bench) -> Iterator[Result]:
    paper = [bench.h5, "--target", TARGET, "--preset", "paper"]
    # The paper's codons of 8 bits cannot tell 500 inputs apart.
    yield search(bench, "fit ge, paper", *paper, "--codon-bits", 8 if bench.shape.inputs <= 256 else 16)
    yield search(bench, "fit nn, paper", *paper, "--method", "nn")


def interfaces(bench: Bench) -> Iterator[Result]:
    (bench / "job.yaml").write_text(f"table: {bench.csv.name}\ntarget: {TARGET}\n")
    yield search(bench, "fit ge, job file and csv", bench / "job.yaml")
    yield search(bench, "fit ge, 2 threads", bench.h5, "--target", TARGET, threads=2)
    yield search(bench, "fit ge, 2 ranks", bench.h5, "--target", TARGET, ranks=2)


def generations(bench: Bench) -> Iterator[Result]:
    """Equal work, where a search against the clock would hide its growth."""
    for method, count in SHORT_SEARCHES.items():
        cost, _ = bench.fit("run", bench.h5, "--target", TARGET, "--method", method, "--generations", count)
        yield Result(f"fit {method} --generations {count}", cost.cpu_s, cost.megabytes)


def evaluator(bench: Bench) -> Iterator[Result]:
    """Seconds an expression. evowatt's include compiling it and summing its error."""
    listed, operands = bench / "expressions.txt", bench / "operands.h5"
    expressions.write_operands(operands, bench.shape.rows, bench.seed)
    for kind in expressions.UNARY_SHARES:
        expressions.write_expressions(listed, kind, min(1000, 10**8 // bench.shape.rows), bench.seed)
        ours = bench.run.evowatt(
            "bench", "eval", "--expressions", listed, "--data", operands, "--target", "Y", "--json"
        )
        printed = json.loads(ours.output.read_text())
        ours.cpu_s = printed["seconds_per_expression"]
        for peer in ("Operon", "NumPy"):
            theirs = bench.run.peer(f"evaluate_with_{peer.lower()}", listed, operands)
            np.testing.assert_allclose(printed["mse"], theirs.output, rtol=1e-3)
            yield race(f"evaluate {kind}", ours, peer, theirs)


def logs(bench: Bench) -> Iterator[Result]:
    paths = write_logs(bench.run.folder, bench.shape.rows, bench.seed)
    yield race("inspect", bench.run.evowatt("inspect", paths[0]), "pandas", bench.run.peer("inspect", paths[0]))
    ours = bench.run.evowatt("align", *paths, "--period", "1s", "--out", bench / "ours.h5")
    for peer in ("pandas", "NumPy"):
        yield race("align", ours, peer, bench.run.peer(f"align_with_{peer.lower()}", bench / "theirs.h5", *paths))
        with h5py.File(bench / "ours.h5") as mine, h5py.File(bench / "theirs.h5") as other:
            for column in other:
                np.testing.assert_allclose(mine[column][:], other[column][:], rtol=1e-6, err_msg=column)
    (bench / "recipe.yaml").write_text(json.dumps({"period": "1s", "logs": paths}))
    cost = bench.run.evowatt("align", bench / "recipe.yaml", "--out", bench / "ours.csv")
    yield Result("align, recipe to csv", cost.cpu_s, cost.megabytes)


def start(bench: Bench) -> Iterator[Result]:
    """The commands that take no table. Those that watch a command watch it sleep for a second."""
    yield race(
        "start", bench.run.evowatt("--version"), "pandas", bench.run.best([sys.executable, "-c", "import pandas"])
    )
    recording, sleep = bench / "recording.h5", ["--", "sleep", 1]
    once = replace(bench.run, repeats=1)
    costs = {
        "decode": bench.run.evowatt("decode", "paper", "--inputs", "x", 2, 0, 0),
        "manual": bench.run.evowatt("manual"),
        "record": once.evowatt("record", "--period", "50ms", "--out", recording, *sleep),
    }
    pd.DataFrame({"load_one": np.arange(20.0), f"{TARGET} [W]": 40 + np.arange(20.0)}).to_csv(
        bench / "load.csv", index=False
    )
    bench.fit("meter", bench / "load.csv", "--target", TARGET, "--generations", 1)
    costs["monitor"] = once.evowatt("monitor", bench / "meter/model.json", "--period", "50ms", *sleep)
    for name, cost in costs.items():
        yield Result(name, cost.cpu_s, cost.megabytes)


def shapes(*texts: str) -> list[Shape]:
    return [Shape(*map(int, text.split("x"))) for text in texts]


TABLES = shapes(
    *("200x5x3", "200x500x3", "10000x5x3", "10000x50x3", "10000x500x3", "10000x50x1000"),
    *("100000x18x10", "1000000x18x10", "1000000x5x1000", "1000000x50x3"),
)
HUGE_TABLES = shapes("10000000x18x10", "1000000x500x3")
Case = Callable[[Bench], Iterator[Result]]
ON_TABLES: list[Case] = [load, convert, predict, score, library, results, methods, presets, interfaces, generations]
CASES: dict[Case, list[Shape]] = dict.fromkeys(ON_TABLES, TABLES) | {
    evaluator: [Shape(rows, expressions.INPUTS, 1) for rows in (200, 10_000, 1_000_000)],
    logs: [Shape(seconds, LOGS * SERIES_PER_LOG, 1) for seconds in (WEEK_S // 10, WEEK_S)],
    start: [Shape(0, 0, 0)],
}
