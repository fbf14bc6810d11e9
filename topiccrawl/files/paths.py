"""Paths as users type them, and the files in their folders."""

import os
from pathlib import Path, PurePath


def user_path(written: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise on a name such as `~drafts/a.csv`, which is no user's."""
    return Path(os.path.expanduser(written))  # noqa: PTH111


def is_shown(path: PurePath) -> bool:
    """Whether a relative path is free of what is hidden, and of what Office and macOS leave behind."""
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def files_in(folder: Path) -> list[Path]:
    """The files that a user sees in `folder` and below it, in a fixed order."""
    return sorted(file for file in folder.rglob("*") if is_shown(file.relative_to(folder)) and file.is_file())
