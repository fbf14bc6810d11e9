"""`topiccrawl classify`."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from topiccrawl.classify.options import CommunityOptions, Features, TrainingOptions
from topiccrawl.console import printable, say
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted
from topiccrawl.text.wording import counted

if TYPE_CHECKING:
    from topiccrawl.classify.predictions import StoredClassifier
    from topiccrawl.files.tables import Table

app = typer.Typer(help="Train a text classifier, and sort texts or a study's pages.", no_args_is_help=True)

_WORDS, _COMMUNITY = "Word features", "Word communities"
_ADDED_COLUMNS = ["predicted", "probability"]

Labelled = Annotated[
    Path,
    typer.Argument(metavar="TABLE", help="A label,text table, or a folder with a subfolder for each class."),
]
Model = Annotated[Path, typer.Option("--model", "-m", help="The model file.")]
TextColumn = Annotated[str | None, typer.Option(help="The column of texts.", show_default="text")]
LabelColumn = Annotated[str | None, typer.Option(help="The column of labels.", show_default="label")]


def _community_option(text: str, **limits: float) -> typer.models.OptionInfo:
    return typer.Option(help=text, rich_help_panel=_COMMUNITY, min=limits.get("min"), max=limits.get("max"))


def _print_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    from topiccrawl.files.csv_output import write_csv

    def shown(row: Iterable[object]) -> list[str]:
        return ["" if cell is None else printable(str(cell)) for cell in row]

    write_csv(sys.stdout, shown(header), map(shown, rows))


@app.command()
def train(
    table: Labelled,
    model: Model,
    features: Annotated[
        Features | None,
        typer.Option(
            help="N-grams, all words, or words selected by chi-square or community.", show_default="ngrams"
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(help="Add the vectors of this Hugging Face encoder (needs the neural extra)."),
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    words: Annotated[
        int | None,
        typer.Option(min=1, help="How many words to select.", show_default="1000", rich_help_panel=_WORDS),
    ] = None,
    dictionary: Annotated[
        Path | None, typer.Option(help="Chinese terms to keep whole, one a line.", rich_help_panel=_WORDS)
    ] = None,
    stop_words: Annotated[
        Path | None, typer.Option(help="More words to ignore.", rich_help_panel=_WORDS)
    ] = None,
    seed_words: Annotated[Path | None, _community_option("Rows of a label and its seed words.")] = None,
    seeds_per_class: Annotated[
        int, _community_option("Seeds by chi-square for a class that is given none.", min=1)
    ] = CommunityOptions.seeds_per_class,
    words_per_round: Annotated[
        int, _community_option("Words that join a community in each round.", min=1)
    ] = CommunityOptions.words_per_round,
    border_share: Annotated[
        float, _community_option("A word is in every community with this share of its links.", min=0, max=1)
    ] = CommunityOptions.border_share,
    merge_overlap: Annotated[
        float, _community_option("Communities merge above this Jaccard overlap.", min=0, max=1)
    ] = CommunityOptions.merge_overlap,
    published: Annotated[
        bool,
        typer.Option("--published", help="Score words by plain link counts.", rich_help_panel=_COMMUNITY),
    ] = False,
) -> None:
    """Learn classes from labelled texts."""
    from topiccrawl.classify import inputs, reports
    from topiccrawl.models.file import check_destination
    from topiccrawl.text.word_lists import read_tokenizer

    seeds = inputs.read_seed_words(seed_words) if seed_words else {}
    community = CommunityOptions(
        seeds, seeds_per_class, words_per_round, border_share, merge_overlap, published
    )
    options = TrainingOptions(features, words, community, read_tokenizer(dictionary, stop_words), encoder)
    kind = options.chosen_features()
    check_destination(model)
    texts, labels = inputs.labelled_texts(inputs.read_texts(table, True, text_column, label_column))
    say(f"Training on {len(texts):,} texts, with --features {kind}: {reports.class_sizes(labels)}.")

    from topiccrawl.classify import training

    classifier = training.train(texts, labels, options)
    classifier.save(model)
    reports.describe(classifier)
    say(f"Saved. Next: topiccrawl classify predict TABLE_OR_STUDY --model {quoted(model)}")


@app.command()
def predict(
    source: Annotated[str, typer.Argument(help="A table with a text column, a folder of files, or a study.")],
    model: Model,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Print each text's or page's class as CSV, in order. A study also stores its pages' classes."""
    from topiccrawl.classify import inputs, reports
    from topiccrawl.classify.predictions import StoredClassifier, load
    from topiccrawl.storage import is_study

    classifier = load(stored := StoredClassifier.at(model))
    if is_study(source):
        predicted = _predict_study(stored, source)
    else:
        table = inputs.read_texts(source, False, text_column, label_column)
        predicted = _predict_table(stored, table)
        with suppress(UserError):  # Labels are optional here.
            reports.say_accuracy(reports.labelled_pairs(classifier, table, predicted))
    say(
        f"Classified {counted(len(predicted), 'text')}: {reports.class_sizes(predicted) or 'there are none'}."
    )


