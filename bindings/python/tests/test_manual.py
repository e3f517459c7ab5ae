"""The examples in the manual and the docstrings, and the manual's table of other tools."""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import blobs, command

import segfair

PACKAGE_FOLDER = Path(__file__).parents[1]
MANUAL = (PACKAGE_FOLDER.parents[1] / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = MANUAL + (PACKAGE_FOLDER / "README.md").read_text(encoding="utf-8")
    blocks, names = re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL), {}
    for language, code in blocks:
        if language == "sh":
            command(*shlex.split(code)[1:])
        else:
            exec(code, names)  # noqa: S102
    assert len(blocks) >= 8


def test_the_docstrings_examples_hold(cohort, tmp_path, monkeypatch):
    shutil.copytree(cohort, tmp_path / "cohort")
    monkeypatch.chdir(tmp_path)
    names = ["segfair", *(f"segfair.{module.name}" for module in pkgutil.iter_modules(segfair.__path__))]
    results = [doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS) for name in names]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 30


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("spacing", [(0.7, 1.3), (2.5, 0.7, 0.9)])
@pytest.mark.parametrize(
    ("tool", "module"),
    [("MONAI", "monai.metrics"), ("MedPy", "medpy.metric"), ("surface-distance", "surface_distance")],
)
def test_each_row_of_the_table_gives_the_other_tools_number(tool, module, spacing):
    names = dict(vars(pytest.importorskip(module)))
    truth, pred = (blobs(seed, (24, 40, 50)[-len(spacing) :]) > 0 for seed in (1, 2))
    as_theirs = pytest.importorskip("torch").from_numpy if tool == "MONAI" else np.asarray
    batch = (None, None) if tool == "MONAI" else ()
    names.update(t=as_theirs(truth)[batch], p=as_theirs(pred)[batch], spacing=spacing)
    names["s"] = segfair.score(truth, pred, spacing)[1]
    rows = re.findall(rf"^\| {tool} \| `(.*?)` \| `(.*?)` \|", MANUAL, re.MULTILINE)
    assert len(rows) >= 2
    for theirs, ours in rows:
        # MONAI works in float32.
        assert eval(ours, names) == pytest.approx(float(eval(theirs, names)), rel=1e-6 if tool == "MONAI" else 1e-12)
