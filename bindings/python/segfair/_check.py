"""Which numbers of a published table can be reconciled with each other."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from . import _core
from ._inputs import File, Path, as_list, cell, path_text
from ._progress import Watcher
from ._study import ScoreTables, score_table_files

Sizes: TypeAlias = str | Mapping[str, int]


@dataclass(frozen=True, repr=False)
class TableCheck:
    """What ``check`` found. Printed, it is the command line's text.

    Attributes:
        verdict: Only ``"consistent"`` is a pass.
        summary: The verdict in a sentence.
        es_formula: The formula that every equity-scaled score follows, if there is one.
        findings: What cannot be reconciled. Each has a ``rule``, a ``place``, a ``sentence`` and its ``arithmetic``.
        notes: Remarks that are no findings, in the same form as those and as ``passed`` and ``unchecked``.
        tables: Each score as it was understood.
        review: Plain text to paste into a review.
    """

    verdict: Literal["consistent", "findings", "nothing-to-check", "not-understood"]
    summary: str
    es_formula: str | None
    findings: list[dict[str, Any]]
    notes: list[dict[str, Any]]
    passed: list[dict[str, Any]]
    unchecked: list[dict[str, Any]]
    tables: list[dict[str, Any]]
    review: str
    text: str

    def __repr__(self) -> str:
        return self.text


def _sizes_text(sizes: Sizes) -> str:
    return sizes if isinstance(sizes, str) else ",".join(f"{cell(name)}={cell(count)}" for name, count in sizes.items())


def check(
    table: Path,
    *,
    sizes: Sizes | Iterable[Sizes] | None = None,
    scores: ScoreTables | None = None,
    progress: bool | None = None,
) -> TableCheck:
    r"""Checks a published table's arithmetic, as ``segfair check`` does.

    Args:
        table: A file, or the table itself as a text of several lines: LaTeX, Markdown, HTML, CSV or copied from a PDF.
        sizes: One attribute's group sizes, as in ``{"Male": 771, "Female": 1211}``, or a list with one for each.
        scores: Per-case scores to hold the table against, as for ``Study.from_tables``.
        progress: Whether to show a line of progress. By default, in a terminal or a notebook.

    >>> import segfair
    >>> found = segfair.check("Method,Overall Dice,Male Dice,Female Dice\nU-Net,0.91,0.85,0.87\n")
    >>> found.verdict, found.findings[0]["rule"]
    ('findings', 'overall-range')
    """
    is_text = isinstance(table, str) and ("\n" in table or "</t" in table or "\\begin{" in table)
    file: File = ("the table", str(table).encode()) if is_text else path_text(table)
    with Watcher("Checking", None, progress) as watcher:
        report, text = _core.check(
            file, [_sizes_text(own) for own in as_list(sizes)], score_table_files(scores), watcher
        )
    parts = {**json.loads(report), "text": text}
    return TableCheck(**{name: parts[name] for name in TableCheck.__annotations__})
