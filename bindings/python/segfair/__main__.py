"""The ``segfair`` command."""

import signal
import sys

from . import _core


def main() -> int:
    # Python's own handler would wait for the command to return. One that the shell has turned off stays off.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.command(["segfair", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
