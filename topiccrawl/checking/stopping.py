"""When to stop reviewing: about how many mistakes are left among the sites that the user has not decided on."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from topiccrawl.storage import Site
from topiccrawl.text.wording import counted


class MistakesLeft(NamedTuple):
    """Expected numbers, from the judge alone. Only a check measures them."""

    #: Of the `rejected` candidates that were read, this many are peers.
    peers: float
    rejected: int
    #: Of the `members` that the judge admitted, this many are wrong.
    wrong: float
    members: int
    #: The candidates that were not read, and so are not counted.
    unread: int

    def describe(self) -> str:
        unread = f" That leaves out {counted(self.unread, 'unread candidate')}." if self.unread else ""
        return (
            f"Likely still to be found: about {counted(round(self.peers), 'peer')} among the "
            f"{counted(self.rejected, 'rejected candidate')}, and about {round(self.wrong):,} wrong among the "
            f"{counted(self.members, 'admitted site')}.{unread}"
        )


def mistakes_left(
    undecided: Sequence[Site],
    probability: Mapping[str, float],
    nearest: Mapping[str, Sequence[Site]],
    unread: int = 0,
) -> MistakesLeft:
    """A site's chance is the mean of its probability and the share of members among the sites `nearest` to it.

    The probabilities alone miss the peers on a side of the topic that the seeds do not show. Those are like some
    members, though unlike the members' mean.
    """

    def chance(site: Site) -> float:
        own, others = probability[site.site], nearest.get(site.site)
        return (own + fmean(other.is_member for other in others)) / 2 if others else own

    peers = [chance(site) for site in undecided if not site.is_member]
    wrong = [1 - chance(site) for site in undecided if site.is_member]
    return MistakesLeft(sum(peers), len(peers), sum(wrong), len(wrong), unread)
