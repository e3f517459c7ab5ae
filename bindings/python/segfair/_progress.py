"""How a long call runs: on how many threads, and with what line of progress."""

from __future__ import annotations

import operator
import sys
import time
from typing import TYPE_CHECKING

from ._errors import Problem

if TYPE_CHECKING:
    from typing_extensions import Self

_QUIET_FOR_S = 0.5


def _is_watched() -> bool:
    """In a log file, a line that redraws itself would only be clutter."""
    return sys.stderr is not None and ("ipykernel" in sys.modules or sys.stderr.isatty())


class Watcher:
    """The core calls ``show`` from the calling thread, many times a second."""

    def __init__(self, doing: str, threads: int | None = None, progress: bool | None = None) -> None:
        if threads is not None and not 1 <= operator.index(threads) <= 1024:
            raise Problem(f"threads is {threads}. Give 1 to 1024, or None for one on each core")
        self.threads = threads or 0
        self._doing = doing
        self._is_shown = _is_watched() if progress is None else progress
        self._started_s = time.monotonic()
        self._drawn = ""

    def show(self, line: str) -> None:
        elapsed_s = time.monotonic() - self._started_s
        if self._is_shown and elapsed_s >= _QUIET_FOR_S:
            self._draw(line or f"{self._doing}, {elapsed_s:.0f} s so far")

    def _draw(self, line: str, end: str = "") -> None:
        if line != self._drawn:
            # Spaces clear the last line, since not every notebook knows the terminal's code for that.
            print("\r" + line.ljust(len(self._drawn)), end=end, file=sys.stderr, flush=True)
            self._drawn = line

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("", end="\r")
