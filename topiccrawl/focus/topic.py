"""The topic as the user gives it: keywords, a directory's entries, example URLs and saved pages."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.paths import HTML_ENDINGS, existing_path
from topiccrawl.files.text import read_text
from topiccrawl.pages.parse import parse_page
from topiccrawl.sites.seed import Seed
from topiccrawl.sites.seed_lists import read_seeds
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.rows import from_json, to_json

MOST_SAVED_PAGES = 5000
_TABLE_ENDINGS = {".csv", ".tsv", ".xlsx"}
_READ_IN_FOLDERS = {*HTML_ENDINGS, ".txt", ".md"}


@dataclass
class Topic:
    description: list[str] = field(default_factory=list)
    examples: list[Seed] = field(default_factory=list)
    #: The text of each saved example, with its title as the first line.
    saved_pages: list[str] = field(default_factory=list)
    #: The seeds are the examples, because the user named no topic.
    from_seeds: bool = False

    def __bool__(self) -> bool:
        return bool(self.description or self.examples or self.saved_pages)

    def store(self, study: StoredStudy) -> None:
        study.blobs("topic").put("topic", to_json(asdict(self)).encode())

    @classmethod
    def stored(cls, study: StoredStudy) -> Self:
        topic = cls(**from_json(study.blobs("topic").get("topic") or "{}"))
        topic.examples = [Seed(**seed) for seed in topic.examples]  # type: ignore[arg-type]
        return topic

    def add_examples(self, source: str) -> None:
        """`source` lists URLs, saved pages, folders of saved pages and files of URLs, separated by commas."""
        parts = [source] if existing_path(source) else [part.strip() for part in source.split(",")]
        if addresses := ",".join(part for part in parts if part and not existing_path(part)):
            self._add_addresses(addresses)
        for path in filter(None, map(existing_path, parts)):
            files = _examples_in(path) if path.is_dir() else [path]
            if len(self.saved_pages) + len(files) > MOST_SAVED_PAGES:
                raise UserError(
                    f"examples names over {MOST_SAVED_PAGES:,} saved pages; a few dozen are plenty"
                )
            for file in files:
                self._add_file(file)
        if not self.examples and not self.saved_pages:
            raise UserError(f"examples={source} names no URL and no saved page")

    def _add_addresses(self, source: str) -> None:
        found = read_seeds(source)
        if found.problems and not existing_path(source):
            raise UserError(f"examples, {found.problems[0]}, nor a file")
        for problem in found.problems:
            say(f"Left out: {problem}")
        self.examples += found.seeds

    def _add_file(self, path: Path) -> None:
        if _lists_addresses(path):
            self._add_addresses(str(path))
            return
        text = read_text(path)
        if path.suffix.lower() in HTML_ENDINGS or text.lstrip().startswith("<"):
            page = parse_page(
                "http://example.invalid/", text.encode(errors="replace"), "text/html; charset=utf-8"
            )
            text = "\n".join([page.title, page.text])
        if not text.strip():
            raise UserError(f"the example {path} has no text")
        self.saved_pages.append(text)


def _examples_in(folder: Path) -> list[Path]:
    files = (file for file in sorted(folder.iterdir()) if file.is_file() and not file.name.startswith("."))
    return [file for file in files if file.suffix.lower() in _READ_IN_FOLDERS]


def _lists_addresses(path: Path) -> bool:
    if (ending := path.suffix.lower()) in {*HTML_ENDINGS, *_TABLE_ENDINGS}:
        return ending in _TABLE_ENDINGS
    found = read_seeds(str(path))
    return len(found.seeds) >= max(1, len(found.problems))
