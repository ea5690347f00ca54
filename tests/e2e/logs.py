"""What the tests of inspect and align share."""

import io
import json

import pandas as pd
from conftest import run


def inspect(path, *options):
    """The JSON report, with its series by name."""
    report = json.loads(run("inspect", path, "--json", *options).stdout)
    return {**report, "series": {each["name"]: each for each in report["series"]}}


def align(*arguments, **options):
    """The table, without the units in its header, and the summary."""
    done = run("align", *arguments, "--out", "-", **options)
    table = pd.read_csv(io.StringIO(done.stdout))
    return table.rename(columns=lambda name: name.split(" [")[0]), done.stderr


def recipe(folder, **keys):
    path = folder / "recipe.yaml"
    path.write_text(json.dumps(keys, default=str, indent=1))
    return path


def total(table, name):
    return (table[name] * (table.time_end - table.time)).sum()
