"""The threshold paper's three learners, and element-wise ERM.

Fits are from packed bits, with 10,000 samples at noise 0.2, on stars whose hub's degree grows
tenfold each time. Element-wise ERM has 15 hypotheses with three labels, which return ready
tables so that only the learner is timed. It is set against counting the same losses in NumPy,
which checks no input.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd

import ddslearn as dds
from benchmarks.timing import duration, race, ratio
from ddslearn.thresholds.elementwise import ElementwiseERM


def on_star(degree: int) -> dict[str, str]:
    truth = dds.ThresholdSystem(nx.star_graph(degree), [degree // 2] + [1] * degree)
    X, Y = truth.sample(10_000, noise=0.2, packed=True, rng=0)
    learners = {"V-ERM": dds.VERM, "VisScore": dds.VisScore, "VisRange": dds.VisRange}
    times = race({name: partial(kind(truth.network).fit, X, Y) for name, kind in learners.items()})
    return {"hub's degree": f"{degree:,}"} | {name: duration(t) for name, t in times.items()}


def on_tables(size: int, n: int, dtype: str) -> dict[str, str]:
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(size, n), dtype=np.uint8)
    Y, *tables = rng.integers(3, size=(16, size, n), dtype=dtype)
    hypotheses = [lambda _, table=table: table for table in tables]
    ours, plain = race(
        {
            "ours": lambda: ElementwiseERM(hypotheses, labels=3).fit(X, Y),
            "plain": lambda: [(h(X) != Y).sum(axis=0) for h in hypotheses],
        }
    ).values()
    return {
        "samples × entities": f"{size:,} × {n:,}",
        "labels": dtype,
        "fit": duration(ours),
        "against NumPy": ratio(plain / ours),
    }


def run() -> Iterator[tuple[str, pd.DataFrame]]:
    yield "learners_on_hubs", pd.DataFrame(map(on_star, (1000, 10_000, 100_000)))
    cases = product([(100, 6), (100_000, 6), (2000, 500)], ["uint8", "int64"])
    yield "elementwise", pd.DataFrame(on_tables(*shape, dtype) for shape, dtype in cases)
