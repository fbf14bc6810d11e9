"""What all analyses share in giving their results: a safe folder, CSV tables, and a page in a notebook."""

import html
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.files.csv_output import write_csv
from topiccrawl.files.paths import user_path
from topiccrawl.files.text import FilePath


def check_folder(
    folder: Path, outputs: Iterable[str], inputs: Iterable[FilePath | None] = (), main_file: str = ""
) -> None:
    """Refuse a folder that is a file, or in which one of `outputs` would replace an input.

    With `main_file`, nothing may be replaced unless that file shows the folder to be an earlier run's.
    """
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the results with --out.")
    read = [path for path in map(user_path, filter(None, inputs)) if path.exists()]
    is_foreign = bool(main_file) and not (folder / main_file).exists()
    for path in (folder / name for name in outputs):
        if path.exists() and (is_foreign or any(map(path.samefile, read))):
            raise UserError(f"The results would overwrite {path}. Name another folder with --out.")


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write `table` as CSV, without its index."""
    write_csv(path, list(table.columns), plain_rows(table))


def plain_values(values: pd.Series) -> list:
    """The values in Python's own types, with None for a missing one."""
    return values.astype(object).where(values.notna(), None).tolist()


def plain_rows(table: pd.DataFrame) -> Iterator[tuple]:
    return zip(*(plain_values(values) for _, values in table.items()), strict=True)


def plain_records(table: pd.DataFrame) -> list[dict]:
    """The rows as JSON can hold them."""
    return [dict(zip(table.columns, row, strict=True)) for row in plain_rows(table)]


def notebook_frame(page: str, title: str, may: str = "") -> str:
    """A whole HTML page as a notebook cell's output. `may` names what its sandbox allows."""
    style = "width:100%;height:700px;border:1px solid #ddd"
    return f'<iframe title="{title}" sandbox="{may}" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
