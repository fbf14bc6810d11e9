"""A check's frozen sample, and the answers on it. All are entries of the log, and no judge reads them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import StrEnum
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from topiccrawl.checking.strata import Stratum, drawn_from, population_of
from topiccrawl.errors import UserError
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import Done, collection_of
from topiccrawl.storage.records import timestamp
from topiccrawl.text.wording import counted, some_of

#: The kind of decision. Its keys are `sample NUMBER`, `answer SAMPLE SITE CODER` and `ruling SAMPLE SITE`, with tabs.
CHECKS = "checks"
DEFAULT_SIZE = 100
MAX_SIZE = 10_000
#: Two coders who give the same answers on this many sites may be one sheet that was read twice.
_MANY_EQUAL = 10


class Belongs(StrEnum):
    YES = "yes"
    NO = "no"
    UNSURE = "?"


class CheckSample(msgspec.Struct):
    #: The study's samples count from 1. The one of format 2 has 0, and no date.
    number: int
    #: A digest of its number and its population, which seeds the draw.
    key: str
    date: str
    sizes: dict[Stratum, int]
    #: The members other than the seeds, when it was drawn.
    members: list[str]
    #: The drawn sites, shuffled, each with its stratum and its address.
    sites: list[tuple[str, Stratum, str]]

    @property
    def urls(self) -> dict[str, str]:
        return {name: url for name, _, url in self.sites}


class Coding(NamedTuple):
    """A sample with all that has been said on it."""

    sample: CheckSample
    #: For each site, each coder's answer.
    answers: dict[str, dict[str, Belongs]]
    rulings: dict[str, Belongs]
    #: How many samples the study had before it.
    earlier: int

    @property
    def coders(self) -> Counter[str]:
        """How many sites each coder has answered."""
        return Counter(coder for given in self.answers.values() for coder in given)

    def spelling(self, coder: str) -> str:
        """The coder's name as it was first written, so that Ann and ann do not count as two people."""
        return next((name for name in self.coders if name.casefold() == coder.casefold()), coder)

    def open_for(self, coder: str) -> list[str]:
        """The drawn sites that the coder has yet to answer."""
        coder = self.spelling(coder)
        return [name for name in self.sample.urls if coder not in self.answers.get(name, ())]

    def outcome(self, site: str) -> Belongs | None:
        """What counts for a site: the ruling, or else what its coders agree on."""
        return self.rulings.get(site) or self.consensus(site)

    def consensus(self, site: str) -> Belongs | None:
        """What the site's coders agree on. A conflict counts as unsure."""
        if site not in self.answers:
            return None
        sure = set(self.answers[site].values()) - {Belongs.UNSURE}
        return sure.pop() if len(sure) == 1 else Belongs.UNSURE


def coding_of(study: StoredStudy) -> Coding | None:
    """The study's latest sample, if it has any."""
    rows = [(key.split("\t"), value) for key, value in study.decisions(CHECKS).items()]
    if not (samples := [value for key, value in rows if key[0] == "sample"]):
        return None
    sample = msgspec.convert(max(samples, key=lambda one: one["number"]), CheckSample)
    answers: dict[str, dict[str, Belongs]] = defaultdict(dict)
    rulings, drawn = {}, sample.urls
    for key, value in rows:
        if key[:2] == ["answer", sample.key] and key[2] in drawn:
            answers[key[2]][key[3]] = Belongs(value)
        elif key[:2] == ["ruling", sample.key] and key[2] in drawn:
            rulings[key[2]] = Belongs(value)
    return Coding(sample, dict(answers), rulings, len(samples) - 1)


def existing_coding(study: StoredStudy) -> Coding:
    if not (coding := coding_of(study)):
        raise UserError(
            f"no sample has been drawn yet. Draw one: topiccrawl check STUDY --draw {DEFAULT_SIZE} > sheet.csv"
        )
    return coding


def members_changed(study: StoredStudy, sample: CheckSample) -> tuple[int, int]:
    """How many sites have joined the members since the sample was drawn, and how many have left."""
    now, then = study.members(), set(sample.members)
    joined = sum(site.status != "seed" and site.site not in then for site in now)
    return joined, len(then - {site.site for site in now})


