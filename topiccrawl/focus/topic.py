"""The topic as the user gives it: keywords, a directory's entries, example URLs and saved pages."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.files.text import read_text
from topiccrawl.pages.parse import parse_page
from topiccrawl.seeds.reading import read_seeds
from topiccrawl.seeds.seed import Seed
from topiccrawl.study import Study

from .outline import outline

MOST_SAVED_PAGES = 5000
_HTML_ENDINGS = {".html", ".htm", ".xhtml", ".shtml"}
_READ_IN_FOLDERS = _HTML_ENDINGS | {".txt", ".md"}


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

    def store(self, study: Study) -> None:
        study.documents("focused").put({"topic": asdict(self)})

    @classmethod
    def stored(cls, study: Study) -> Self:
        topic = cls(**study.documents("focused").get("topic", {}))
        topic.examples = [Seed(**seed) for seed in topic.examples]  # type: ignore[arg-type]
        return topic

    def add_examples(self, source: str) -> None:
        """`source` lists URLs, saved pages, folders of saved pages and files of URLs, separated by commas."""
        parts = [source] if _existing(source) else [part.strip() for part in source.split(",")]
        if addresses := ",".join(part for part in parts if part and not _existing(part)):
            self._add_addresses(addresses)
        for path in filter(None, map(_existing, parts)):
            if path.is_dir():
                self._add_saved(
                    [file for file in sorted(path.iterdir()) if file.suffix.lower() in _READ_IN_FOLDERS]
                )
            elif path.suffix.lower() not in _HTML_ENDINGS and _lists_addresses(path):
                self._add_addresses(str(path))
            else:
                self._add_saved([path])
        if not self.examples and not self.saved_pages:
            raise UserError(f"examples={source} names no URL and no saved page")

    def _add_addresses(self, source: str) -> None:
        found = read_seeds(source)
        if found.problems and not _existing(source):
            raise UserError(f"examples, {found.problems[0]}, nor a file")
        for problem in found.problems:
            say(f"Left out: {problem}")
        self.examples += found.seeds

    def _add_saved(self, paths: list[Path]) -> None:
        if len(self.saved_pages) + len(paths) > MOST_SAVED_PAGES:
            raise UserError(f"examples names over {MOST_SAVED_PAGES:,} saved pages; a few dozen are plenty")
        for path in paths:
            text = read_text(path)
            if path.suffix.lower() in _HTML_ENDINGS or text.lstrip().startswith("<"):
                page = parse_page(
                    "http://example.invalid/", text.encode(errors="replace"), "text/html; charset=utf-8"
                )
                text = "\n".join([page.title, *outline(page).blocks])
            if not text.strip():
                raise UserError(f"the example {path} has no text")
            self.saved_pages.append(text)


def _existing(name: str) -> Path | None:
    path = user_path(name) if 0 < len(name) < 250 and "://" not in name else None
    return path if path and path.exists() else None


def _lists_addresses(path: Path) -> bool:
    found = read_seeds(str(path))
    return len(found.seeds) >= max(1, len(found.problems))
