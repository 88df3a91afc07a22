"""The commands of version 0.1.0 keep their options and their output columns.

Values are compared only on data so clear that any sound learner agrees.
"""

import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

import ddslearn as dds

HERE = Path(__file__).parent
_, *PARTS = re.split(r"^=== ddslearn(.*)\n", (HERE / "help.txt").read_text("utf-8"), flags=re.M)
HELP = {command.strip(): text for command, text in zip(PARTS[::2], PARTS[1::2], strict=True)}
TRUTH = {"Ann": 1, "Bo": 2, "Cy": 2, "Di": 1}
FIT = "vertex threshold low high noise observed fits"
PNG = b"\x89PNG"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command, in a folder with a graph and snapshots, and returns what it printed."""
    shutil.copytree(HERE / "format_1" / "simulate", tmp_path, dirs_exist_ok=True)
    shutil.copy(HERE / "format_1" / "edges.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.setenv("PYTHON_COLORS", "0")
    main = entry_points(group="console_scripts")["ddslearn"].load()

    def run(command, status=0):
        try:
            returned = main(command.split())
        except SystemExit as stop:
            returned = stop.code
        out, err = capsys.readouterr()
        assert returned == status, err
        return out

    return run


def table(source, columns):
    """A CSV table that starts with these columns. New ones may follow."""
    frame, columns = pd.read_csv(source), columns.split()
    assert list(frame)[: len(columns)] == columns
    return frame


def thresholds(source, columns=FIT):
    return table(source, columns).set_index("vertex")["threshold"].to_dict()


def options(text):
    """For each option of a help page: its number of values, its choices and its default.

    A default counts only if it is a single word or number, so the prose is free to change.
    """
    found = {}
    for entry in re.findall(r"^  (-.*(?:\n {5,}.*)*)", text, flags=re.M):
        spellings = re.split(r"\s{2,}", entry)[0].split(", ")
        values = spellings[-1].split()[1:]  # Python 3.13 shows them after the last spelling only
        choices = re.search(r"\{(.*)\}", spellings[-1])
        default = re.search(r"\(default(?: and limit)?: (\S+)\)", entry)
        for spelling in spellings:
            found[spelling.split()[0]] = (
                len(values),
                set(choices[1].split(",")) if choices else set(),
                default and default[1],
            )
    return found


def test_the_installed_script_lists_every_command():
    script = shutil.which("ddslearn", path=sysconfig.get_path("scripts"))
    out = subprocess.run([script, "--help"], capture_output=True, text=True, check=True).stdout
    for command in filter(None, HELP):
        assert re.search(rf"^ +\S*{command}", out, flags=re.M), command


@pytest.mark.parametrize("command", HELP)
def test_a_command_keeps_its_options(run, command):
    current = options(run(f"{command} --help"))
    for name, (values, choices, default) in options(HELP[command]).items():
        assert name in current, f"{name} is gone"
        new_values, new_choices, new_default = current[name]
        assert new_values == values, name
        assert new_choices >= choices, name
        assert default in (None, new_default), name


def test_version(run):
    assert run("--version").strip() == dds.__version__


@pytest.mark.parametrize(
    "arguments",
    [
        "before.csv after.csv",
        "before.csv after.csv --isolated --no-directed --header --columns source target",
        "before.csv after.csv --learner verm --ties lowest --alpha 0.01",
        "before.csv after.csv --learner noisy-input --input-noise 0.01",
        "before.csv after.csv --learner visscore --epsilon 0.1",
        "before.csv after.csv --learner visrange --epsilon 0.1",
        "series.csv",
        "series.csv --learner verm",
        "series.csv --series --step 1",
    ],
)
def test_fit_prints_the_thresholds(run, arguments):
    assert thresholds(io.StringIO(run(f"fit edges.csv {arguments}"))) == TRUTH


@pytest.mark.parametrize("arguments", ["before.csv after.csv", "series.csv --learner verm"])
def test_fit_says_how_sure_it_is_of_exact_inputs(run, arguments):
    run(f"fit edges.csv {arguments} -o out.csv")
    assert table("out.csv", FIT)[["low", "high", "fits"]].notna().all(axis=None)


def test_fit_keeps_its_columns_for_misread_inputs(run):
    """Version 0.1.0 left the ranges empty here. The changelog says that they are now filled."""
    run("simulate edges.csv --thresholds thresholds.csv --input-noise 0.1 -o misread")
    run("fit edges.csv misread/before.csv misread/after.csv --learner noisy-input -o out.csv")
    assert thresholds("out.csv") == TRUTH


def test_fit_reads_a_long_series_with_waves_five_years_apart(run):
    long = pd.read_csv("series.csv").melt(["run", "time"], var_name="vertex", value_name="state")
    long.assign(time=2000 + 5 * long["time"]).to_csv("long.csv", index=False)
    assert thresholds(io.StringIO(run("fit edges.csv long.csv --step 5"))) == TRUTH


@pytest.mark.parametrize(
    ("flags", "system"),
    [("--directed", {"Ann": 0, "Bo": 1}), ("--directed --reverse", {"Ann": 1, "Bo": 0})],
)
def test_fit_follows_the_direction(run, flags, system):
    Path("arc.csv").write_text("source,target\nAnn,Bo\n")
    X = pd.DataFrame([[0, 0], [0, 1], [1, 0], [1, 1]] * 50, columns=["Ann", "Bo"])
    Y = pd.DataFrame({"Ann": X["Bo"] >= system["Ann"], "Bo": X["Ann"] >= system["Bo"]})
    X.to_csv("x.csv", index=False)
    Y.to_csv("y.csv", index=False)
    assert thresholds(io.StringIO(run(f"fit arc.csv x.csv y.csv {flags}"))) == system


def test_output_is_replaced_only_by_force_and_input_never(run):
    fit = "fit edges.csv before.csv after.csv -o"
    run(f"{fit} table.xlsx")
    assert Path("table.xlsx").read_bytes().startswith(b"PK")
    run(f"{fit} table.xlsx", status=2)
    run(f"{fit} table.xlsx --force")
    run(f"{fit} before.csv --force", status=2)


def test_the_guide_runs_from_top_to_bottom(run, monkeypatch, tmp_path):
    # The guide changes PATH and makes a folder, and uses IPython only to display things.
    monkeypatch.setenv("PATH", os.environ["PATH"])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    program = (HERE / "guide_program.txt").read_text("utf-8")
    program = program.replace("from IPython.display import HTML, Image", "")
    program = re.sub(r"^!ddslearn (.*)", r'run("\1")', program, flags=re.M)
    names = {"run": run, "HTML": Mock(), "Image": Mock()}
    exec(program, names)
    assert len(table("thresholds.csv", FIT)) == 12
    assert Path("club.png").read_bytes().startswith(PNG)
    os.chdir(tmp_path)
    names["folder"].cleanup()


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "npy"])
def test_simulate_writes_what_fit_reads(run, kind):
    simulate = f"simulate edges.csv --thresholds thresholds.csv --noise 0.05 --format {kind}"
    run(f"{simulate} --samples 2000 -o pairs")
    run(f"{simulate} --samples 2000 --steps 2 -o runs")
    assert thresholds("pairs/thresholds.csv", "vertex threshold") == TRUTH
    for files in f"pairs/before.{kind} pairs/after.{kind}", f"runs/series.{kind}":
        assert thresholds(io.StringIO(run(f"fit edges.csv {files}"))) == TRUTH
    if kind != "npy":
        assert len(table(f"pairs/before.{kind}", "Ann Bo Cy Di")) == 2000
        assert len(table(f"runs/series.{kind}", "run time Ann Bo Cy Di")) == 6000


def test_demo_reports_and_draws(run):
    headings = re.findall(r"^(\w+):", run("demo"), flags=re.M)
    assert {"Network", "Snapshots", "Thresholds", "Loss", "Curve"} <= set(headings)
    assert Path("learning-curve.png").read_bytes().startswith(PNG)


def test_samples_needed_sets_a_simulation_beside_the_theorems(run):
    out = io.StringIO(run("samples-needed edges.csv --noise 0.1"))
    sizes = table(out, "source samples").set_index("source")["samples"]
    assert sizes["simulation"] < sizes["Theorem B (V-ERM)"] <= 400
    assert sizes["Theorem 3.2 (V-ERM)"] == 12067
    assert sizes["Theorem 4.1 (VisScore)"] == 16670
    assert sizes["Theorem 4.2 (VisRange)"] == 9866


def test_verify_gives_its_verdict(run):
    verify = "verify edges.csv --thresholds thresholds.csv --trials 50"
    out = run(f"{verify} --size 1e9 --expect confirmed --errors errors.csv --plot errors.png")
    assert re.search(r"^verdict +confirmed$", out, flags=re.M)
    assert len(table("errors.csv", "trial low high")) == 50
    assert Path("errors.png").read_bytes().startswith(PNG)
    out = run(f"{verify} --size 1 --expect confirmed", status=1)
    assert re.search(r"^verdict +refuted$", out, flags=re.M)


def test_verify_takes_a_learner_from_a_file(run, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("always_on.py").write_text(
        "import ddslearn as dds\n"
        "class AlwaysOn(dds.ThresholdLearner):\n"
        "    def choose(self, counts):\n"
        "        return 0 * counts.network.degrees\n"
    )
    learner = "--learner always_on.py:AlwaysOn"
    run(f"verify edges.csv --thresholds thresholds.csv {learner} --trials 20 --expect refuted")


def test_wiring_finds_the_graph_and_the_rules(run):
    run("wiring before.csv after.csv -o rules.csv --edges arcs.csv --bnet rules.bnet")
    columns = "vertex rule supported inputs kind threshold noise observed rarest needed"
    assert thresholds("rules.csv", columns) == TRUTH
    arcs = table("arcs.csv", "source target sign supported type")
    graph = dds.read_graph("edges.csv").to_directed()
    assert set(zip(arcs["source"], arcs["target"], strict=True)) == set(graph.edges)
    assert dds.read_bnet("rules.bnet").thresholds == TRUTH


def test_reproduce_writes_its_tables(run):
    run("reproduce --quick --no-real --repeats 2")
    for name, columns in {
        "choices": "n degree neighbourhood thresholds noise at ties error need",
        "curves": "network n degree noise size error sd",
        "jumps": "n learner fall sd relapsed",
        "learners": "n learner size error sd first",
        "needs": "network n degree noise loss size sd",
        "overtaking": "n degree neighbourhood thresholds sizes ties cutoff verm visrange pairs "
        "wins defeats lead",
        "run": "version grid repeats seed threads seconds",
        "times": "n degree learner milliseconds sd",
    }.items():
        assert len(table(f"reproduction/paper_{name}.csv", columns))
