"""Experiments take a user's own system or distribution at what it does, not at its base class."""

from functools import partial

import networkx as nx
import pytest

import ddslearn as dds

PAIR = nx.path_graph(2)
TRUTH = dds.ThresholdSystem(PAIR, 1)
verify = partial(dds.verify, trials=60, epsilon=0.1, delta=0.1, noise=0.2, rng=0)


class Inverted(dds.ThresholdSystem):
    def advance(self, states):
        return dds.pack(1 - super().advance(states).unpack())


class DrawsAllOff:
    def draw(self, labels, size, rng=None):
        return dds.Independent(0).draw(labels, size, rng)


def test_a_system_is_taken_at_its_steps():
    inverted, learner = Inverted(PAIR, 1), dds.VERM(PAIR)
    assert verify(lambda X, Y: inverted, TRUTH, size=1).verdict == "refuted"
    assert verify(learner, inverted, size=1000).verdict == "refuted"
    for learned, true in [(inverted, TRUTH), (TRUTH, inverted)]:
        curve = dds.learning_curve(lambda X, Y, answer=learned: answer, true, 1, rng=0)
        assert (curve["error"] == 1).all()
    both = dds.Finite([[0, 0], [1, 1]])
    with pytest.raises(ValueError, match="out of reach"):  # no threshold fits
        dds.samples_needed(inverted, distribution=both, noise=0, budget=1, rng=0)


@pytest.mark.parametrize(("base", "parameter"), [(dds.Independent, 1), (dds.Finite, [[1, 1]])])
def test_a_distribution_is_taken_at_its_draws(base, parameter):
    def never_on(X, Y):
        return [2, 2]

    world = {"distribution": type("AllOff", (DrawsAllOff, base), {})(parameter), "rng": 0}
    assert verify(never_on, TRUTH, size=1, **world).verdict == "confirmed"
    assert (dds.learning_curve(never_on, TRUTH, 1, **world)["error"] == 0).all()
    assert dds.samples_needed(TRUTH, learner=never_on, noise=0, **world) == 0
