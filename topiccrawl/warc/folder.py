"""The folder that a crawl is recorded in."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from io import BufferedWriter
from pathlib import Path
from uuid import uuid4

from topiccrawl.errors import UserError
from topiccrawl.warc.records import info_record


class RecordingFolder:
    """Each process writes files of its own, so a resumed crawl or another worker only adds to the folder."""

    def __init__(self, path: Path, file_bytes: int) -> None:
        self.path = path
        self._file_bytes = file_bytes
        self._stem = f"topiccrawl-{datetime.now(UTC):%Y%m%d%H%M%S}-{uuid4().hex[:8]}"
        self._files = 0
        with self._explained():
            path.mkdir(parents=True, exist_ok=True)
            self._file = self._next_file()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = "it is a file, not a folder" if self.path.is_file() else error.strerror
            raise UserError(f"cannot record in {self.path}: {cause}") from error

    def _next_file(self) -> BufferedWriter:
        name = f"{self._stem}-{self._files:05}.warc.gz"
        self._files += 1
        file = (self.path / name).open("xb")
        file.write(info_record(name))
        file.flush()
        return file

    def write(self, records: bytes) -> None:
        with self._explained():
            if self._file.tell() > self._file_bytes:
                self._file.close()
                self._file = self._next_file()
            self._file.write(records)
            # The record is written before the study has the page, or a kill would leave a gap in the archive.
            self._file.flush()

    def close(self) -> None:
        with self._explained():
            self._file.close()
