"""Results as DataFrames. pandas is imported only here, and only when one is asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pandas import DataFrame

Columns: TypeAlias = list[tuple[str, NDArray[np.float64 | np.bool_] | list[str | None]]]


def _frame_class() -> type[DataFrame]:
    try:
        from pandas import DataFrame
    except ImportError as error:
        raise ImportError("A DataFrame needs pandas. Run: pip install pandas") from error
    return DataFrame


def of_columns(columns: Columns) -> DataFrame:
    return _frame_class()(dict(columns))


def of_rows(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> DataFrame:
    """It has these columns even without a row, and NaN for what a row lacks."""
    cells = [[np.nan if row.get(name) is None else row[name] for name in columns] for row in rows]
    return _frame_class()(cells, columns=list(columns))
