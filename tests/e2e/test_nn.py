"""Networks and grey-box models, from the command line."""

import math
import random

import pandas as pd
import pytest
from conftest import ROOT, run
from searches import generations, model_bytes, read_json

HADOOP = [ROOT / "inputs" / "simulated_hadoop.csv", "--target", "energy_kwh"]
DEFAULT = [*HADOOP, "--method", "nn"]
PAPER = [*DEFAULT, "--preset", "paper"]
FEW = ["--hidden-nodes", 4, "--generations", 24]


def fit(folder, *arguments, threads=1, **options):
    run("fit", *arguments, "--threads", threads, "--out", folder, **options)
    return read_json(folder / "summary.json")


def held_out_rmse(summary):
    return summary["errors"]["held_out"]["rmse"]


def predict(folder, path, *options):
    lines = run("predict", folder / "model.json", path, *options).stdout.splitlines()
    return [float(line.split(",")[0]) for line in lines[1:]]


def write_law(path, law, noise=0.5):
    """Ten simulated workloads, with inputs a, b and c in 0 .. 1."""
    rng = random.Random(1)
    rows = [(f"w{r % 10}", rng.random(), rng.random(), rng.random()) for r in range(1000)]
    table = pd.DataFrame(rows, columns=["workload", "a", "b", "c"])
    table["y"] = [law(*row[1:]) + rng.gauss(0, noise) for row in rows]
    table.to_csv(path, index=False)
    return [path, "--target", "y"]


@pytest.mark.parametrize(
    "search",
    [
        [*DEFAULT, "--generations", 10, "--population", 2],
        [*PAPER, "--generations", 20, "--mutation-per", "individual", "--inter-crossover", 0.1],
    ],
    ids=["default", "paper"],
)
def test_the_model_is_the_same_on_any_layout(tmp_path, search):
    models = set()
    for ranks, threads in [(None, 1), (None, 2), (3, 1), (20, 1)]:
        folder = tmp_path / f"{ranks}x{threads}"
        fit(folder, *search, ranks=ranks, threads=threads)
        models.add(model_bytes(folder) + (folder / "history.csv").read_bytes())
    assert len(models) == 1


@pytest.mark.parametrize("search", [[*DEFAULT, "--hidden-nodes", 4], [*PAPER, "--stop-fitness", 1]])
def test_a_resumed_search_ends_like_an_unbroken_one(tmp_path, search):
    fit(tmp_path / "whole", *search, "--generations", 21)
    for stop in (5, 8, 21):
        fit(tmp_path / "parts", *search, "--generations", stop)
    assert model_bytes(tmp_path / "parts") == model_bytes(tmp_path / "whole")


def test_the_paper_ends_cleanly_when_time_runs_out_on_several_ranks(tmp_path):
    options = [*PAPER, "--stop-fitness", 1, "--mutation-per", "individual"]
    fit(tmp_path / "timed", *options, "--time", "0.5s", "--generations", 10**6, ranks=3)
    fit(tmp_path / "replay", *options, "--generations", generations(tmp_path / "timed"))
    assert model_bytes(tmp_path / "timed") == model_bytes(tmp_path / "replay")


def test_the_papers_species_die_out_and_come_back(tmp_path):
    fit(tmp_path, *PAPER, "--stop-fitness", 1, "--mutation-per", "individual", "--inter-crossover", 0.05)
    history = pd.read_csv(tmp_path / "history.csv")
    sizes = history.pivot(index="generation", columns="nodes", values="population")
    assert list(sizes.columns) == list(range(1, 21))
    assert list(sizes.sum(axis=1)) == [100] * 100
    assert sizes.loc[1, 7:13].sum() > 75
    extinct = (sizes == 0) & (sizes.cumsum() > 0)
    assert (extinct.shift(fill_value=False) & (sizes > 0)).any(axis=None)
    assert (history.fitness.isna() == (history.population == 0)).all()


