"""The decisions of format 2 as the first entries of the log. Those that look like one act become one entry."""

from collections import defaultdict
from hashlib import blake2b
from itertools import takewhile
from typing import Any, NamedTuple

from topiccrawl.storage.crawls import TOPIC
from topiccrawl.storage.log import collection_of
from topiccrawl.storage.stored_study import StoredStudy
from topiccrawl.text.wording import listed, some_of


class _Act(NamedTuple):
    #: Format 2 kept no time for tags, names and checks.
    date: str
    kind: str
    act: str
    #: The entry's words: its verb, and what stands between the count of its subjects and their names.
    verb: str
    how: str = ""
    note: str = ""


def start_log(study: StoredStudy) -> list[str]:
    old = {
        kind: dict(study.decisions(kind).items()) for kind in ("sites", "pages", "tags", "names", "checks")
    }
    acts: dict[_Act, dict[str, Any]] = defaultdict(dict)
    study.decisions("earlier-rows").put({name: one["was"] for name, one in old["sites"].items()})
    by_merge = _included_by_merge(old["sites"])
    for name, one in old["sites"].items():
        if into := one.get("into"):
            acts[_Act(one["date"], "merges", "merge", "Merged", f"into {into}", one["note"])][name] = into
        elif name not in by_merge:
            word, verb = ("include", "Included") if one["include"] else ("exclude", "Excluded")
            verdict = {"include": one["include"], "note": one["note"], "date": one["date"], "coder": ""}
            acts[_Act(one["date"], "sites", word, verb, "", one["note"])][name] = verdict
    for subject, one in old["pages"].items():
        word, words = ("include page", "relevant") if one["relevant"] else ("exclude page", "not relevant")
        how = f"as {words} to {one['crawl'].removeprefix(TOPIC)}"
        acts[_Act(one["date"], "pages", word, "Marked", how, one["note"])][subject] = one
    for key, value in old["tags"].items():
        acts[_Act("", "tags", "tag", "Tagged", "with " + key.partition("\t")[2])][key] = value
    for name, sites in old["names"].items():
        acts[_Act("", "names", "name", f"Named a community “{name}”")][name] = sites

    for kind in filter(old.get, old):
        study.decisions(kind).clear()
    for act in sorted(acts, key=lambda act: (not act.date, act)):
        subjects = [
            value["key"] if act.kind == "pages" else key.partition("\t")[0]
            for key, value in acts[act].items()
        ]
        noun = "page" if act.kind == "pages" else "site"
        what = act.verb if act.kind == "names" else f"{act.verb} {some_of(subjects, noun, act.how)}"
        study.log.record(act.act, what, {collection_of(act.kind): acts[act]}, act.note[:2000], time=act.date)
    if old["checks"]:
        _freeze_check(study, old["checks"])
    if not by_merge:
        return []
    return [f"A merge no longer includes a site, so the next crawl judges {listed(by_merge)} by the rules."]


def _freeze_check(study: StoredStudy, given: dict[str, str]) -> None:
    """Format 2 drew the members in the order of their names' hashes, up to the first without an answer.

    A site that was excluded after its answer still counted. `checking.sample` reads what this writes.
    """
    urls = {
        site.site: site.url or f"http://{site.site}/"
        for site in study.sites()
        if site.status == "included" or (site.decided and site.site in given)
    }
    order = sorted(urls, key=lambda name: blake2b(name.encode(errors="replace"), digest_size=8).digest())
    words = {"right": "yes", "wrong": "no", "unsure": "?"}
    values: dict[str, Any] = {f"answer\t0\t{site}\t": words[answer] for site, answer in given.items()}
    if drawn := [(name, "members", urls[name]) for name in takewhile(given.__contains__, order)]:
        population = {"sizes": {"members": len(urls)}, "members": sorted(urls)}
        values["sample\t0"] = {"number": 0, "key": "0", "date": "", "sites": drawn, **population}
    study.log.record("check", f"Checked {some_of(given)}", {collection_of("checks"): values}, time="")


def _included_by_merge(decisions: dict[str, Any]) -> list[str]:
    """A merge wrote an include with its own date and note for the site that kept its name.

    Where the rules had rejected that site, the include is what keeps it in, so it stays.
    """
    merges = {(one["into"], one["date"], one["note"]) for one in decisions.values() if one.get("into")}
    return [
        name
        for name, one in decisions.items()
        if one["include"]
        and (name, one["date"], one["note"]) in merges
        and one["was"]["status"] != "rejected"
    ]
