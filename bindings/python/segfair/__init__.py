"""Tells whether a medical segmentation model serves every group of patients equally.

``score`` holds a predicted mask against the true one. A ``Study`` gathers such scores, and its ``analyse`` compares
them between groups.

>>> import numpy as np
>>> import segfair
>>> def band(rows):
...     return np.repeat(np.arange(40) < rows, 40).reshape(40, 40)
>>> study = segfair.Study()
>>> for case in range(40):
...     site, found_rows = ("north", 28 + case % 3) if case < 20 else ("south", 18 + case % 3)
...     scores = study.add(case, band(30), band(found_rows), {"site": site})
>>> study.analyse().verdicts["site"]
'There is a gap by site...'
"""

from ._analysis import Analysis
from ._check import TableCheck, check
from ._core import VERSION as __version__
from ._errors import InternalError, Problem
from ._quality import Quality, quality
from ._sample import Samples, sample
from ._score import Scores, StructureScore, score
from ._study import Study

__all__ = [
    "Analysis",
    "InternalError",
    "Problem",
    "Quality",
    "Samples",
    "Scores",
    "StructureScore",
    "Study",
    "TableCheck",
    "__version__",
    "check",
    "quality",
    "sample",
    "score",
]
