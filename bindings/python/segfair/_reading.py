"""The keyword arguments that say how mask files are read."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from ._errors import Problem
from ._inputs import Label, Labels, as_list, cell, distances, labels_text, options_json


class Reading(TypedDict, total=False):
    """Each answers a question that segfair may ask about the files, as the command line's flag of that name does."""

    truth_labels: Labels | None
    pred_labels: Labels | None
    method_labels: Mapping[str, Labels] | None
    ignore_labels: Label | Iterable[Label] | None
    rename_structures: Mapping[Label, str] | None
    threshold: float | None
    truth_threshold: float | None
    pred_threshold: float | None
    axes: str | tuple[str, str] | None
    key: str | tuple[str, str] | None
    resize: Literal["nearest", "crop", "place"] | None
    transpose: bool | None
    ignore_geometry: bool | None
    as_read: bool | None


def given(reading: Reading) -> dict[str, Any]:
    """Those that are not None. A misspelt name is refused as Python would refuse it."""
    for name in reading.keys() - Reading.__annotations__.keys():
        known = [*Reading.__annotations__, "labels", "spacing", "missing"]
        hint = "".join(f". Did you mean {close!r}?" for close in difflib.get_close_matches(name, known, n=1))
        raise TypeError(f"unexpected keyword argument {name!r}{hint}")
    return {name: value for name, value in reading.items() if value is not None}


def reading_json(reading: Reading, labels: Labels | None, spacing: Sequence[float] | None, **others: object) -> str:
    options = given(reading)
    for name in options.keys() & {"truth_labels", "pred_labels"}:
        options[name] = labels_text(options[name])
    for name in options.keys() & {"ignore_labels", "axes", "key"}:
        options[name] = [cell(value) for value in as_list(options[name])]
    options["method_labels"] = {cell(name): labels_text(own) for name, own in options.get("method_labels", {}).items()}
    options["rename_structures"] = [[cell(old), cell(new)] for old, new in options.get("rename_structures", {}).items()]
    if spacing is not None:
        fastest_first = distances(spacing)[::-1]
        if len(fastest_first) not in (2, 3):
            raise Problem("the spacing must be (rows, columns) or (slices, rows, columns), in millimetres")
        options["spacing_mm"] = [*fastest_first, None][:3]
    return options_json(labels=labels_text(labels), **options, **others)