def draw(study: StoredStudy, size: int = DEFAULT_SIZE) -> Done:
    """Freeze a sample of `size` sites. While the members are the same, the study's sample stays, or grows."""
    sites = {site.site: site for site in study.sites()}
    population = population_of(sites.values())
    members = sorted(name for stratum in population if stratum.is_members for name in population[stratum])
    if not members:
        raise UserError(
            "there is no member to check: the seeds are your own choice, and no other site has joined"
        )
    if not len(population) <= size <= MAX_SIZE:
        raise UserError(f"a sample of this study has {len(population)} to {MAX_SIZE:,} sites, not {size:,}")
    size = min(size, sum(map(len, population.values())))
    names = {stratum: sorted(some) for stratum, some in population.items()}

    def key_of(number: int) -> str:
        return blake2b(msgspec.json.encode([number, names]), digest_size=8).hexdigest()

    old = coding_of(study)
    number, what = 1, f"Drew a sample of {counted(size, 'site')} to check"
    if old:
        had = len(old.sample.sites)
        is_kept = size == had or (size < had and bool(old.answers))  # No answer is ever dropped.
        if is_kept and old.sample.number and members == old.sample.members:
            return Done(0, [f"The members are the same, so the sample of {counted(had, 'site')} stays."])
        number = old.sample.number
        if old.sample.key == key_of(number):
            what = f"Changed the sample to check from {had:,} to {counted(size, 'site')}"
        else:
            number += 1
            what = f"Drew a new sample of {counted(size, 'site')} to check, in the place of the earlier one"
    drawn = drawn_from(population, size, key_of(number))
    sample = CheckSample(
        number,
        key_of(number),
        timestamp()[:10],
        {stratum: len(some) for stratum, some in population.items()},
        members,
        [(name, stratum, sites[name].url or f"http://{name}/") for name, stratum in drawn.items()],
    )
    return study.log.record("draw", what, {collection_of(CHECKS): {f"sample\t{number}": sample}})


def give_answers(study: StoredStudy, answers: Mapping[str, Belongs], note: str = "") -> Done:
    """Keep the answers as those of the study's coder. The entry does not tell them, as other coders can read it."""
    coding = _coding_with(study, answers)
    coder = coding.spelling(study.coder)
    changed = [
        name for name, given in answers.items() if coding.answers.get(name, {}).get(coder, given) != given
    ]
    if changed and not coder:
        raise UserError(
            f"other answers were given without a coder's name on {some_of(changed)}. Name the coder, "
            "so that both are kept, or undo the earlier answers. The option is --coder NAME"
        )
    values = {f"answer\t{coding.sample.key}\t{name}\t{coder}": given for name, given in answers.items()}
    done = study.log.record("check", f"Checked {some_of(answers)}", {collection_of(CHECKS): values}, note)
    if changed:
        done.lines.append(f"This changes {coder}'s own earlier answer on {some_of(changed)}.")
        done.lines.append("If the sheet is another coder's, `undo` takes it back.")
    elif len(answers) >= _MANY_EQUAL and any(
        all(coding.answers.get(name, {}).get(other) == given for name, given in answers.items())
        for other in coding.coders.keys() - {coder}
    ):
        done.lines.append(
            "Every answer equals that of an earlier coder. If this is the same sheet under another name, `undo` "
            "it, or it counts as perfect agreement."
        )
    return done


def give_rulings(study: StoredStudy, rulings: Mapping[str, Belongs], note: str = "") -> Done:
    """Settle the sites that coders differ on or cannot judge. Their own answers stay, and so does their agreement."""
    coding = _coding_with(study, rulings)
    if unanswered := [name for name in rulings if name not in coding.answers]:
        raise UserError(f"a ruling settles the coders' answers, and there is none on {some_of(unanswered)}")
    if agreed := [name for name in rulings if coding.consensus(name) is not Belongs.UNSURE]:
        raise UserError(
            f"a ruling settles a conflict, and there is none on {some_of(agreed)}. Rule on the sheet of the "
            "conflicts, and not on a coder's sheet"
        )
    values = {f"ruling\t{coding.sample.key}\t{name}": given for name, given in rulings.items()}
    return study.log.record("rule", f"Ruled on {some_of(rulings)}", {collection_of(CHECKS): values}, note)


def _coding_with(study: StoredStudy, sites: Mapping[str, Belongs]) -> Coding:
    coding = existing_coding(study)
    if outside := sorted(sites.keys() - coding.sample.urls):
        cause = " The answers may be on an earlier sample: undoing the later draw brings that one back."
        raise UserError(f"the sample does not hold {some_of(outside)}.{cause * bool(coding.earlier)}")
    return coding
