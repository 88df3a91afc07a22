"""NoisyInputMLE meets its targets, behaves as an estimator, and claims nothing unproved.

The accuracy tests are seeded. In the four target settings, each bound lies over four standard
errors from the mean of twenty other seeds: a false alarm about once in a thousand random streams.
"""

import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import ddslearn as dds
from benchmarks.bench_misread import QUARTER, long_trial, trial
from ddslearn.thresholds.pooled import batches

TRUTH = dds.ThresholdSystem.random(nx.les_miserables_graph(), rng=0)
NETWORK = TRUTH.network


@pytest.fixture(scope="module")
def pairs():
    return TRUTH.sample(20_000, 0.2, QUARTER, input_noise=0.1, rng=1)


@pytest.fixture(scope="module")
def model(pairs):
    return dds.NoisyInputMLE(NETWORK).fit(*pairs)


@pytest.mark.parametrize("degree", [5, 10])
@pytest.mark.parametrize("steps", [1, 4])
def test_the_error_is_small_and_falls_where_verm_fails(degree, steps):
    few, many = (np.mean([trial(degree, steps, q, s) for s in range(4)], 0) for q in (1000, 20_000))
    plain, ours, rate, on_starts = many
    assert plain > 0.5 and ours <= 0.06 and ours < few[1] / 2
    assert rate == pytest.approx(0.1, abs=0.003) and on_starts < few[3] / 2


def test_short_runs_teach_enough_for_fresh_starts():
    """The bound is three standard errors above the mean of eighty other seeds."""
    assert np.mean([trial(10, 4, 20_000, seed)[3] for seed in range(100, 112)]) <= 0.06


@pytest.mark.parametrize(("rate", "own_noise"), [(0.1, 0), (0.05, 0.05), (0, 0.1)])
def test_long_runs_of_a_dense_network_give_the_rate(rate, own_noise):
    """At most about one system in fifteen misses, so the median of three does once in eighty."""
    rates = [long_trial(30, rate, own_noise, seed)[0] for seed in range(100, 103)]
    assert np.median(rates) == pytest.approx(rate, abs=0.005)


@pytest.mark.parametrize(("size", "noise"), [(100, 0.05), (1000, 0.2), (10_000, 0.4), (1000, 0.0)])
def test_exact_inputs_cost_nothing(size, noise):
    plain, ours, rate, _ = np.mean([trial(10, 1, size, seed, noise) for seed in range(4)], axis=0)
    assert ours <= plain + 0.02 and rate < 0.01


def test_a_run_at_a_fixed_point_is_predicted_and_shows_no_influence():
    rest = TRUTH.trajectory([0] * 77, 77)[-1]
    runs = TRUTH.trajectory(rest, 5000, noise=0.1, rng=0)
    fitted = dds.NoisyInputMLE(NETWORK).fit(*dds.transitions(runs))
    assert "no influence" in fitted.doubt_ and fitted.input_noise_ == 0
    np.testing.assert_array_equal(fitted.predict(rest), rest)


def test_constant_vertices_do_not_invent_misreading():
    truth = dds.ThresholdSystem(nx.random_regular_graph(10, 1000, seed=0), [3] * 5 + [11] * 995)
    fitted = dds.NoisyInputMLE(truth.network).fit(*truth.sample(300, 0.1, QUARTER, rng=0))
    assert fitted.input_noise_ < 0.01


def test_the_two_rates_are_told_apart(model):
    assert model.input_noise_ == pytest.approx(0.1, abs=0.01)
    np.testing.assert_allclose(model.noise_, 0.2, atol=0.04)


def test_rate_zero_is_verm(pairs):
    ours, plain = dds.NoisyInputMLE(NETWORK, 0).fit(*pairs), dds.VERM(NETWORK).fit(*pairs)
    assert ours.system_ == plain.system_
    np.testing.assert_array_equal(ours.noise_, plain.noise_)


@pytest.mark.parametrize("spread", [False, True])
def test_a_hub_of_degree_100_000(spread):
    d, rng = 100_000, np.random.default_rng(0)
    arcs = np.ones(d), (np.arange(1, d + 1), np.zeros(d, int))
    counts = dds.Counts(sp.coo_array(arcs, shape=(d + 1, d + 1)), size=10_000)
    true = rng.binomial(d, rng.random(10_000) if spread else 0.25, 10_000)
    seen = rng.binomial(true, 0.9) + rng.binomial(d - true, 0.1)
    table = counts.table.copy()
    np.add.at(table, (seen, (true >= 25_100) ^ (rng.random(10_000) < 0.1) * 1), 1)
    counts = dds.Counts(counts.network, table, 10_000)
    learned = dds.NoisyInputMLE(counts.network, 0.1).fit_counts(counts).thresholds_[0]
    assert abs(learned - 25_100) < (300 if spread else 20)  # V-ERM is off by 5,000