def test_splitting_the_papers_species_over_islands_changes_nothing(tmp_path):
    for islands in (20, 33):
        fit(tmp_path / str(islands), *PAPER, "--generations", 10, "--islands", islands)
    assert model_bytes(tmp_path / "20") == model_bytes(tmp_path / "33")
    history = pd.read_csv(tmp_path / "33" / "history.csv")
    assert history[history.island > 20].population.sum() > 0


def test_the_paper_stops_at_the_first_generation_above_its_fitness(tmp_path):
    summary = fit(tmp_path, *PAPER)
    best = pd.read_csv(tmp_path / "history.csv").groupby("generation").fitness.max()
    assert 1 < len(best) == generations(tmp_path) < 100
    assert best.iloc[-1] > 0.99 >= best.iloc[:-1].max()
    assert f"fitness {best.iloc[-1]:.4f}" in summary["notes"][0]


def test_the_paper_runs_on_where_the_mean_passes_its_fitness(tmp_path):
    skewed = write_law(tmp_path / "t.csv", lambda a, b, c: 1e4 * (a > 0.995), noise=0.01)
    summary = fit(tmp_path / "out", *skewed, "--method", "nn", "--preset", "paper", "--holdout", 0)
    assert summary["generations"] == 100
    assert any("Predicting the mean already" in note for note in summary["notes"])


def test_the_default_keeps_every_species_and_beats_the_paper(tmp_path):
    ours = fit(tmp_path / "default", *DEFAULT, "--generations", 16)
    history = pd.read_csv(tmp_path / "default" / "history.csv")
    assert (history.nodes == history.island).all() and history.island.max() == 20
    assert (history.population > 0).all()
    assert ours["search"]["migrant_children"] > 0
    assert held_out_rmse(ours) < 0.5 * held_out_rmse(fit(tmp_path / "paper", *PAPER, "--stop-fitness", 1))


def test_a_counter_far_beyond_its_range_does_not_throw_the_prediction(tmp_path):
    fit(tmp_path, *DEFAULT, *FEW)
    table = pd.read_csv(HADOOP[0])
    wild = pd.concat([table.assign(**{name: value}) for name in table.columns[1:-1] for value in (-1e20, 1e20)])
    wild.to_csv(tmp_path / "wild.csv", index=False)
    assert max(map(abs, predict(tmp_path, tmp_path / "wild.csv"))) < 3 * table.iloc[:, -1].max()


@pytest.mark.parametrize("method", ["nn", "grey"])
def test_directions_and_the_floor_are_obeyed_against_the_data(tmp_path, method):
    law = write_law(tmp_path / "t.csv", lambda a, b, c: 10 * math.sin(5 * a) + 8 * math.cos(4 * b) + 30 * c)
    rules = ["--rising", "a", "--falling", "b", "--floor", 5]
    fit(tmp_path / "out", *law, "--method", method, *FEW, *rules, "--pick", 2)
    grid = [(a / 10, b / 10, c) for c in (0.1, 0.9) for a in range(1, 10) for b in range(1, 10)]
    table = pd.DataFrame(grid, columns=["a", "b", "c"])
    table.to_csv(tmp_path / "grid.csv", index=False)
    table["y"] = predict(tmp_path / "out", tmp_path / "grid.csv")
    assert table.groupby(["b", "c"]).y.diff().min() >= 0 >= table.groupby(["a", "c"]).y.diff().max()
    assert 5 <= table.y.min() < table.y.max() - 10


def test_a_network_finds_its_few_inputs_among_hundreds(tmp_path):
    rng = random.Random(1)
    table = pd.DataFrame([[rng.random() for _ in range(300)] for _ in range(300)]).add_prefix("x")
    table["y"] = 50 + 40 * table.x3 * table.x170 + 20 * table.x299**2 + [rng.gauss(0, 1) for _ in range(300)]
    table.to_csv(tmp_path / "wide.csv", index=False)
    summary = fit(tmp_path / "out", tmp_path / "wide.csv", "--target", "y", "--method", "nn", *FEW)
    assert held_out_rmse(summary) < 2  # The target's deviation is 10.


