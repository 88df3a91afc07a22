"""Element-wise ERM over a user's own class."""

import pickle
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.utils import get_tags

import ddslearn as dds
from ddslearn.strategies import seeded
from ddslearn.thresholds.elementwise import ElementwiseERM, corrupt

INPUTS = np.array(list(product((0, 1), repeat=2)))
SIMPLE = [lambda X: X, lambda X: 1 - X]


@seeded(examples=150)
@given(arrays(int, (4, 4, 2), elements=st.integers(0, 2)), st.integers(0, 9), st.integers(0, 99))
def test_any_class_gets_the_least_loss_at_every_entity(tables, size, seed):
    hypotheses = [lambda X, table=table: table[X @ [2, 1]] for table in tables]
    rng = np.random.default_rng(seed)
    X, Y = rng.integers(2, size=(size, 2)), rng.integers(3, size=(size, 2))
    losses = np.array([(h(X) != Y).sum(axis=0) for h in hypotheses])
    model = ElementwiseERM(hypotheses, labels=3).fit(X, Y)
    assert ((model.predict(X) != Y).sum(axis=0) == losses.min(axis=0)).all()
    one_is_best = (losses == losses.min(axis=0)).all(axis=1).any()
    assert (len(set(model.choice_)) == 1) == one_is_best
    pieces = ElementwiseERM(hypotheses, 3).partial_fit(X[:3], Y[:3]).partial_fit(X[3:], Y[3:])
    assert (pieces.losses_ == losses).all()


def test_frames_are_matched_by_name():
    graph = nx.path_graph("abc")
    truth = dds.ThresholdSystem(graph, [1, 2, 0])
    X, Y = (pd.DataFrame(t, columns=list("abc")) for t in truth.sample(500, noise=0.1, rng=0))
    steps = [dds.ThresholdSystem(graph, t).step for t in (0, 1, 2)]
    model = ElementwiseERM(steps).fit(X[list("cab")], Y[list("bca")])
    assert dict(zip(model.entities_, model.choice_, strict=True)) == {"a": 1, "b": 2, "c": 0}
    assert model.predict(X[list("bca")]).equals(truth.step(X[list("bca")]))
    assert (model.predict(X[list("cab")].to_numpy()) == truth.step(X)[list("cab")]).all().all()
    assert model.score(X, Y[list("cba")]) == (truth.step(X) == Y).to_numpy().mean()
    assert cross_val_score(model, X, Y, cv=2).min() > 0.8


@pytest.mark.parametrize(
    "Y",
    [
        [[np.nan, 0], [1, 1]],
        [[None, 0], [1, 1]],
        np.ma.array([[7, 0], [1, 1]], mask=[[1, 0], [0, 0]]),
        pd.DataFrame([[pd.NA, 0], [1, 1]], dtype="Int64"),
    ],
)
def test_a_gap_counts_against_nobody(Y):
    X = pd.DataFrame([[1, 1], [1, 1]])
    model = ElementwiseERM(SIMPLE).fit(X, Y)
    assert model.losses_.tolist() == [[0, 1], [1, 1]]
    assert model.score(X, Y) == 2 / 3


def test_a_hypothesis_cannot_spoil_the_inputs():
    def negate_in_place(X):
        X ^= 1
        return X

    model = ElementwiseERM([negate_in_place, SIMPLE[0]]).fit(INPUTS, INPUTS)
    assert model.losses_.tolist() == [[4, 4], [0, 0]]


@pytest.mark.parametrize(
    ("hypotheses", "labels", "Y", "message"),
    [
        ([], 2, [[0, 0]], "hypotheses must be"),
        ([1], 2, [[0, 0]], "hypotheses must be"),
        (SIMPLE, 1, [[0, 0]], "labels must be"),
        (SIMPLE, 256, [[0, 0]], "labels must be at most 255"),
        (SIMPLE, 2, [[0, 2]], "Y has 2 in row 0 at entity 1"),
        (SIMPLE, 2, [[0.5, 0]], "Y has 0.5 in row 0 at entity 0"),
        (SIMPLE, 2, [[-1, 0]], "Y has -1"),
        (SIMPLE, 2, np.array([[255, 0]], np.uint8), "Y has 255"),
        (SIMPLE, 2, [[256, 0]], "Y has 256"),
        (SIMPLE, 2, [[np.nan, np.inf]], "Y has inf in row 0 at entity 1"),
        (SIMPLE, 2, np.array([[0, -1]], np.int8), "Y has -1"),
        (SIMPLE, 2, [["0", "a"]], "Y has '0'"),
        (SIMPLE, 2, [[0, 0, 0]], "Y has shape"),
        (SIMPLE, 2, pd.DataFrame([[0, 0]], columns=["b", "a"]), "Y has named columns"),
        ([lambda X: X[:, 0]], 2, [[0, 0]], "hypothesis 0 has shape"),
        ([SIMPLE[0], lambda X: X + 2], 2, [[0, 0]], "hypothesis 1 has 2"),
        ([lambda X: X * np.nan], 2, [[0, 0]], "hypothesis 0 has a missing value"),
    ],
)
def test_bad_input_is_named_and_nothing_is_fitted(hypotheses, labels, Y, message):
    model = ElementwiseERM(hypotheses, labels)
    with pytest.raises(ValueError, match=message):
        model.fit([[0, 1]], Y)
    with pytest.raises(NotFittedError):
        model.predict([[0, 1]])


