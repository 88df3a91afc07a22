"""The programs in the documentation of version 0.1.0 run unchanged."""

import doctest
import re
from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ddslearn as dds

HERE = Path(__file__).parent
_, *PARTS = re.split(r"^=== (.*)\n", (HERE / "programs.txt").read_text("utf-8"), flags=re.M)
PROGRAMS = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_example_of_the_reference_prints_the_same(name):
    if "hypothesis" in PROGRAMS[name]:
        pytest.importorskip("hypothesis")
    names = {"__name__": "__main__", "Path": Path, "nx": nx, "np": np, "pd": pd, "dds": dds}
    test = doctest.DocTestParser().get_doctest(PROGRAMS[name], names, name, None, 0)
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    result = doctest.DocTestRunner(verbose=False, optionflags=flags).run(test)
    assert result.attempted and not result.failed


def test_the_program_of_the_readme_learns_its_network(capsys):
    names = {}
    exec((HERE / "readme_program.txt").read_text("utf-8"), names)
    assert {"threshold", "low", "high", "noise"} <= set(capsys.readouterr().out.split())
    assert names["truth"].error(names["model"].system_, rng=0) < 0.05
