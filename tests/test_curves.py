"""Learning curves and plots."""

import threading
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import ddslearn as dds
from ddslearn.experiments import shortcut

CLUB = nx.karate_club_graph()
TRUTH = dds.ThresholdSystem.random(CLUB, rng=0)


def curve(learners, truth=TRUTH, sizes=(20, 100), **options):
    options = {"noise": 0.2, "repeats": 3, "rng": 0} | options
    return dds.learning_curve(learners, truth, sizes, **options)


def test_the_table_is_tidy_and_the_learners_are_untouched():
    learners = [dds.VERM(CLUB), dds.VisRange(CLUB)]
    table = curve(learners, sizes=[100, 0, 20, 20])
    assert list(table) == ["learner", "size", "repeat", "error"]
    assert table["learner"].tolist() == ["VERM"] * 9 + ["VisRange"] * 9
    assert table["size"].tolist() == np.repeat([0, 20, 100] * 2, 3).tolist()
    assert learners[0].graph is CLUB and not hasattr(learners[0], "counts_")


def test_a_seed_fixes_the_table_on_any_executor():
    learners = [dds.VERM(CLUB), DecisionTreeClassifier(max_features=2)]
    with ThreadPoolExecutor(3) as pool:
        assert curve(learners, CLUB).equals(curve(learners, CLUB, executor=pool))
    assert not curve(learners, CLUB).equals(curve(learners, CLUB, rng=1))


def test_counts_and_kept_samples_give_one_curve(monkeypatch):
    monkeypatch.setattr(shortcut, "_BLOCK", 1)  # several blocks between sizes
    learners = {"counts": dds.VERM(CLUB), "arrays": lambda X, Y: dds.VERM(CLUB).fit(X, Y)}
    table = curve(learners, sizes=[10, 700, 1500], noise=0.45)
    counted, kept = (table.query("learner == @name")["error"].tolist() for name in learners)
    assert counted == kept and min(counted) > 0
    assert counted == curve(dds.VERM(CLUB), sizes=[10, 700, 1500], noise=0.45)["error"].tolist()


def test_each_sample_is_drawn_once():
    class Counted(dds.Independent):
        drawn = 0

        def draw(self, labels, size, rng=None):
            self.drawn += size
            return super().draw(labels, size, rng)

    source, learners = Counted(), [dds.VERM(CLUB), dds.VisScore(CLUB)]
    curve(learners, sizes=[10, 200, 900], distribution=source, repeats=1, test_size=50)
    assert source.drawn == 900 + 50


def test_a_learner_keeps_its_own_graph_and_is_matched_by_label():
    backwards = nx.Graph()
    backwards.add_nodes_from(reversed(list(CLUB)))
    backwards.add_edges_from(CLUB.edges)
    assert curve(dds.VERM(backwards)).equals(curve(dds.VERM(CLUB)))
    closed = dds.VERM(dds.Network(CLUB, closed=True))
    assert curve(closed, sizes=[5000])["error"].min() > 0.5


def test_errors_are_exact_under_a_finite_distribution():
    truth = dds.ThresholdSystem(nx.path_graph(2), 1)
    source = dds.Finite([[0, 0], [1, 0], [1, 1]], [5, 3, 2])
    for hamming, expected in [(False, 0.5), (True, 0.35)]:
        table = curve(lambda X, Y: [2, 2], truth, distribution=source, hamming=hamming)
        assert np.allclose(table["error"], expected)


@pytest.mark.parametrize("hamming", [False, True])
def test_stepping_only_the_wrong_vertices_changes_no_error(hamming):
    dense = dds.ThresholdSystem.random(nx.gnp_random_graph(60, 0.5, seed=0), rng=0)
    learners = {
        "thresholds": dds.VERM(dense.network),
        "function": lambda X, Y: dds.VERM(dense.network).fit(X, Y).predict,
    }
    table = curve(learners, dense, [0, 30, 300, 3000], hamming=hamming, test_size=700)
    some, every = (table.query("learner == @name")["error"].tolist() for name in learners)
    assert some == every and len(set(some)) > 5


def test_a_learners_own_predict_is_judged_at_each_size():
    class Own(dds.VERM):
        def predict(self, X):
            return super().predict(X)

    assert curve(Own(CLUB))["error"].equals(curve(dds.VERM(CLUB))["error"])


def test_arrays_are_not_read_in_another_vertex_order():
    backwards = nx.empty_graph(reversed(list(CLUB)))
    backwards.add_edges_from(CLUB.edges)
    with pytest.raises(ValueError, match="same order"):
        curve(lambda X, Y: dds.VERM(backwards).fit(X, Y))


