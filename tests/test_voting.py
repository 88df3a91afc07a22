"""VisScore and VisRange: their cutoffs, edge cases and scikit-learn manners."""

import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import ddslearn as dds
from ddslearn.strategies import seeded

both = pytest.mark.parametrize("learner", [dds.VisScore, dds.VisRange])


def hub_counts(rows, n=None):
    """Counts in which vertex 0 has these rows, and nothing influences the others."""
    degree = len(rows) - 1
    n, sources = n or degree + 1, np.arange(1, degree + 1)
    counts = dds.Counts(sp.coo_array((sources, (sources, 0 * sources)), shape=(n, n)))
    table = counts.table.copy()
    table[: len(rows)] = rows
    return dds.Counts(counts.network, table)


def hub_threshold(learner, counts, epsilon, unknown=None):
    n = len(counts.network)
    known = dict.fromkeys(range(unknown or n, n), 0)
    return learner(counts.network, epsilon, known=known).fit_counts(counts).thresholds_[0]


@seeded(examples=300)
@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=12),
    st.integers(1, 99),
    st.integers(1, 2),
)
def test_every_score_and_range_is_heard_as_in_the_pseudocode(rows, percent, unknown):
    counts, table = hub_counts(rows, 12), np.array(rows)
    cutoff = Fraction(percent, 100) * int(table.sum()) / (2 * unknown)

    def votes_zero(low, high, least):
        zeros, ones = table[low : high + 1].sum(axis=0).tolist()
        return zeros + ones >= least and zeros > ones

    scores = range(len(rows))
    by_score = [s + 1 for s in scores if votes_zero(s, s, cutoff / max(len(rows) - 1, 1))]
    by_range = [s + 1 for s in scores for end in scores[s:] if votes_zero(s, end, cutoff)]
    for learner, heard in [(dds.VisScore, by_score), (dds.VisRange, by_range)]:
        assert hub_threshold(learner, counts, percent / 100, unknown) == max(heard, default=0)


@both
@pytest.mark.parametrize("epsilon", [0.07, np.float32(0.07), Fraction(7, 100)])
@pytest.mark.parametrize("visits", [1, 10**13])
def test_a_score_exactly_at_the_cutoff_votes(learner, epsilon, visits):
    at_cutoff = hub_counts([[0, 199 * visits], [visits, 0]], n=7)
    just_below = hub_counts([[0, 199 * visits + 1], [visits, 0]], n=7)
    assert hub_threshold(learner, at_cutoff, epsilon) == 2
    assert hub_threshold(learner, just_below, epsilon) == 0


@both
def test_gaps_shrink_the_cutoff_of_their_vertex_alone(learner):
    X = np.array([[0, 0]] * 99 + [[1, 1]], float)
    Y = 1 - X
    Y[:90, 0] = np.nan
    assert learner(nx.path_graph(2), 0.2).fit(X, Y).thresholds_.tolist() == [2, 0]


@both
def test_no_edges_no_samples_no_vertices_and_nothing_unknown(learner):
    lonely = learner(nx.empty_graph(2))
    assert lonely.fit([[0, 0]], [[0, 1]]).thresholds_.tolist() == [1, 0]
    assert lonely.fit(np.zeros((0, 2)), np.zeros((0, 2))).thresholds_.tolist() == [0, 0]
    assert not len(learner(nx.Graph()).fit(np.zeros((3, 0)), np.zeros((3, 0))).thresholds_)
    told = learner(nx.path_graph("ab"), known={"b": 2, "a": 1})
    assert told.fit([[0, 0]], [[1, 1]]).thresholds_.tolist() == [1, 2]


def test_visrange_pools_the_scores_of_a_huge_hub():
    below = np.arange(100_001) < 60_000
    counts = hub_counts(np.c_[below, ~below])
    # The cutoff is 5,001 visits, so a range that votes 0 needs 2,501 zeros.
    assert hub_threshold(dds.VisRange, counts, 0.1, unknown=1) == 60_000 - 2501 + 1


@both
def test_they_are_estimators(learner):
    truth = dds.ThresholdSystem.random(nx.florentine_families_graph(), rng=0)
    X, Y = truth.sample(3000, noise=0.1, rng=1)
    model = clone(learner(truth.network, epsilon=0.3)).fit(X, Y)
    assert model.epsilon == 0.3
    assert pickle.loads(pickle.dumps(model)).system_ == model.system_
    streamed = clone(model).partial_fit(X[:100], Y[:100]).partial_fit(X[100:], Y[100:])
    assert streamed.system_ == model.system_
    assert cross_val_score(model, X, Y, cv=2).min() > 0.85


@both
@pytest.mark.parametrize("epsilon", [0, 1, -0.1, float("nan"), "0.1", None])
def test_a_bad_epsilon_is_named(learner, epsilon):
    with pytest.raises(ValueError, match="epsilon must be above 0 and below 1"):
        learner(nx.path_graph(2), epsilon).fit([[0, 1]], [[1, 0]])
