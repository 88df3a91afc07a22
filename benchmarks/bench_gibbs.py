"""Gibbs updates and exact samples of Ising models, beside dwave-samplers.

Gibbs: coupling 0.02, against the peer's simulated annealer in Gibbs mode at a fixed temperature.
Both use one thread, since we never split 32 chains or fewer. The time of a run of one sweep is
taken off each, so that neither pays for reading the model.

The peer does work only when a bit changes, and we add up every neighbour for eight chains at once.
So it gains on us with a lone chain on a dense graph, or when chains are frozen.

Exact samples: coupling 0.5, against the peer's tree decomposition sampler. Each time runs from a
model just built to the samples, and so includes finding an order and eliminating.
"""

from collections.abc import Iterator

import dimod
import networkx as nx
import pandas as pd
from dwave.samplers import SimulatedAnnealingSampler, TreeDecompositionSampler

import ddslearn as dds
from benchmarks.inputs import random_graph, real_graphs
from benchmarks.timing import duration, race, ratio

UPDATES = 8_000_000  # in one timed run


def ising(graph: nx.Graph, coupling: float) -> tuple[dds.MarkovField, dimod.BQM]:
    """The same model for both. The peer's energies have the opposite sign."""
    edges = {(u, v): -coupling for u, v in graph.edges if u != v}
    peer = dimod.BQM.from_ising(dict.fromkeys(graph, 0), edges)
    return dds.MarkovField.ising(graph, coupling), peer


def gibbs(graph: nx.Graph, chains: int) -> dict[str, str]:
    (field, model), sweeps = ising(graph, 0.02), UPDATES // (len(graph) * chains)

    def peer(length: int) -> None:
        SimulatedAnnealingSampler().sample(
            model,
            num_reads=chains,
            beta_schedule_type="custom",
            beta_schedule=[1.0],
            num_sweeps_per_beta=length,
            proposal_acceptance_criteria="Gibbs",
        )

    times = race(
        {
            "ours": lambda: field.gibbs(chains, 1 + sweeps, packed=True),
            "ours, idle": lambda: field.gibbs(chains, 1, packed=True),
            "peer": lambda: peer(1 + sweeps),
            "peer, idle": lambda: peer(1),
        },
        seconds=0.1,
    )
    millions = sweeps * len(graph) * chains / 1e6
    ours, theirs = (millions / (times[who] - times[f"{who}, idle"]) for who in ("ours", "peer"))
    return {
        "chains": str(chains),
        "ddslearn, million updates/s": f"{ours:.0f}",
        "dwave-samplers": f"{theirs:.0f}",
        "ratio": ratio(ours / theirs),
    }


def exact(graph: nx.Graph, size: int) -> dict[str, str]:
    field, model = ising(graph, 0.5)
    terms, sampler = field.terms, TreeDecompositionSampler()
    times = race(
        {
            "ours": lambda: dds.MarkovField(terms, graph).sample(size, method="elimination"),
            "peer": lambda: sampler.sample(model, num_reads=size, beta=1.0, marginals=False),
        }
    )
    return {
        "samples": f"{size:,}",
        "ddslearn": duration(times["ours"]),
        "dwave-samplers": duration(times["peer"]),
        "ratio": ratio(times["peer"] / times["ours"]),
    }


def run() -> Iterator[tuple[str, pd.DataFrame]]:
    graphs = dict(real_graphs()) | {"random, 100 vertices": random_graph(100, 3)}
    rows = [{"network": name} | gibbs(g, c) for name, g in graphs.items() for c in (1, 32)]
    yield "gibbs", pd.DataFrame(rows)
    graphs = {
        "karate club": nx.karate_club_graph(),
        "3-regular, 100 vertices": nx.random_regular_graph(3, 100, seed=1),
        "10 by 10 grid": nx.grid_2d_graph(10, 10),
        "ring of 1,000": nx.cycle_graph(1000),
    }
    rows = [{"network": name} | exact(g, N) for name, g in graphs.items() for N in (100, 10_000)]
    yield "exact_samples", pd.DataFrame(rows)
