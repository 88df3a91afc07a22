"""Markov random fields: their laws, their samplers and their refusals.

Each statistical test has a false-alarm rate of about one in a million.
"""

import contextlib
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import comb, expit
from scipy.stats import chi2_contingency, chisquare

import ddslearn as dds
from ddslearn import MarkovField
from ddslearn.engine import threads
from ddslearn.juntas.theory.statistic import all_states

MIXED = {(0, 1): 1, (1, 2, 3): -1.5, (0, 3): -0.7, 2: 0.4, (0, 1, 2, 4): 0.8}
SAMPLERS = {
    "elimination": lambda field, size, rng: field.sample(size, rng=rng, method="elimination"),
    "coupling": lambda field, size, rng: field.sample(size, rng=rng, method="coupling"),
    "gibbs": lambda field, size, rng: field.gibbs(size, 30, rng=rng),
}
each_sampler = pytest.mark.parametrize("sampler", SAMPLERS.values(), ids=SAMPLERS)


def codes(X):
    return X @ 2 ** np.arange(X.shape[1])[::-1]


def test_probabilities_follow_the_definition():
    x = all_states(5).T
    psi = x[0] * x[1] - 1.5 * x[1] * x[2] * x[3] - 0.7 * x[0] * x[3] + 0.4 * x[2]
    weights = np.exp(psi + 0.8 * x[0] * x[1] * x[2] * x[4])
    field = MarkovField(MIXED)
    assert np.allclose(field.probabilities(), weights / weights.sum())
    assert np.allclose(field.log_probability(x.T), np.log(weights / weights.sum()))


def test_log_probability_of_a_long_ring_matches_the_transfer_matrix():
    n, coupling = 50_000, 0.7
    field = MarkovField.ising(nx.cycle_graph(n), coupling)
    log_z = n * np.log(2 * np.cosh(coupling)) + np.log1p(np.tanh(coupling) ** n)
    assert np.allclose(field.log_probability(np.ones((1, n))), n * coupling - log_z, rtol=1e-9)


def test_log_probability_of_a_hub_and_a_separate_clique():
    leaves, spin = 5000, 2 * np.arange(17) - 16
    graph = nx.disjoint_union(nx.star_graph(leaves), nx.complete_graph(16))
    log_z = np.log(2) + leaves * np.log(2 * np.cosh(0.1))
    log_z += np.log(comb(16, np.arange(17)) @ np.exp(0.1 * (spin**2 - 16) / 2))
    found = MarkovField.ising(graph, 0.1).log_probability(np.ones((1, len(graph))))
    assert found == pytest.approx(0.1 * graph.number_of_edges() - log_z, abs=1e-6)


def test_log_probability_matches_named_columns():
    field = MarkovField({"a": 1, "b": -2})
    table = pd.DataFrame({"b": [0], "a": [1]})
    assert np.allclose(field.log_probability(table), np.log(expit(1) * expit(2)))


@each_sampler
def test_samples_have_the_law_of_the_field(sampler):
    field = MarkovField(MIXED)
    seen = np.bincount(codes(sampler(field, 200_000, 0)), minlength=32)
    assert chisquare(seen, 200_000 * field.probabilities()).pvalue > 1e-6


@each_sampler
@pytest.mark.parametrize("lag", [1, 8, 512])
def test_samples_are_independent(sampler, lag):
    X = sampler(MarkovField.ising(nx.cycle_graph(3), 0.4), 102_400, 1)
    first, second = codes(X).reshape(-1, 2, lag).transpose(1, 0, 2).reshape(2, -1)
    assert chi2_contingency(np.bincount(8 * first + second).reshape(8, 8)).pvalue > 1e-6


def test_calls_for_a_few_samples_have_the_law_too():
    field, rng = MarkovField({(0, 1): 1.5, 0: -1}), np.random.default_rng(2)
    pairs = np.array([codes(field.sample(2, rng=rng, method="coupling")) for _ in range(4000)])
    law = np.outer(*[field.probabilities()] * 2).ravel()
    assert chisquare(np.bincount(pairs @ [4, 1], minlength=16), 4000 * law).pvalue > 1e-6


def test_a_lone_chain_has_the_law_too():
    field, rng = MarkovField({(0, 1): 1.5, (1, 2): -2, 0: -1}), np.random.default_rng(3)
    X = np.vstack([field.sample(1, rng=rng, method="coupling") for _ in range(4000)])
    assert chisquare(np.bincount(codes(X), minlength=8), 4000 * field.probabilities()).pvalue > 1e-6


