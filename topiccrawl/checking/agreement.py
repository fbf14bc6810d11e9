"""How far coders agree, on a check's sample, on a tag field, or in their decisions."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from topiccrawl.checking.sample import Belongs, Coding
from topiccrawl.reports.history import history
from topiccrawl.sites.decisions import VERDICTS
from topiccrawl.sites.tags import coded_tags
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import collection_of
from topiccrawl.text.wording import counted

#: For each site, each coder's value.
Codes = Mapping[str, Mapping[str, str]]
#: The entries of these acts put no site in or out, so their changes need not be read.
_OTHER_ACTS = ("undo", "tag", "check", "rule", "draw")


class Agreement(NamedTuple):
    #: What was coded, as the start of a sentence.
    subject: str
    coders: list[str]
    #: How many sites have a value from two coders or more, and on how many of those all gave the same.
    shared: int
    agreed: int
    #: Krippendorff's alpha for nominal values. It is undefined where only one value was ever given.
    alpha: float | None
    #: The sites on which coders differ and that have no ruling yet.
    conflicts: Codes

    @property
    def ruled(self) -> int:
        return self.shared - self.agreed - len(self.conflicts)

    def describe(self) -> str:
        alpha = "is undefined, as all gave one value" if self.alpha is None else f"{self.alpha:.2f}"
        text = (
            f"{self.subject}, {counted(len(self.coders), 'coder')} agreed for {self.agreed:,} of "
            f"{counted(self.shared, 'site')} that more than one of them judged "
            f"({self.agreed / self.shared:.0%}; Krippendorff's alpha {alpha})."
        )
        if self.ruled:
            text += f" A ruling settled {counted(self.ruled, 'conflict')}."
        if self.conflicts:
            text += f" There is no ruling on {counted(len(self.conflicts), 'conflict')}."
        return text

    def conflict_lines(self) -> list[str]:
        return [
            f"  {site}: " + ", ".join(f"{coder_label(coder)} says {value}" for coder, value in values.items())
            for site, values in self.conflicts.items()
        ]


def coder_label(coder: str) -> str:
    return coder or "unnamed"


def agreement_of(
    codes: Codes, ruled: Collection[str] = (), subject: str = "In the sample"
) -> Agreement | None:
    """None unless some site has values from two coders. Values that differ only in case are the same."""
    if not (shared := {site: values for site, values in codes.items() if len(values) > 1}):
        return None
    triples = [(coder, site, value.casefold()) for site in shared for coder, value in shared[site].items()]
    differing = [site for site in shared if len(set(map(str.casefold, shared[site].values()))) > 1]
    alpha = None
    if len({value for *_, value in triples}) > 1:
        from nltk.metrics.agreement import AnnotationTask  # It takes a second to load.

        alpha = float(AnnotationTask(triples).alpha())
    return Agreement(
        subject,
        sorted({coder for coder, *_ in triples}),
        len(shared),
        len(shared) - len(differing),
        alpha,
        {site: shared[site] for site in differing if site not in ruled},
    )


def sample_agreement(coding: Coding) -> Agreement | None:
    """The agreement on a check's sample. A coder who cannot tell has given no value."""
    codes = {
        site: {
            coder: given.value for coder, given in coding.answers[site].items() if given is not Belongs.UNSURE
        }
        for site in coding.sample.urls
        if site in coding.answers
    }
    return agreement_of(codes, coding.rulings)


def tag_agreements(study: StoredStudy) -> dict[str, Agreement]:
    """The agreement for each tag field in which two coders have tagged the same site."""
    coded = sorted(coded_tags(study).items())
    found = {field: agreement_of(codes, ruled, f"On the tag “{field}”") for field, (codes, ruled) in coded}
    return {field: agreement for field, agreement in found.items() if agreement}


def decision_agreement(study: StoredStudy) -> Agreement | None:
    """The agreement in including and excluding. Once coders differ on a site, the next decision is the ruling."""
    entries = [entry for entry, undone_by in history(study) if not undone_by and entry.act not in _OTHER_ACTS]
    if len({entry.coder.casefold() for entry in entries}) < 2:
        return None
    spellings = {entry.coder.casefold(): entry.coder for entry in entries}
    codes: dict[str, dict[str, str]] = defaultdict(dict)
    ruled = set()
    for entry in reversed(entries):
        for change in study.log.changes(entry):
            if change.collection != collection_of(VERDICTS):
                continue
            if not change.new:
                codes[change.key].clear()
                ruled.discard(change.key)
            elif len(set(codes[change.key].values())) > 1:
                ruled.add(change.key)
            else:
                coder = spellings[entry.coder.casefold()]
                codes[change.key][coder] = "in" if change.new["include"] else "out"
    return agreement_of(codes, ruled, "In including and excluding sites, which was not blind")
