"""Algorithm 1 of the junta paper, and the sample size of its main theorem."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import ddslearn as dds
from ddslearn.juntas.algorithms import find_relevant, scan_strata
from ddslearn.juntas.theory.guarantee import junta_theorem_3_2, junta_threshold
from ddslearn.juntas.theory.statistic import all_states, exact_statistic
from ddslearn.tables.features import pack_features, pack_labels

RING = nx.cycle_graph(8)
FIELD = dds.MarkovField.ising(RING, 0.5)
SETTING = {"n": 100, "max_degree": 3, "k": 3, "sigma": 0.3, "width": 1, "delta": 0.1}


def packed(X, y):
    return pack_features(X), pack_labels(y, len(y))[0]


def test_estimates_approach_the_exact_statistic():
    X, x = FIELD.sample(400_000, rng=0), all_states(8)
    found = scan_strata(*packed(X, X[:, 0] & X[:, 3]), RING).statistic
    exact = [exact_statistic(FIELD.probabilities(), x[:, 0] & x[:, 3], i, RING[i]) for i in RING]
    # Every stratum has over 70,000 samples, so this fails with probability below 1e-4.
    assert abs(found - np.max(exact, axis=1)).max() < 0.01 < found[[0, 3]].min()


@pytest.mark.parametrize(("size", "rate"), [(20, 0.5), (128, 0.03), (2000, 0.5)])
def test_the_default_cutoff_keeps_false_variables_rarely(size, rate):
    """A true rate of alpha would fail this once in a million."""
    rng, network, false = np.random.default_rng(0), dds.Network(RING), 0
    for _ in range(300):
        X = FIELD.sample(size, rng=rng)
        y = rng.random(size) < rate * (0.2 + 1.6 * X[:, 0])
        false += find_relevant(*packed(X, y), network, alpha=0.05).any()
    assert binom.sf(false - 1, 300, 0.05) > 1e-6


def test_the_default_cutoff_worked_by_hand():
    # Column 1 makes two strata of 20 rows, and in each y is column 0: G = 5 and V = 25/19.
    X = np.tile(all_states(2), (10, 1))
    surprise = (25 / 19 + 5) * np.log(1 + 19 / 5) - 5
    alpha, data = 2 * 2 * 2 * np.exp(-surprise), packed(X, X[:, 0])
    assert find_relevant(*data, nx.path_graph(2), alpha=alpha * 1.001).tolist() == [0]
    assert find_relevant(*data, nx.path_graph(2), alpha=alpha / 1.001).tolist() == []


def test_the_theorem_holds_at_its_own_size():
    """A true success rate of 1 - delta would fail this once in a million."""
    field, rng, exact = dds.MarkovField.ising(RING, 0.1), np.random.default_rng(0), 0
    setting = {"k": 1, "sigma": 0.3, "width": field.width, "delta": 0.1, "noise": 0.1}
    size = junta_theorem_3_2(n=8, max_degree=2, **setting)
    model = dds.JuntaClassifier(method="paper", graph=RING, threshold=junta_threshold(**setting))
    for _ in range(60):
        X = field.smoothed(0.3, rng=rng).sample(size, rng=rng)
        model.fit(X, X[:, 5] ^ (rng.random(size) < 0.1))
        exact += model.relevant_.tolist() == [5] and (model.predict(X) == X[:, 5]).all()
    assert binom.cdf(exact, 60, 0.9) > 1e-6


def test_the_graph_is_matched_by_label_and_read_without_directions():
    X, names = FIELD.sample(20_000, rng=0), list("abcdefgh")
    y, shuffle = X[:, 1] | X[:, 4], [3, 6, 0, 7, 1, 5, 2, 4]
    graph = nx.cycle_graph(names, nx.DiGraph)
    graph.add_edges_from(zip(names, names, strict=True))
    table = pd.DataFrame(X, columns=names).iloc[:, shuffle]
    plain = scan_strata(*packed(X, y), RING).statistic
    assert np.array_equal(scan_strata(*packed(table, y), graph).statistic, plain[shuffle])
    assert table.columns[find_relevant(*packed(table, y), graph)].tolist() == ["b", "e"]


def test_constant_columns_and_labels_show_nothing():
    X = FIELD.sample(2000, rng=0)
    X[:, 2] = 1
    assert find_relevant(*packed(X, np.ones(2000)), RING, threshold=0).size == 0
    assert find_relevant(*packed(X, X[:, 6]), RING).tolist() == [6]


def test_a_hub_that_cannot_be_judged_is_named():
    X = pd.DataFrame(dds.Independent().draw(range(201), 500, 0).unpack()).add_prefix("x")
    with pytest.raises(ValueError, match="too few rows to judge column 'x0'"):
        find_relevant(*packed(X, X["x0"]), nx.star_graph(X.columns))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"graph": None}, "needs the dependency graph"),
        ({"graph": nx.path_graph(3)}, "8 columns, but the graph has 3"),
        ({"graph": RING, "threshold": -1}, "threshold"),
        ({"graph": RING, "threshold": np.nan}, "threshold"),
        ({"graph": RING, "alpha": 0}, "alpha"),
    ],
)
def test_bad_options_are_named(options, message):
    X = FIELD.sample(100, rng=0)
    with pytest.raises(ValueError, match=message):
        find_relevant(*packed(X, X[:, 0]), **options)


def test_the_size_worked_by_hand():
    # With k = 1, width 0 and sigma 1/2: u = 1/3, tau = 1/9, and M0 = ceil(40.5 ln 320) = 234.
    size = junta_theorem_3_2(n=10, max_degree=1, k=1, sigma=0.5, width=0, delta=0.5)
    assert size == pytest.approx(2 * 234 * 3, abs=1)


@pytest.mark.parametrize(
    "harder",
    [{"n": 200}, {"max_degree": 4}, {"k": 4}, {"sigma": 0.1}, {"width": 2}, {"delta": 0.01}]
    + [{"noise": 0.1}],
)
def test_harder_settings_need_more(harder):
    assert junta_theorem_3_2(**SETTING | harder) > junta_theorem_3_2(**SETTING)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sigma": 0}, "sigma must be above 0"),
        ({"k": 0}, "k must"),
        ({"noise": 0.5}, "noise must"),
        ({"width": -1}, "width must"),
        ({"delta": 1}, "delta must"),
        ({"k": 500}, "more than 1e300"),
        ({"max_degree": 10**6}, "more than 1e300"),
        ({"width": 1e4}, "more than 1e300"),
    ],
)
def test_bad_settings_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        junta_theorem_3_2(**SETTING | change)
