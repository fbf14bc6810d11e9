"""The sheets of a check: the one that a coder fills in, and that of the conflicts."""

from collections.abc import Iterator, Sequence

from topiccrawl.checking.agreement import Agreement, coder_label
from topiccrawl.checking.sample import Belongs, CheckSample
from topiccrawl.errors import UserError
from topiccrawl.files.tables import ANSWERS, answer_key, read_table
from topiccrawl.files.text import FilePath
from topiccrawl.study import Study

BELONGS = "belongs"
_ANSWERS = {key: Belongs.YES if is_yes else Belongs.NO for key, is_yes in ANSWERS.items()}
_ANSWERS |= dict.fromkeys(["?", "unsure", "cannot tell"], Belongs.UNSURE)

Rows = tuple[Sequence[str], list[list[str]]]


def blind_sheet(study: Study, sample: CheckSample) -> Rows:
    """It tells no verdict, probability or answer, and its order tells none."""
    sites = study.get_sites(list(sample.urls))
    rows = [[name, url, sites[name].title if name in sites else "", ""] for name, url in sample.urls.items()]
    return ("site", "url", "title", BELONGS), rows


def conflicts_sheet(study: Study, agreement: Agreement, field: str = BELONGS) -> Rows:
    """Each coder's value, and an empty last column for the ruling."""
    sites, rows = study.get_sites(list(agreement.conflicts)), []
    for name, values in agreement.conflicts.items():
        about = [sites[name].url, sites[name].title] if name in sites else [f"http://{name}/", ""]
        rows.append([name, *about, *(values.get(coder, "") for coder in agreement.coders), ""])
    return ("site", "url", "title", *(f"by {coder_label(coder)}" for coder in agreement.coders), field), rows


def read_answers(path: FilePath) -> dict[str, Belongs]:
    answers: dict[str, Belongs] = {}
    for where, site, cell in filled_cells(path, BELONGS):
        if (answer := _ANSWERS.get(answer_key(cell))) is None:
            raise UserError(f"{where}: {BELONGS} must be yes, no or ?, not {cell[:40]!r}")
        if answers.setdefault(site, answer) != answer:
            raise UserError(f"{where} gives {site} a second answer. Each coder needs a sheet of their own")
    return answers


def filled_cells(path: FilePath, column: str) -> Iterator[tuple[str, str, str]]:
    """The place, the site and the text of each cell of a column that is filled in. There is at least one."""
    table = read_table(path, {"site": (), column: ()}, required=["site", column])
    if not any(table.column(column)):
        raise UserError(f"{path} holds no answer: fill in its column {column}, and save it")
    for index, (site, cell) in enumerate(zip(table.column("site"), table.column(column), strict=True)):
        if cell and not site:
            raise UserError(f"{table.where(index)} has an answer, but no site")
        if cell:
            yield table.where(index), site, cell
