"""The exceptions."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._study import Study


class Problem(ValueError):
    """Something about the masks, tables or options that segfair cannot settle on its own.

    The message names the file, the cause and the argument that settles it.

    Attributes:
        file: The file or array at fault, where it is known apart from the message.
        remedy: The choice that settles it, as data with a ``kind``, if one does.
        study: The scores so far, if ``Study.from_folders`` found the problem only after its run.
    """

    __module__ = "segfair"

    file: str | None = None
    remedy: dict[str, Any] | None = None
    study: Study | None = None


class InternalError(RuntimeError):
    """A bug in segfair. The call was given up, and everything else can go on."""

    __module__ = "segfair"


def problem_of(message: str, problem_json: str | None) -> Problem:
    problem = Problem(message)
    if problem_json is not None:
        parts = json.loads(problem_json)
        problem.file, problem.remedy = parts["file"], parts["remedy"]
    return problem
