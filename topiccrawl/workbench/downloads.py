"""Tables and other files, as the browser downloads them."""

from tempfile import TemporaryFile
from typing import IO

from flask import Response, send_file

from topiccrawl.reports.exports import Export, write_table
from topiccrawl.workbench.visit import bench

#: A file that the map's code wrote may style itself, but runs no script and loads nothing.
INERT = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


def table_file(table: Export, name: str) -> Response:
    file = TemporaryFile(dir=bench().folder)  # noqa: SIM115  The response closes it.
    with open(file.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False) as text:
        write_table(text, table, as_json_lines=name.endswith(".jsonl"))
    file.seek(0)
    return attachment(file, name)


def attachment(file: IO[bytes], name: str) -> Response:
    response = send_file(file, as_attachment=True, download_name=name)
    response.headers["Content-Security-Policy"] = f"{INERT}; sandbox"
    return response
