"""Break the code in known ways, and see that the checks notice: `make mutations`.

Each `[[mutation]]` in this folder's TOML files has a `name`, the `notebook` to change, the `old`
text and the `new`, what to `run` (a notebook or a test), and the `check` that must then fail.
`python -m mutations WORD` tries those whose name holds the word.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

import nbformat

ROOT = Path(__file__).parent.parent


class Mutation(NamedTuple):
    name: str
    notebook: str
    old: str
    new: str
    run: str
    check: str


def listed() -> list[Mutation]:
    lists = (
        tomllib.loads(path.read_text("utf-8")) for path in sorted(ROOT.glob("mutations/*.toml"))
    )
    return [Mutation(**entry) for entries in lists for entry in entries["mutation"]]


def mutated(mutation: Mutation) -> nbformat.NotebookNode:
    """The notebook with the change made."""
    notebook = nbformat.read(ROOT / mutation.notebook, as_version=4)
    cells = [cell for cell in notebook.cells if cell.source.startswith("#| export")]
    if sum(cell.source.count(mutation.old) for cell in cells) != 1:
        raise ValueError(f"{mutation.name}: the old text must stand once in the exported code.")
    for cell in cells:
        cell.source = cell.source.replace(mutation.old, mutation.new)
    return notebook


def is_caught(mutation: Mutation) -> bool:
    """Whether an assertion of the check fails, in a changed copy of the project."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "project")
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "_build"))
        nbformat.write(mutated(mutation), copy / mutation.notebook)
        module = copy / Path(mutation.notebook.replace("nbs", "ddslearn", 1)).with_suffix(".py")
        code = module.read_text("utf-8")
        module.write_text(code.replace(mutation.old, mutation.new), "utf-8")
        result = subprocess.run(
            [sys.executable, "-m", "pytest", "--exitfirst", "--quiet", mutation.run],
            cwd=copy,
            env=os.environ | {"PYTHONPATH": str(copy)},
            capture_output=True,
            text=True,
        )
    report = result.stdout
    return result.returncode == 1 and mutation.check in report and "AssertionError" in report


def main(word: str = "") -> int:
    survivors = 0
    for mutation in listed():
        if word in mutation.name:
            caught = is_caught(mutation)
            survivors += not caught
            print("caught  " if caught else "SURVIVED", mutation.name, flush=True)
    return min(survivors, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
