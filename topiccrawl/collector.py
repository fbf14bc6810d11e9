"""Keeping Python's cycle collector out of work that builds many objects and frees few."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = (50_000, 10, 10)


def collect_rarely() -> None:
    """Call this as a process starts. The collector would otherwise scan its libraries often, and again at exit."""
    gc.set_threshold(*_RARELY)
    atexit.register(gc.freeze)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """The same for one long call in a user's own process."""
    before = gc.get_threshold()
    gc.set_threshold(*_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """Pause the cycle collector, which would rescan a growing table again and again for nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