def test_a_failed_partial_fit_loses_nothing():
    model = ElementwiseERM(SIMPLE).fit(INPUTS, INPUTS)
    with pytest.raises(ValueError, match="3 columns"):
        model.partial_fit([[0, 0, 0]], [[0, 0, 0]])
    assert model.losses_.tolist() == [[0, 0], [4, 4]]


def test_corruption_has_the_stated_rates():
    """The tolerance is six standard deviations."""
    noisy = corrupt(np.full((40_000, 2), 3), [0, 0.3], labels=4, rng=0)
    assert (noisy[:, 0] == 3).all()
    assert np.allclose(np.bincount(noisy[:, 1]) / 40_000, [0.1, 0.1, 0.1, 0.7], atol=0.014)


def test_corruption_matches_a_frames_columns_by_name_and_refuses_a_flat_list():
    clean = pd.DataFrame(0, range(200), ["b", "a"])
    noisy = corrupt(clean, {"a": 0, "b": 0.4}, rng=0)
    assert noisy.any().to_dict() == {"b": True, "a": False}
    with pytest.raises(ValueError, match="a row for each sample"):
        corrupt([0, 1, 1], 0.1)


@pytest.mark.parametrize("shape", [(140_000, 1), (50_001, 3), (600, 700), (5, 0)])
@pytest.mark.parametrize("order", "CF")
def test_long_and_wide_tables_overflow_no_tally(shape, order):
    X = np.asarray(np.random.default_rng(0).random(shape) < 0.5, order=order)
    losses = ElementwiseERM([*SIMPLE, np.zeros_like]).fit(X, X).losses_
    assert losses.tolist() == [[0] * shape[1], [shape[0]] * shape[1], X.sum(axis=0).tolist()]


@pytest.mark.parametrize("dtype", ["u1", "i8", "f8", "f2", ">i4", object])
def test_no_type_or_layout_changes_the_losses_or_the_callers_tables(dtype):
    rng = np.random.default_rng(0)
    X, (Y, table) = rng.integers(2, size=(40, 5)), rng.integers(3, size=(2, 40, 5))
    layouts = [np.copy, np.asfortranarray, lambda t: t.repeat(2, axis=1)[:, ::2]]
    hypotheses = [lambda _, lay=lay: lay(table.astype(dtype)) for lay in layouts]
    for lay in layouts:
        records = lay(Y.astype(dtype))
        model = ElementwiseERM(hypotheses, 3).fit(lay(X.astype(dtype)), records)
        assert (model.losses_ == (table != Y).sum(axis=0)).all()
        assert (corrupt(records, 0.4, 3, rng=1) == corrupt(Y, 0.4, 3, rng=1)).all()
        assert (records == Y).all()


def test_a_hypothesis_cannot_spoil_a_frame():
    def clear(X):
        X.iloc[:] = 0
        return X

    frame = pd.DataFrame(INPUTS)
    model = ElementwiseERM([clear, SIMPLE[0]]).fit(frame, frame)
    assert model.losses_.tolist() == [[2, 2], [0, 0]]


def test_the_labels_may_be_called_y():
    model = ElementwiseERM(SIMPLE)
    assert not hasattr(model, "n_features_in_")
    model.partial_fit(INPUTS, y=INPUTS).fit(INPUTS, y=1 - INPUTS).partial_fit(INPUTS, y=1 - INPUTS)
    assert model.losses_.tolist() == [[8, 8], [0, 0]]
    assert model.score(INPUTS, y=1 - INPUTS) == 1 and model.n_features_in_ == 2
    for given_as in ({}, {"Y": INPUTS, "y": INPUTS}):
        with pytest.raises(ValueError, match="as Y or as y"):
            model.fit(INPUTS, **given_as)
    with pytest.raises(ValueError, match="cannot be weighted"):
        model.score(INPUTS, INPUTS, sample_weight=[1, 2, 3, 4])


def test_the_tags_ask_for_a_table_of_labels_and_whole_inputs():
    tags = get_tags(ElementwiseERM(SIMPLE))
    assert tags.target_tags.required and tags.target_tags.multi_output
    assert not (tags.target_tags.single_output or tags.input_tags.allow_nan)


@pytest.mark.parametrize("routing", [False, True])
def test_in_a_pipeline(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        pipeline, X, Y = make_pipeline(Binarizer(), ElementwiseERM(SIMPLE)), 7 * INPUTS, 1 - INPUTS
        assert (pipeline.fit(X, Y).predict(X) == Y).all()
        assert cross_val_score(pipeline, X, Y, cv=2, error_score="raise").tolist() == [1, 1]


def test_what_was_learned_cannot_be_changed():
    frame = pd.DataFrame(INPUTS, columns=["a", "b"])
    fitted = ElementwiseERM([np.zeros_like, np.copy]).fit(frame, frame)
    model = pickle.loads(pickle.dumps(fitted)).partial_fit(frame, frame)
    for name in ("losses_", "entities_", "choice_", "n_features_in_"):
        with pytest.raises(AttributeError):
            setattr(model, name, None)
    with pytest.raises(ValueError, match="read-only"):
        model.losses_[0] = 0
    model.entities_.reverse()
    assert model.entities_ == ["a", "b"]


@pytest.mark.parametrize("change", [{"hypotheses": SIMPLE[:1]}, {"labels": 3}])
def test_parameters_set_after_a_fit_wait_for_the_next(change):
    model = ElementwiseERM(SIMPLE).fit(INPUTS, 1 - INPUTS).set_params(**change)
    assert model.score(INPUTS, 1 - INPUTS) == 1
    with pytest.raises(ValueError, match="class has changed"):
        model.partial_fit(INPUTS, INPUTS)
