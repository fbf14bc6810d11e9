"""What a study's file gives away."""

import sqlite3
from contextlib import closing

import zstandard


def everything_in(path):
    """Every stored value, unpacked."""
    with closing(sqlite3.connect(path)) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        values = [
            one for table in tables for row in database.execute(f"SELECT * FROM {table}") for one in row
        ]
    packed = (one for one in values if isinstance(one, bytes) and one.startswith(zstandard.FRAME_HEADER))
    return path.read_bytes() + b"".join(map(zstandard.decompress, packed))
