"""`topiccrawl scholar`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from topiccrawl.cli.options import CoderOption, NoteOption, StudyArgument
from topiccrawl.console import printable, say
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted
from topiccrawl.text.wording import counted

if TYPE_CHECKING:
    from topiccrawl.scholar.labelling.model import LineModel
    from topiccrawl.scholar.labelling.training import Trainer

app = typer.Typer(help="Turn scholars' homepages into profiles.", no_args_is_help=True)

PUBLISHED_ENCODER = "hfl/chinese-roberta-wwm-ext"
PUBLISHED_WIDTH, WIDEST, FOLDS = 7, 31, 5
_PAGES_HELP = "Labelled pages: JSON lines as `extract` prints them, or a page,text,label table."
_TRAINING = "Training"


def _training_option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=_TRAINING, **details)


StoredModel = Annotated[
    Path | None, typer.Option("--model", "-m", help="A model from `train`.", show_default="the shipped one")
]
Neural = Annotated[bool, _training_option("--neural", help="The published model (needs the neural extra).")]
EncoderName = Annotated[
    str | None,
    _training_option(help="A Hugging Face name or folder; implies --neural.", show_default=PUBLISHED_ENCODER),
]
FineTune = Annotated[
    bool | None,
    _training_option("--fine-tune/--frozen", help="Train the encoder too.", show_default="with a GPU"),
]
Synthetic = Annotated[
    int | None, _training_option(min=0, max=200_000, help="Synthetic pages to add to yours.")
]
Epochs = Annotated[int | None, _training_option(min=1, help="Passes over the pages.")]
Seed = Annotated[int, _training_option(min=0, max=2**32 - 1, help="Fixes the split and the training.")]


def _print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False)
    if not text.isprintable():  # Such characters could drive a terminal.
        text = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
    print(text)


def _extract_study(location: str, model: "LineModel") -> None:
    from topiccrawl.scholar.table import fill_scholars
    from topiccrawl.storage import open_stored

    with open_stored(location) as study:
        scholars = fill_scholars(study, model)
    for scholar in scholars:
        _print_json(scholar)
    say(f"Found {counted(len(scholars), 'scholar')}. Next: topiccrawl export {quoted(study.name)} scholars")


@app.command()
def extract(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="FILES...", help="HTML, text, PDF or Word files, folders, or a study."),
    ],
    model: StoredModel = None,
) -> None:
    """Print each file's labelled lines and profile as JSON, or fill a study's scholars table."""
    from topiccrawl.console import tracked
    from topiccrawl.cores import Cores
    from topiccrawl.scholar.inputs import extract_file, page_files
    from topiccrawl.scholar.labelling.model import open_model
    from topiccrawl.storage import is_study

    line_model = open_model(model)
    studies = [source for source in sources if is_study(source)]
    if address := next((source for source in sources if "://" in source and source not in studies), None):
        raise UserError(
            f"{address} is not a file. To fetch it: topiccrawl crawl scholar -a seeds={quoted(address)}"
        )
    files = [file for source in sources if source not in studies for file in page_files(Path(source))]
    read = named = 0
    with Cores(extract_file.__module__) as cores:
        # The other cores open the shipped model themselves. Any other one may need all the memory, or a GPU.
        results = (
            (extract_file(file, line_model) for file in files)
            if model
            else cores.map(extract_file, zip(files), len(files))
        )
        for _, result in zip(tracked(files, "Read", "files"), results, strict=True):
            if not isinstance(result, UserError):
                _print_json(result)
                read, named = read + 1, named + bool(result["profile"]["name"])
            elif len(files) == 1:
                raise result
            else:
                say(f"Left out: {result}")
    for study in studies:
        _extract_study(study, line_model)
    if files:
        say(f"Read {counted(read, 'page')}, and found the owner's name on {named:,}.")
    if read < len(files):
        raise UserError(f"{counted(len(files) - read, 'file')} could not be read")


@app.command()
def correct(
    study: StudyArgument,
    person: Annotated[str, typer.Argument(help="A name or url of the scholars table.")],
    entry: Annotated[
        int | None, typer.Argument(help="The entry's number. Without it, --set adds one.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="FIELD=VALUE",
            help="degree, field, position, institution, start, end or current.",
        ),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the entry out.")] = False,
    note: NoteOption = "",
    coder: CoderOption = None,
) -> None:
    """List a person's degrees and posts, or correct, add or remove one. The tables and moves follow."""
    from topiccrawl.scholar import corrections
    from topiccrawl.scholar.exports import described
    from topiccrawl.scholar.table import scholar_called
    from topiccrawl.storage import open_stored

    if not all("=" in value for value in values or ()):
        raise UserError("--set takes the form FIELD=VALUE")
    if (remove and (values or entry is None)) or (entry is not None and not (values or remove)):
        raise UserError(
            "give an entry's number with either --set or --remove, or --set alone to add an entry"
        )
    with open_stored(study, coder=coder) as opened:
        scholar = scholar_called(opened, person)
        if values or remove:
            fields = dict(value.split("=", 1) for value in values or ())
            say(corrections.correct(opened, scholar, entry, fields, note).lines[0])
        entries = corrections.entries_to_correct(opened, scholar).values()
    for number, each in enumerate(entries, 1):
        print(printable(f"{number}. {described(each) if each else '(removed)'}"))
    if not any(entries):
        say("There is no degree or post. Add one with --set degree=PhD --set institution=NAME")


