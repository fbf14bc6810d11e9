"""Errors that users can act on. Commands and notebooks show them as one line, with no traceback."""

import sys

from topiccrawl.shell import quoted

#: How a command starts the message with which it fails.
ERROR_PREFIX = "Error: "
#: The exit status of a command that fails with an `OutageError`.
OUTAGE_STATUS = 3


class _ShownAsOneLine:
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in the place of the traceback."""
        return [f"{type(self).__name__}: {self}"]


class UserError(_ShownAsOneLine, Exception):
    """Bad input or an unusable environment. The message names the cause and, where it can, the fix."""


class Interrupted(_ShownAsOneLine, KeyboardInterrupt):
    """The user has stopped a crawl that Python started. The study has all that it fetched."""


class OutageError(UserError):
    """The network, and not the sites, has stopped a crawl with work left."""


class StudyError(UserError):
    """The study cannot be opened, read or written."""


class NoStudyError(StudyError):
    """There is no study at that place yet."""


def missing_extra(extra: str, feature: str) -> UserError:
    """The error for a `feature` whose optional packages are missing, with the command that installs them.

    The command names those packages and not topiccrawl, because that name is not ours on PyPI.
    """
    from importlib.metadata import requires  # It is slow to import, and every command imports this file.

    listed = (line.partition(";") for line in requires("topiccrawl") or [])
    packages = [package.strip() for package, _, marker in listed if f'extra == "{extra}"' in marker]
    command = quoted(sys.executable, "-m", "pip", "install", *packages)
    return UserError(f"{feature} needs the extra '{extra}'. Install it with: {command}")
