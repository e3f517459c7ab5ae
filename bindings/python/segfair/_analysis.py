"""What an analysis found, as sentences, DataFrames and files."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core, _frames
from ._inputs import Path, path_text
from ._progress import Watcher

if TYPE_CHECKING:
    from pandas import DataFrame

Json: TypeAlias = dict[str, Any]

_KEYS = ["attribute", "method", "structure", "metric"]
_GAP = ["worst", "best", "gap", "low", "high"]
_TEST = ["p", "adjusted_p", "detectable_gap", "verdict"]


def _estimate(name: str, estimate: Json | None) -> Json:
    """The value under ``name``, beside its interval's ``low`` and ``high``."""
    return {} if estimate is None else {name: estimate["value"], **(estimate["interval"] or {})}


def _scores(breakdowns: list[Json]) -> Iterator[Json]:
    for breakdown in breakdowns:
        for scores in breakdown["scores"]:
            yield {"attribute": breakdown["attribute"], "adjusted_for": ", ".join(breakdown["adjusted_for"]), **scores}


def _gap(scores: Json, disparity: Json | None) -> Json:
    if disparity is None:
        return scores
    return {
        **scores,
        **disparity,
        **(disparity["test"] or {}),
        **{end: scores["groups"][disparity[end]]["group"] for end in ("worst", "best")},
        **_estimate("gap", disparity["gap"]),
        "equity_scaled": (disparity["equity_scaled"] or {}).get("value"),
    }


