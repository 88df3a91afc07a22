"""A user's own system, distribution or learner is taken at what it does, not at its base class."""

import copy
import pickle
from functools import partial

import networkx as nx
import numpy as np
import pytest

import ddslearn as dds
from ddslearn.experiments.shortcut import draw_counts

PAIR = nx.path_graph(2)
TRUTH = dds.ThresholdSystem(PAIR, 1)
ONE_ON = dds.Finite([[1, 0]])
verify = partial(dds.verify, trials=60, epsilon=0.1, delta=0.1, noise=0.2, rng=0)


def advance(self, states):
    return dds.pack(dds.ThresholdSystem.advance(self, states).unpack() | states.unpack())


def step(self, states):
    return dds.ThresholdSystem.step(self, states) | np.asarray(states, np.uint8)


def subclass(*bases, **members):
    return type("Own", (*bases, dds.ThresholdSystem), members)


def patched(graph, thresholds):
    system = dds.ThresholdSystem(graph, thresholds)
    system.advance = partial(advance, system)
    return system


STAYING_ON = {
    "advance": subclass(advance=advance),
    "step": subclass(step=step),
    "named like ours": subclass(advance=advance, __module__=dds.ThresholdSystem.__module__),
    "grandchild": subclass(subclass(advance=advance)),
    "mixin": subclass(type("Mixin", (), {"advance": advance})),
    "one object": patched,
}


@pytest.fixture(params=STAYING_ON)
def kind(request):
    """Makes threshold systems whose vertices also stay on."""
    return STAYING_ON[request.param]


@pytest.mark.parametrize("n", [2, 40])  # configurations are listed, or drawn
def test_verify_follows_a_subclasss_rule(kind, n):
    plain = dds.ThresholdSystem(nx.cycle_graph(n), 1)
    sticky, learner = kind(plain.network, 1), dds.VERM(plain.network)
    result = verify(learner, sticky, size=1000, trials=10)
    assert (result.verdict, result.method) == ("refuted", "samples")
    assert verify(lambda X, Y: sticky, plain, size=1, trials=10).verdict == "refuted"
    assert verify(lambda X, Y: sticky, sticky, size=1).verdict == "confirmed"
    with pytest.raises(ValueError, match="marginals"):
        verify(learner, sticky, size=1000, method="marginals")


def test_a_curve_follows_a_subclasss_rule(kind):
    curve = partial(dds.learning_curve, sizes=[50], distribution=ONE_ON, repeats=2, rng=0)
    sticky = kind(PAIR, 1)
    assert (curve(lambda X, Y: sticky, TRUTH)["error"] == 1).all()
    assert (curve(lambda X, Y: TRUTH, sticky)["error"] == 1).all()
    assert (curve(dds.VERM(PAIR), sticky)["error"] == 0).all()  # so it saw the subclass's records


def test_planning_follows_a_subclasss_rule(kind):
    world = {"distribution": dds.Finite([[0, 0], [1, 0]]), "noise": 0, "rng": 0}
    assert dds.samples_needed(TRUTH, **world) < 30
    with pytest.raises(ValueError, match="out of reach"):  # no threshold fits
        dds.samples_needed(kind(PAIR, 1), budget=0.2, **world)


def test_counts_follow_a_subclasss_rule(kind):
    assert draw_counts(TRUTH, 100, 0, ONE_ON, rng=0)[0].tolist() == [[100, 0], [0, 0]]
    assert draw_counts(kind(PAIR, 1), 100, 0, ONE_ON, rng=0)[0].tolist() == [[0, 100], [0, 0]]
    with pytest.raises(ValueError, match="rule of its own"):
        draw_counts(kind(PAIR, 1), 100, joint=False)


def test_errors_runs_and_equality_follow_a_subclasss_rule(kind):
    sticky = kind(PAIR, 1)
    assert sticky.error(TRUTH, ONE_ON) == TRUTH.error(sticky, ONE_ON) == 1
    assert sticky.disagreements(TRUTH, [[1, 0], [0, 0]]).tolist() == [1, 0]
    assert sticky.trajectory([1, 0], 2).tolist() == [[1, 0], [1, 1], [1, 1]]
    assert sticky.sample(1, 0, ONE_ON)[1].tolist() == [[1, 1]]
    assert sticky != TRUTH and TRUTH != sticky and [sticky] == [sticky]  # noqa: SIM300