def test_the_absolute_loss_passes_over_outliers(tmp_path):
    law = write_law(tmp_path / "t.csv", lambda a, b, c: 20 * a + 100 * (int(c * 1e6) % 8 == 0), noise=0.1)
    fit(tmp_path / "out", *law, "--method", "nn", *FEW, "--fitness", "mae")
    misses = predict(tmp_path / "out", law[0]) - 20 * pd.read_csv(law[0]).a
    assert misses.abs().mean() < 1


def test_grey_learns_what_the_grammar_cannot_express(tmp_path):
    law = write_law(tmp_path / "t.csv", lambda a, b, c: 50 + 80 * a * c + 15 * math.exp(-((5 * (a - b)) ** 2)))
    formula = fit(tmp_path / "ge", *law, "--generations", 40)
    grey = fit(tmp_path / "grey", *law, "--method", "grey", "--generations", 40)
    assert grey["earlier_stages"][0]["formula"] == formula["formula"]
    assert grey["grey"]["network_kept"]
    assert held_out_rmse(grey) < 0.8 * held_out_rmse(formula)
    whole, part = (pd.Series(predict(tmp_path / name, law[0])) for name in ("grey", "ge"))
    assert grey["grey"]["formula_share"] == pytest.approx(1 - (whole - part).var() / whole.var(), abs=0.01)
    assert grey["formula"].endswith("y_formula + y_network")


def test_grey_is_the_formula_alone_where_only_noise_is_left(tmp_path):
    law = write_law(tmp_path / "t.csv", lambda a, b, c: 50 + 80 * a + 20 * b)
    formula = fit(tmp_path / "ge", *law, "--generations", 32)
    grey = fit(tmp_path / "grey", *law, "--method", "grey", "--generations", 32)
    assert (grey["grey"]["network_kept"], grey["grey"]["formula_share"]) == (False, 1)
    assert grey["formula"] == formula["formula"]


def test_stages_may_mix_methods(tmp_path):
    job = tmp_path / "job.yaml"
    job.write_text(
        f"table: {ROOT / 'inputs' / 'simulated_node.csv'}\nhidden-nodes: 3\nterms: 3\nstages:\n"
        "  - {target: cpu_w, method: grey, inputs: [cpu_util, cpu_mhz, cpu_volt]}\n"
        "  - {target: gpu_w, method: nn, inputs: [gpu_util, gpu_mhz]}\n"
        "  - {target: node_w, method: grey, inputs: [fan_rpm], require-stages: true}\n"
    )
    summary = fit(tmp_path / "out", job, "--generations", "8,4,6,8,2")
    assert summary["generations"] == [8, 4, 6, 8, 2]
    assert "cpu_w = " in summary["formula"] and "gpu_w = " in summary["formula"]
    assert summary["errors"]["training"]["r2"] > 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["nn", "--max-inputs", 3], "--max-inputs does not apply"),
        (["nn", "--require", "duration"], "--require does not apply"),
        (["nn", "--grammar", "paper"], "--grammar does not apply"),
        (["nn", "--replacement", 0], "--replacement does not apply"),
        (["nn", "--preset", "paper", "--rising", "duration"], "--rising does not apply"),
        (["nn", "--preset", "paper", "--migration-interval", 5], "--migration-interval does not apply"),
        (["ge", "--hidden-nodes", 5], "--hidden-nodes does not apply"),
        (["nn", "--islands", 8], "each of the 20 species needs an island"),
        (["nn", "--population", 10000, "--hidden-nodes", 32], "lower --population"),
        (["grey", "--preset", "paper"], "cannot be used with --preset paper"),
        (["grey", "--max-inputs", 3], "cannot be used with --max-inputs"),
    ],
)
def test_settings_that_cannot_be_honoured_are_refused(tmp_path, options, cause):
    assert cause in run("fit", *HADOOP, "--out", tmp_path, "--method", *options, status=2).stderr
