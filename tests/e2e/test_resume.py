"""Checkpoints: a search that stops, for whatever reason, goes on as if it had not."""

import json
import os
import shutil
import signal
import time

import h5py
import pytest
from conftest import run
from searches import (
    GE,
    SMALL,
    TABLE,
    generations,
    model_bytes,
    read_json,
    started,
    wait_until,
)

ENDLESS = [*GE, "--time", "1h", "--checkpoint-every", "50ms"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    run("fit", *GE, "--generations", 47, "--out", folder)
    return model_bytes(folder)


@pytest.fixture
def begun(tmp_path):
    """A folder with checkpoints at generations 13 and 25, between exchanges."""
    for count in (13, 25):
        run("fit", *GE, "--generations", count, "--out", tmp_path / "begun")
    return tmp_path / "begun"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def status(folder):
    return json.loads(run("status", folder, "--json").stdout)


def assert_replays(folder, *search):
    """The model is the one that an unbroken run of as many generations gives."""
    count = generations(folder)
    count = ",".join(map(str, count)) if isinstance(count, list) else count
    run("fit", *search, "--generations", count, "--out", folder / "replay")
    assert model_bytes(folder) == model_bytes(folder / "replay")


def test_a_larger_budget_goes_on_whatever_the_ranks(begun, unbroken):
    done = run("fit", *GE, "--generations", 30, "--out", begun, ranks=3)
    assert "Resuming 'node_w' at generation 25" in done.stderr
    run("fit", *GE, "--generations", 47, "--threads", 2, "--out", begun)
    assert model_bytes(begun) == unbroken
    assert read_json(begun / "summary.json")["starts"] == 4


def test_the_same_command_searches_no_more(tmp_path):
    command = ["fit", *GE, "--time", "0.3s", "--out", tmp_path]
    run(*command)
    before = contents(tmp_path)
    run(*command)
    after = contents(tmp_path)
    for name in ("model.json", "checkpoint.h5", "history.csv"):
        assert after[name] == before[name]

    for option in (["--pick", 1], ["--refit"]):
        run(*command, *option)
        assert model_bytes(tmp_path) != before["model.json"]
        assert contents(tmp_path)["checkpoint.h5"] == before["checkpoint.h5"]
    run(*command)
    assert model_bytes(tmp_path) == before["model.json"]


def test_a_budget_that_ends_in_the_middle_of_a_generation_is_spent(tmp_path):
    slow = [*GE, "--islands", 1, "--population", 3000, "--checkpoint-every", "1ms"]
    command = ["fit", *slow, "--time", "0.3s", "--out", tmp_path]
    run(*command)
    before = contents(tmp_path)
    assert float(run(*command).stderr.split(", after ")[1].split()[0]) >= 0.3
    assert contents(tmp_path)["checkpoint.h5"] == before["checkpoint.h5"]


def test_patience_ends_a_search_for_good(tmp_path):
    command = ["fit", *GE, "--time", "1h", "--patience", "0.1s", "--out", tmp_path]
    run(*command)
    first = generations(tmp_path)
    run(*command)
    assert generations(tmp_path) == first


def test_a_network_reaches_its_goal_at_the_same_generation_on_any_layout(tmp_path):
    search = [*GE[:5], "--method", "nn", "--preset", "paper", "--hidden-nodes", 4, "--population", 20]
    search += ["--stop-fitness", 0.97, "--threads", 1]
    run("fit", *search, "--out", tmp_path / "one")
    run("fit", *search, "--out", tmp_path / "two", "--checkpoint-every", "1ms", ranks=2)
    assert 1 < generations(tmp_path / "one") == generations(tmp_path / "two") < 100
    assert model_bytes(tmp_path / "one") == model_bytes(tmp_path / "two")


def test_time_counts_all_starts_together(tmp_path):
    run("fit", *GE, "--time", "0.5s", "--out", tmp_path)
    first = generations(tmp_path)
    done = run("fit", *GE, "--time", "0.8s", "--out", tmp_path)
    assert float(done.stderr.split(", after ")[1].split()[0]) >= 0.5
    assert generations(tmp_path) >= first
    assert read_json(tmp_path / "summary.json")["timings"]["searching_s"] >= 0.8
    assert_replays(tmp_path, *GE)


def test_a_staged_job_goes_on_in_its_last_stage(tmp_path):
    job = [TABLE.parents[1] / "jobs" / "simulated_node_staged.yaml", *SMALL, "--time", "1h"]
    run("fit", *job, "--generations", 12, "--out", tmp_path)
    done = run("fit", *job, "--generations", 25, "--out", tmp_path)
    assert "Stage 1 ended at generation 12 and stays as it is" in done.stderr
    assert generations(tmp_path) == [12, 12, 25]
    assert_replays(tmp_path, *job)
    assert "rmse" in run("score", tmp_path / "stage1.json", TABLE, "--json").stdout


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (["--seed", 2], "--seed was 1 and is 2"),
        (["--islands", 5], "--islands was 4 and is 5"),
        (["--holdout", 0.2, "--floor", 1], "--holdout was 0.3 and is 0.2, --floor was not set"),
        (["--generations", 24], "at generation 25, and cannot go back to 24"),
    ],
)
def test_other_settings_are_refused(begun, change, named):
    before = contents(begun)
    done = run("fit", *GE, "--generations", 47, *change, "--out", begun, status=2)
    assert named in done.stderr
    assert contents(begun) == before