def test_a_subclass_that_keeps_the_rule_keeps_the_shortcuts():
    named = subclass(title="mine")(PAIR, 1)
    result = verify(dds.VERM(PAIR), named, size=10**12)
    assert named == TRUTH and (result.verdict, result.method) == ("confirmed", "counts")


def test_a_system_with_its_own_records_is_sampled():
    def sample(self, size, *args, **options):
        return dds.Packed.zeros(size, 2), dds.Packed.zeros(size, 2)

    assert draw_counts(subclass(sample=sample)(PAIR, 0), 9, rng=0)[0].tolist() == [[9, 0], [0, 0]]


def test_inherited_equality_is_no_proof_of_a_right_answer():
    class Frozen(dds.BooleanNetwork):
        def advance(self, states):
            return dds.pack(states.unpack())

    rules = {"a": "!a"}
    frozen, plain = Frozen(rules), dds.BooleanNetwork(rules)
    assert frozen == frozen and frozen != plain and plain != frozen
    assert type("Named", (dds.BooleanNetwork,), {})(rules) == plain
    assert (
        verify(lambda X, Y: Frozen(rules), dds.BooleanNetwork(rules), size=1).verdict == "refuted"
    )


class DrawsAllOff:
    def draw(self, labels, size, rng=None):
        return dds.Independent(0).draw(labels, size, rng)


@pytest.mark.parametrize(("base", "parameter"), [(dds.Independent, 1), (dds.Finite, [[1, 1]])])
def test_a_distribution_is_taken_at_its_draws(base, parameter):
    def never_on(X, Y):
        return [2, 2]

    world = {"distribution": type("AllOff", (DrawsAllOff, base), {})(parameter), "rng": 0}
    assert verify(never_on, TRUTH, size=1, **world).verdict == "confirmed"
    assert (dds.learning_curve(never_on, TRUTH, 1, **world)["error"] == 0).all()
    assert dds.samples_needed(TRUTH, learner=never_on, noise=0, **world) == 0
    assert TRUTH.error(dds.ThresholdSystem(PAIR, 2), **world) == 0
    assert draw_counts(TRUTH, 9, **world)[0].tolist() == [[9, 0], [0, 0]]


def test_a_learner_with_its_own_fit_gets_real_samples():
    class OwnFit(dds.VERM):
        vertexwise = True

        def fit(self, X, Y):
            self.estimate_ = dds.VERM(self.graph).fit(X, Y).estimate_
            return self

        def fit_counts(self, counts):
            raise AssertionError("It was handed counts.")

    learner, world = OwnFit(PAIR), {"noise": 0.1, "rng": 0}
    result = verify(learner, TRUTH, size=200)
    assert (result.verdict, result.method) == ("confirmed", "samples")
    assert (dds.learning_curve(learner, TRUTH, [200], **world)["error"] == 0).all()
    assert 0 < dds.samples_needed(TRUTH, learner=learner, delta=0.4, **world) < 200


def test_a_modules_name_does_not_make_a_learner_vertexwise():
    learner = type("Own", (dds.VERM,), {"__module__": dds.VERM.__module__})(PAIR)
    with pytest.raises(ValueError, match="vertexwise"):
        verify(learner, TRUTH, size=10, method="marginals")


@pytest.mark.parametrize("via", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_checked_state_cannot_be_changed(via):
    system, listed = via(TRUTH), via(dds.Finite([[0, 0], [1, 1]]))
    for owner, names in (system, "thresholds network labels"), (listed, "weights configurations"):
        for name in names.split():
            with pytest.raises(AttributeError):
                setattr(owner, name, getattr(owner, name))
    for array in system.thresholds, listed.weights, listed.support(range(2)).words:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 7


def test_the_callers_arrays_are_not_kept():
    thresholds, weights, bits = np.array([1, 1]), np.array([1.0]), dds.pack([[1, 0]])
    system, listed = dds.ThresholdSystem(PAIR, thresholds), dds.Finite(bits, weights)
    thresholds[:], weights[:], bits.words[:] = -1, -1, 0
    assert np.array_equal(system.sample(1, 0, listed), [[[1, 0]], [[0, 1]]])


@pytest.mark.parametrize("density", [2, [0.5], [0.5, np.nan], "half"])
def test_a_reassigned_density_is_checked(density):
    bits = dds.Independent()
    bits.density = density
    with pytest.raises(ValueError, match="density"):
        TRUTH.sample(1, distribution=bits)
