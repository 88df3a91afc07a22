"""Seeded. Each binomial test has a false-alarm rate of at most one in a million."""

import networkx as nx
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import binomtest

import ddslearn as dds
from ddslearn.thresholds.inference.confidence import plausible

TRUTH = dds.ThresholdSystem.random(nx.random_regular_graph(4, 60, seed=0), rng=0)


def fitted(size, noise, rng, **options):
    return dds.VERM(TRUTH.network).fit(*TRUTH.sample(size, noise, rng=rng, **options))


@pytest.mark.parametrize("alpha", [0.01, 0.2, 0.9])
def test_sets_follow_their_definition(alpha):
    counts = fitted(40, 0.25, rng=0).counts_
    kept = plausible(counts, alpha).reshape(60, 6)
    for mistakes, found in zip(counts.mistakes().reshape(60, 6), kept, strict=True):
        areas = [
            quad(lambda r, m=m: r**m * (1 - r) ** (40 - m), 0, 0.5, epsabs=0) for m in mistakes
        ]
        mixture = np.mean([2 * area for area, _ in areas])
        rate = np.minimum(mistakes / 40, 0.5)
        assert np.array_equal(
            found, mixture < rate**mistakes * (1 - rate) ** (40 - mistakes) / alpha
        )


def test_all_vertices_are_covered_and_fit_at_once_at_any_stopping_time():
    rng, noise = np.random.default_rng(1), np.linspace(0, 0.45, 60)
    lost = flagged = 0
    for _ in range(100):
        model, tables = dds.VERM(TRUTH.network), []
        for size in (10, 30, 100, 300):
            tables.append(model.partial_fit(*TRUTH.sample(size, noise, rng=rng)).summary(0.1))
        true = TRUTH.thresholds
        lost += any(((true < t.low) | (true > t.high)).any() for t in tables)
        flagged += not all(t.fits.all() for t in tables)
    for alarms in (lost, flagged):
        assert binomtest(alarms, 100, 0.1, alternative="greater").pvalue > 5e-7


def test_sets_are_narrow_where_the_data_speak_and_wide_where_they_do_not():
    table = fitted(20_000, 0.2, rng=2).summary()
    assert list(table) == ["threshold", "low", "high", "noise", "observed", "fits"]
    assert (table.low == table.high).all()
    rare = fitted(2000, 0.2, rng=2, distribution=dds.Finite(np.eye(60)[:30])).summary()
    assert rare.fits.all() and (rare.high[TRUTH.thresholds > 1] == 5).all()
    assert (rare.high[TRUTH.thresholds == 0] == 0).all()


def test_the_certificate_holds_and_is_not_vacuous():
    rng, bounds, short = np.random.default_rng(3), [], 0
    fresh = dds.Finite(TRUTH.sample(2000, rng=rng)[0])
    for _ in range(60):
        model = fitted(500, 0.15, rng, distribution=fresh)
        try:
            bounds.append(model.certify(fresh.draw(TRUTH.labels, 2000, rng), alpha=0.1))
        except ValueError:  # a false alarm of the misfit test
            continue
        short += bounds[-1] < TRUTH.error(model.system_, fresh)
    assert binomtest(short, 60, 0.1, alternative="greater").pvalue > 1e-6
    assert len(bounds) > 30
    assert fitted(20_000, 0.2, rng).certify(TRUTH.sample(5000, rng=rng)[0]) < 0.001


def test_no_certificate_when_inputs_are_misread():
    model = fitted(20_000, 0.1, rng=4, input_noise=0.1)
    with pytest.raises(ValueError, match="do not fit a threshold"):
        model.certify(TRUTH.sample(100, rng=5)[0])


def test_no_certificate_for_a_known_threshold_that_the_data_refute():
    wrong = {0: (TRUTH.thresholds[0] + 3) % 6}
    X, Y = TRUTH.sample(5000, 0.1, rng=6)
    model = dds.VERM(TRUTH.network, known=wrong).fit(X, Y)
    assert not model.summary().fits[0]
    with pytest.raises(ValueError, match="No certificate"):
        model.certify(TRUTH.sample(100, rng=7)[0])


@pytest.mark.parametrize(("simultaneous", "level"), [(True, 0.05 / 60), (False, 0.05)])
def test_ranges_are_at_the_level_asked_for(simultaneous, level):
    model = fitted(150, 0.2, rng=8)
    table = model.summary(0.05, simultaneous=simultaneous)
    kept = plausible(model.counts_, level).reshape(60, 6)
    assert table.fits.all()
    assert table.low.tolist() == kept.argmax(axis=1).tolist()
    assert table.high.tolist() == (5 - kept[:, ::-1].argmax(axis=1)).tolist()


def test_one_odd_vertex_costs_the_others_nothing():
    X, Y = TRUTH.sample(20_000, 0.2, rng=2)
    Y[:, 0] = X @ TRUTH.network.matrix[:, [0]].toarray().ravel() % 2
    model = dds.VERM(TRUTH.network).fit(X, Y)
    table = model.summary()
    assert model.doubt_ is None and table.fits.tolist() == [False] + [True] * 59
    assert (table.high - table.low).tolist() == [5] + [0] * 59


@pytest.mark.parametrize("learner", [dds.VERM, dds.VisScore, dds.VisRange])
def test_rows_out_of_step_give_no_range_and_no_certificate(learner):
    X, Y = TRUTH.sample(5001, 0.1, rng=9)
    model = learner(TRUTH.network).fit(X[1:], Y[:-1])
    table = model.summary()
    assert not table.fits.any() and (table.low == 0).all() and (table.high == 5).all()
    with pytest.raises(ValueError, match="no influence"):
        model.certify(X)
