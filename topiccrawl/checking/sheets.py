"""The sheets of a check: the one that a coder fills in, that of the conflicts, and that of all answers."""

from collections.abc import Sequence

from topiccrawl.checking.agreement import Agreement, coder_label
from topiccrawl.checking.sample import Belongs, CheckSample, Coding, give_answers, give_rulings
from topiccrawl.errors import UserError
from topiccrawl.files.tables import ANSWERS, Table, answer_key, read_table
from topiccrawl.files.text import FilePath
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import Done
from topiccrawl.text.wording import listed

BELONGS = "belongs"
_ANSWERS = {key: Belongs.YES if is_yes else Belongs.NO for key, is_yes in ANSWERS.items()}
_ANSWERS |= dict.fromkeys(["?", "unsure", "cannot tell"], Belongs.UNSURE)
#: The heading of each coder's column starts so.
_BY = "by "
#: This many answers that are all the same, with empty rows between them, were meant as ticks.
_MANY_TICKS = 5

Rows = tuple[Sequence[str], list[list[str]]]


def blind_sheet(study: StoredStudy, sample: CheckSample) -> Rows:
    """The sheet for a coder. Neither its cells nor its order tell a verdict, a probability or an answer."""
    sites = study.get_sites(list(sample.urls))
    rows = [[name, url, sites[name].title if name in sites else "", ""] for name, url in sample.urls.items()]
    return ("site", "url", "title", BELONGS), rows


def conflicts_sheet(study: StoredStudy, agreement: Agreement, field: str = BELONGS) -> Rows:
    """Each coder's value, and an empty last column for the ruling."""
    sites, rows = study.get_sites(list(agreement.conflicts)), []
    for name, values in agreement.conflicts.items():
        about = [sites[name].url, sites[name].title] if name in sites else [f"http://{name}/", ""]
        rows.append([name, *about, *(values.get(coder, "") for coder in agreement.coders), ""])
    return ("site", "url", "title", *(_BY + coder_label(coder) for coder in agreement.coders), field), rows


def answers_sheet(coding: Coding) -> Rows:
    """Each drawn site with its stratum, answers and ruling, from which a reader can work the figures out again."""
    coders, rows = sorted(coding.coders), []
    for name, stratum, _ in coding.sample.sites:
        about = [
            name,
            "member" if stratum.is_members else "rejected",
            stratum.label,
            str(coding.sample.sizes[stratum]),
        ]
        answers = [coding.answers.get(name, {}).get(coder, "") for coder in coders]
        rows.append([*about, *answers, coding.rulings.get(name, ""), coding.outcome(name) or ""])
    by_coder = (_BY + coder_label(coder) for coder in coders)
    return ("site", "verdict", "stratum", "stratum_size", *by_coder, "ruling", "outcome"), rows


def hand_in(study: StoredStudy, path: FilePath, note: str = "", is_rulings: bool = False) -> Done:
    """Keep a filled sheet's column `belongs`, as the answers of the study's coder or as rulings."""
    table = _filled_table(path, BELONGS)
    answers = _answers(table)
    if is_rulings:
        return give_rulings(study, answers, note)
    if sum(heading.casefold().startswith(_BY) for heading in table.header) > 1:
        raise UserError(
            f"{path} shows the coders' answers, so it is no blind sheet. To take it as rulings, add --rule"
        )
    has_gaps = not all(table.column(BELONGS)[: len(answers)])
    if has_gaps and len(answers) >= _MANY_TICKS and len(given := set(answers.values())) == 1:
        raise UserError(
            f"{path} has only {given.pop()} and empty cells under {BELONGS}. An empty cell is no answer, so the "
            "estimates would be wrong. Write yes, no or ? in every row"
        )
    return give_answers(study, answers, note)


def read_rulings(path: FilePath, field: str) -> dict[str, str]:
    """The value that a sheet of conflicts gives to each site in a tag field."""
    table = _filled_table(path, field)
    return {site: cell for site, cell in zip(table.column("site"), table.column(field), strict=True) if cell}


def _answers(table: Table) -> dict[str, Belongs]:
    answers: dict[str, Belongs] = {}
    typos = []
    for index, (site, cell) in enumerate(zip(table.column("site"), table.column(BELONGS), strict=True)):
        if not cell:
            continue
        if (answer := _ANSWERS.get(answer_key(cell))) is None:
            typos.append(f"{cell[:40]!r} (line {table.line_numbers[index]})")
        elif answers.setdefault(site, answer) != answer:
            raise UserError(
                f"{table.where(index)} gives {site} a second answer. Each coder needs a sheet of their own"
            )
    if typos:
        raise UserError(f"{table.name}: {BELONGS} must be yes, no or ?, not {listed(typos, 10)}")
    return answers


def _filled_table(path: FilePath, column: str) -> Table:
    """The sheet at `path`, which must have a value in `column`, and a site beside each value."""
    table = read_table(path, {"site": (), column: ()}, required=["site", column])
    if not any(table.column(column)):
        raise UserError(f"{path} holds no answer: fill in its column {column}, and save it")
    for index, (site, cell) in enumerate(zip(table.column("site"), table.column(column), strict=True)):
        if cell and not site:
            raise UserError(f"{table.where(index)} has an answer, but no site")
    return table