def _trainer(neural: bool, encoder: str | None, fine_tune: bool | None, *rest: Any) -> "Trainer":
    from topiccrawl.scholar.labelling.training import Trainer

    if fine_tune is not None and not (neural or encoder):
        raise UserError("--fine-tune and --frozen are for the neural model: add --neural")
    return Trainer(encoder or (PUBLISHED_ENCODER if neural else None), fine_tune, *rest)


def _widths(written: str) -> list[int]:
    allowed = {str(width): width for width in range(1, WIDEST + 1, 2)}
    widths = written.replace(",", " ").split()
    if not widths or not allowed.keys() >= set(widths):
        raise UserError(f"a window's width is an odd number from 1 to {WIDEST}, not '{written}'")
    return [allowed[width] for width in dict.fromkeys(widths)]


@app.command()
def train(
    model: Annotated[Path, typer.Option("--model", "-m", help="The model file to write.")],
    pages: Annotated[list[Path] | None, typer.Argument(help=f"{_PAGES_HELP} None: synthetic ones.")] = None,
    width: Annotated[int, typer.Option(help="The lines that the window spans.")] = PUBLISHED_WIDTH,
    report: Annotated[
        bool, typer.Option(help="First test on a fifth of your pages, also at width 1.")
    ] = True,
    neural: Neural = False,
    encoder: EncoderName = None,
    fine_tune: FineTune = None,
    synthetic: Synthetic = None,
    epochs: Epochs = None,
    seed: Seed = 0,
) -> None:
    """Train a model to label lines. With no pages and no options, this makes the shipped model."""
    from topiccrawl.models.file import check_destination
    from topiccrawl.scholar.labelling.evaluation import score_table, split_by_page
    from topiccrawl.scholar.labelling.labelled import read_labelled

    trainer = _trainer(neural, encoder, fine_tune, synthetic, epochs, seed)
    widths = sorted({1, *_widths(str(width))})
    check_destination(model)
    own = read_labelled(pages or [])
    if not own and (synthetic == 0 or (trainer.encoder and not synthetic)):
        raise UserError("there is nothing to train on: name labelled pages, or give --synthetic 300")
    if report and len({tuple(page.lines) for page in own}) >= FOLDS:
        print(score_table(trainer.compare_widths(split_by_page(own, FOLDS, seed)[:1], widths)), flush=True)
    elif report and own:
        say(f"A test on held-out pages needs at least {FOLDS} different ones, so none is made.")
    trainer.train(own, width).save(model)
    say(f"Saved. Next: topiccrawl scholar extract FILES --model {quoted(model)}")


@app.command()
def evaluate(
    pages: Annotated[list[Path], typer.Argument(help=_PAGES_HELP)],
    model: StoredModel = None,
    folds: Annotated[
        int | None, _training_option(min=2, help="Cross-validate.", show_default=str(FOLDS))
    ] = None,
    widths: Annotated[str | None, _training_option(help="Windows to compare.", show_default="1,7")] = None,
    neural: Neural = False,
    encoder: EncoderName = None,
    fine_tune: FineTune = None,
    synthetic: Synthetic = None,
    epochs: Epochs = None,
    seed: Seed = 0,
) -> None:
    """Print F1 by label: of a stored model, or with any training option, by cross-validation at each width."""
    from topiccrawl.scholar.labelling.evaluation import score, score_table, split_by_page
    from topiccrawl.scholar.labelling.labelled import read_labelled
    from topiccrawl.scholar.labelling.model import open_model

    trains = neural or any(
        given is not None for given in (folds, widths, encoder, fine_tune, synthetic, epochs)
    )
    if trains and model:
        raise UserError("--model tests a stored model, and the training options make new ones: give only one")
    own = read_labelled(pages)
    if trains:
        compared = _widths(f"1,{PUBLISHED_WIDTH}" if widths is None else widths)
        trainer = _trainer(neural, encoder, fine_tune, synthetic, epochs, seed)
        print(score_table(trainer.compare_widths(split_by_page(own, folds or FOLDS, seed), compared)))
    else:
        print(score_table({"F1": score(open_model(model), own)}))
        say(
            f"Tested on {counted(len(own), 'page')}. To train on them and compare windows, add --folds {FOLDS}."
        )