def test_scores_that_a_rate_cannot_explain_do_not_favour_it():
    """At a high rate, a hub's low seen scores lie outside every band. They must still count."""
    graph = nx.complete_bipartite_graph(600, 20)
    truth = dds.ThresholdSystem(graph, [10] * 600 + [100] * 20)
    rng = np.random.default_rng(0)
    X = rng.random((3000, 620)) < rng.random((3000, 1))
    fitted = dds.NoisyInputMLE(graph).fit(X ^ (rng.random(X.shape) < 0.05), truth.step(X))
    assert fitted.input_noise_ == pytest.approx(0.05, abs=0.01)
    assert (abs(fitted.thresholds_ - truth.thresholds) <= 5).all()


def test_streaming_pickling_and_cloning(model, pairs):
    X, Y = pairs
    streamed = clone(model).partial_fit(X[:700], Y[:700]).partial_fit(X[700:], Y[700:])
    for other in streamed, pickle.loads(pickle.dumps(model)):
        assert (other.system_, other.input_noise_) == (model.system_, model.input_noise_)
        np.testing.assert_array_equal(other.noise_, model.noise_)
    np.testing.assert_array_equal(clone(model).choose(model.counts_), model.thresholds_)


def test_the_split_between_threads_changes_nothing(model, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_ROWS", 100)
    assert clone(model).fit_counts(model.counts_).system_ == model.system_


def test_known_thresholds_are_kept_and_their_noise_is_their_own(pairs):
    v = int(np.flatnonzero(TRUTH.thresholds == 0)[0])
    never = int(NETWORK.degrees[v]) + 1
    fitted = dds.NoisyInputMLE(NETWORK, known={NETWORK.labels[v]: never}).fit(*pairs)
    assert fitted.thresholds_[v] == never and fitted.noise_[v] == pytest.approx(0.8, abs=0.01)


def test_gaps_drop_only_what_they_touch(pairs):
    X, Y = pairs[0].astype(float), pairs[1].astype(float)
    X[np.random.default_rng(2).random(X.shape) < 0.01] = Y[:, 0] = np.nan
    fitted = dds.NoisyInputMLE(NETWORK).fit(X, Y)
    assert np.isnan(fitted.noise_).tolist() == [True] + [False] * 76
    assert TRUTH.disagreements(fitted.system_, pairs[0]).mean() < 1
    assert fitted.input_noise_ == pytest.approx(0.1, abs=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("graph", [nx.Graph(), nx.empty_graph(3), nx.Graph([(0, 0), (0, 1)])])
@pytest.mark.parametrize("size", [0, 1, 300])
@pytest.mark.parametrize("rate", [None, 1e-300, 0.499999])
def test_degenerate_data(graph, size, rate):
    truth = dds.ThresholdSystem(graph, 0)
    fitted = dds.NoisyInputMLE(graph, rate).fit(*truth.sample(size, rng=0))
    assert fitted.input_noise_ == (rate or 0)
    assert (np.isnan(fitted.noise_) == (size == 0)).all()
    assert size < 300 or (fitted.system_ == truth and (fitted.noise_ < 0.01).all())


@pytest.mark.parametrize("rate", [-0.1, 0.5, np.nan, "0.1", [0.1, 0.2]])
def test_a_bad_rate_is_refused_and_leaves_the_model_as_it_was(model, pairs, rate):
    other = pickle.loads(pickle.dumps(model)).set_params(input_noise=rate)
    with pytest.raises(ValueError, match="input_noise must be at least 0 and below 0.5"):
        other.partial_fit(*pairs)
    assert other.counts_ == model.counts_ and other.input_noise_ == model.input_noise_


def test_ranges_are_reported_but_no_certificate(model, pairs):
    table, plain = model.summary(), dds.VERM(NETWORK).fit(*pairs).summary()
    assert table.dtypes.equals(plain.dtypes) and table.index.equals(plain.index)
    assert table.fits.all() and (table.low == table.high).mean() > 0.7
    assert ((table.low <= TRUTH.thresholds) & (table.high >= TRUTH.thresholds)).all()
    assert (table["threshold"] == model.thresholds_).all() and (table["observed"] == 20_000).all()
    with pytest.raises(ValueError, match="recorded exactly"):
        model.certify(pairs[0])
    with pytest.raises(NotFittedError):
        dds.NoisyInputMLE(NETWORK).summary()