def test_the_two_exact_methods_agree_on_a_large_field():
    graph = nx.random_regular_graph(3, 60, seed=0)
    graph.add_edges_from(nx.path_graph(range(59, 300)).edges)  # several blocks of noise
    field = MarkovField.ising(graph, 0.4).smoothed(0.5, rng=0)
    u, v = np.array([(list(graph).index(a), list(graph).index(b)) for a, b in graph.edges]).T
    means = []
    for method in "elimination", "coupling":
        X = field.sample(10_000, rng=1, method=method)
        means.append(np.hstack([X, X[:, u] ^ X[:, v]]).mean(axis=0))
    assert abs(means[0] - means[1]).max() < 6 * np.sqrt(2 / 4 / 10_000)


@each_sampler
@pytest.mark.parametrize("size", [0, 1, 7, 9, 513])
def test_any_size_of_sample(sampler, size):
    X = sampler(MarkovField({"on": 60, "off": -60}), size, 0)
    assert X.dtype == np.uint8 and X.tolist() == [[1, 0]] * size


@each_sampler
def test_a_seed_gives_one_sample_on_any_number_of_threads(sampler, monkeypatch):
    field, results = MarkovField.ising(nx.cycle_graph(200), 0.3), []
    for number in 1, 3:
        monkeypatch.setattr(threads, "thread_count", lambda number=number: number)
        results.append(sampler(field, 3000, 5))
    assert np.array_equal(*results)
    monkeypatch.undo()
    assert not np.array_equal(results[0], sampler(field, 3000, 6))


def test_strong_couplings_on_a_tree_show_both_phases():
    X = MarkovField.ising(nx.balanced_tree(3, 4), 500).sample(4000, rng=0)
    assert (X[:, :1] == X).all() and abs(X.mean() - 0.5) < 5 * 0.5 / np.sqrt(4000)


def test_a_tangled_weak_field_is_sampled_by_default():
    n, coupling = 40, 0.015
    on = MarkovField.ising(nx.complete_graph(n), coupling, 0.05).sample(20_000, rng=0).sum(axis=1)
    spin = 2 * np.arange(n + 1) - n
    law = np.cumprod([1, *(np.arange(n, 0, -1) / np.arange(1, n + 1))])
    law *= np.exp(coupling * spin**2 / 2 + 0.05 * spin)
    gap = np.cumsum(np.bincount(on.astype(int), minlength=n + 1) / 20_000 - law / law.sum())
    assert abs(gap).max() < np.sqrt(np.log(2e6) / (2 * 20_000))  # Dvoretzky-Kiefer-Wolfowitz


@pytest.mark.parametrize("size", [1, 10**6])
def test_a_field_that_mixes_badly_is_refused(size):
    graph = nx.complete_graph(30)
    field = MarkovField.ising(graph, 0.3, 0.02)
    with pytest.raises(ValueError, match="mixes too slowly"):
        field.sample(size, rng=0)
    with pytest.raises(ValueError, match="mixes too slowly"):
        dds.ThresholdSystem.random(graph, rng=0).sample(size, distribution=field, rng=0)


def test_raising_max_sweeps_finishes_the_same_draw():
    field = MarkovField.ising(nx.complete_graph(30), 0.03)
    with pytest.raises(ValueError, match="after 2 sweeps"):
        field.sample(100, rng=0, max_sweeps=2)
    assert np.array_equal(field.sample(100, rng=0), field.sample(100, rng=0, max_sweeps=10**30))


def test_refusals_do_not_bias_the_calls_that_succeed():
    """Bounds that meet within one sweep favour states with variable 0 off."""
    field, rng, kept = MarkovField({(0, 1, 2): -1}), np.random.default_rng(4), []
    for _ in range(3000):
        with contextlib.suppress(ValueError):
            kept.append(field.sample(8, rng=rng, method="coupling", max_sweeps=1))
    seen = np.bincount(codes(np.vstack(kept)), minlength=8)
    assert 100 < len(kept) < 1000
    assert chisquare(seen, seen.sum() * field.probabilities()).pvalue > 1e-6


def test_a_field_supplies_configurations_by_label():
    field = MarkovField({"c": 60, "a": -60, "b": 60})
    system = dds.ThresholdSystem.random(nx.path_graph("abc"), rng=0)
    assert system.sample(3, distribution=field, rng=0)[0].tolist() == [[0, 1, 1]] * 3
    with pytest.raises(ValueError, match="nothing for vertex 'd'"):
        field.draw("abcd", 1)


def test_variables_and_their_order():
    assert MarkovField({(2, 0): 1, 1: 1}).variables == (0, 1, 2)
    assert MarkovField({("z", "a"): 1, "ab": 1}).variables == ("z", "a", "ab")
    assert MarkovField({(0, 1): 1, (1, 0): 2, (): 9}, 3).terms == {(0, 1): 3}
    grid = nx.grid_2d_graph(2, 3)
    grid.add_node("alone")
    graph = MarkovField.ising(grid, 1).smoothed(0.1, rng=0).graph
    assert list(graph) == list(grid) and nx.utils.edges_equal(graph.edges, grid.edges)


