"""Write ddslearn/results/comparison.csv: the samples that each selector needs.

Run `python -m benchmarks.comparison`; it takes a few minutes. For each problem and method, the
number of samples doubles until 45 of 50 fresh models are recovered exactly, or 9 of 10 for the
slow forest. scikit-learn's selectors are told how many variables matter; ours are not.
"""

import functools
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression

import ddslearn as dds
from ddslearn.juntas.problems import junta_problem

TABLE = Path(__file__).parent.parent / "ddslearn" / "results" / "comparison.csv"
SEEDS = range(90_000, 90_050)
SIZES = [2**power for power in range(6, 14)]
FOREST_RUNS = 10
PROBLEMS = {
    "majority of 3": ("majority", 3, {}),
    "majority of 5": ("majority", 5, {}),
    "random of 3": ("random", 3, {}),
    "random of 5": ("random", 5, {}),
    "parity of 3": ("parity", 3, {}),
    "parity of 5": ("parity", 5, {}),
    "majority of 15": ("majority", 15, {}),
    "majority of 9, fair bits": ("majority", 9, {"coupling": 0, "sigma": 0}),
    "parity of 4, fair bits": ("parity", 4, {"coupling": 0, "sigma": 0}),
    "parity of 5, fair bits": ("parity", 5, {"coupling": 0, "sigma": 0}),
}
# scikit-learn 1.8 changed how the penalty is named.
_OLD = tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 8)
L1 = {"penalty": "l1"} if _OLD else {"l1_ratio": 1}


def l1_weights(X, y):
    """Absolute weights, at a penalty near the largest gradient that noise gives."""
    size, n = X.shape
    C = 2 / np.sqrt(size * np.log(n))
    model = LogisticRegression(solver="liblinear", C=C, random_state=0, **L1)
    return abs(model.fit(2.0 * X - 1, y).coef_[0])


def forest_weights(X, y):
    return RandomForestClassifier(100, random_state=0).fit(X, y).feature_importances_


def ours(method, problem, X, y):
    graph = None if method == "search" else problem.graph
    return dds.JuntaClassifier(method, graph=graph, alpha=0.01).fit(X, y).relevant_


def peer(weigh, problem, X, y):
    return np.sort(np.argsort(-weigh(X, y))[: len(problem.relevant)])


METHODS = {
    **{method: functools.partial(ours, method) for method in ("search", "test", "paper")},
    "F-test": functools.partial(peer, lambda X, y: f_classif(X, y)[0]),
    "L1 logistic": functools.partial(peer, l1_weights),
    "forest": functools.partial(peer, forest_weights),
}


def succeeds(select, problems, size):
    failures = 0
    for problem, seed in zip(problems, SEEDS, strict=False):
        X, y = problem.sample(size, noise=0.1, rng=[seed, size])
        failures += not np.array_equal(select(problem, X, y), problem.relevant)
        if failures > len(problems) // 10:
            return False
    return True


def main():
    warnings.simplefilter("ignore", UserWarning)  # of too few rows, at the smallest sizes
    rows = []
    for name, (kind, k, settings) in PROBLEMS.items():
        problems = [junta_problem(kind, k, rng=seed, **settings) for seed in SEEDS]
        rows.append({"problem": name})
        for method, select in METHODS.items():
            runs = problems[:FOREST_RUNS] if method == "forest" else problems
            enough = (size for size in SIZES if succeeds(select, runs, size))
            rows[-1][method] = next(enough, None)
        print(rows[-1], flush=True)
    TABLE.parent.mkdir(exist_ok=True)
    pd.DataFrame(rows).convert_dtypes().to_csv(TABLE, index=False)


if __name__ == "__main__":
    main()