def test_a_function_may_keep_state():
    shared, callers = dds.VERM(CLUB), set()

    def learn(X, Y):
        callers.add(threading.get_ident())
        return shared.fit(X, Y)

    table = curve(learn, repeats=20)
    assert table["error"].equals(curve(dds.VERM(CLUB), repeats=20)["error"])
    assert len(callers) == 1


def test_misread_inputs_reach_the_learner():
    exact, misread = (
        curve(dds.VERM(CLUB), sizes=[5000], distribution=dds.Independent(0.2), input_noise=rate)
        for rate in (0, 0.2)
    )
    assert exact["error"].max() < 0.02 and misread["error"].min() > 0.3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": []}, "at least one size"),
        ({"sizes": [10, 2.5]}, "Each size"),
        ({"sizes": "many"}, "sizes"),
        ({"noise": 0.5}, "noise"),
        ({"repeats": 0}, "repeats"),
        ({"test_size": 0}, "test_size"),
        ({"learners": []}, "at least one learner"),
        ({"learners": dds.VERM}, "instance"),
        ({"learners": [dds.VERM(CLUB)] * 2}, "dict"),
        ({"learners": dds.VERM(nx.path_graph(3))}, "not a vertex"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        curve(**{"learners": dds.VERM(CLUB)} | options)


@pytest.fixture
def ax():
    yield plt.subplots()[1]
    plt.close("all")


def test_a_curve_is_the_mean_in_a_band_of_one_deviation(ax):
    table = pd.DataFrame({"learner": "a", "size": [1] * 3 + [9] * 3})
    table["error"] = [0.3, 0.5, 0.7, 0.1, 0.2, 0.3]
    assert dds.plots.learning_curves(table, ax) is ax
    assert np.allclose(ax.lines[0].get_xydata(), [[1, 0.5], [9, 0.2]])
    corners = ax.collections[0].get_paths()[0].vertices.round(9)
    assert set(map(tuple, corners)) == {(1, 0.3), (1, 0.7), (9, 0.1), (9, 0.3)}


def test_a_vertex_shows_its_counts_and_threshold(ax):
    model = dds.VERM(nx.path_graph(2)).fit([[0, 0], [1, 0], [1, 0]], [[0, 0], [0, 1], [0, 1]])
    assert dds.plots.vertex_counts(model, 1, ax) is ax
    assert [bar.get_height() for bar in ax.patches] == [0, 2, -1, 0]
    assert ax.lines[0].get_xdata()[0] == 0.5


def test_vertices_are_coloured_by_label(ax):
    dds.plots.states(nx.path_graph("abc"), {"c": 1, "a": 0, "b": 0}, ax)
    a, b, c = map(tuple, ax.collections[-1].get_facecolors())
    assert a == b != c


def test_labels_stay_text_and_no_setting_changes(ax):
    names = [r"$\oops$", "_b", "c"]
    truth = dds.ThresholdSystem(nx.path_graph(names, nx.DiGraph), 1)
    model = dds.VERM(truth.network).fit(*truth.sample(20, rng=0))
    before = dict(plt.rcParams)
    for drawn in [
        dds.plots.thresholds(truth),
        dds.plots.vertex_counts(model, names[0], truth=truth),
        dds.plots.sample_sizes(dict.fromkeys(names, 10)),
        dds.plots.sample_sizes(pd.DataFrame(10, [1, 2], names)),
    ]:
        drawn.figure.canvas.draw()  # raises if a name is read as mathematics
    assert [text.get_text().strip() for text in drawn.get_legend().get_texts()][1:] == names[1:]
    assert dict(plt.rcParams) == before


def test_plots_name_bad_input(ax):
    with pytest.raises(ValueError, match="needs positions"):
        dds.plots.states(nx.path_graph(1001), 0, ax)
    with pytest.raises(ValueError, match="lacks the vertex 1"):
        dds.plots.states(CLUB, 0, ax, positions={0: (0, 0)})
    with pytest.raises(ValueError, match="system_"):
        dds.plots.thresholds(dds.VERM(CLUB), ax)
    with pytest.raises(ValueError, match="only 0 and 1"):
        dds.plots.states(CLUB, 2, ax)
    with pytest.raises(ValueError, match="no column 'noise'"):
        dds.plots.learning_curves(curve(dds.VERM(CLUB)), ax, by="noise")
