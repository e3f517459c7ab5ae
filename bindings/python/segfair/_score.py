"""One predicted mask against its truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _core
from ._inputs import Labels, Mask, array_file, as_array, distances, is_path, labels_text
from ._progress import Watcher
from ._reading import Reading, given, reading_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

Hd95Variant: TypeAlias = Literal["max", "pooled", "surfel"]


@dataclass(slots=True)
class StructureScore:
    """One structure's row of the per-case table.

    A structure that only one mask holds is ``missed`` or ``invented``, with 0 for each score and the image's diagonal
    for each distance. One that neither holds is ``absent``, with None for both. Distances are in ``unit``, and sizes in
    its square or cube. The cup-to-disc ratios stand on the structure ``cup``.
    """

    status: Literal["ok", "missed", "invented", "absent"]
    dice: float | None
    iou: float | None
    hd: float | None
    hd95: float | None
    assd: float | None
    nsd: float | None
    precision: float | None
    recall: float | None
    hd95_max: float | None
    hd95_pooled: float | None
    hd95_surfel: float | None
    masd: float | None
    truth_size: float | None
    pred_size: float | None
    truth_vertical_cdr: float | None
    pred_vertical_cdr: float | None
    truth_area_cdr: float | None
    pred_area_cdr: float | None
    unit: Literal["px", "mm"]
    hd95_variant: Hd95Variant
    nsd_tolerance: float


class Scores(dict[int | str, StructureScore]):
    """A dict from each structure's number, or its name, to its scores. ``scores["1"]`` is ``scores[1]``."""

    def __missing__(self, structure: int | str) -> StructureScore:
        for own, found in self.items():
            if str(own) == str(structure):
                return found
        raise KeyError(f"neither mask holds {structure!r}, only {list(self)}. Give labels= to always get a structure")


def _key(name: str) -> int | str:
    return int(name) if name.removeprefix("-").isdecimal() and str(int(name)) == name else name


def score(
    truth: Mask,
    pred: Mask,
    spacing: Sequence[float] | None = None,
    labels: Labels | None = None,
    *,
    hd95: Hd95Variant = "max",
    nsd_tolerance: float | None = None,
    **reading: Unpack[Reading],
) -> Scores:
    """Each structure's overlap and boundary distances. Other Python threads run meanwhile.

    Args:
        truth: One case's labels, as a 2-D or 3-D array, a CPU tensor or a file's path. Axes of length 1 do not count.
        pred: The same for the prediction.
        spacing: Millimetres along each axis, in the array's order. For a file that order is (slices, rows, columns).
            Without it, distances are in pixels, unless a file has its own spacing.
        labels: The structures, as ``{"liver": [1, 2], "tumour": 2}``, ``[1, 2]``, or a text such as ``"optic"``.
            Without it, 0 is the background and every other value that either mask holds is a structure.
        hd95: The variant that ``hd95`` repeats: ``"max"`` as in MONAI, ``"pooled"`` as in MedPy, or ``"surfel"``.
        nsd_tolerance: In the distances' unit. It is 2 unless given.
        **reading: As for ``Study.from_folders``, such as ``ignore_labels=[255]`` or ``axes="classes-first"``. With one
            of these, an array is read as its ``.npy`` file would be.

    Raises:
        Problem: If the masks cannot be compared as they are. The message says what to give.

    >>> import segfair
    >>> truth = [[1, 1, 0], [1, 1, 0], [0, 0, 2]]
    >>> pred = [[1, 1, 0], [0, 0, 0], [0, 0, 0]]
    >>> scores = segfair.score(truth, pred, spacing=(3.0, 0.5))
    >>> scores[1].iou, scores[1].hd, scores[2].status
    (0.5, 3.0, 'missed')
    >>> segfair.score(truth, pred, labels={"organ": [1, 2]})["organ"].recall
    0.4
    """
    options = given(reading) if reading else {}
    is_volume = options == {"axes": "volume"}
    if is_path(truth) or is_path(pred) or (options and not is_volume):
        choices = reading_json(reading, labels, spacing, nsd_tolerance=nsd_tolerance)
        files = array_file(truth, "the truth"), array_file(pred, "the prediction")
        rows = _core.score_files(*files, choices, hd95, Watcher("Scoring", threads=1, progress=False))
    else:
        arrays = as_array(truth, "the truth"), as_array(pred, "the prediction")
        sides_mm = None if spacing is None else distances(spacing)
        rows = _core.score_arrays(*arrays, sides_mm, labels_text(labels), hd95, nsd_tolerance, is_volume)
    return Scores([(_key(name), StructureScore(*values)) for name, values in rows])
