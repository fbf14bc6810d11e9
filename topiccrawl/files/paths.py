"""Paths as users type them, and the files in their folders."""

import os
from pathlib import Path, PurePath

SHEET_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
HTML_ENDINGS = (".html", ".htm", ".xhtml", ".shtml")


def user_path(written: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise on a name such as `~drafts/a.csv`, which is no user's."""
    return Path(os.path.expanduser(written))  # noqa: PTH111


def existing_path(written: str) -> Path | None:
    """The file or folder that an argument names, if any. `Path.exists` would raise on a list too long for a name."""
    path = user_path(written)
    return path if written and os.path.exists(path) else None  # noqa: PTH110


def is_shown(path: PurePath) -> bool:
    """Whether a relative path is free of what is hidden, and of what Office and macOS leave behind."""
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def files_in(folder: Path) -> list[Path]:
    """The files that a user sees in `folder` and below it, in a fixed order."""
    return sorted(file for file in folder.rglob("*") if is_shown(file.relative_to(folder)) and file.is_file())
