"""Messages for the user. In a terminal they go to standard error, which leaves the output to data."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A password may hold a slash that was never escaped. What starts like a port is none.
_URI_PASSWORD = re.compile(r"(?<=://)([^\s:/@\[]*):(?:(?!\d+[/,?])[^\s,]*|[^\s/]*)@")
# Redis and MongoDB also take secrets as options of the URI.
_QUERY_PASSWORD = re.compile(r'([?&]\w*password=|_SESSION_TOKEN:)[^&\s"\\]+', re.IGNORECASE)

SECONDS_BETWEEN_LINES = 5
#: Where this variable is set, another process shows the status. Each status is then a line that starts with the mark.
STATUS_VARIABLE, STATUS_MARK = "TOPICCRAWL_RELAYS_STATUS", "\x01"
_BAR_WIDTH = 10
_cells_with_status: set[str] = set()
Item = TypeVar("Item")


def printable(text: str) -> str:
    """`text` without the control characters by which a page could drive a terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def without_passwords(text: str) -> str:
    """`text` with the password of every URI in it masked."""
    return _QUERY_PASSWORD.sub(r"\1***", _URI_PASSWORD.sub(r"\1:***@", text))


def say(message: str) -> None:
    """Tell the user about progress, a warning or an error."""
    if STATUS_VARIABLE not in os.environ and not _is_in_notebook():
        show_status("")
    _write(f"{printable(without_passwords(message))}\n")


def has_status_line() -> bool:
    return STATUS_VARIABLE in os.environ or sys.stderr.isatty() or _is_in_notebook()


def show_status(line: str) -> None:
    """Redraw the last line of the terminal or notebook cell. Anywhere else, do nothing."""
    line = printable(line)
    if STATUS_VARIABLE in os.environ:
        _write(f"{STATUS_MARK}{line}\n")
    elif sys.stderr.isatty():
        _write(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}")
    elif _is_in_notebook():
        _show_in_cell(line)


def _show_in_cell(line: str) -> None:
    """The cell gets one output, which each later status replaces."""
    from IPython import get_ipython
    from IPython.display import display

    name = f"topiccrawl-{os.getpid()}-{get_ipython().parent_header['header']['msg_id']}"
    if line or name in _cells_with_status:
        display({"text/plain": line}, raw=True, display_id=name, update=name in _cells_with_status)
        _cells_with_status.add(name)


def bar(share: float) -> str:
    return ("█" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "░")


def _is_in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def _write(text: str) -> None:
    """A closed terminal must not keep a crawl from storing what it has, so its messages are dropped."""
    try:
        # A notebook would show standard error as a warning.
        print(text, end="", file=sys.stdout if _is_in_notebook() else sys.stderr, flush=True)
    except OSError:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), sys.stderr.fileno())


def progress(verb: str, total: int | None = None, noun: str = "texts") -> Callable[[int], None]:
    """A function to tell how many are done. Quick work prints nothing."""
    last_line = time.monotonic()

    def report(done: int) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            say(f"{verb} {done:,}{f' of {total:,}' if total else ''} {noun}")
            last_line = time.monotonic()

    return report


def tracked(items: Sequence[Item], verb: str, noun: str = "texts") -> Iterator[Item]:
    report = progress(verb, len(items), noun)
    for done, item in enumerate(items, 1):
        yield item
        report(done)
