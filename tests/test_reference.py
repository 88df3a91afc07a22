"""The examples written in docs/api.md. Those in docstrings are run by test_project.py."""

import doctest
import re
from pathlib import Path

REFERENCE = (Path(__file__).parent.parent / "docs" / "api.md").read_text("utf-8")


def test_the_examples_run_after_the_stated_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    exec(re.search(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[1], names)
    for example in re.findall(r"```pycon\n(.*?)```", REFERENCE, re.DOTALL):
        test = doctest.DocTestParser().get_doctest(example, dict(names), "api.md", None, 0)
        result = doctest.DocTestRunner().run(test)
        assert result.attempted and not result.failed
