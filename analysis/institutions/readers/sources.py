"""Finding the exports in files, folders and archives."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from topiccrawl.errors import UserError
from topiccrawl.files.paths import files_in, is_shown, user_path
from topiccrawl.files.text import FilePath, check_size, read_bytes, unpack


class Source(NamedTuple):
    """A file's content. One that was only `found` in a folder or archive need not be an export."""

    name: str
    data: bytes
    found: bool


def find_sources(paths: Iterable[FilePath], skip: FilePath | None = None) -> Iterator[Source]:
    """Every file under `paths`, once, in a fixed order. The folder `skip` is not searched."""
    seen: set[Path] = set()
    for path in (user_path(given) for given in paths):
        is_folder = path.is_dir()
        for file in _files_outside(path, skip) if is_folder else [path]:
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield from _with_members(Source(str(file), read_bytes(file), is_folder))


def _files_outside(folder: Path, skip: FilePath | None) -> list[Path]:
    files = files_in(folder)
    if skip is None or folder.resolve().is_relative_to(Path(skip).resolve()):
        return files
    return [file for file in files if not file.resolve().is_relative_to(Path(skip).resolve())]


def _with_members(source: Source) -> Iterator[Source]:
    """The files of an archive, which are read in memory and never written to disk; else the file itself."""
    if source.data[257:262] == b"ustar":
        members = _tar_members(source)
    elif source.name.lower().endswith(".zip"):
        members = _zip_members(source)
    else:
        yield source
        return
    try:
        for member, data in members:
            if is_shown(PurePath(member)):
                name = f"{source.name}/{member}"
                yield Source(name, unpack(data, name), found=True)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{source.name} cannot be unpacked: {error}.") from error


def _tar_members(source: Source) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(source.data)) as archive:
        members = sorted((member for member in archive if member.isfile()), key=lambda member: member.name)
        check_size(sum(member.size for member in members), source.name)
        for member in members:
            yield member.name, archive.extractfile(member).read()  # type: ignore[union-attr]


def _zip_members(source: Source) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), source.name)
        for name in sorted(name for name in archive.namelist() if not name.endswith("/")):
            yield name, archive.read(name)