class Analysis:
    """What ``Study.analyse`` found. Printed, it is the command line's text, and a notebook shows all of its tables.

    In the DataFrames, ``low`` and ``high`` are the ends of a 95% interval.

    >>> import segfair
    >>> study = segfair.Study.from_folders("cohort/truth", "cohort/baseline", "cohort/cases.csv", labels="optic")
    >>> analysis = study.analyse(by="site")
    >>> list(analysis.means.columns)
    ['attribute', 'method', 'structure', 'metric', 'group', 'mean', 'low', 'high', 'median', ...]
    >>> analysis.save("tables.tex")
    """

    def __init__(self, found: _core.Analysis, threads: int | None, progress: bool | None) -> None:
        self._found = found
        self._threads = threads
        self._progress = progress

    @cached_property
    def _report(self) -> Json:
        return self.to_dict()

    def to_dict(self) -> Json:
        """The whole analysis, as in the JSON export."""
        return dict(json.loads(self._found.export("json")))

    def to_frame(self) -> DataFrame:
        """Every statistic, one to a row, as in the CSV export."""
        return _frames.of_columns(self._found.columns())

    @property
    def findings(self) -> list[str]:
        """What was found, in plain sentences and with the most important first."""
        return self._found.findings()

    @property
    def verdicts(self) -> dict[str, str]:
        """For each attribute, whether its groups differ, in a sentence or two."""
        return {verdict["attribute"]: verdict["sentence"] for verdict in self._report["verdicts"]}

    @property
    def means(self) -> DataFrame:
        """Each group's mean and counts, after those of the group ``All cases``."""
        rows = (
            {**scores, **group, **group["empty"], **_estimate("mean", group["mean"])}
            for scores in _scores([self._report["overall"], *self._report["attributes"]])
            for group in scores["groups"]
        )
        counts = ["cases", "patients", "missed", "invented", "absent"]
        return _frames.of_rows(rows, [*_KEYS, "group", "mean", "low", "high", "median", *counts])

    @property
    def gaps(self) -> DataFrame:
        """The distance from the worst group's mean to the best one's, with its test and verdict."""
        rows = (
            _gap(scores, scores["disparity"]) for scores in _scores(self._report["attributes"]) if scores["disparity"]
        )
        return _frames.of_rows(rows, [*_KEYS, *_GAP, "ratio", "overall", "equity_scaled", *_TEST])

    @property
    def adjusted_gaps(self) -> DataFrame:
        """The gaps with what ``adjust`` names held equal. Where none can be given, ``obstacle`` says why."""
        rows = (
            {
                **_gap(scores, scores.get("adjusted")),
                **scores["adjustment"],
                "obstacle": (scores["adjustment"]["obstacle"] or {}).get("cause"),
            }
            for scores in _scores(self._report["attributes"])
            if "adjustment" in scores
        )
        return _frames.of_rows(rows, [*_KEYS, "adjusted_for", *_GAP, *_TEST, "cases", "cases_left_out", "obstacle"])

    @property
    def weak_spots(self) -> DataFrame:
        """The groups and intersections that score worse than all other cases, strongest first, if they were sought."""
        keys = ["method", "structure", "metric", "attributes", "groups"]
        numbers = ["cases", "patients", "mean", "difference", "adjusted_p"]
        return _frames.of_rows(self._report["weak_spots"], [*keys, *numbers])

    @property
    def criteria(self) -> DataFrame:
        """Each criterion's outcome for each method, with the mean, gap or drop that decides it."""
        parts = [self._report["overall"], *self._report["attributes"]]

        def deciding(check: Json | None) -> Json:
            if check is None:
                return {}
            part = parts[check["part"]]
            place = {"attribute": part["attribute"], "group": part["groups"][check["group"]]["group"]}
            return {**check, **place, **_estimate("value", check["estimate"])}

        rows = ({**own["criterion"], **deciding(own["deciding"]), **own} for own in self._report["criteria"])
        verdict = ["kind", "metric", "limit", "method", "outcome"]
        check = ["attribute", "group", "structure", "value", "low", "high", "more_patients"]
        return _frames.of_rows(rows, [*verdict, *check])

    @property
    def outcome(self) -> Literal["passed", "undecided", "failed"] | None:
        """The worst outcome of any criterion, or None without criteria. Accept a model only on ``"passed"``."""
        outcome: Literal["passed", "undecided", "failed"] | None = json.loads(self._found.outcome())
        return outcome

    @cached_property
    def _shared(self) -> tuple[Analysis, str]:
        with Watcher("Analysing", self._threads, self._progress) as watcher:
            found, names = self._found.shareable(watcher)
        return Analysis(found, self._threads, self._progress), names

    def shareable(self) -> Analysis:
        """The same with no ids, file names or groups of fewer than 5 patients. Read ``shared_names`` first."""
        return self if self._report["shareable"] else self._shared[0]

    @property
    def shared_names(self) -> list[tuple[str, str]]:
        """Each name in the shareable analysis, as the study has it and as it is shown.

        One that may come from a file's name is numbered, unless ``analyse`` was given it in ``keep_names``.
        """
        return [(name["name"], name["shown_as"]) for name in json.loads(self._shared[1])]

    def _for_format(self, format: str) -> _core.Analysis:
        return (self.shareable() if _core.Analysis.is_always_shareable(format) else self)._found

    def export(self, format: str) -> str:
        """An export's text.

        Args:
            format: ``"csv"``, ``"json"``, ``"latex"`` or ``"markdown"``. ``"paper-table"`` is one LaTeX table,
                ``"forest"`` is an SVG plot, and ``"html"`` is made from the shareable analysis.
        """
        return self._for_format(format).export(format)

    def save(self, path: Path, format: str | None = None) -> None:
        """Saves an export, in the format that the name ends in unless one is given. It never replaces an input."""
        path = path_text(path)
        format = format or json.loads(_core.Analysis.format_of(path))
        self._for_format(format).save(path, format)

    def save_per_case(self, path: Path) -> None:
        """Saves the per-case table, which the page opens. It always holds the cases' ids."""
        self._found.save_per_case(path_text(path))

    def save_settings(self, path: Path) -> None:
        """Saves the choices and the inputs' hashes as JSON, which the page and the command's ``--settings`` replay."""
        self._found.save_settings(path_text(path))

    def text(self, *, details: bool = False) -> str:
        """The main tables as plain text, or with ``details`` all of them."""
        return self._found.text(details)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        # The report's own styles are for a whole page. The classes keep a name with dollar signs from being typeset.
        body = self._found.export("html").partition("<main>")[2].rpartition("</main>")[0]
        style = "max-height:40em;overflow:auto"
        rules = "<style>.segfair small{display:block;opacity:.7}.segfair :is(td,th){white-space:nowrap}</style>"
        return f'{rules}<div class="segfair tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'
