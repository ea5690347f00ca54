"""Model files written by hand, and what `predict` makes of them."""

import csv
import io
import json

import numpy as np
from conftest import run

AWKWARD = [
    "a b",
    "a_b",
    "a-b",
    "lambda",
    "np",
    "NAN",
    "sum",
    "2x",
    "q\"u\\o'te",
    "*/ #error ??/",
    "</script><img src=x onerror=console.error(1)>",
    "$a {%s} ^~&#",
    "é温度🔥",
    "back`tick",
]


def quote(name):
    plain = name.isascii() and name.isidentifier()
    return name if plain else "`" + name.replace("`", "``") + "`"


def write_model(path, inputs, steps, target="power_w"):
    """`inputs` are names or entries of the file; `steps` are (name, formula), as evowatt prints them."""
    earlier = "".join(f"{quote(name)} = {formula}; " for name, formula in steps[:-1])
    entries = [entry if isinstance(entry, dict) else {"name": entry} for entry in inputs]
    model = {
        "format": "evowatt-model",
        "version": 1,
        "method": "ge",
        "target": {"name": target, "unit": "W"},
        "formula": earlier + steps[-1][1],
        "inputs": [{"min": 0, "max": 1, **entry} for entry in entries],
        "steps": [{"name": name, "formula": formula} for name, formula in steps],
    }
    path.write_text(json.dumps(model))
    return path


def write_table(path, columns):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
    return path


def predict(model, table):
    """NaN where the cell is empty."""
    rows = list(csv.reader(io.StringIO(run("predict", model, table).stdout)))
    return np.array([float(row[0] or "nan") for row in rows[1:]])
