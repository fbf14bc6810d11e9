"""Loading what the focused spider's arguments name, so that bad input is refused before anything is fetched."""

from collections.abc import Callable
from dataclasses import dataclass

from scrapy.utils.misc import load_object

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.storage import StoredStudy
from topiccrawl.text.word_lists import read_tokenizer
from topiccrawl.text.wording import counted

from .arguments import FocusedArguments
from .directory import read_category
from .guide import STRATEGIES, Guide
from .memory import Memory
from .scorers import LinkScorer
from .topic import Topic

MOST_DIRECTORY_SEEDS = 100


@dataclass
class Inputs:
    topic: Topic
    #: For a crawl that names no seeds: some of the directory's URLs, or else the examples.
    default_seeds: list[str]
    new_guide: Callable[[Topic], Guide]
    has_own_scorer: bool
    stays_at_seeds: bool
    #: The user's classifier. `model_version` changes whenever its file or labels do.
    page_model: Callable[[str], float] | None = None
    model_version: str = ""

    def new_memory(self, study: StoredStudy, topic: Topic, seeds: list[Seed]) -> Memory:
        guide = self.new_guide(topic)
        return Memory(study, guide, topic, seeds, self.stays_at_seeds, self.page_model, self.model_version)


def load_inputs(arguments: FocusedArguments, own_scorer: str | type | None = None) -> Inputs:
    """`own_scorer` is the setting LINK_SCORER: a class, or the path of one."""
    tokenizer = read_tokenizer(arguments.dictionary, arguments.stop_words)
    topic, listed = Topic(), []
    if arguments.topic is not None:
        if not tokenizer.words(arguments.topic):
            raise UserError(
                f"topic={arguments.topic!r} has no word to look for: stop words and numbers do not count"
            )
        topic.description.append(arguments.topic)
    if arguments.examples is not None:
        topic.add_examples(arguments.examples)
    if arguments.directory is not None and arguments.category is not None:
        say(f"Looking for {arguments.category} in {arguments.directory} ...")
        entries = read_category(user_path(arguments.directory), arguments.category)
        say(f"The topic is described by {counted(len(entries), 'listed site')}.")
        topic.description += [f"{entry.title} {entry.description}" for entry in entries]
        spread = entries[:: -(-len(entries) // MOST_DIRECTORY_SEEDS)]
        listed = [entry.url for entry in spread if parse_seed(entry.url)]

    listed = listed or [seed.url.partition("://")[2] if seed.bare else seed.url for seed in topic.examples]

    scorer = _scorer(arguments, own_scorer)
    vectors = {None: None, "crawl": True, "none": False}.get(arguments.vectors, arguments.vectors)
    if vectors:
        # Where gensim is missing, this import says so before the crawl starts.
        from topiccrawl.text.vectors import load_vectors

        vectors = load_vectors(vectors) if isinstance(vectors, str) else vectors
    inputs = Inputs(
        topic,
        listed,
        lambda topic: Guide(topic.description, scorer, tokenizer, vectors, arguments.min_cosine),
        has_own_scorer=bool(own_scorer),
        stays_at_seeds=arguments.scope == "seeds",
    )
    if arguments.model is not None and arguments.label is not None:
        from topiccrawl.classify.classifier import Classifier

        inputs.page_model = Classifier.load(arguments.model).scorer(arguments.label.split(","))
        inputs.model_version = f"{arguments.label} {user_path(arguments.model).stat().st_mtime_ns}"
    return inputs


def _scorer(arguments: FocusedArguments, own: str | type | None) -> type[LinkScorer]:
    if not own:
        return type(arguments.strategy, (STRATEGIES[arguments.strategy],), arguments.tgraph_options)
    if "strategy" in arguments.model_fields_set:
        raise UserError("give either strategy or the setting LINK_SCORER, not both")
    try:
        scorer = load_object(own)
    except (ImportError, NameError, ValueError, TypeError) as error:
        raise UserError(f"LINK_SCORER={own}: {error}") from error
    if not (isinstance(scorer, type) and issubclass(scorer, LinkScorer)):
        raise UserError(f"LINK_SCORER={own} is not a subclass of topiccrawl.focus.scorers.LinkScorer")
    return scorer
