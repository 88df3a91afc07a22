"""The stratified p-value: against exact tails, and at extreme sizes."""

import math

import numpy as np
import pytest
from scipy.stats import hypergeom

from ddslearn.fields.independence import table_evidence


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


def test_empty_and_constant_strata_add_no_evidence():
    telling = [(8, 4, 4, 3)] * 12
    idle = [(0, 0, 0, 0), (5, 5, 2, 2), (5, 3, 0, 0)]
    alone = table_evidence(np.array(telling), np.inf)
    assert table_evidence(np.array(idle + telling), np.inf) == pytest.approx(alone) and alone > 3
