"""How far coders agree, on a check's sample or on a tag field."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from topiccrawl.checking.sample import Belongs, Coding
from topiccrawl.sites.tags import coded_tags
from topiccrawl.study import Study
from topiccrawl.text.wording import counted

#: For each site, each coder's value.
Codes = Mapping[str, Mapping[str, str]]


class Agreement(NamedTuple):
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

    def describe(self, subject: str = "") -> str:
        """`subject` says what was coded, such as " on the field sector"."""
        alpha = "is undefined, as all gave one value" if self.alpha is None else f"{self.alpha:.2f}"
        text = (
            f"{counted(len(self.coders), 'coder')} agreed{subject} for {self.agreed:,} of the "
            f"{counted(self.shared, 'site')} that more than one of them judged "
            f"({self.agreed / self.shared:.0%}; Krippendorff's alpha {alpha})."
        )
        if differing := self.shared - self.agreed:
            text += f" Rulings settled {self.ruled or 'none'} of the {counted(differing, 'conflict')}."
        return text


def coder_label(coder: str) -> str:
    return coder or "unnamed"


def agreement_of(codes: Codes, ruled: Collection[str] = ()) -> Agreement | None:
    """None unless some site has values from two coders."""
    if not (shared := {site: values for site, values in codes.items() if len(values) > 1}):
        return None
    triples = [(coder, site, value) for site, values in shared.items() for coder, value in values.items()]
    differing = {site: values for site, values in shared.items() if len(set(values.values())) > 1}
    alpha = None
    if len({value for *_, value in triples}) > 1:
        from nltk.metrics.agreement import AnnotationTask  # It takes a second to load.

        alpha = float(AnnotationTask(triples).alpha())
    return Agreement(
        sorted({coder for coder, *_ in triples}),
        len(shared),
        len(shared) - len(differing),
        alpha,
        {site: values for site, values in differing.items() if site not in ruled},
    )


def sample_agreement(coding: Coding) -> Agreement | None:
    """A coder who cannot tell has given no value."""
    codes = {
        site: {
            coder: given.value for coder, given in coding.answers[site].items() if given is not Belongs.UNSURE
        }
        for site in coding.sample.urls
        if site in coding.answers
    }
    return agreement_of(codes, coding.rulings)


def tag_agreements(study: Study) -> dict[str, Agreement]:
    """For each tag field in which two coders have tagged the same site."""
    coded = sorted(coded_tags(study).items())
    return {field: found for field, (codes, ruled) in coded if (found := agreement_of(codes, ruled))}