def test_ising_ignores_directions_repeats_and_loops():
    plain = MarkovField.ising(nx.path_graph(3), 0.5, [1, 0, -1])
    messy = nx.MultiDiGraph([(0, 1), (1, 0), (0, 1), (2, 1), (2, 2)])
    matrix = nx.to_scipy_sparse_array(nx.path_graph(3))
    for graph in messy, matrix, dds.Network(messy):
        assert MarkovField.ising(graph, 0.5, {2: -1, 1: 0, 0: 1}).terms == plain.terms
    bits = MarkovField.ising(nx.path_graph(3), {(1, 0): 2, (1, 2): 3}, [1, 0, 0], spins=False)
    assert bits.terms == {(0, 1): 2, (1, 2): 3, (0,): 1}


def test_smoothing_tilts_each_variable_uniformly():
    plain = MarkovField.ising(nx.cycle_graph(2000), 0.25)
    before, after = plain.terms, plain.smoothed(0.3, rng=0).terms
    tilts = np.sort([np.expm1(after[v,] - before[v,]) for v in range(2000)])
    assert abs(tilts).max() < 0.3 and after[0, 1] == before[0, 1]
    assert abs(tilts - np.linspace(-0.3, 0.3, 2000)).max() < 0.6 * np.sqrt(np.log(2e6) / 4000)


def test_width_at_a_hub_is_quick_and_never_too_small():
    assert MarkovField.ising(nx.star_graph(2000), 0.5, 1).width == 2002
    triangles = {(0, i, i + 1): (-1) ** i for i in range(1, 61)}
    assert MarkovField(triangles).width >= 15  # 1100 1100 ... turns on 15 terms of one sign


def test_a_field_survives_pickling_and_edits_to_its_views():
    field = MarkovField(MIXED)
    X = field.sample(50, rng=0)
    field.terms.clear()
    field.graph.clear()
    assert np.array_equal(pickle.loads(pickle.dumps(field)).sample(50, rng=0), X)
    assert len(field.terms) == 5 and len(field.graph) == 5


PATH, PAIR = nx.path_graph(3), MarkovField({(0, 1): 1})
CLIQUE = MarkovField.ising(nx.complete_graph(26), 0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MarkovField([(0, 1)]), "terms must map"),
        (lambda: MarkovField({}), "at least one variable"),
        (lambda: MarkovField({(0, 1): np.nan}), r"of \(0, 1\) must be a finite number"),
        (lambda: MarkovField({(0, 1): -np.inf}), "finite number"),
        (lambda: MarkovField({(0, 1): "1"}), "finite number"),
        (lambda: MarkovField({("a", "b"): 1e308}, spins=True), "vertex 'a' are too large"),
        (lambda: MarkovField({(0, 0): 1}), "vertex 0 twice"),
        (lambda: MarkovField({(0, 5): 1}, 3), "names 5"),
        (lambda: MarkovField({}, ["a", "a"]), "'a' twice"),
        (lambda: MarkovField({}, 2.5), "variables must be a whole number"),
        (lambda: MarkovField({tuple(range(40)): 1}, spins=True), "at most 12 spins"),
        (lambda: MarkovField.ising(PATH, "weight"), r"nothing for edge \(0, 1\)"),
        (lambda: MarkovField.ising(PATH, {(0, 1): 1}), r"nothing for edge \(1, 2\)"),
        (lambda: MarkovField.ising(PATH, {(0, 2): 1}), "not an edge"),
        (lambda: MarkovField.ising(PATH, {(0, 1): 1, (1, 0): 2}), "two values"),
        (lambda: MarkovField.ising(PATH, [1, 2]), "coupling must be"),
        (lambda: MarkovField.ising(PATH, 1, [1, 2]), "field must have one number"),
        (lambda: PAIR.smoothed(1), "sigma"),
        (lambda: PAIR.sample(-1), "size"),
        (lambda: PAIR.sample(1, method="gibbs"), "method"),
        (lambda: PAIR.sample(1, max_sweeps=0), "max_sweeps"),
        (lambda: PAIR.gibbs(1, 0.5), "sweeps"),
        (lambda: PAIR.gibbs(1, 10**30), "sweeps must be at most"),
        (lambda: MarkovField({0: 10**400}), "finite number"),
        (lambda: PAIR.log_probability([[0, 2]]), "must be 0 or 1"),
        (lambda: CLIQUE.probabilities(), "at most 20 variables"),
        (lambda: CLIQUE.sample(1, method="elimination"), "too tangled"),
        (lambda: CLIQUE.log_probability(np.ones((1, 26))), "too tangled"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
