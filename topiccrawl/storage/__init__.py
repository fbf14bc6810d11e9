"""How the product reads and writes a study, in an SQLite file or a MongoDB database. Users call `topiccrawl.study`."""

import os
import warnings

from topiccrawl.console import printable, without_passwords
from topiccrawl.errors import NoStudyError, StudyError, UserError
from topiccrawl.files.paths import user_path
from topiccrawl.storage.migration import as_current
from topiccrawl.storage.records import Page, Site, SiteLink
from topiccrawl.storage.sqlite import SqliteStore
from topiccrawl.storage.store import FORMAT_VERSION, Store
from topiccrawl.storage.stored_study import StoredStudy
from topiccrawl.urls.links import Link
from topiccrawl.urls.skips import Skip

__all__ = [
    "Link",
    "Page",
    "Site",
    "SiteLink",
    "Skip",
    "StoredStudy",
    "default_study",
    "is_study",
    "open_stored",
]

UNNAMED_STUDY = "study.sqlite"
#: In "meta" for as long as the study is being copied into.
COPYING_FROM = "copying-from"
CODER_VARIABLE = "TOPICCRAWL_CODER"
_MAX_CODER_CHARACTERS = 60


def default_study() -> str:
    return os.environ.get("TOPICCRAWL_STUDY") or UNNAMED_STUDY


def is_mongodb(location: str | os.PathLike[str]) -> bool:
    return os.fspath(location).startswith(("mongodb://", "mongodb+srv://"))


def is_study(location: str | os.PathLike[str]) -> bool:
    """Whether `location` is a MongoDB URI or an SQLite file, as opposed to a file of another kind."""
    if is_mongodb(location):
        return True
    path = user_path(location)
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def open_stored(
    location: str | os.PathLike[str], create: bool = False, coder: str | None = None
) -> StoredStudy:
    """Open the study at a file path or `mongodb://` URI; with `create`, start one if there is none.

    Decisions are logged under the name `coder`, by default that in the variable TOPICCRAWL_CODER.
    """
    coder = coder_name(coder)
    study = StoredStudy(open_store(os.fspath(location), create), os.fspath(location))
    try:
        store = as_current(study.store) if _exists(study, create) else study.store
        return StoredStudy(store, study.location, coder=coder)
    except StudyError:
        study.close()
        raise


def coder_name(given: str | None) -> str:
    coder = " ".join(printable(os.environ.get(CODER_VARIABLE, "") if given is None else given).split())
    if len(coder) > _MAX_CODER_CHARACTERS:
        raise UserError(f"a coder's name can have {_MAX_CODER_CHARACTERS} characters at most")
    return coder


def open_store(location: str, create: bool) -> Store:
    if is_mongodb(location):
        # These warnings are about pymongo's own use of another library.
        warnings.filterwarnings("ignore", module="pymongo.ocsp_support")
        from topiccrawl.storage.mongo import MongoStore

        return MongoStore(location)
    if "://" in location or not location:
        raise StudyError(f"'{without_passwords(location)}' is neither a file path nor a mongodb:// URI")
    path = user_path(location)
    if path.is_dir():
        raise StudyError(f"{path} is a folder, not a study")
    if not create and not path.exists():
        raise NoStudyError(f"there is no study at {path}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StudyError(f"cannot create the study {path}: {error.strerror}") from error
    return SqliteStore(path)


def _exists(study: StoredStudy, create: bool) -> bool:
    """Whether there was a study already. One that cannot be opened raises `StudyError`."""
    if study.store.is_empty():
        if not create:
            raise NoStudyError(f"there is no study at {study.name}")
    elif not study.store.is_study():
        raise StudyError(f"{study.name} is a database, but not a topiccrawl study")
    elif source := study.documents("meta").get(COPYING_FROM):
        raise StudyError(
            f"{study.name} is an unfinished copy of {source}: run the same `topiccrawl copy` again"
        )
    elif (version := study.documents("meta").get("format")) is not None:
        if version > FORMAT_VERSION:
            raise StudyError(
                f"{study.name} has format {version}, from a newer topiccrawl; "
                f"this one reads up to format {FORMAT_VERSION}. Upgrade topiccrawl to open it"
            )
        return True
    if create:
        study.store.create_tables()
        study.documents("meta").put({"format": FORMAT_VERSION})
    return False
