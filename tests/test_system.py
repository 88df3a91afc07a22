"""Each statistical test here is seeded, and has a false-alarm rate of at most one in a million."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import binomtest, chisquare

import ddslearn as dds
from ddslearn.strategies import networks, seeded

PATH = dds.ThresholdSystem(nx.path_graph("abc"), {"c": 0, "b": 2, "a": 1})


@seeded(80)
@given(networks(min_size=0, max_size=40), st.integers(0, 1100), st.floats(0, 1))
@example(dds.Network(nx.complete_graph(300), closed=True), 65, 0.97)
@example(dds.Network(nx.wheel_graph(70)), 13_000, 0.5)
@example(dds.Network(nx.star_graph(70_000)), 3, 1.0)
def test_steps_and_counts_match_sparse_algebra(network, size, density):
    rng = np.random.default_rng(size)
    truth = dds.ThresholdSystem.random(network, rng=rng)
    X = rng.random((size, len(network))) < density * rng.random((size, 1)) ** 0.1
    Y = rng.random(X.shape) < 0.5
    scores = (network.influences @ X.T.astype(np.int64)).T
    assert np.array_equal(truth.step(X), scores >= truth.thresholds)
    counts = dds.count(network, X, Y)
    cells = 2 * (counts.starts[:-1] + scores) + Y
    assert np.array_equal(counts.table.ravel(), np.bincount(cells.ravel(), None, counts.table.size))


def test_a_step_returns_the_kind_that_it_was_given():
    assert PATH.step([0, 1, 0]).tolist() == [1, 0, 1]
    assert PATH.step({"b": 1, "c": 0, "a": 0}).to_dict() == {"a": 1, "b": 0, "c": 1}
    frame = pd.DataFrame({"b": [1, 0], "c": [0, 1], "a": [0, 1]}, index=["x", "y"])
    expected = pd.DataFrame({"b": [0, 1], "c": [1, 1], "a": [1, 0]}, ["x", "y"], dtype=np.uint8)
    pd.testing.assert_frame_equal(PATH.step(frame), expected)
    assert PATH.step(dds.pack(frame)).unpack().tolist() == [[1, 0, 1], [0, 1, 1]]


@pytest.mark.parametrize(("count", "steps"), [(500, 4), (9, 200), (8, 200), (1, 2000)])
def test_trajectories_repeat_the_step_and_noise_touches_only_the_record(count, steps):
    system = dds.ThresholdSystem.random(nx.gnp_random_graph(70, 0.1, 0, directed=True), rng=0)
    starts, _ = system.sample(count, rng=1)
    runs = system.trajectory(starts, steps)
    assert np.array_equal(runs[:, 0], starts)
    for run in runs:
        assert np.array_equal(run[1:], system.step(run[:-1]))
    flips = system.trajectory(starts, steps, noise=[0] + 69 * [0.1], rng=2) != runs
    assert not flips[..., 0].any()
    assert binomtest(int(flips.sum()), flips[..., 1:].size, 0.1).pvalue > 1e-6


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, ">i4", float, object])
def test_one_row_steps_as_it_does_among_many(dtype):
    system = dds.ThresholdSystem.random(nx.gnp_random_graph(70, 0.1, 0, directed=True), rng=0)
    X, Y = system.sample(20, rng=1)
    assert np.array_equal([system.step(row) for row in X.astype(dtype)], Y)
    assert np.array_equal(system.step(X[:3].astype(dtype)), Y[:3])


@pytest.mark.parametrize("value", [2, -1, 256, 0.5])
def test_a_bad_state_in_a_single_row_is_refused(value):
    with pytest.raises(ValueError, match="row 0 at vertex 'b'"):
        PATH.step(np.array([0, value, 1]))
    with pytest.raises(ValueError, match="start has"):
        PATH.trajectory([0, value, 1], 3)


def test_inputs_and_flips_are_independent_with_the_given_rates():
    densities, rates = [0.5, 0.1, 0.7], [0.05, 0.2, 0.45]
    noise = dict(zip("cba", rates[::-1], strict=True))
    X, Y = PATH.sample(1_000_000, noise, dds.Independent(densities), rng=0)
    coins = np.hstack([X, Y ^ PATH.step(X)])
    chances = np.array(densities + rates)
    patterns = np.array(list(product([0, 1], repeat=6)))
    expected = np.where(patterns, chances, 1 - chances).prod(axis=1) * len(X)
    assert chisquare(np.bincount(coins @ 2 ** np.arange(6)[::-1]), expected).pvalue > 1e-6


@pytest.mark.parametrize("lag", [1, 64, 512, 512 * 1024])
def test_snapshots_are_independent_of_each_other(lag):
    coins = dds.Independent(0.3).draw("a", 2**20, rng=lag).unpack().reshape(-1, 2, lag)
    pairs = np.bincount((2 * coins[:, 0] + coins[:, 1]).ravel())
    assert chisquare(pairs, np.array([0.49, 0.21, 0.21, 0.09]) * 2**19).pvalue > 1e-6 / 4


def test_a_finite_distribution_follows_its_weights_and_labels():
    rows = pd.DataFrame({"c": [1, 0, 0], "b": [0, 1, 0], "a": [0, 0, 1]})
    X, _ = PATH.sample(100_000, distribution=dds.Finite(rows, [1, 0, 3]), rng=0)
    assert (X.sum(axis=1) == 1).all() and not X[:, 1].any()
    assert binomtest(int(X[:, 0].sum()), len(X), 0.75).pvalue > 1e-6


def test_packed_samples_are_the_same_samples():
    arrays, bits = PATH.sample(700, 0.2, rng=5), PATH.sample(700, 0.2, rng=5, packed=True)
    assert np.array_equal(arrays, [table.unpack() for table in bits])


def test_successors_of_the_wrong_shape_never_reach_the_noise():
    class TooWide(dds.ThresholdSystem):
        def advance(self, states):
            return dds.Packed.zeros(len(states), 1000)

    with pytest.raises(ValueError, match="1000 columns"):
        TooWide(PATH.network, 1).sample(5, 0.1)


def test_errors_are_exact_on_a_finite_distribution_and_matched_by_label():
    other = dds.ThresholdSystem(nx.path_graph("cba"), {"a": 1, "b": 1, "c": 1})
    everything = dds.Finite(list(product([0, 1], repeat=3)))
    assert PATH.error(other, everything) == 3 / 4
    assert PATH.error(other, everything, hamming=True) == pytest.approx(1 / 3)
    assert PATH.error(other, everything, beta=0.5) == 1 / 4


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: dds.ThresholdSystem(PATH.network, [1, 4, 1]), "'b' must be .* 0 to 3, not 4"),
        (lambda: dds.ThresholdSystem(PATH.network, np.array([1, 1, -1])), "'c' must be"),
        (lambda: dds.ThresholdSystem(PATH.network, [1.5, 1, 1]), "'a' must be a whole"),
        (lambda: dds.ThresholdSystem(PATH.network, [1, np.nan, 1]), "'b' must be"),
        (lambda: dds.ThresholdSystem(PATH.network, [1, 1]), "each of the 3 vertices"),
        (lambda: PATH.sample(5, 0.5), "noise must be at least 0 and below 0.5"),
        (lambda: PATH.sample(5, [0.1, np.nan, 0.1]), "noise at vertex 'b'"),
        (lambda: PATH.sample(-1), "size must be"),
        (lambda: PATH.sample(5, distribution=0.3), "distribution must be"),
        (lambda: PATH.step([[0, 0, 0], [0, np.nan, 0]]), "gap in row 1 at vertex 'b'"),
        (lambda: dds.ThresholdSystem(PATH.network, "1"), "only numbers"),
        (lambda: PATH.error(dds.VERM(PATH.network)), "must be a system"),
        (lambda: dds.Independent(1.5), "density must be"),
        (lambda: dds.Finite([[0], [1]], [1, -1]), "weights must be"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.uint64])
def test_integer_thresholds_are_checked_and_copied(dtype):
    values = np.array([1, 3, 0], dtype)
    system = dds.ThresholdSystem(PATH.network, values)
    for wrong in np.array([4, -1]).astype(dtype):
        values[1] = wrong
        with pytest.raises(ValueError, match="vertex 'b' must be a whole number from 0 to 3"):
            dds.ThresholdSystem(PATH.network, values)
    assert system.thresholds.tolist() == [1, 3, 0]
