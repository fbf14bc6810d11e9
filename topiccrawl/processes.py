"""How our processes are started and asked to end. All that differs here between Windows and POSIX is in this file."""

import atexit
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import FrameType
from typing import Any

#: A process that a signal has ended exits with this plus the signal's number.
SIGNAL_STATUS = 128

#: With these options of `Popen`, a child hears nothing of the terminal, so only its parent ends it.
DETACHED: dict[str, Any]
#: What a process gets on Ctrl-Break in Windows, and elsewhere when its terminal is closed.
HANG_UP: signal.Signals

if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    HANG_UP = signal.SIGBREAK
else:
    DETACHED = {"start_new_session": True}
    HANG_UP = signal.SIGHUP

_CONSOLE_CLOSED = 2
_SECONDS_AFTER_CONSOLE_CLOSED = 5


def on_signals(handler: Callable[[int, FrameType | None], object] | signal.Handlers, *numbers: int) -> None:
    """A signal that the process was started to ignore, as by `nohup`, stays ignored."""
    for number in numbers:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def exit_on_signals(*more: int) -> None:
    """Let SIGTERM, a closed terminal and `more` signals raise `SystemExit`, so that what is open gets closed."""
    numbers = (signal.SIGTERM, HANG_UP, *more)

    def leave(number: int, _: FrameType | None) -> None:
        on_signals(lambda *_: None, *numbers)  # A closed terminal often signals twice.
        # Python drops its handlers as it ends, and a late signal would then change the exit status.
        atexit.register(on_signals, signal.SIG_IGN, *numbers)
        sys.exit(SIGNAL_STATUS + number)

    on_signals(leave, *numbers)
    _watch_console()


def stop_this_process() -> None:
    """Act as on SIGTERM, from any thread. Windows would take `os.kill` for an order to kill."""
    signal.raise_signal(signal.SIGTERM)


@cache
def _watch_console() -> object:
    """Windows ends a process as soon as this handler returns from a closed console. The cache keeps it alive."""
    handler = None
    if sys.platform == "win32":
        import ctypes

        def hear(event: int) -> bool:
            if event == _CONSOLE_CLOSED:
                stop_this_process()
                time.sleep(_SECONDS_AFTER_CONSOLE_CLOSED)
            return False

        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(hear)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    return handler


def run_topiccrawl(arguments: Sequence[str], variables: Mapping[str, str] | None = None) -> int:
    """Run a command in this terminal, and give its exit status. `subprocess.call` would kill it on Ctrl-C."""
    with subprocess.Popen([sys.executable, "-m", "topiccrawl", *arguments], env=variables) as child:
        try:
            return child.wait()
        except SystemExit:
            child.terminate()
            raise
        finally:
            child.wait()
