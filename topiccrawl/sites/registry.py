"""The seeds of each crawl, changes to them, and the guard against mixing two topics in one."""

from dataclasses import asdict
from hashlib import blake2b

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted
from topiccrawl.sites.decisions import merges_of
from topiccrawl.sites.naming import Choice
from topiccrawl.sites.seed import Seed
from topiccrawl.sites.seed_lists import read_seeds
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.log import Done
from topiccrawl.storage.rows import to_json
from topiccrawl.text.wording import counted, listed, some_of
from topiccrawl.urls.addresses import page_key

_SEEDS_SHOWN = 50
NO_SEEDS = "no seeds are given: add -a seeds=example.org,example.edu or -a seeds=FILE"


def stored_seeds(study: StoredStudy) -> list[Seed]:
    """The seeds of the view's crawl, or of the crawl that the whole study shows."""
    return [Seed(**seed) for _, seed in study.own("seeds").items()]


def refuse_other_seeds(study: StoredStudy, seeds: list[Seed]) -> None:
    """Raise `UserError` if the study holds pages and none of its crawls has any of these seeds' sites."""
    views = [study.of(name) for name in study.crawls()]
    known = {seed.site for view in views for seed in stored_seeds(view)}
    # A seed that has moved is known under its new name too.
    known |= {site.site for view in views for site in view.sites(status="seed")}
    index = study.whole.site_index()
    names = {name for seed in seeds for name in (seed.site, index.owner(seed.url, seed.site))}
    if seeds and known and known.isdisjoint(names) and not _gave_nothing(study.whole):
        raise UserError(
            f"the default study {study.name} holds other seeds, such as {min(known)}. Name a study: "
            f"-a study=NEW.sqlite for a new topic, or -a study={quoted(study.name)} to add these seeds to it"
        )


def seeds_to_inherit(study: StoredStudy) -> list[Seed]:
    """For a run that names no seeds: those of its crawl, or else of the members, or else of the latest crawl."""
    for view in (study, study.whole, *map(study.of, reversed(study.crawls()))):
        if seeds := stored_seeds(view):
            return seeds
    raise UserError(NO_SEEDS)


def add_seeds(study: StoredStudy, seeds: list[Seed]) -> None:
    """Add the seeds that a run names to those of its crawl, and note that it runs from them all."""
    known = stored_seeds(study)
    are_others = {seed.site for seed in known}.isdisjoint(seed.site for seed in seeds)
    if seeds:
        # Seeds that never gave anything were most likely mistyped.
        change_seeds(study, seeds, known if are_others and _gave_nothing(study) else [])
    study.own("state").put({"seeds": seeds_mark(study)})


def change_seeds(study: StoredStudy, add: list[Seed], remove: list[Seed], note: str = "") -> Done:
    """Add and remove seeds. A crawl's first seeds are no decision, so only later changes are logged."""
    stored = study.own("seeds")
    old = dict(stored.items())
    new = {_key(seed): None for seed in remove} | {_key(seed): asdict(seed) for seed in add}
    if not any((old | new).values()):
        raise UserError("a crawl needs at least one seed. Add another first, or in the same step")
    if study.own("state").get("seeds") is None:  # An earlier version did not note the seeds of a run.
        study.own("state").put({"seeds": seeds_mark(study)})
    if not old:
        stored.put(new)
        return Done(0, [])
    added = {seed.site: None for seed in add if old.get(_key(seed)) != asdict(seed)}
    removed = {seed.site: None for seed in remove if not new[_key(seed)]}
    acts = [
        f"{verb} {some_of(names, 'seed')}"
        for verb, names in (("added", added), ("removed", removed))
        if names
    ]
    if not acts:
        return Done(0, ["These are seeds already."])
    what = ", and ".join(acts) + ("" if study.crawl == MEMBERS else f" ({study.crawl.replace(':', ' ', 1)})")
    return study.log.record("seeds", what[0].upper() + what[1:], {stored.name: new}, note)


def _key(seed: Seed) -> str:
    return f"{seed.site} {seed.url}"


def seeds_meant(study: StoredStudy, named: list[Seed]) -> list[Seed]:
    """The crawl's seeds that these name: by their page, by their site, or by the name that it has moved to."""
    seeds, merges, found = stored_seeds(study), merges_of(study), []
    for one in named:
        choice = Choice(one)
        row = next((row for name in choice.names if (row := study.get_sites([name]).get(name))), None)
        earlier_names = [name for name in row.aliases if name not in merges] if row else []
        is_inner_page = page_key(one.url) != page_key(one.front)
        meant = (
            [seed for seed in seeds if is_inner_page and page_key(seed.url) == page_key(one.url)]
            or [seed for seed in seeds if seed.site in choice.names]
            or [seed for seed in seeds if seed.site in earlier_names]
        )
        if not meant:
            raise UserError(
                f"{one.site} is no seed. The seeds are {listed({seed.site: 0 for seed in seeds}, 10)}"
            )
        found += meant
    return found


def seeds_mark(study: StoredStudy) -> str:
    """A digest of the crawl's seeds."""
    return blake2b(to_json(stored_seeds(study)).encode(), digest_size=8).hexdigest()


def seeds_have_changed(study: StoredStudy) -> bool:
    """Whether the crawl's sites still come from other seeds than it has now."""
    return study.own("state").get("seeds", mark := seeds_mark(study)) != mark


def _gave_nothing(study: StoredStudy) -> bool:
    visits = study.count_visits("skip")
    return bool(visits) and "" not in visits and not study.is_unfinished()


def usable_seeds(source: str, whole_domains: bool = False) -> list[Seed]:
    """The seeds in `source`, with each bad line reported. None at all is an error."""
    found = read_seeds(source, whole_domains)
    if not found.seeds:
        raise UserError(f"no usable seed: {found.problems[0] if found.problems else f'{source!r} is empty'}")
    if len(found.columns) > 1:
        file = source.strip().removesuffix(f"#{found.columns[0]}")
        other = quoted(f"{file}#{found.columns[1]}")
        say(
            f"The seeds are read from the column {found.columns[0]}. To read another, name it, as in {other}."
        )
    for problem in found.problems[:_SEEDS_SHOWN]:
        say(f"Left out: {problem}")
    if len(found.problems) > _SEEDS_SHOWN:
        say(f"Left out: {len(found.problems) - _SEEDS_SHOWN:,} more.")
    return found.seeds


def exact_seeds(source: str, whole_domains: bool = False) -> list[Seed]:
    """The seeds in `source`. One bad line refuses them all."""
    found = read_seeds(source, whole_domains)
    if found.problems or not found.seeds:
        raise UserError(found.problems[0] if found.problems else f"{source!r} names no site")
    return found.seeds


def print_scopes(seeds: list[Seed]) -> None:
    scopes = list({seed.site: seed.scope() for seed in seeds}.items())
    for site, scope in scopes[:_SEEDS_SHOWN]:
        say(f"Seed {site}: {scope}")
    if len(scopes) > _SEEDS_SHOWN:
        say(f"... and {counted(len(scopes) - _SEEDS_SHOWN, 'more seed')}")
