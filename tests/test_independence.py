"""The stratified p-value: against exact tails, at extreme sizes, and on bad input."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from ddslearn.fields.independence import independence_pvalue, table_evidence


def test_every_placement_of_the_ones_gives_a_valid_pvalue():
    y, z = np.array([1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0]), np.repeat([[0], [1]], 6, axis=0)
    halves = [np.isin(range(6), ones) for ones in combinations(range(6), 3)]
    p = np.sort([independence_pvalue(np.r_[a, b], y, z) for a in halves for b in halves])
    assert (np.arange(1, len(p) + 1) / len(p) <= p + 1e-12).all()
    assert p[0] == pytest.approx(3 / 400, rel=1e-3)


@pytest.mark.parametrize(
    "size, xs, ys, both",
    [(40, 20, 20, 17), (1000, 30, 20, 9), (10**6, 500_000, 400_000, 201_500), (10**6, 5, 9, 2)],
)
def test_one_table_is_close_to_fishers_exact_tail_and_never_below_it(size, xs, ys, both):
    exact = -math.log(hypergeom.sf(both - 1, size, xs, ys))
    for table in ([size, xs, ys, both], [size, size - xs, ys, ys - both]):
        assert exact - 4.5 < table_evidence(np.array([table]), np.inf) < exact


def test_stopping_early_never_changes_a_decision():
    rng = np.random.default_rng(0)
    for _ in range(200):
        cells = rng.integers(1, rng.integers(2, 60), size=(rng.integers(1, 9), 4))
        tables = cells @ [[1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0]]
        full = table_evidence(tables, np.inf)
        assert full / 2 <= table_evidence(tables, full / 2) <= full + 1e-3
        assert table_evidence(tables, full + 1) == pytest.approx(full)


def test_strata_that_say_nothing_give_one():
    x = np.arange(64) % 2
    assert independence_pvalue(x, x) < 1e-15
    assert independence_pvalue(x, x, np.empty((64, 0))) == independence_pvalue(x, x)
    assert independence_pvalue(x, 0 * x) == 1
    assert independence_pvalue(x, x, pd.DataFrame({"copy": x})) == 1
    assert independence_pvalue(x, x, np.random.default_rng(0).integers(2, size=(64, 200))) == 1


@pytest.mark.parametrize(
    "x, y, given, message",
    [
        ([0, 1, 2], [0, 1, 1], None, "has 2 in row 2"),
        ([0, 1, 1], [0, np.nan, 1], None, "gap in row 1"),
        ([0, 1, 1], [0, 1], None, "y must have one value for each of the 3"),
        ([0, 1], [0, 1], [[0], [1], [1]], "x must have one value for each of the 3"),
        ([0, 1], [0, 1], [[0], [7]], "given has 7 in row 1"),
    ],
)
def test_bad_input_is_named(x, y, given, message):
    with pytest.raises(ValueError, match=message):
        independence_pvalue(x, y, given)


def test_empty_and_constant_strata_add_no_evidence():
    telling = [(8, 4, 4, 3)] * 12
    idle = [(0, 0, 0, 0), (5, 5, 2, 2), (5, 3, 0, 0)]
    alone = table_evidence(np.array(telling), np.inf)
    assert table_evidence(np.array(idle + telling), np.inf) == pytest.approx(alone) and alone > 3
