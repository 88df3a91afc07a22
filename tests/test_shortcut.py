"""Counts drawn directly have the law of real counts. Each test's false-alarm rate is 1e-4."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

import ddslearn as dds
from ddslearn import strategies
from ddslearn.experiments import shortcut
from ddslearn.experiments.shortcut import Shortcut, as_finite, draw_counts, score_law

TRUTH = dds.ThresholdSystem(
    nx.DiGraph([(0, 1), (0, 2), (1, 2), (3, 2), (2, 3), (3, 3), (0, 4)]), [0, 1, 2, 1, 1]
)
NOISE = [0.0, 0.1, 0.3, 0.45, 0.1]
BITS = dds.Independent([0.3, 0.5, 0.9, 0.2, 1.0])
RARE = dds.Finite([[0, 0, 0, 0, 0], [1, 1, 0, 1, 0], [1, 0, 1, 0, 1], [0] * 5], [5, 3, 1, 1])


def smallest_p(one, other):
    """Corrected for the number of columns."""
    return ks_2samp(one, other, method="asymp").pvalue.min() * one.shape[1]


def tables(draw, seed):
    rng = np.random.default_rng(seed)
    return np.array([draw(60, rng).table.ravel() for _ in range(1500)])


@pytest.mark.parametrize("distribution", [BITS, RARE])
def test_direct_counts_have_the_joint_law_of_real_ones(distribution):
    def real(size, rng):
        return dds.count(TRUTH.network, *TRUTH.sample(size, NOISE, distribution, rng=rng))

    sampler, sampled = Shortcut(TRUTH, NOISE, distribution), tables(real, 0)
    cells = np.eye(sampled.shape[1])
    twins = cells[2 * (Shortcut(TRUTH).draw(0).starts[[1, 4]] + 1) + 1]  # both read vertex 0
    mixtures = np.random.default_rng(1).integers(-1, 2, (20, len(cells)))
    views = np.vstack([cells, twins[0] - twins[1], mixtures]).T
    assert smallest_p(sampled @ views, tables(sampler.draw, 2) @ views) > 5e-5
    if distribution is BITS:
        alone = tables(sampler.draw_marginals, 3)
        assert smallest_p(sampled, alone) > 5e-5
        assert smallest_p(sampled @ views, alone @ views) < 1e-9  # the test sees dependence


@strategies.seeded(40)
@given(strategies.systems(), st.data())
def test_score_law_agrees_with_enumeration(truth, data):
    bits = data.draw(strategies.independent_distributions(truth.network))
    listed, law = as_finite(bits, truth.labels), score_law(truth.network, bits)
    scores = truth.network.influences.astype(int) @ listed.configurations.unpack().T
    widths = truth.network.degrees + 2
    expected = [np.bincount(s, listed.weights, w) for s, w in zip(scores, widths, strict=True)]
    assert np.allclose(law, np.concatenate(expected), rtol=1e-9, atol=1e-15)


@pytest.mark.parametrize("marks", [-1, shortcut._MAX_MARKS])
def test_both_tallies_equal_counting_repeated_rows(monkeypatch, marks):
    monkeypatch.setattr(shortcut, "_MAX_MARKS", marks)
    truth = dds.ThresholdSystem.random(nx.karate_club_graph(), rng=0)
    support, _ = truth.sample(700, rng=0)
    visits = np.random.default_rng(0).integers(40, size=700)
    X = support.repeat(visits, axis=0)
    tally = shortcut._Tally(truth.network, dds.pack(support))
    assert (tally.marks is None) == (marks < 0)
    assert np.array_equal(tally(visits), dds.count(truth.network, X, X).table.sum(axis=1))


@pytest.mark.parametrize("size", [0, 1, 10**9, 10**15])
def test_every_vertex_is_seen_in_every_sample(size):
    for distribution, joint in ((RARE, True), (BITS, True), (BITS, False)):
        counts = draw_counts(TRUTH, size, NOISE, distribution, rng=0, joint=joint)
        assert counts.size == size and (counts.observed == size).all()


def test_rounding_invents_no_visits_to_impossible_scores():
    hub = dds.ThresholdSystem(nx.star_graph(3000), 1)
    for seed in range(5):
        scores = np.flatnonzero(draw_counts(hub, 10**15, rng=seed, joint=False)[0].sum(axis=1))
        assert 1200 < scores.min() < scores.max() < 1800  # eleven standard deviations


def test_a_large_graph_gets_real_samples_in_pieces(monkeypatch):
    monkeypatch.setattr(shortcut, "_BLOCK", 1)
    star = dds.ThresholdSystem(nx.star_graph(30), 1)
    counts = draw_counts(star, 5000, rng=0)
    assert (counts.observed == 5000).all() and np.array_equal(counts[1], counts[30])


def test_bad_requests_are_refused():
    with pytest.raises(ValueError, match="size must be at most"):
        draw_counts(TRUTH, 10**16)
    with pytest.raises(ValueError, match="Only independent bits"):
        draw_counts(TRUTH, 10, distribution=RARE, joint=False)


@strategies.seeded(60)
@given(strategies.instances(max_noise=0.3, min_delta=0.2))
def test_instances_are_valid_problems(instance):
    truth, distribution, noise, epsilon, delta = instance
    assert 0 <= noise.min() <= noise.max() <= 0.3 and 0 < epsilon < 1 and 0.2 <= delta < 1
    assert (draw_counts(truth, 10**9, noise, distribution, rng=0).observed == 10**9).all()


@strategies.seeded(30)
@given(strategies.systems(), st.data())
def test_the_adversary_visits_both_sides_of_every_threshold(truth, data):
    rare = data.draw(strategies.adversarial_distributions(truth))
    counts = draw_counts(truth, 10**12, distribution=rare, rng=0)
    for vertex, threshold in zip(truth.labels, truth.thresholds, strict=True):
        assert counts[vertex].sum(axis=1)[max(threshold - 1, 0) : threshold + 1].all()
