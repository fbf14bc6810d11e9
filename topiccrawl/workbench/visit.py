"""What every screen needs while it answers a request: the study, the address, and the way back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import current_app, g, redirect, render_template, request
from werkzeug.datastructures import FileStorage

from topiccrawl.errors import UserError
from topiccrawl.reports.history import latest_act
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.storage.log import Done, Entry
from topiccrawl.workbench.bench import Bench, Notice
from topiccrawl.workbench.overview import Overview
from topiccrawl.workbench.wording import ScreenError, sentence

Row = TypeVar("Row")
_ENTRIES_LOOKED_BACK = 1000
_STARTING_ACTS = ("seeds", "import", "refresh")
_UPLOAD = "upload-"


def bench() -> Bench:
    return current_app.config["BENCH"]


def study() -> StoredStudy:
    """The study, open until the end of this request."""
    if "study" not in g:
        if not bench().has_study():
            raise UserError("There is no study yet. Start a crawl first")
        g.study = open_stored(bench().location, coder=bench().coder)
    return g.study


def chosen_view() -> StoredStudy:
    """The topic that the address names, or else the study as a whole."""
    return study().topic(request.args["topic"]) if request.args.get("topic") else study()


def overview() -> Overview:
    if "overview" not in g:
        g.overview = bench().overview(study())
    return g.overview


def is_running() -> bool:
    return bool(bench().crawl.running_crawl(study() if bench().has_study() else None))


@dataclass
class Frame:
    """What the bar at the top shows."""

    name: str
    running: bool
    screens: dict[str, str]
    exists: bool = False
    members: int = 0
    stamp: str = ""


def frame() -> Frame:
    screens = {"Crawl": "/"}
    if not bench().has_study():
        return Frame(bench().name, False, screens)
    seen = overview()
    screens |= {"Review": "/review", **({"Pages": "/pages"} if seen.topics else {})}
    screens |= {
        "Check": "/check",
        "Robustness": "/robustness",
        "Sites": "/sites",
        "Search": "/search",
        "Map": "/map",
        "History": "/history",
        "Export": "/export",
    }
    return Frame(bench().name, is_running(), screens, True, len(seen.members), seen.stamp)


def show(template: str, **values: Any) -> str:
    notice = bench().notices.get(request.args.get("notice", ""))
    return render_template(template, frame=frame(), notice=notice, undoable=undoable(notice), **values)


def here(**changes: object) -> str:
    """The address of this view, with some of its arguments changed. None takes one away."""
    dropped = {"token": None, "at": None, "notice": None}
    return address(request.path, request.args.to_dict() | dropped | changes)


def address(path: str, arguments: dict[str, Any]) -> str:
    query = urlencode({name: value for name, value in arguments.items() if value is not None})
    return f"{path}?{query}" if query else path


def done(outcome: Done | str) -> Any:
    """Answer an act with the screen that it came from, and a notice of what it did."""
    if isinstance(outcome, str):
        return answer(Notice(sentence(outcome)))
    return answer(Notice(" ".join(outcome.lines), outcome.number))


def undoable(notice: Notice | None) -> Entry | None:
    """The decision that Undo takes back: the one just made, or else the coder's latest that still stands."""
    if not bench().has_study():
        return None
    log = study().log
    just_made = [entry for entry in log.entries([notice.entry] if notice else []) if not entry.undoes]
    if just_made and not log.undone_by(just_made):
        return just_made[0]
    latest = latest_act(study(), _ENTRIES_LOOKED_BACK)
    # One key press too many must not take back the seeds of a whole crawl. History still can.
    return latest if latest and latest.act not in _STARTING_ACTS else None


def answer(notice: Notice | None = None, place: str = "") -> Any:
    """Redirect to `place`, or else to the screen that the form came from, which then shows the notice."""
    back = urlsplit(place or request.form.get("back", "/"))
    path = "/" + back.path.lstrip("/\\\t\r\n ")  # Whatever the form says, the way back stays on this server.
    arguments = dict(parse_qsl(back.query))
    if notice:
        bench().keep(notice)
    return redirect(address(path, arguments | {"notice": notice and notice.key}), 303)


def upload() -> Path | None:
    """The file that came with the form, saved under its own name so that messages can name it."""
    given: FileStorage | None = request.files.get("file")
    if not given or not given.filename:
        return None
    own_name = "".join(letter if letter.isalnum() or letter in ".-" else "_" for letter in given.filename)
    path = Path(mkdtemp(prefix=_UPLOAD, dir=bench().folder), own_name[-60:].lstrip(".") or "upload")
    given.save(path)
    return path


@contextmanager
def uploaded_sheet() -> Iterator[Path]:
    """The form's sheet. Messages about it name the file, and not its temporary folder."""
    if not (path := upload()):
        raise ScreenError("Choose a sheet first")
    try:
        yield path
    except UserError as error:
        raise UserError(str(error).replace(str(path), path.name)) from error


def kept_upload(key: str) -> Path | None:
    """The file of an earlier `upload`, by the name of its folder."""
    folders = (folder for folder in bench().folder.glob(f"{_UPLOAD}*") if folder.name == key)
    return next((file for folder in folders for file in folder.iterdir()), None)


@dataclass
class Part(Generic[Row]):
    """The rows of a long list that one page shows. `current` is the place of the one that keys act on."""

    rows: Sequence[Row]
    total: int
    start: int
    number: int
    last: int
    current: int


def part_of(rows: Sequence[Row], size: int) -> Part[Row]:
    last = max(1, -(-len(rows) // size))
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    shown = rows[(number - 1) * size : number * size]
    current = min(max(request.args.get("at", 0, type=int), 0), len(shown) - 1)
    return Part(shown, len(rows), (number - 1) * size, number, last, current)


def chosen_list(lists: Iterable[str]) -> str:
    """The list that the address names, or else the first."""
    names = list(lists)
    return request.args["list"] if request.args.get("list") in names else names[0]


def digest_of(names: Iterable[str]) -> str:
    return blake2b("\n".join(sorted(names)).encode(errors="replace"), digest_size=8).hexdigest()


def check_unchanged(names: Iterable[str]) -> None:
    """A decision in bulk holds for the rows that the user saw, and never for those that came since."""
    if request.form.get("digest") != digest_of(names):
        raise UserError("The list has changed since it was shown, so nothing was decided. Look at it again")


def verdict() -> bool | None:
    """The form's verdict: True for in, False for out, and None to leave it to the rules."""
    verdicts = {"in": True, "out": False, "rules": None}
    if (given := request.form.get("verdict", "")) not in verdicts:
        raise UserError("A verdict is in, out or rules")
    return verdicts[given]
