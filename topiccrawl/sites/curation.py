"""The acts by which the user decides about sites. Each is one entry of the log, and shows in the study at once."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from topiccrawl.errors import UserError
from topiccrawl.sites.decisions import MERGES, VERDICTS, Decision, merges_of
from topiccrawl.sites.effects import taking_effect
from topiccrawl.sites.naming import Choice, KnownSites, named_sites
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.log import Done, collection_of
from topiccrawl.storage.records import timestamp
from topiccrawl.text.wording import counted, some_of


def decide(study: StoredStudy, choices: list[Choice], include: bool) -> Done:
    """Include or exclude the sites, all or none."""
    known = KnownSites(study, choices)
    chosen = {(site := known.site(choice)).site: (site, choice.note) for choice in choices}
    notes = {name: note for name, (_, note) in chosen.items()}
    shared_note = choices[0].note if len(set(notes.values())) == 1 else ""
    values = {collection_of(VERDICTS): verdict_values(study, notes, include)}
    act, verb = ("include", "Included") if include else ("exclude", "Excluded")
    earlier = study.decisions(VERDICTS).among(list(chosen)).items()
    disputed = [name for name, one in earlier if one["include"] != include and one["coder"] != study.coder]
    with taking_effect(study, chosen, [site for site, _ in chosen.values()]):
        done = study.log.record(act, f"{verb} {some_of(chosen)}", values, shared_note)
    if disputed:
        done.lines.append(
            f"Another coder had decided otherwise on {some_of(disputed)}. The history keeps both."
        )
    new = [name for name in chosen if name not in known.sites and not next(study.links(target=name), None)]
    if new:
        done.lines.append(f"New to the study, so check the spelling of {some_of(new)}.")
    return done


def verdict_values(study: StoredStudy, notes: Mapping[str, str], include: bool) -> dict[str, dict]:
    """Each site's verdict as it is stored. One that is only repeated keeps its date."""
    earlier, values = study.decisions(VERDICTS).among(list(notes)), {}
    for name, note in notes.items():
        new = asdict(Decision(include, note, timestamp()[:10], study.coder))
        old = earlier.get(name, {})
        values[name] = old if old | {"date": new["date"]} == new else new
    return values


def withdraw(study: StoredStudy, choices: list[Choice]) -> Done:
    """Leave the sites to the rules again. Those that have no verdict of the user's are passed over."""
    known = KnownSites(study, choices)
    meant = [(known.site(one).site, *one.names) for one in choices]
    verdicts = study.decisions(VERDICTS).among([name for names in meant for name in names])
    found = (next(filter(verdicts.__contains__, names), None) for names in meant)
    if not (decided := dict.fromkeys(filter(None, found))):
        raise UserError(f"there is nothing to undo for {some_of({names[0]: None for names in meant})}")
    with taking_effect(study, decided):
        what = f"Left to the rules again: {some_of(decided)}"
        done = study.log.record("withdraw", what, {collection_of(VERDICTS): decided})
    if others := len({names[0] for names in meant}) - len(decided):
        done.lines.append(f"You had not decided on the other {counted(others, 'site')}.")
    return done


def merge(study: StoredStudy, groups: Sequence[Sequence[str]], note: str = "") -> Done:
    """Make each group of sites one, under the name of its first. One wrong name refuses them all."""
    known = named_sites(study, [name for group in groups for name in group])
    into: dict[str, str] = {}
    for group in groups:
        target, *others = dict.fromkeys(_whole(known[name].site, into) for name in group)
        into |= dict.fromkeys(others, target)
    if not into:
        return _merged_already(study, groups[0], known[groups[0][0]].site)
    sites = {site.site: site for site in known.values()}
    targets = list(dict.fromkeys(into.values()))
    whole = targets[0] if len(targets) == 1 else counted(len(targets), "site")
    what = f"Merged {some_of(into, how=f'into {whole}')}"
    with taking_effect(study, sites, sites.values()):
        done = study.log.record("merge", what, {collection_of(MERGES): into}, note)
    done.lines.extend(_lost_members(study, sites, into))
    return done


def _whole(name: str, into: Mapping[str, str]) -> str:
    while name in into:
        name = into[name]
    return name


def _merged_already(study: StoredStudy, group: Sequence[str], site: str) -> Done:
    if not (entries := study.log.entries_behind(collection_of(MERGES), merges_of(study).keys() & group)):
        raise UserError(f"there is nothing to merge: these are all the site {site}")
    return Done(max(entries.values()), [f"These are one site already: {site}."])


def _lost_members(study: StoredStudy, sites: Mapping[str, Site], into: Mapping[str, str]) -> list[str]:
    wholes = sorted({_whole(name, into) for name in into if sites[name].is_member})
    return [
        f"A merge is no verdict: {site.site} is out, and so are the members that are now part of it. "
        "Include it to keep them."
        for site in study.get_sites(wholes).values()
        if not site.is_member
    ]


def unmerge(study: StoredStudy, choices: list[Choice], note: str = "") -> Done:
    """Make merged sites their own again. A site that others were merged into parts from them all."""
    names = {name for choice in choices for name in choice.names}
    merges = merges_of(study)
    parts = [name for name in merges if name in names] or [name for name in merges if merges[name] in names]
    if not parts:
        raise UserError(f"there is no merge to undo for {some_of([choice.seed.site for choice in choices])}")
    with taking_effect(study, parts):
        values = {collection_of(MERGES): dict.fromkeys(parts)}
        return study.log.record("separate", f"No longer merged: {some_of(parts)}", values, note)
