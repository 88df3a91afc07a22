"""Cutting a long-form DataFrame into pairs, against `DataFrame.pivot` and two slices.

The table has a row for each run, time and vertex, in that order or shuffled. The pivot checks no
state and no time, so it would pair rows across a lost time. Cells give how many times faster
`transitions` is.
"""

import numpy as np
import pandas as pd

import ddslearn as dds
from benchmarks.timing import race, ratio

SHAPES = (20, 50, 500), (2000, 5, 40), (3, 10, 15)


def pivot(long):
    wide = long.pivot(index=["run", "time"], columns="vertex", values="state")
    runs = wide.index.get_level_values("run")
    before = np.flatnonzero(runs[1:] == runs[:-1])
    return wide.iloc[before], wide.iloc[before + 1]


def forms(shape):
    run, time, vertex = np.indices(shape).reshape(3, -1)
    state = np.random.default_rng(0).integers(2, size=len(run))
    long = pd.DataFrame({"run": run, "time": time, "vertex": vertex, "state": state})
    named = long.assign(vertex="v" + long["vertex"].astype(str))
    return {
        "numbers": long,
        "numbers, shuffled": long.sample(frac=1, random_state=0),
        "text labels": named,
        "text labels, dates": named.assign(time=pd.date_range("2024", periods=shape[1])[time]),
        "categories": named.astype({"run": "category", "vertex": "category"}),
    }


def speedup(long):
    seconds = race({"pivot": lambda: pivot(long), "ours": lambda: dds.transitions(long)})
    return ratio(seconds["pivot"] / seconds["ours"])


def run():
    columns = {
        "{:,} runs, {} times, {} vertices".format(*shape): {
            name: speedup(long) for name, long in forms(shape).items()
        }
        for shape in SHAPES
    }
    yield "long_series", pd.DataFrame(columns).rename_axis("Table").reset_index()
