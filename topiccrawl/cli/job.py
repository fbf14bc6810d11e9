"""The process that `topiccrawl/jobs.py` starts: the command whose arguments are the first line of its input."""

import json
import os
import sys
from threading import Thread

from topiccrawl.cli import main
from topiccrawl.processes import stop_this_process


def _serve() -> None:
    # On Windows, loading a library hangs while a thread waits on standard input, so the thread gets a copy of it.
    orders = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)

    def stop_when_told() -> None:
        orders.readline()
        stop_this_process()

    sys.argv[1:] = json.loads(orders.readline())
    Thread(target=stop_when_told, daemon=True).start()
    main()


if __name__ == "__main__":
    _serve()
