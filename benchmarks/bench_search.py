"""The junta search: its speed, and how often it is exactly right.

Speed is that of `JuntaClassifier().fit` from a uint8 array, input checks included, against
scikit-learn's random forest of 100 trees on the same data, with every core allowed to both. The
label noise is 0.1. For the random function at n = 100 the features come from the Ising field below;
elsewhere they are fair coins. Labels that are coins are the worst case, since every scan then runs.

Recovery is measured on fresh problems from `junta_problem`: 100 variables on a random 3-regular
graph, coupling 0.5, smoothing 0.3, label noise 0.1.
"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import ddslearn as dds
from benchmarks.timing import duration, race, ratio
from ddslearn.juntas.problems import junta_problem

SEED = 20_270_102
CASES = [
    ("random of 5", 100, 256),
    ("random of 5", 100, 1024),
    ("random of 5", 100, 8192),
    ("random of 5", 500, 1024),
    ("random of 5", 5000, 256),
    ("random of 5", 5000, 2048),
    ("parity of 4", 100, 1024),
    ("coins", 100, 1024),
    ("coins", 500, 1024),
]
JUNTAS = [
    ("majority", 3, 256),
    ("random", 3, 256),
    ("parity", 3, 256),
    ("majority", 5, 512),
    ("random", 5, 512),
    ("parity", 5, 1024),
    ("parity", 5, 8192),
]


def against_forest(ours, X, y):
    """The time of `ours`, and of a random forest on one core or all, whichever is quicker."""
    forests = {jobs: RandomForestClassifier(n_jobs=jobs, random_state=0) for jobs in (1, -1)}
    times = race({"ours": ours} | {jobs: partial(f.fit, X, y) for jobs, f in forests.items()})
    return times["ours"], min(times[1], times[-1])


def speed():
    rng = np.random.default_rng([SEED, 0])
    for label, n, size in CASES:
        problem = junta_problem("random", 5, rng=rng)
        if (label, n) == ("random of 5", 100):
            X = problem.field.sample(size, rng=rng)
        else:
            X = rng.integers(2, size=(size, n), dtype=np.uint8)
        y = {
            "random of 5": problem.truth(X),
            "parity of 4": X[:, :4].sum(axis=1) % 2,
            "coins": rng.integers(2, size=size),
        }[label] ^ (rng.random(size) < 0.1)
        ours, forest = against_forest(partial(dds.JuntaClassifier().fit, X, y), X, y)
        yield {
            "label": label,
            "features": f"{n:,}",
            "samples": f"{size:,}",
            "search": duration(ours),
            "random forest": duration(forest),
            "ratio": ratio(forest / ours),
        }


def recovery(runs=100):
    rng = np.random.default_rng([SEED, 1])
    for kind, k, size in JUNTAS:
        exact = spare = 0
        for _ in range(runs):
            problem = junta_problem(kind, k, rng=rng)
            found = {*dds.JuntaClassifier().fit(*problem.sample(size, rng=rng)).relevant_}
            exact += found == {*problem.relevant}
            spare += not found <= {*problem.relevant}
        yield {
            "junta": f"{kind} of {k}",
            "samples": f"{size:,}",
            "runs": runs,
            "exact": f"{exact / runs:.1%}",
            "with a false variable": f"{spare / runs:.1%}",
        }


def run():
    yield "search_speed", pd.DataFrame(speed())
    yield "search_recovery", pd.DataFrame(recovery())
