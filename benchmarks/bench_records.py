"""Every learner on records as people have them, and the pooled learner's speed and memory.

The fourteen kinds of record are those of scenarios.py, five seeds on each of three graphs. A vertex
is silent if its range misses the truth while `fits` is true. The paper's learners are given only
the rows before each adoption. Next-period losses train on the first j transitions of a study and
predict the next, for each j from 3 on. Times are for a fit and its summary, from uint8 arrays.
"""

import contextlib
import io
import os
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import ddslearn as dds
from benchmarks import baseline, bench_scale
from benchmarks.bench_misread import observe
from benchmarks.inputs import real_graphs
from benchmarks.scenarios import scenarios
from benchmarks.timing import duration, race, ratio
from ddslearn.cli.main import main

SEEDS = range(500, 505)
GRAPHS = {
    "small world": lambda seed: nx.connected_watts_strogatz_graph(300, 8, 0.3, seed=seed),
    "clustered, with hubs": lambda seed: nx.powerlaw_cluster_graph(300, 4, 0.3, seed=seed),
    "random": lambda seed: nx.gnm_random_graph(300, 1200, seed=seed),
}
OTHERS = dds.VERM, dds.VisScore, dds.VisRange, dds.NoisyInputMLE
STUDIES = {"Brazil": ("brazil", 20), "medical": ("medical_innovation", 18)}


def silent(table: pd.DataFrame, truth: np.ndarray) -> float:
    return np.mean(table.fits & ((truth < table.low) | (table.high < truth)))


def is_overpromised(model, truth: dds.ThresholdSystem, X: np.ndarray) -> bool:
    """Whether a certificate is given, and lies below the error on the records' own inputs."""
    inputs = dds.Finite(X)
    with contextlib.suppress(ValueError):
        bound = model.certify(inputs.draw(truth.labels, 2000, 0))
        return bound < truth.error(model.system_, inputs)
    return False


def by_command(graph: nx.Graph, X: np.ndarray, Y: np.ndarray) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        nx.write_graphml(graph, "graph.graphml")
        np.save("before.npy", X)
        np.save("after.npy", Y)
        with contextlib.redirect_stderr(io.StringIO()):
            main(["fit", "graph.graphml", "before.npy", "after.npy", "-o", "table.csv"])
        return pd.read_csv("table.csv")


def outcomes(graph: nx.Graph, seed: int):
    for kind, X, Y, thresholds in scenarios(graph, np.random.default_rng(seed)):
        truth, model = dds.ThresholdSystem(graph, thresholds), dds.PooledLearner(graph).fit(X, Y)
        waiting = np.where(X, np.nan, Y) if (Y >= X).all() else Y
        others = [learner(graph).fit(X, waiting) for learner in OTHERS]
        table = model.summary(simultaneous=False)
        tables = [other.summary(simultaneous=False) for other in others] + [by_command(graph, X, Y)]
        yield {
            "records": kind,
            "V-ERM exact": np.mean(others[0].thresholds_ == thresholds),
            "exact": np.mean(model.thresholds_ == thresholds),
            "ranges hold": np.mean((table.low <= thresholds) & (thresholds <= table.high)),
            "median width": (table.high - table.low).median(),
            "fits": table.fits.mean(),
            "silent": silent(table, thresholds),
            "silent, worst of the others": max(silent(t, thresholds) for t in tables),
            "false certificates": np.mean([is_overpromised(m, truth, X) for m in [model, *others]]),
        }


def accuracy() -> pd.DataFrame:
    rows = [
        {"graph": name} | row
        for name, make in GRAPHS.items()
        for seed in SEEDS
        for row in outcomes(make(seed), seed)
    ]
    means = pd.DataFrame(rows).groupby(["graph", "records"], sort=False).mean()
    shown = means.map("{:.1%}".format).assign(**{"median width": means["median width"].round(1)})
    return shown.reset_index()


def study(folder: Path, name: str) -> tuple[nx.DiGraph, pd.DataFrame, pd.DataFrame]:
    stem, never = STUDIES[name]
    people = pd.read_csv(folder / f"{stem}_vertices.csv", index_col=0)
    ties, graph = (
        pd.read_csv(folder / f"{stem}_edges.csv"),
        nx.empty_graph(people.index, nx.DiGraph),
    )
    graph.add_edges_from(zip(ties.alter, ties.ego, strict=True))
    return graph, *dds.adoption_snapshots(graph, people.toa, never=never)


def next_period_losses(graph: nx.DiGraph, X: pd.DataFrame, Y: pd.DataFrame) -> np.ndarray:
    """The mean log-loss of a constant rate, and of the pooled learner."""
    losses = []
    for j in range(3, len(X)):
        chances = dds.PooledLearner(graph).fit(X[:j], Y[:j]).predict_proba(X.iloc[j])
        both = np.column_stack([np.full(len(graph), np.nanmean(Y[:j])), chances])
        did = Y.iloc[j].to_numpy()[:, None]
        losses.append(-np.log(did * both + (1 - did) * (1 - both)))
    return np.nanmean(np.vstack(losses), axis=0)


def speed(name: str, graph: nx.Graph, kind: str) -> dict:
    truth, matrix = dds.ThresholdSystem.random(graph, rng=7), baseline.adjacency(graph)
    if kind == "misread runs":
        X, Y = observe(truth, 10_000, 4, 0.1, np.random.default_rng(8))
    else:
        X, Y = truth.sample(10_000, 0.1, input_noise=0.1 * (kind == "misread"), rng=8)
    model = dds.PooledLearner(truth.network)
    ours, bare = race(
        {"ours": lambda: model.fit(X, Y).summary(), "bare": lambda: baseline.fit(matrix, X, Y)}
    ).values()
    times = {"baseline V-ERM": duration(bare), "pooled": duration(ours)}
    return {"network": name, "inputs": kind, **times, "ratio": ratio(bare / ours)}


def run():
    yield "records_accuracy", accuracy()
    if data := os.environ.get("DDSLEARN_DATA"):
        losses = {n: next_period_losses(*study(Path(data, "adoption"), n)) for n in STUDIES}
        table = pd.DataFrame(losses, ["constant rate", "pooled"]).T.round(3)
        yield "records_studies", table.rename_axis("study").reset_index()
    kinds = "exact", "misread", "misread runs"
    yield "records_speed", pd.DataFrame(speed(*g, kind) for g in real_graphs() for kind in kinds)
    million = bench_scale.in_new_process(bench_scale.streamed, 10**6, True, dds.PooledLearner)
    yield "records_scale", pd.DataFrame([million])[["vertices", "fit", "peak memory"]]
