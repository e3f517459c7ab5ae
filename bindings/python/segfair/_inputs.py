"""What users hold, as what the core takes: arrays, paths, tables and options."""

from __future__ import annotations

import csv
import io
import json
import math
import numbers
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import Problem

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Path: TypeAlias = str | os.PathLike[str]
Mask: TypeAlias = ArrayLike | Path
Table: TypeAlias = "Path | DataFrame"
Label: TypeAlias = int | float | str
Labels: TypeAlias = str | Mapping[str, Label | Iterable[Label]] | Iterable[int]
File: TypeAlias = str | tuple[str, bytes]
"""A path, or the name and the bytes of a file that is only in memory."""


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, (str, os.PathLike))


def path_text(path: Path) -> str:
    return os.path.expanduser(os.fsdecode(path))


def is_frame(value: object) -> TypeGuard[DataFrame]:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def as_list(given: object) -> list[Any]:
    """For an argument that takes one thing or several."""
    if isinstance(given, Iterable) and not (is_path(given) or is_frame(given) or isinstance(given, Mapping)):
        return list(given)
    return [] if given is None else [given]


def _from_tensor(tensor: Any, what: str) -> object:  # noqa: ANN401
    if tensor.device.type != "cpu":
        raise TypeError(f"{what} is a tensor on {tensor.device}. Give tensor.cpu()")
    tensor = tensor.detach()
    # NumPy lacks bfloat16 and the 8-bit floats, all of which float32 holds exactly.
    is_narrow_float = tensor.is_floating_point() and tensor.element_size() < 4
    return (tensor.float() if is_narrow_float else tensor).numpy()


def as_array(given: object, what: str) -> NDArray[Any]:
    """Copies only an array that the core cannot read where it lies."""
    if type(given) is not np.ndarray:
        torch = sys.modules.get("torch")
        if torch is not None and isinstance(given, torch.Tensor):
            given = _from_tensor(given, what)
        elif np.ma.is_masked(given):
            raise TypeError(f"{what} has masked values. Fill them with a label, and give that in ignore_labels=")
    array = np.asarray(given)
    dtype = array.dtype
    if dtype.kind == "c" and not array.imag.any():
        return as_array(array.real, what)
    if dtype.kind not in "biuf":
        raise TypeError(f"{what} must be an array of real numbers or a path, not {type(given).__name__} of {dtype}")
    if dtype.char in "eg":
        return array.astype(np.float32 if dtype.char == "e" else np.float64)
    return array if dtype.isnative and array.flags.aligned else array.astype(dtype.newbyteorder("="))


def array_file(given: object, what: str) -> File:
    """An array is read as its ``.npy`` file would be."""
    if is_path(given):
        return path_text(given)
    file = io.BytesIO()
    array = as_array(given, what)
    np.save(file, array != 0 if array.dtype.kind == "b" else array)
    return f"{what}.npy", file.getvalue()


def cell(value: Any) -> str:  # noqa: ANN401
    """An id, a label or an attribute as text. 7.0 is 7, since pandas turns a column with a gap into floats."""
    if isinstance(value, str):
        return str(value)
    if not isinstance(value, np.generic) and hasattr(value, "item") and getattr(value, "shape", None) in [(), (1,)]:
        value = value.item()
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT)):
        return ""
    if isinstance(value, (float, np.floating)):
        return "" if np.isnan(value) else str(int(value) if float(value).is_integer() else value)
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise TypeError(f"one value is needed here, not a {type(value).__name__}. Give each case of a batch on its own")
    return str(value)


def table_file(table: Table, what: str) -> File:
    """A DataFrame is read as its CSV file would be."""
    if is_path(table):
        return path_text(table)
    if not is_frame(table):
        raise TypeError(f"{what} must be a pandas DataFrame or a path, not {type(table).__name__}")
    index = table.index
    # An unnamed index of numbers only counts the rows.
    if any(name is not None and name not in table.columns for name in index.names):
        table = table.reset_index([name for name in index.names if name is not None and name not in table.columns])
    elif index.nlevels == 1 and index.name is None and index.dtype.kind not in "iu" and "id" not in table.columns:
        table = table.reset_index(names="id")
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(" ".join(map(cell, as_list(heading))) for heading in table.columns)
    writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    return f"{what}.csv", text.getvalue().encode()


def _cells(column: Series[Any]) -> Iterable[str]:
    if column.dtype != np.float64:
        return map(cell, column.array)
    # Most of a table of scores is of this kind.
    return ("" if math.isnan(value) else repr(value).removesuffix(".0") for value in column.tolist())


def labels_text(labels: Labels | None) -> str | None:
    """As the command line takes them, such as ``liver=1+2,tumour=2``."""
    if labels is None or isinstance(labels, str):
        return labels
    if isinstance(labels, Mapping):
        named = [(cell(name), as_list(values)) for name, values in labels.items()]
    else:
        named = [(cell(value), [value]) for value in as_list(labels)]
    for name, values in named:
        if "," in name:
            raise Problem(f"the structure {name!r} has a comma in its name. Call it something else")
        if any(isinstance(value, str) and value[:1].isalpha() and value != "any" for value in values):
            raise Problem('labels go from each name to its values, as in {"liver": [1, 2], "tumour": 2}')
    return ",".join(f"{name}={'+'.join(map(cell, values))}" for name, values in named)


def distances(spacing: object) -> list[float]:
    values: Sequence[Any] = as_list(spacing)
    if isinstance(spacing, (str, numbers.Number)):
        raise TypeError("spacing needs one number for each axis, as in (2.5, 0.8, 0.8)")
    return [float(value) for value in values]


def _plain(value: Any) -> object:  # noqa: ANN401
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"an option cannot be a {type(value).__name__}")


def options_json(**options: object) -> str:
    """An option that is None keeps the core's default."""
    try:
        return json.dumps(without_none(**options), default=_plain, allow_nan=False)
    except ValueError:
        raise Problem("an option is NaN or infinite. Give a number") from None


def without_none(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def patient_source(patient: str | None) -> object:
    return patient if patient in (None, "none", "ids", "prefix") else {"column": patient}
