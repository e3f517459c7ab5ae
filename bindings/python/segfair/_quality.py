"""How close a generated set is to a real one."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from . import _core, _frames
from ._inputs import (
    File,
    Labels,
    Mask,
    Path,
    Table,
    array_file,
    as_list,
    labels_text,
    options_json,
    path_text,
    patient_source,
    table_file,
    without_none,
)
from ._progress import Watcher

if TYPE_CHECKING:
    from pandas import DataFrame


class Quality:
    """What ``quality`` found. Printed, it is the command line's text.

    The attributes are the whole sets' scores. One is None where these features or so few samples cannot give it.
    """

    mmd: float | None
    cov: float | None
    one_nna: float | None
    fid: float | None
    kid: float | None
    precision: float | None
    recall: float | None
    density: float | None
    coverage: float | None
    notes: list[str]

    def __init__(self, report_json: str, text: str, columns: _frames.Columns) -> None:
        self._json, self._text, self._columns = report_json, text, columns
        report = self.to_dict()
        vars(self).update({name: report[name] for name in Quality.__annotations__})

    def to_dict(self) -> dict[str, Any]:
        """Everything, with the groups, the baseline and the copies, as in ``segfair quality --json``."""
        return dict(json.loads(self._json))

    def to_frame(self) -> DataFrame:
        """A row for each group and score, beside the real-against-real baseline."""
        return _frames.of_columns(self._columns)

    def __repr__(self) -> str:
        return self._text + "".join(f"Note: {_core.escape_line(note)}\n" for note in self.notes)


def _set(samples: Mask, cases: Table | None, side: str) -> tuple[File, File | None]:
    return array_file(samples, side), None if cases is None else table_file(cases, f"{side} cases")


def quality(
    real: Mask,
    generated: Mask,
    *,
    features: Literal["pixels", "outlines"] | Path = "pixels",
    preprocessing: Literal["fairdiff", "fid", "imagenet"] | None = None,
    labels: Labels | None = None,
    generated_labels: Labels | None = None,
    threshold: float | None = None,
    axes: str | None = None,
    key: str | None = None,
    cases: Table | None = None,
    generated_cases: Table | None = None,
    by: str | Iterable[str] | None = None,
    patient: str | None = None,
    k: int | None = None,
    draws: int | None = None,
    baseline_size: int | None = None,
    seed: int | None = None,
    skip_unreadable: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> Quality:
    """MMD, COV, FID and the other scores of a generated set against a real one, as ``segfair quality`` gives them.

    Args:
        real: An array or tensor with a sample along its first axis: features, point clouds, masks or images. Or a
            folder, a zip or a file.
        generated: Of the same kinds.
        features: What is compared of images and masks: ``"pixels"``, ``"outlines"`` or an ``.onnx`` network's file.
        preprocessing: How images are prepared for a network, where its file does not say.
        labels: For outlines, the values of cup and rim. ``threshold``, ``axes`` and ``key`` are for outlines too.
        generated_labels: In place of ``labels``, for the generated set.
        cases: The real samples' attributes, as a DataFrame or a file. For an array, a row for each sample in order.
        generated_cases: The same for the generated set.
        by: The columns to group by. By default, all with a few values.
        patient: The column that tells patients apart.
        k: Neighbours for precision, recall, density and coverage. By default 5.
        draws: Random splits for the real-against-real baseline. By default 100, and 0 for none.
        baseline_size: The most samples a side in each split. By default 250.
        seed: By default 0.
        skip_unreadable: Go on without the files that give no sample. The result names them.
        threads: By default one for each core. The results do not depend on it.
        progress: Whether to show a line of progress. By default, in a terminal or a notebook.

    >>> import numpy as np
    >>> import segfair
    >>> real = np.random.default_rng(0).normal(size=(200, 8))
    >>> round(segfair.quality(real, real + 0.5, draws=0).fid, 6)  # 8 features, each 0.5 off
    2.0
    """
    masks = [
        without_none(side="", labels=labels_text(own), threshold=threshold, axes=axes, key=key)
        for own in (labels, labels if generated_labels is None else generated_labels)
    ]
    choices = options_json(
        scoring=without_none(k=k, draws=draws, baseline_size=baseline_size, seed=seed),
        groups=without_none(by=None if by is None else as_list(by), patient=patient_source(patient)),
        masks=masks,
        preprocessing=preprocessing,
        skip_unreadable=skip_unreadable,
    )
    sets = _set(real, cases, "real"), _set(generated, generated_cases, "generated")
    with Watcher("Comparing", threads, progress) as watcher:
        return Quality(*_core.quality(*sets, path_text(features), choices, watcher))
