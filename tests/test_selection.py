"""The "test" method: its power, its false variables, and the problems that measure them."""

import functools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import ddslearn as dds
from ddslearn.engine.strata import as_mask
from ddslearn.juntas.problems import KINDS, junta_problem
from ddslearn.juntas.selection import select_by_tests
from ddslearn.tables.features import pack_features


def selected(X, y, graph, alpha=0.01):
    return dds.JuntaClassifier("test", graph=graph, alpha=alpha).fit(X, y).relevant_.tolist()


@functools.cache
def standard_field(seed):
    return junta_problem("parity", 1, rng=seed).field


@pytest.mark.parametrize(
    "kind, k, size",
    [
        ("majority", 3, 2048),
        ("majority", 5, 2048),
        ("random", 5, 8192),
        ("random", 3, 16_384),
        ("parity", 3, 16_384),
    ],
)
def test_nine_runs_in_ten_are_exact(kind, k, size):
    # At a failure rate of 1%, more than 2 failures in 20 have chance 0.001.
    exact = 0
    for seed in range(3000, 3020):
        problem = junta_problem(kind, k, rng=seed)._replace(field=standard_field(seed))
        X, y = problem.sample(size, rng=seed)
        exact += selected(X, y, problem.graph) == problem.relevant.tolist()
    assert exact >= 18


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("learn", [False, True], ids=["graph given", "graph learned"])
@pytest.mark.parametrize(
    "k, settings, rule, size, noise",
    [
        (3, {"degree": 8, "coupling": 0.1}, lambda bits: bits.sum(1) > 1, 400, 0.05),
        (5, {}, lambda bits: bits.all(1), 400, 0.005),
        (1, {"coupling": 0.15}, lambda bits: bits[:, 0] > 0, 600, 0),
    ],
    ids=["sparse strata", "rare labels", "faint edges"],
)
def test_false_variables_stay_within_alpha(k, settings, rule, size, noise, learn):
    # Were the rate the whole of alpha, each case would fail with chance 0.001.
    problem, runs = junta_problem("parity", k, n=14, rng=0, **settings), 100
    rng, false = np.random.default_rng(1), 0
    for _ in range(runs):
        X = problem.field.sample(size, rng=rng)
        y = rule(X[:, problem.relevant]) ^ (rng.random(size) < noise)
        found = selected(X, y, None if learn else problem.graph, alpha=0.05)
        false += not set(found) <= set(problem.relevant)
    assert false <= binom.isf(0.001, runs, 0.05)


def test_the_veto_covers_for_a_missing_edge():
    X = dds.MarkovField.ising(nx.path_graph(7), 0.6).sample(2000, rng=0)
    assert selected(X, X[:, 3], nx.empty_graph(7)) == [3]


def test_proved_variables_lead_to_others_without_a_proposal():
    X = np.random.default_rng(0).random((3000, 10)) < [0.5, 0.2, 0.2, *[0.5] * 7]
    data = pack_features(X), as_mask(X[:, 0] ^ X[:, 1] ^ X[:, 2])
    assert select_by_tests(*data, nx.empty_graph(10), 0.01).tolist() == [0, 1, 2]


def test_more_variables_than_a_truth_table_holds():
    X = np.random.default_rng(0).integers(2, size=(8000, 40))
    assert selected(X, X[:, :25].sum(axis=1) > 12, None) == list(range(25))


def test_columns_are_matched_to_the_graph_by_name():
    graph = nx.path_graph("abcdef")
    X = pd.DataFrame(dds.MarkovField.ising(graph, 0.6).sample(2000, rng=0), columns=list(graph))
    assert selected(X[list("fbdace")], X.a ^ X.d, graph) == [2, 3]


def test_an_array_is_not_matched_to_vertices_numbered_out_of_order():
    X = dds.MarkovField.ising(nx.star_graph(5), 0.5).sample(5000, rng=0)
    y, star = X[:, 1:].sum(axis=1) > 2, nx.Graph([(leaf, 0) for leaf in range(1, 6)])
    with pytest.raises(ValueError, match="numbered out of order"):
        selected(X, y, star)
    assert selected(pd.DataFrame(X), y, star) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("leaves", [30, 100])
def test_a_hub_that_cannot_be_tested_is_named(leaves):
    star = nx.star_graph(leaves)
    X = dds.MarkovField.ising(star, 0.1).sample(500, rng=0)
    with pytest.warns(UserWarning, match=f"Column 0 .* its {leaves} neighbours"):
        assert selected(X, X[:, 0] & X[:, 1], star) == [1]


def test_a_copied_or_one_hot_column_that_cannot_be_tested_is_named():
    rng = np.random.default_rng(0)
    X = pd.get_dummies(rng.choice(list("abc"), 1000)).assign(d=rng.random(1000) < 0.5)
    with pytest.warns(UserWarning, match="Column 'a' .* follows from 'b', 'c' in every row"):
        assert selected(X, X.a & X.d, None) == [3]
    with pytest.warns(UserWarning, match="Column 'd' .* follows from 'twin'"):
        assert selected(X.assign(twin=X.d), X.d, None) == []


def test_the_veto_covers_for_an_interaction_that_the_learned_graph_misses():
    # Column 0 is a noisy parity of the next four. The veto passes it with chance below 0.01.
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(2000, 12))
    X[:, 0], y = X[:, 1:5].sum(axis=1) % 2 ^ (rng.random((2, 2000)) < 0.1)
    assert not dds.learn_graph(X).edges
    assert selected(X, y, None) == [1, 2, 3, 4]


@pytest.mark.parametrize("rows", [1, 2, 100])
def test_constant_tables_and_labels_select_nothing(rows):
    X = np.random.default_rng(0).integers(2, size=(rows, 4))
    assert selected(X, np.ones(rows, int), None) == selected(0 * X, 0 * X[:, 0], None) == []


def test_a_bad_level_or_graph_is_refused():
    X = np.random.default_rng(0).integers(2, size=(100, 4))
    with pytest.raises(ValueError, match="alpha must be"):
        selected(X, X[:, 0], None, alpha=0)
    with pytest.raises(ValueError, match="4 columns, but the graph has 5"):
        selected(X, X[:, 0], nx.path_graph(5))


@pytest.mark.parametrize("kind", KINDS)
def test_a_problem_reads_exactly_its_relevant_variables(kind):
    problem = junta_problem(kind, 4, n=12, rng=0)
    X, y = problem.sample(20_000, noise=0.2, rng=1)
    clean = problem.truth(X)
    matter = [(problem.truth(X ^ flip) != clean).any() for flip in np.eye(12, dtype=np.uint8)]
    assert np.flatnonzero(matter).tolist() == problem.relevant.tolist()
    assert np.mean(y != clean) == pytest.approx(0.2, abs=0.012)  # 4.2 standard errors
    assert list(problem.graph.degree) == [(v, 3) for v in range(12)]


@pytest.mark.parametrize(
    "options, message",
    [({"kind": "and"}, "kind"), ({"k": 21}, "at most 20"), ({"n": 7}, "No graph has 7")],
)
def test_an_impossible_problem_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        junta_problem(**{"kind": "parity", "k": 3} | options)
