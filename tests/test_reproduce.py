"""The paper's experiments: the command, and the tables that ship."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ddslearn as dds
from ddslearn.cli.main import main
from ddslearn.experiments.reproduce import PAPER, QUICK, TABLES, random_network, reproduce, stored

COMMAND = ["reproduce", "--quick", "--repeats", "2"]


def test_random_networks_are_gnp():
    # Each of the 64 graphs on four vertices is equally likely. False alarms: 1 in 10,000.
    rng = np.random.default_rng(0)
    drawn = [random_network(4, 1.5, False, rng).matrix.toarray().tobytes() for _ in range(640)]
    seen = pd.Series(drawn).value_counts().to_numpy()
    assert len(seen) <= 64 and (seen**2).sum() / 10 - 640 < 114


def test_the_command_writes_what_the_function_returns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([*COMMAND, "--no-real"]) == 0
    tables = reproduce({"club": nx.karate_club_graph()}, QUICK, repeats=2, rng=0)
    assert "club" in tables["needs"]["network"].values
    for name, table in tables.items():
        written = pd.read_csv(f"reproduction/paper_{name}.csv")
        assert list(written) == list(stored(name))
        if name != "times":
            pd.testing.assert_frame_equal(
                written, table[: len(written)], check_dtype=False, atol=1e-5
            )


def test_the_real_networks_load(data, tmp_path):
    assert main([*COMMAND, "-o", str(tmp_path)]) == 0
    needs = pd.read_csv(tmp_path / "paper_needs.csv")
    assert {("ca-GrQc", 5242), ("power-grid", 4941)} < set(zip(needs.network, needs.n, strict=True))


def test_no_table_is_replaced_unasked(tmp_path, capsys):
    (mine := tmp_path / "paper_needs.csv").write_text("mine")
    assert main([*COMMAND, "--no-real", "-o", str(tmp_path)]) == 2
    assert "--force" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "mine"


def test_a_missing_data_set_stops_it_before_any_output(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DDSLEARN_DATA", str(tmp_path))
    assert main([*COMMAND, "-o", str(tmp_path / "out")]) == 2
    assert "ca-GrQc" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_the_stored_tables_cover_the_papers_grid():
    assert stored("run").eval("grid == 'paper' and repeats >= 20").all()
    assert not any(stored(name).isna().any(axis=None) for name in TABLES)
    for name in ("curves", "needs"):
        table = stored(name).set_index(["n", "degree", "noise"])
        random = table[table["network"] == "random"]
        assert set(random.index) == set(product(PAPER.vertices, PAPER.degrees, PAPER.noises))
        assert set(table["network"]) == {"random", "ca-GrQc", "power-grid"}


@pytest.mark.parametrize(("degree", "noise", "size"), [(5, 0.2, 300), (20, 0.1, 500)])
def test_stored_losses_agree_with_plain_runs(degree, noise, size):
    # Within five standard errors, so a false alarm is rarer than 1 in 10,000.
    errors = []
    for seed in range(20):
        graph = nx.fast_gnp_random_graph(500, degree / 499, seed=seed)
        truth = dds.ThresholdSystem.random(graph, rng=seed)
        model = dds.VERM(truth.network).fit(*truth.sample(size, noise, rng=100 + seed))
        errors.append(truth.error(model.system_, size=1000, rng=200 + seed))
    curves = stored("curves").set_index(["n", "degree", "noise", "size"])
    row = curves.loc[500, degree, noise, size]
    assert abs(row["error"] - np.mean(errors)) < 5 * np.hypot(row["sd"], np.std(errors)) / 20**0.5
