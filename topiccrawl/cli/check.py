"""`topiccrawl check`: people judge a random sample, which gives the study's precision and recall."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from topiccrawl.cli.options import CoderOption, NoteOption, StudyArgument
from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted

if TYPE_CHECKING:
    from topiccrawl.checking.agreement import Agreement
    from topiccrawl.storage import StoredStudy


def check(
    study: StudyArgument,
    sheet: Annotated[
        str | None, typer.Argument(metavar="[SHEET]", help="A sheet with yes, no or ? in its column belongs.")
    ] = None,
    draw: Annotated[
        int | None,
        typer.Option(metavar="N", help="Draw and freeze a sample of N sites, and write its sheet."),
    ] = None,
    blank: Annotated[
        bool, typer.Option("--blank", help="Write the present sample's sheet again, for another coder.")
    ] = False,
    conflicts: Annotated[
        bool, typer.Option("--conflicts", help="Write a sheet of the sites on which coders differ.")
    ] = False,
    answers: Annotated[
        bool,
        typer.Option(
            "--answers", help="Write each drawn site's stratum, answers and ruling, for a reviewer."
        ),
    ] = False,
    rule: Annotated[
        bool, typer.Option("--rule", help="Take SHEET as the rulings on those conflicts.")
    ] = False,
    field: Annotated[
        str | None,
        typer.Option(
            "--field", metavar="FIELD", help="Compare the coders on this tag field, not on the sample."
        ),
    ] = None,
    note: NoteOption = "",
    coder: CoderOption = None,
) -> None:
    """Judge a blind random sample, and get precision, recall and the coders' agreement."""
    from topiccrawl.checking.agreement import sample_agreement
    from topiccrawl.checking.sample import existing_coding
    from topiccrawl.checking.sheets import BELONGS, answers_sheet
    from topiccrawl.files.csv_output import write_csv
    from topiccrawl.storage import open_stored

    if sum([sheet is not None, draw is not None, blank, conflicts, answers]) > 1:
        raise UserError("give only one of a sheet, --draw, --blank, --conflicts and --answers")
    if rule and sheet is None:
        raise UserError("--rule needs a sheet: write one with --conflicts, and fill in its last column")
    if field is not None and (draw is not None or blank or answers or (sheet is not None and not rule)):
        raise UserError(
            "--field goes alone, with --conflicts, or with a sheet and --rule. `tag` reads coders' tags"
        )
    with open_stored(study, coder=coder) as opened:
        if draw is not None or blank:
            _write_sample(opened, draw)
        elif field is not None:
            _compare_tags(opened, field, conflicts, sheet, note)
        elif answers:
            write_csv(sys.stdout, *answers_sheet(existing_coding(opened)))
        elif conflicts:
            _write_conflicts(opened, sample_agreement(existing_coding(opened)), BELONGS)
        elif sheet is None or _read_sheet(opened, sheet, rule, note):
            _print_result(opened)


def _command(study: "StoredStudy", field: str = "") -> str:
    return f"topiccrawl check {quoted(study.name)}" + (f" --field {quoted(field)}" if field else "")


def _write_sample(study: "StoredStudy", size: int | None) -> None:
    from topiccrawl.checking.sample import draw, existing_coding
    from topiccrawl.checking.sheets import blind_sheet
    from topiccrawl.files.csv_output import write_csv

    if size is not None:
        say(" ".join(draw(study, size).lines))
    write_csv(sys.stdout, *blind_sheet(study, existing_coding(study).sample))
    say(
        f"Give each coder a copy, to write yes, no or ? under belongs. Then: {_command(study)} SHEET --coder NAME"
    )


def _read_sheet(study: "StoredStudy", sheet: str, is_rulings: bool, note: str) -> bool:
    """Keep the sheet, and tell whether its coder has finished. Until then the result could sway their answers."""
    from topiccrawl.checking.sample import existing_coding
    from topiccrawl.checking.sheets import hand_in

    say("\n".join(hand_in(study, sheet, note, is_rulings).lines))
    if not is_rulings and (left := existing_coding(study).open_for(study.coder)):
        say(f"Still to answer: {len(left):,}. For the result so far: {_command(study)}")
        return False
    return True


def _print_result(study: "StoredStudy") -> None:
    from topiccrawl.checking.agreement import coder_label, decision_agreement, tag_agreements
    from topiccrawl.checking.results import current_check
    from topiccrawl.checking.sample import DEFAULT_SIZE
    from topiccrawl.text.wording import tally

    if result := current_check(study):
        print(*result.design(), end="\n\n")
        print(f"{'sites':>8} {'drawn':>6} {'yes':>5} {'no':>5} {'?':>5}  stratum")
        for one in result.strata:
            print(
                f"{one.size:8,} {one.drawn:6,} {one.yes:5,} {one.no:5,} {one.unsure:5,}  {one.stratum.label}"
            )
        if coders := result.coding.coders:
            print("Answers:", tally({f"by {coder_label(name)}": count for name, count in coders.items()}))
        print("", *result.findings(), *result.changes(), sep="\n")
        if result.agreement:
            _print_conflicts(study, result.agreement)
    for field, agreement in tag_agreements(study).items():
        print(agreement.describe())
        _print_conflicts(study, agreement, field)
    if decisions := decision_agreement(study):
        print(decisions.describe(), *decisions.conflict_lines(), sep="\n")
        if decisions.conflicts:
            say("The later decision is in force. To rule, include or exclude the site again, with a --note.")
    if not result or result.members_changed:
        offer = (
            "For the present members, draw a new sample" if result else "No sample has been drawn. Draw one"
        )
        say(f"{offer}: {_command(study)} --draw {DEFAULT_SIZE} > sheet.csv")


def _print_conflicts(study: "StoredStudy", agreement: "Agreement", field: str = "") -> None:
    if agreement.conflicts:
        print(*agreement.conflict_lines(), sep="\n")
        say(f"To rule on them: {_command(study, field)} --conflicts > conflicts.csv")


def _write_conflicts(
    study: "StoredStudy", agreement: "Agreement | None", column: str, field: str = ""
) -> None:
    from topiccrawl.checking.sheets import conflicts_sheet
    from topiccrawl.files.csv_output import write_csv

    if not agreement:
        raise UserError("no site has been judged by two coders, so there is no conflict")
    write_csv(sys.stdout, *conflicts_sheet(study, agreement, column))
    if agreement.conflicts:
        say(f"Write the rulings in the last column. Then: {_command(study, field)} SHEET --rule")
    else:
        say("No conflict is left.")


def _compare_tags(
    study: "StoredStudy", given: str, wants_sheet: bool, rulings: str | None, note: str
) -> None:
    from topiccrawl.checking.agreement import tag_agreements
    from topiccrawl.checking.sheets import read_rulings
    from topiccrawl.sites.tags import set_tags
    from topiccrawl.text.wording import listed

    agreements = tag_agreements(study)
    field = next((name for name in agreements if name.casefold() == given.casefold()), None)
    if field is None:
        known = (
            f"They have in {listed(agreements)}" if agreements else "Give each their --coder NAME in `tag`"
        )
        raise UserError(f"no two coders have tagged the same site in the field {given[:80]!r}. {known}")
    if wants_sheet:
        _write_conflicts(study, agreements[field], field, field)
        return
    if rulings is not None:
        changes = {site: {field: value} for site, value in read_rulings(rulings, field).items()}
        say(" ".join(set_tags(study, changes, note, is_ruling=True).lines))
        agreements = tag_agreements(study)
    print(agreements[field].describe())
    _print_conflicts(study, agreements[field], field)