def test_other_data_and_grammars_are_refused(begun, tmp_path):
    def attempt(table, *options, status=2):
        arguments = [table, *GE[1:], *options, "--generations", 26, "--out", begun]
        return run("fit", *arguments, status=status).stderr

    lines = TABLE.read_text().splitlines()
    table = tmp_path / "table.csv"
    table.write_text("\n".join(lines[:-1]) + "\n")
    assert "the table had 2000 rows and has 1999" in attempt(table)
    cells = lines[-1].split(",")
    cells[[name.split()[0] for name in lines[0].split(",")].index("cpu_temp")] = "55.5"
    table.write_text("\n".join([*lines[:-1], ",".join(cells)]) + "\n")
    assert "search: column 'cpu_temp' has other values;" in attempt(table)
    grammar = tmp_path / "own.bnf"
    grammar.write_text("<e> ::= cpu_util | gpu_util\n")
    assert "the grammar has another text" in attempt(TABLE, "--grammar", grammar)
    # The same data under another name are the same data.
    assert "Resuming" in attempt(shutil.copy(TABLE, table), status=0)


def test_only_overwrite_starts_again(begun):
    command = ["fit", *GE, "--generations", 5, "--seed", 2, "--out", begun]
    for name in ("stage1.json", "my model.json"):
        shutil.copy(begun / "model.json", begun / name)
    assert "Resuming" not in run(*command, "--overwrite").stderr
    assert not {"checkpoint.previous.h5", "stage1.json"} & contents(begun).keys()
    assert (begun / "my model.json").exists()
    (begun / "checkpoint.h5").unlink()
    assert "but no checkpoint" in run(*command, status=2).stderr


@pytest.mark.parametrize("name", ["history.csv", "status.json"])
def test_a_file_of_the_users_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert f"holds {name} but no checkpoint" in run("fit", *GE, "--out", tmp_path, status=2).stderr
    assert (tmp_path / name).read_text() == "mine"


def test_a_search_killed_before_its_first_checkpoint_starts_again(tmp_path):
    with started(*GE, "--time", "1h", "--out", tmp_path):
        wait_until((tmp_path / "status.json").exists)
    assert status(tmp_path)["model"] is None
    run("fit", *GE, "--generations", 1, "--out", tmp_path)


def test_a_requeued_job_does_not_overwrite_its_own_work(tmp_path):
    command = ["fit", *GE, "--generations", 5, "--out", tmp_path, "--overwrite"]
    slurm = {"SLURM_JOB_ID": "7", "SLURM_JOB_END_TIME": str(int(time.time()) + 3600)}
    requeued = {**slurm, "SLURM_RESTART_COUNT": "1"}
    run(*command, env=slurm)
    assert "Resuming" in run(*command, env=requeued).stderr
    assert "Resuming" not in run(*command, env={**requeued, "SLURM_JOB_ID": "8"}).stderr


