"""Paths as users type them."""

import os
from pathlib import Path


def user_path(written: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise on a name such as `~drafts/a.csv`, which is no user's."""
    return Path(os.path.expanduser(written))  # noqa: PTH111
