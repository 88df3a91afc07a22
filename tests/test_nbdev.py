"""nbdev's usual commands work on a fresh clone, and leave it as it was."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Two quick chapters that need no others.
CHAPTERS = ["files/text", "files/rows"]
FILES = [
    *[".gitignore", "settings.ini", "pyproject.toml", "README.md"],
    *[f"nbs/{name}.ipynb" for name in [*CHAPTERS, "package"]],
    *[f"ddslearn/{name}.py" for name in [*CHAPTERS, "__init__", "files/__init__"]],
]


@pytest.fixture
def run(tmp_path):
    """Runs a command in a repository that holds a small part of the project."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(command):
        done = subprocess.run(
            command.split(), cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    # The front door's own cells use the whole package, so it is exported but not run.
    (tmp_path / "nbs/.notest").touch()
    # nbdev would turn this into the README, whenever it is the newer of the two.
    shutil.copy(ROOT / "nbs/index.ipynb", tmp_path / "nbs")
    os.utime(tmp_path / "README.md", (0, 0))
    run("git init")
    run("git add --all")
    return run


def test_nbdev_prepare_leaves_the_tree_clean(run, tmp_path):
    """It runs nbdev_export, nbdev_test and nbdev_clean, and then turns to the README."""
    assert '"hide-cell"' in (tmp_path / "nbs/files/text.ipynb").read_text("utf-8")
    (tmp_path / "ddslearn/files/text.py").unlink()
    assert "Success." in run("nbdev_prepare")
    assert not run("git diff")
    assert not run("git ls-files --others --exclude-standard")
