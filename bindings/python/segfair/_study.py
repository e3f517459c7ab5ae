"""A cohort's per-case scores and attributes."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core, _frames
from ._analysis import Analysis
from ._errors import Problem
from ._inputs import (
    File,
    Label,
    Labels,
    Mask,
    Path,
    Table,
    as_list,
    cell,
    is_path,
    labels_text,
    options_json,
    path_text,
    patient_source,
    table_file,
)
from ._progress import Watcher
from ._reading import Reading, reading_json
from ._score import Hd95Variant, Scores, StructureScore, score

if TYPE_CHECKING:
    from pandas import DataFrame
    from typing_extensions import Unpack

MissingRule: TypeAlias = Literal["zero", "skip"]
ScoreTable: TypeAlias = "Table | Study"
ScoreTables: TypeAlias = "ScoreTable | Iterable[ScoreTable] | Mapping[str, ScoreTable]"


def _named(given: object) -> list[tuple[str | None, Any]]:
    if isinstance(given, Mapping):
        return [(cell(name), item) for name, item in given.items()]
    return [(None, item) for item in as_list(given)]


def score_table_files(tables: ScoreTables | None) -> list[tuple[str | None, File]]:
    named = _named(tables)

    def file(number: int, table: ScoreTable) -> File:
        what = "scores" if len(named) == 1 else f"scores {number}"
        return (f"{what}.csv", table._built().csv().encode()) if isinstance(table, Study) else table_file(table, what)

    return [(name, file(number, table)) for number, (name, table) in enumerate(named, start=1)]


def _case_table_files(cases: Table | Iterable[Table] | None) -> list[File]:
    tables = as_list(cases)
    return [table_file(table, "cases" if len(tables) == 1 else f"cases {at}") for at, table in enumerate(tables, 1)]


def _chosen_groups(groups: Mapping[str, object] | None) -> list[dict[str, object]]:
    """A column may have one list of groups, or a list of such lists."""
    chosen: list[dict[str, object]] = []
    for column, given in (groups or {}).items():
        items = as_list(given)
        lists = items if items and all(isinstance(item, (list, tuple, set)) for item in items) else [items]
        chosen.extend({"column": column, "groups": [cell(group) for group in own]} for own in lists)
    return chosen


class Study:
    """Per-case scores with the cases' attributes: built in a loop with ``add``, or read with a ``from_`` method.

    Args:
        labels: The structures, as for ``score``, of every case that is added without its own.
        spacing: The same for the spacing.
        nsd_tolerance: In the distances' unit. It is 2 unless given.
        missing: What becomes of a case that some method lacks. It is scored as missed unless this is ``"skip"``, which
            leaves it out for every method. Either way it is among ``failed_cases``. It can be set later too.

    >>> import segfair
    >>> study = segfair.Study(labels={"liver": 1})
    >>> scores = study.add("a", [[1, 1], [0, 0]], [[1, 1], [1, 1]], {"sex": "F"}, method="unet")
    >>> scores = study.add("b", [[1, 1], [0, 0]], [[0, 0], [0, 0]], {"sex": "M"}, method="unet")
    >>> study.to_frame()[["id", "structure", "status", "iou", "sex"]]
      id structure  status  iou sex
    0  a     liver      ok  0.5   F
    1  b     liver  missed  0.0   M
    """

    def __init__(
        self,
        *,
        labels: Labels | None = None,
        spacing: Sequence[float] | None = None,
        nsd_tolerance: float | None = None,
        missing: MissingRule | None = None,
    ) -> None:
        self._labels = labels_text(labels)
        self._spacing = spacing
        self._nsd_tolerance = nsd_tolerance
        self._missing = missing
        self._added: _core.Collection | None = _core.Collection()
        self._scored_paths: list[str] = []
        self._whole: _core.Study | None = None

    @classmethod
    def _of(cls, whole: _core.Study, missing: MissingRule | None) -> Study:
        study = cls(missing=missing)
        study._added, study._whole = None, whole
        return study

    def _collection(self) -> _core.Collection:
        if self._added is None:
            raise Problem(
                "this study is complete. Add the new cases to a new Study(), and join the two with "
                "Study.from_tables([old, new])"
            )
        return self._added

    def _built(self) -> _core.Study:
        if self._whole is None:
            self._whole = self._collection().study(options_json(missing=self._missing), self._scored_paths)
        return self._whole

    @property
    def missing(self) -> MissingRule | None:
        """What becomes of a case that some method lacks."""
        return self._missing

    @missing.setter
    def missing(self, rule: MissingRule | None) -> None:
        if self._added is None:
            raise Problem("this study is complete. Give missing= where it is made")
        self._missing, self._whole = rule, None

    def add(
        self,
        id: object,
        truth: Mask,
        pred: Mask,
        attributes: Mapping[str, object] | None = None,
        *,
        method: str = "model",
        spacing: Sequence[float] | None = None,
        labels: Labels | None = None,
        **reading: Unpack[Reading],
    ) -> Scores:
        """Scores one case for one method, keeps the scores and returns them. The masks are not kept.

        Args:
            id: The case's, as a text or a number.
            truth: As for ``score``, like ``pred``, ``spacing``, ``labels`` and ``**reading``.
            attributes: Such as ``{"sex": "F", "age": 61, "patient": 17}``. None and NaN are unknown.
            method: The model that made the prediction. The first is the baseline for the others.
        """
        self._collection()
        spacing = self._spacing if spacing is None else spacing
        labels = self._labels if labels is None else labels
        scores = score(truth, pred, spacing, labels, nsd_tolerance=self._nsd_tolerance, **reading)
        self._scored_paths.extend(os.path.abspath(path_text(mask)) for mask in (truth, pred) if is_path(mask))
        self.add_scores(id, scores, attributes, method=method)
        return scores

    def add_scores(
        self,
        id: object,
        scores: Mapping[int | str, StructureScore],
        attributes: Mapping[str, object] | None = None,
        *,
        method: str = "model",
    ) -> None:
        """Keeps what ``score`` gave, such as in another process."""
        structures = [
            [cell(name), {field: getattr(own, field) for field in StructureScore.__slots__}]
            for name, own in scores.items()
        ]
        values = [] if attributes is None else [[cell(name), cell(value)] for name, value in attributes.items()]
        self._collection().add(options_json(id=cell(id), method=cell(method), structures=structures, attributes=values))
        self._whole = None

    @classmethod
    def from_folders(
        cls,
        truth: Path | Iterable[Path],
        pred: Path | Iterable[Path] | Mapping[str, Path],
        cases: Table | Iterable[Table] | None = None,
        *,
        labels: Labels | None = None,
        spacing: Sequence[float] | None = None,
        nsd_tolerance: float | None = None,
        missing: MissingRule | None = None,
        id_column: str | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        **reading: Unpack[Reading],
    ) -> Study:
        """Pairs and scores mask files, as ``segfair score`` does and with the same questions.

        Args:
            truth: A folder, a zip or one file, or several to merge.
            pred: One of those for each method, in a list or in a dict by the methods' names.
            cases: The cases' attributes: a DataFrame, or a CSV, TSV or xlsx file, or several.
            labels: As for ``score``. Without it, they are found from the files.
            spacing: Millimetres between (rows, columns) or (slices, rows, columns), in place of the files' own.
            nsd_tolerance: In the distances' unit. It is 2 unless given.
            missing: ``"zero"`` scores a missing or unreadable prediction as missed, and ``"skip"`` leaves its case out.
            id_column: The case table's column of ids, where it is not the one that matches the files best.
            threads: By default one for each core.
            progress: Whether to show a line of progress. By default, in a terminal or a notebook.
            **reading: The answers to questions about the files: ``truth_labels``, ``pred_labels``, ``method_labels``,
                ``ignore_labels``, ``rename_structures``, ``threshold``, ``truth_threshold``, ``pred_threshold``,
                ``axes``, ``key``, ``resize``, ``transpose``, ``ignore_geometry`` and ``as_read``.

        Raises:
            Problem: With the argument to give. If it came up only after the run, its ``study`` has the scores.

        >>> import segfair
        >>> study = segfair.Study.from_folders("cohort/truth", {"unet": "cohort/baseline"}, labels="optic")
        >>> study.methods, study.structures
        (['unet'], ['cup', 'rim', 'disc'])
        """
        choices = reading_json(
            reading, labels, spacing, nsd_tolerance=nsd_tolerance, missing=missing, id_column=id_column
        )
        truths = [path_text(path) for path in as_list(truth)]
        preds = [(name, path_text(path)) for name, path in _named(pred)]
        with Watcher("Reading the files", threads, progress) as watcher:
            whole, objection = _core.Study.from_folders(truths, preds, _case_table_files(cases), choices, watcher)
        if objection is not None:
            objection.study = cls._of(whole, missing)
            raise objection
        return cls._of(whole, missing)

    @classmethod
    def from_tables(
        cls,
        tables: ScoreTables,
        cases: Table | Iterable[Table] | None = None,
        *,
        id_column: str | None = None,
        missing: MissingRule | None = None,
        sites: bool = False,
        distinct_structures: bool = False,
        rename_methods: Mapping[str, str] | None = None,
        rename_sites: Mapping[str, str] | None = None,
        rename_structures: Mapping[Label, str] | None = None,
        progress: bool | None = None,
    ) -> Study:
        """Pools per-case scores from segfair or another tool, as ``segfair compare`` does.

        Args:
            tables: DataFrames, studies, files, or folders of nnU-Net's or MONAI's results. A dict names their methods.
            cases: The cases' attributes, which fill the gaps in the tables' own.
            id_column: The column of ids, in each table that has it.
            missing: ``"zero"`` scores a case that some method lacks as missed, and ``"skip"`` leaves it out.
            sites: Each table is a site with its own case and patient ids.
            distinct_structures: Structures that the tables name differently are different ones.
            rename_methods: From old names to new. Things that get one name are merged, here and in the next two.
            rename_sites: Tables without a ``site`` column are ``"site 1"`` and so on.
            rename_structures: Such as ``{"OC": "cup"}``.
            progress: Whether to show a line of progress. By default, in a terminal or a notebook.
        """
        kinds = {"method": rename_methods, "site": rename_sites, "structure": rename_structures}
        renames = [
            {"of": kind, "from": cell(old), "to": cell(new)}
            for kind, names in kinds.items()
            for old, new in (names or {}).items()
        ]
        pooling = options_json(
            id_column=id_column, separate_sites=sites, distinct_structures=distinct_structures, renames=renames
        )
        files = score_table_files(tables), _case_table_files(cases)
        studies = [table._built() for _, table in _named(tables) if isinstance(table, Study)]
        with Watcher("Reading the tables", None, progress) as watcher:
            whole = _core.Study.from_tables(*files, studies, pooling, options_json(missing=missing), watcher)
        return cls._of(whole, missing)

    @classmethod
    def from_frame(cls, frame: DataFrame, cases: Table | None = None, **options: Any) -> Study:  # noqa: ANN401
        """Reads what ``to_frame`` gave, or any DataFrame of per-case scores. The options are those of ``from_tables``.

        >>> import pandas as pd
        >>> import segfair
        >>> frame = pd.DataFrame({"id": [1, 2, 3], "dice": [0.5, 1.0, 0.25], "sex": ["F", "F", "M"]})
        >>> segfair.Study.from_frame(frame).analyse(by="sex").gaps[["worst", "best", "gap"]]
          worst best  gap
        0     M    F  0.5
        """
        return cls.from_tables(frame, cases, **options)

    def with_cases(self, cases: Table, *, id_column: str | None = None) -> Study:
        """A complete study that also has the attributes in this DataFrame or file, matched by id."""
        return self._of(self._built().with_cases(table_file(cases, "cases"), id_column), self._missing)

    def analyse(
        self,
        by: str | Iterable[str] | None = None,
        *,
        metrics: str | Iterable[str] | None = None,
        patient: str | None = None,
        bins: Mapping[str, Iterable[float]] | None = None,
        merge: Mapping[str, Iterable[object]] | None = None,
        leave_out: Mapping[str, object] | None = None,
        baseline: str | None = None,
        mean_over_structures: bool = False,
        adjust: str | Iterable[str] | None = None,
        weak_spots: bool = False,
        criteria: str | Iterable[str] | None = None,
        judge: str | None = None,
        hd95: Hd95Variant | None = None,
        equity: Literal["sd", "sum", "population-sd"] | None = None,
        empty_masks: Literal["penalise", "fairseg"] | None = None,
        resamples: int | None = None,
        seed: int | None = None,
        keep_names: Iterable[str] | Mapping[str, str] | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Analysis:
        """Group means, gaps, intervals and verdicts.

        Args:
            by: The columns to group by, with ``"race+sex"`` for an intersection and ``"size"`` for the true
                structure's. By default, those with a few groups.
            metrics: Such as ``["dice", "hd95"]``. By default Dice and IoU.
            patient: The column of patient ids. Or ``"ids"`` for the case ids without eye, visit or slice, ``"prefix"``
                for them without their last number, and ``"none"`` if each case is a different patient.
            bins: Where a numeric column's bins start, as in ``{"age": [50, 65]}``. By default near its tertiles.
            merge: Groups to take as one, as in ``{"race": ["Asian", "Other"]}``, or several such lists for a column.
            leave_out: Groups whose cases count only overall, as in ``{"race": "Other"}``.
            baseline: The method that the others are compared with. By default the first.
            mean_over_structures: Add each case's mean over its structures, as one more structure.
            adjust: What to hold equal in the ``adjusted_gaps``: ``"size"``, or columns.
            weak_spots: Search all groups and their intersections for where a method scores worse.
            criteria: What a model has to meet: ``"floor:dice=0.8"`` for every group's mean, ``"gap:dice=0.05"``, or
                ``"drop:dice=0.02"`` from the baseline. ``"floor:cup:dice=0.8"`` is for one structure.
            judge: The method that the criteria are for. By default all.
            hd95: The variant to compare. By default ``"max"``.
            equity: The penalty in the equity-scaled score. By default ``"sd"``.
            empty_masks: ``"fairseg"`` follows FairSeg's script, and brings the pooled HD95 with it.
            resamples: For the intervals and tests. By default 2000, and 0 turns them off.
            seed: By default 1.
            keep_names: Names that a shareable report may hold, or a dict of what it should call them.
            threads: By default one for each core. The results do not depend on it.
            progress: Whether to show a line of progress. By default, in a terminal or a notebook.

        >>> import segfair
        >>> study = segfair.Study.from_folders("cohort/truth", "cohort/baseline", "cohort/cases.csv", labels="optic")
        >>> analysis = study.analyse(by=["site", "age"], bins={"age": [60]}, metrics="dice")
        >>> list(analysis.verdicts), len(analysis.gaps)
        (['site', 'age'], 6)
        """
        kept = keep_names if isinstance(keep_names, Mapping) else {name: name for name in as_list(keep_names)}
        options = options_json(
            attributes=None if by is None else [as_list(columns) for columns in as_list(by)],
            metrics=as_list(metrics),
            patient=patient_source(patient),
            bins=[{"column": column, "edges": as_list(edges)} for column, edges in (bins or {}).items()],
            merged_groups=_chosen_groups(merge),
            left_out_groups=_chosen_groups(leave_out),
            baseline=baseline,
            mean_over_structures=mean_over_structures,
            adjust=as_list(adjust),
            weak_spots=weak_spots,
            judged=judge,
            hd95=hd95,
            equity=equity,
            empty_masks=empty_masks,
            resamples=resamples,
            seed=seed,
            kept_names=[{"name": cell(name), "shown_as": cell(shown)} for name, shown in kept.items()],
        )
        with Watcher("Analysing", threads, progress) as watcher:
            found = _core.Analysis.of(self._built(), options, as_list(criteria), watcher)
        return Analysis(found, threads, progress)

    def to_frame(self) -> DataFrame:
        """The per-case table: a row for each method, case and structure. Ids and structures are texts."""
        return _frames.of_columns(self._built().columns())

    def save(self, path: Path) -> None:
        """Saves the per-case table as CSV, which the page, ``segfair compare`` and ``from_tables`` open."""
        self._built().save(path_text(path))

    def _outline(self, part: str) -> list[Any]:
        is_empty = self._added is not None and len(self._added) == 0
        return [] if is_empty else list(json.loads(self._built().outline())[part])

    @property
    def ids(self) -> list[str]:
        """Of the cases that count."""
        return self._outline("ids")

    @property
    def methods(self) -> list[str]:
        return self._outline("methods")

    @property
    def structures(self) -> list[str]:
        return self._outline("structures")

    @property
    def attributes(self) -> list[str]:
        """The names of the columns that describe the cases."""
        return self._outline("attributes")

    @property
    def notes(self) -> list[str]:
        """How the labels were read, and whatever else was decided or repaired while reading."""
        return self._outline("notes")

    @property
    def failed_cases(self) -> list[dict[str, Any]]:
        """Each one's ``id``, ``method`` and ``cause``, and whether it is ``scored_as_missed`` or else left out."""
        return self._outline("failed_cases")

    def __len__(self) -> int:
        """The number of cases. In a loop, those that have been added."""
        return len(self.ids if self._added is None else self._added)

    def __repr__(self) -> str:
        if self._added is not None:
            return f"<segfair.Study: {len(self)} added so far>"
        parts = f"cases: {len(self)}, failed: {len(self.failed_cases)}, methods: {self.methods}"
        lines = [f"<segfair.Study: {parts}, attributes: {self.attributes}>", *self.notes]
        return "\n".join(map(_core.escape_line, lines))