def test_a_running_search_has_a_model_a_status_and_its_folder_to_itself(tmp_path):
    with started(*ENDLESS, "--out", tmp_path):
        wait_until((tmp_path / "model.json").exists)
        assert len(run("predict", tmp_path / "model.json", TABLE).stdout.splitlines()) >= 2000
        for options in ([], ["--overwrite"]):
            done = run("fit", *ENDLESS, "--out", tmp_path, *options, status=2)
            assert "another search is running there" in done.stderr
        now = wait_until(lambda: (seen := status(tmp_path))["generations"] and seen)
        assert now["state"] == "running"
        assert now["left_s"] == pytest.approx(3600 - now["elapsed_s"])
        assert now["evaluations_per_s"] > 0
        assert now["model"]["target"] == "node_w"
    assert status(tmp_path)["state"] == "killed"


def test_status_of_a_finished_search(begun, tmp_path):
    now = status(begun)
    assert (now["state"], now["generations"], now["progress"]) == ("finished", 25, 1)
    formula = read_json(begun / "model.json")["formula"]
    assert now["model"]["formula"] == formula
    assert formula in run("status", begun).stdout
    assert "holds no search" in run("status", tmp_path, status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_and_more_signals_do_not_spoil_that(tmp_path, number):
    with started(*ENDLESS, "--out", tmp_path) as process:
        wait_until((tmp_path / "checkpoint.h5").exists)
        wait_until(lambda: process.send_signal(number) or process.poll() is not None)
        assert process.returncode == 75
        assert "stopped on a signal" in process.stderr.read()
    now = status(tmp_path)
    assert (now["state"], now["saved_generations"]) == ("stopped", generations(tmp_path))
    run("fit", *GE, "--generations", generations(tmp_path) + 11, "--out", tmp_path)
    assert_replays(tmp_path, *GE)


def test_it_stops_before_the_allocation_ends(tmp_path):
    def within(seconds, status):
        slurm = {"SLURM_JOB_ID": "7", "SLURM_JOB_END_TIME": str(time.time() + seconds)}
        return run("fit", *GE, "--time", "1h", "--out", tmp_path, env=slurm, status=status).stderr

    assert "no time left for a generation" in within(0, status=1)
    assert "stopped before the allocation ends" in within(2, status=75)
    assert read_json(tmp_path / "summary.json")["finished"] is False


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def flip_a_bit(path):
    with h5py.File(path) as file:
        place = file["stage1/island2"].id.get_chunk_info(0).byte_offset + 100
    data = bytearray(path.read_bytes())
    data[place] ^= 4
    path.write_bytes(data)


@pytest.mark.parametrize("damage", [truncate, flip_a_bit, os.unlink])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(begun, unbroken, damage):
    good = (begun / "checkpoint.previous.h5").read_bytes()
    damage(begun / "checkpoint.h5")
    done = run("fit", *GE, "--generations", 47, "--out", begun)
    assert f"Warning: {begun}/checkpoint.h5: " in done.stderr
    assert "at generation 13" in done.stderr
    assert model_bytes(begun) == unbroken
    assert (begun / "checkpoint.previous.h5").read_bytes() == good


def test_two_damaged_checkpoints_are_refused(begun):
    truncate(begun / "checkpoint.h5")
    flip_a_bit(begun / "checkpoint.previous.h5")
    before = contents(begun)
    done = run("fit", *GE, "--generations", 47, "--out", begun, status=2)
    assert "cut short" in done.stderr
    assert "checkpoint.previous.h5: cannot read 'stage1/island2'" in done.stderr
    assert contents(begun) == before


def test_a_newer_checkpoint_is_refused(begun):
    with h5py.File(begun / "checkpoint.h5", "r+") as file:
        file.attrs["evowatt_version"] = 999
    done = run("fit", *GE, "--generations", 47, "--out", begun, status=2)
    assert "needs a newer evowatt" in done.stderr