def _predict_table(model: "StoredClassifier", table: "Table") -> list[str]:
    from topiccrawl.classify.predictions import classify_texts

    predictions = classify_texts(model, table.column("text"))
    # An earlier run's verdicts give way to these. Files' texts are not repeated: their names say enough.
    from_files = bool(table.rows) and not table.line_numbers
    hidden = _ADDED_COLUMNS * ("predicted" in table.header) + ["text"] * from_files
    kept = [place for place, name in enumerate(table.header) if name not in hidden]
    rows = ([*map(row.__getitem__, kept), *added] for row, added in zip(table.rows, predictions, strict=True))
    _print_csv([*map(table.header.__getitem__, kept), *_ADDED_COLUMNS], rows)
    return [prediction.label for prediction in predictions]


def _predict_study(model: "StoredClassifier", location: str) -> list[str]:
    from topiccrawl.classify.predictions import classify_study
    from topiccrawl.storage import open_stored

    with open_stored(location) as study:
        index = study.site_index()
        rows = [
            (
                page.url,
                index.owner(page.url, page.site) or page.site,
                page.title,
                page.predicted or "",
                page.probability,
            )
            for page in classify_study(model, study)
        ]
    _print_csv(["url", "site", "title", *_ADDED_COLUMNS], rows)
    return [row[3] for row in rows]


@app.command()
def evaluate(
    table: Labelled, model: Model, text_column: TextColumn = None, label_column: LabelColumn = None
) -> None:
    """Print each class's precision, recall and F1 on labelled texts, as CSV."""
    from topiccrawl.classify import inputs, reports
    from topiccrawl.classify.predictions import StoredClassifier, classify_texts, load
    from topiccrawl.models import scores

    classifier = load(stored := StoredClassifier.at(model))
    texts = inputs.read_texts(table, True, text_column, label_column)
    predicted = [label for label, _ in classify_texts(stored, texts.column("text"))]
    pairs = reports.labelled_pairs(classifier, texts, predicted)
    macro_f1, accuracy, classes = scores.evaluate(*zip(*pairs, strict=True))
    say(f"On {counted(len(pairs), 'labelled text')}: macro-F1 {macro_f1:.3f}, accuracy {accuracy:.3f}.")
    rows = ([label, *(round(figure, 4) for figure in figures)] for label, *figures in classes)
    _print_csv(scores.ClassScore._fields, rows)


@app.command("words")
def class_words(model: Model) -> None:
    """Print the words that were selected for each class, best first, as CSV."""
    from topiccrawl.classify.classifier import Classifier

    selected = Classifier.load(model).class_words
    if not selected:
        raise UserError(f"{model} selected no words. Train it with --features community or chi2.")
    _print_csv(["label", "word"], ((label, word) for label in selected for word in selected[label]))
