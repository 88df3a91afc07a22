import pickle

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import ddslearn as dds
from benchmarks import baseline

GRAPH = nx.les_miserables_graph()
TRUTH = dds.ThresholdSystem.random(GRAPH, rng=0)


@pytest.fixture(scope="module")
def pairs():
    return TRUTH.sample(4000, noise=0.2, rng=1)


def test_lowest_ties_agree_with_the_baseline(pairs):
    X, Y = (table[:60] for table in pairs)
    expected = baseline.fit(baseline.adjacency(GRAPH), X, Y)
    assert np.array_equal(dds.VERM(GRAPH, ties="lowest").fit(X, Y).thresholds_, expected)


@pytest.mark.parametrize(("ties", "expected"), [("lowest", 1), ("middle", 2), ("highest", 4)])
def test_the_middle_tie_is_itself_a_best_threshold(ties, expected):
    table = np.zeros((14, 2), int)
    table[:4] = [[1, 0], [0, 0], [0, 1], [1, 0]]  # 1, 2 and 4 tie at the hub
    counts = dds.Counts(nx.star_graph(3), table, size=4)
    assert dds.VERM(counts.network, ties).fit_counts(counts).thresholds_[0] == expected


def test_noise_is_estimated_for_each_vertex():
    """Hoeffding, over all vertices and thresholds: a false-alarm rate below 1e-9."""
    rates = np.linspace(0, 0.45, len(GRAPH))
    model = dds.VERM(GRAPH).fit(*TRUTH.sample(40_000, rates, rng=2, packed=True))
    assert np.abs(model.noise_ - rates).max() < 0.02


def test_score_is_the_share_of_states_predicted(pairs):
    X, Y = pairs
    model = dds.VERM(GRAPH).fit(X[:100], Y[:100])
    assert model.score(X, Y) == pytest.approx(np.mean(model.predict(X) == Y))


def test_it_is_a_scikit_learn_estimator(pairs):
    model = dds.VERM(TRUTH.network, ties="highest").fit(*pairs)
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        clone(model).predict(pairs[0])
    assert not hasattr(clone(model), "thresholds_")
    copy = pickle.loads(pickle.dumps(model))
    assert copy.partial_fit(*pairs).counts_ == model.counts_ + model.counts_
    scores = cross_val_score(model, *pairs, cv=3)
    assert np.array_equal(scores, cross_val_score(model, *map(dds.pack, pairs), cv=3))


def test_a_failed_fit_leaves_the_model_as_it_was(pairs):
    X, Y = pairs
    model = dds.VERM(GRAPH).fit(X, Y)
    before, bad = pickle.dumps(model.counts_), Y.copy()
    bad[-1, -1] = 2
    for fit in (model.partial_fit, model.fit):
        with pytest.raises(ValueError, match="Y has 2 in row 3999"):
            fit(X, bad)
    with pytest.raises(ValueError, match="ties must be one of"):
        model.set_params(ties="random").partial_fit(X, Y)
    assert pickle.loads(before) == model.counts_


def test_known_thresholds_are_kept_and_checked(pairs):
    assert dds.VERM(GRAPH, known={"Valjean": 3}).fit(*pairs).summary().loc["Valjean", "high"] == 3
    for known, cause in (({"Nobody": 1}, "not a vertex"), ({"Napoleon": 3}, "0 to 2")):
        with pytest.raises(ValueError, match=cause):
            dds.VERM(GRAPH, known=known).fit(*pairs)


@pytest.mark.parametrize(("n", "size"), [(0, 0), (0, 5), (3, 0)])
def test_nothing_to_learn_from(n, size):
    empty = np.zeros((size, n))
    model = dds.VERM(nx.path_graph(n)).fit(empty, empty)
    table = model.summary()
    assert model.predict(empty).shape == empty.shape and len(table) == n
    assert (table.low == 0).all() and (table.high == model.system_.network.degrees + 1).all()
