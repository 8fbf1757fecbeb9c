import re
import runpy
import shutil

import framelane
import pytest
from conftest import ROOT, SAMPLE

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_examples_run(example, tmp_path, monkeypatch, capsys):
    if "torch" in example:
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "walk.mp4")
    (tmp_path / "example.py").write_text(example)
    runpy.run_path("example.py", {"framelane": framelane})
    assert capsys.readouterr().out or len(list(tmp_path.iterdir())) > 2


def test_all_that_is_public_has_a_docstring():
    for name in framelane.__all__:
        thing = getattr(framelane, name)
        members = [
            member
            for key, member in vars(thing).items()
            if key[0] != "_" and (callable(member) or isinstance(member, property))
        ]
        assert all(each.__doc__ for each in [thing, *members]), name
