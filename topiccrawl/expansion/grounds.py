"""The grounds of a verdict in a few plain lines: the nearest examples, the telling words, and the links."""

import numpy as np

from topiccrawl.expansion.judging import Judging
from topiccrawl.judge.sites import SiteJudge
from topiccrawl.rules.dossier import Dossier, Mention
from topiccrawl.text.wording import counted

_WORDS_SHOWN, _SITES_SHOWN = 6, 3
_EXAMPLES_COMPARED = 200
#: Below this, a likeness or a word's mean weight in the group is as good as none.
_TRACE = 0.005
_PLACES = {
    "content": "in the content",
    "menu": "in a menu",
    "footer": "in a footer",
    "comment": "in a comment",
}


class Grounds:
    def __init__(self, judging: Judging) -> None:
        self._judging = judging
        if judge := judging.judge:
            count = min((judge.examples > 0).sum(), _EXAMPLES_COMPARED)
            self._examples = np.argsort(-judge.examples, kind="stable")[:count]
            self._to_examples = judge.vectors.likeness(np.arange(len(judging.names)), self._examples)
            self._group = judge.group * (judge.group >= 0.5)
            self._group_words = self._group @ judge.vectors.words
            self._group_users = (self._group > 0) @ judge.vectors.words.sign()

    def lines(self, dossier: Dossier) -> list[str]:
        found = {}
        if (judge := self._judging.judge) and (row := self._judging.rows.get(dossier.site)) is not None:
            shared, own = self._telling_words(judge, row)
            found = {
                "nearest examples": self._nearest(row),
                "words in common": shared,
                "words of its own": own,
            }
        lines = [f"{label}: {', '.join(values)}" for label, values in found.items() if values]
        ranked = dossier.by_vote()
        lines += map(_link_line, ranked[:_SITES_SHOWN])
        if len(ranked) > _SITES_SHOWN:
            lines.append(f"linked from {counted(len(ranked) - _SITES_SHOWN, 'more member')}")
        return lines

    def _nearest(self, row: int) -> list[str]:
        likeness, names = self._to_examples[row], self._judging.names
        order = [
            at for at in np.argsort(-likeness, kind="stable")[: _SITES_SHOWN + 1] if self._examples[at] != row
        ]
        return [
            f"{names[self._examples[at]]} ({likeness[at]:.2f})"
            for at in order[:_SITES_SHOWN]
            if likeness[at] >= _TRACE
        ]

    def _telling_words(self, judge: SiteJudge, row: int) -> tuple[list[str], list[str]]:
        """Its words that weigh most in its likeness to the group, and its main words that the group hardly has."""
        words, group = judge.vectors.words, self._group
        start, end = words.indptr[row : row + 2]
        columns, own = words.indices[start:end], words.data[start:end]
        of_others = (self._group_words[columns] - group[row] * own) / max(group.sum() - group[row], 1)
        # A word that a single member has is often only the anchor of its link to this site.
        users = self._group_users[columns] - (group[row] > 0)
        is_shared = (of_others > _TRACE) & (users >= min(2, (group > 0).sum() - 1))
        shared, other = (np.argsort(-value, kind="stable") for value in (own * of_others, own))
        return (
            [judge.vectors.vocabulary[columns[at]] for at in shared[is_shared[shared]][:_WORDS_SHOWN]],
            [judge.vectors.vocabulary[columns[at]] for at in other[~is_shared[other]][:_WORDS_SHOWN]],
        )


def _link_line(mention: Mention) -> str:
    anchor = f' as "{mention.anchor[:60]}"' if mention.anchor else ""
    among = f"among {counted(mention.listed, 'site')}" if mention.listed > 1 else ""
    vote = f"vote {mention.vote:.1f}" if mention.vote else "no vote"
    details = [f"on {counted(mention.pages, 'page')}", _PLACES.get(mention.place), among, vote]
    return f"linked from {mention.member}{anchor}: {', '.join(filter(None, details))}"
