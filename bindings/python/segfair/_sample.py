"""Synthetic optic cup and disc masks from a diffusion model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core, _frames
from ._inputs import Labels, Path, cell, labels_text, options_json, path_text, without_none
from ._progress import Watcher

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class Samples:
    """What ``sample`` made. A cloud that gave no cup within a disc has only its row in ``to_frame``, and a note.

    Attributes:
        ids: One for each mask.
        masks: Labels of shape (samples, rows, columns): 0 background, 1 rim, 2 cup.
        clouds: The points that each mask was filled from, of shape (samples, points, 3).
        notes: What the check for copies found, or why there was none.
    """

    ids: list[str]
    masks: NDArray[np.uint8]
    clouds: NDArray[np.float32]
    notes: list[str]
    _columns: _frames.Columns

    def to_frame(self) -> DataFrame:
        """Each sample's id, group, status and cup-to-disc ratios, as in the command's ``samples.csv``."""
        return _frames.of_columns(self._columns)

    def __repr__(self) -> str:
        heading = f"<segfair.Samples: synthetic masks of shape {self.masks.shape}>"
        return "\n".join([heading, *map(_core.escape_line, self.notes)])


def sample(
    count: int | None = None,
    *,
    model: Path | None = None,
    stats: Path | None = None,
    group: str | None = None,
    equal_scale: bool = False,
    seed: int = 0,
    sampler: Literal["ddim", "ancestral", "posterior"] | None = None,
    steps: int | None = None,
    masks: Path | None = None,
    labels: Labels | None = None,
    backend: Literal["cpu", "gpu"] = "cpu",
    threads: int | None = None,
    progress: bool | None = None,
) -> Samples:
    """The masks that ``segfair sample`` would write, as arrays.

    Args:
        count: How many to make.
        model: A file from ``segfair train``, or a FairDiff checkpoint. By default the model trained on phantoms.
        stats: The ``stats_<group>.pt`` that belongs to a FairDiff checkpoint.
        group: Sample this group alone. By default all, in their training proportions.
        equal_scale: In place of ``count`` and ``group``, as many as each group lacks to match the largest.
        seed: A sample depends only on this, its group and its number.
        sampler: By default ``"ddim"``, or ``"posterior"`` for a FairDiff checkpoint.
        steps: Reverse steps. By default 20 for DDIM, and otherwise the whole chain.
        masks: The model's whole training set, to check the samples for copies.
        labels: The labels of those masks.
        backend: Where the network runs.
        threads: By default one for each core.
        progress: Whether to show a line of progress. By default, in a terminal or a notebook.

    >>> import numpy as np
    >>> import segfair
    >>> samples = segfair.sample(3, seed=1)
    >>> len(samples.masks), np.unique(samples.masks).tolist()
    (3, [0, 1, 2])
    """
    if (count is None) != equal_scale or (equal_scale and group is not None):
        raise TypeError("give a count and perhaps a group, or else equal_scale=True")
    choices = options_json(
        count=count,
        group=None if group is None else cell(group),
        settings=without_none(seed=seed, sampler=sampler, steps=steps),
        labels=labels_text(labels),
        backend=backend,
    )
    model_path, stats_path, masks_path = (None if path is None else path_text(path) for path in (model, stats, masks))
    with Watcher("Sampling", threads, progress) as watcher:
        return Samples(*_core.sample(model_path, stats_path, masks_path, choices, watcher))
