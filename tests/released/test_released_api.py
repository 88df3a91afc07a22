"""Every name in api.txt still exists, and takes every call that version 0.1.0 took.

New names, members, optional parameters and result columns are welcome.
"""

import inspect
import math
import pkgutil
from pathlib import Path

import networkx as nx
import pytest

import ddslearn as dds

LINES = (Path(__file__).parent / "api.txt").read_text("utf-8").splitlines()
ENTRIES = [line for line in LINES if not line.startswith("#")]
CALLABLES = dict(entry.split("(", 1) for entry in ENTRIES if entry.endswith(")"))
ATTRIBUTES = [entry for entry in ENTRIES if not entry.endswith(")")]
GRAPH = nx.path_graph(3)


def find(name):
    if ".strategies." in name:
        pytest.importorskip("hypothesis")
    return pkgutil.resolve_name(name)


def parameters(function):
    return {k: p for k, p in inspect.signature(function).parameters.items() if k != "self"}


@pytest.mark.parametrize("name", CALLABLES)
def test_a_callable_keeps_its_parameters(name):
    released = parameters(eval(f"lambda {CALLABLES[name][:-1]}: None", {"inf": math.inf}))
    current = parameters(find(name))
    for position, (key, old) in enumerate(released.items()):
        assert key in current, f"{key} is gone"
        new = current[key]
        assert new.kind in (old.kind, new.POSITIONAL_OR_KEYWORD), f"{key} is now {new.kind.name}"
        if old.kind is old.POSITIONAL_OR_KEYWORD:
            assert list(current).index(key) == position, f"{key} has moved"
        if old.default is not old.empty:
            assert new.default == old.default, f"{key} has another default"
    for key in current.keys() - released.keys():
        new = current[key]
        variadic = new.kind in (new.VAR_POSITIONAL, new.VAR_KEYWORD)
        assert variadic or new.default is not new.empty, f"{key} is new and required"


def test_a_star_import_brings_every_short_name():
    names = {}
    exec("from ddslearn import *", names)
    assert {name.split(".")[1] for name in CALLABLES if name.count(".") == 1} <= names.keys()


@pytest.fixture(scope="module")
def examples():
    """An object of each class that has attributes, fitted if it learns."""
    truth = dds.ThresholdSystem(GRAPH, [1, 2, 1])
    X, Y = truth.sample(2000, noise=0.05, rng=0)
    verm = dds.VERM(GRAPH).fit(X, Y)
    goal = {"epsilon": 0.1, "delta": 0.1, "noise": 0.2}
    return {
        "BooleanNetwork": dds.BooleanNetwork.from_thresholds(truth),
        "Counts": dds.count(GRAPH, X, Y),
        "ElementwiseERM": dds.ElementwiseERM([lambda X: X]).fit(X, Y),
        "Finite": dds.Finite(X),
        "JuntaClassifier": dds.JuntaClassifier().fit(X, X[:, 0]),
        "MarkovField": dds.MarkovField.ising(GRAPH, 0.25),
        "Network": dds.Network(GRAPH),
        "NoisyInputMLE": dds.NoisyInputMLE(GRAPH).fit(X, Y),
        "Packed": dds.pack(X),
        "Rule": find("ddslearn.juntas.rules.Rule").parse("a & b"),
        "ThresholdLearner": verm,
        "ThresholdSystem": truth,
        "VERM": verm,
        "Verification": dds.verify(dds.VERM(GRAPH), truth, size=99, trials=5, rng=0, **goal),
        "VisRange": dds.VisRange(GRAPH).fit(X, Y),
        "VisScore": dds.VisScore(GRAPH).fit(X, Y),
        "WiringLearner": dds.WiringLearner().fit(X, Y),
    }


@pytest.mark.parametrize("entry", ATTRIBUTES)
def test_an_object_keeps_its_attribute(entry, examples):
    owner, _, attribute = entry.replace("()", "").rpartition(".")
    example = examples[owner.rpartition(".")[2]]
    assert isinstance(example, find(owner))
    assert not inspect.ismethod(getattr(example, attribute))


COLUMNS = {
    "VERM.summary()": "vertex threshold low high noise observed fits",
    "NoisyInputMLE.summary()": "vertex threshold low high noise observed fits",
    "Counts.to_frame()": "vertex score zeros ones",
    "WiringLearner.summary()": (
        "vertex rule supported inputs kind threshold noise observed rarest needed"
    ),
    "BooleanNetwork.summary()": "vertex rule inputs kind threshold",
    "JuntaClassifier.truth_table()": "label chance samples",
    "Verification.errors": "trial low high",
    "dds.exposure(graph, [1, 2, 3])": "vertex contacts adopted share",
    "dds.learning_curve(VERM, graph, [9], rng=0)": "learner size repeat error",
}


@pytest.mark.parametrize("call", COLUMNS)
def test_a_result_keeps_its_columns(call, examples):
    table = eval(call, {"dds": dds, "graph": GRAPH, **examples})
    assert set(COLUMNS[call].split()) <= {*table.index.names, *table.columns}
