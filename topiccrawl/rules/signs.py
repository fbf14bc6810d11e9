"""Which sites are kept under `admit=evidence`: each sign gives points, and a site with enough is a member.

A sign is a function of a site's dossier and of the yardstick, and gives None where it has nothing to say.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from topiccrawl.rules.anchors import Wording, is_front_path
from topiccrawl.rules.dossier import Dossier, Standing
from topiccrawl.rules.kinds import Confidence, Kind
from topiccrawl.rules.likeness import stems
from topiccrawl.rules.yardstick import ENOUGH_TERMS, Yardstick
from topiccrawl.text.wording import counted
from topiccrawl.text.words import words

#: Enough for one seed's link, by name and in its content, to a site of its own kind that does not read unlike it.
MIN_EVIDENCE = 3.5
#: The name of the rule that weighs the signs.
EVIDENCE = "evidence"
#: What a site gains by turning out to be of the seeds' kind, and to read like them.
_MOST_BY_READING = 3.5
_GENERAL_KINDS = {
    Kind.ACCOUNT: "an account on a platform, and the seeds are no accounts",
    Kind.HOMEPAGE_HOST: "a mere host of homepages, whose folders are judged one by one",
    Kind.UNIVERSITY: "the general site of a university, which has no one topic",
}


class Sign(NamedTuple):
    name: str
    points: float
    #: What was seen, in words.
    detail: str


def _named(names: Iterable[str], count: int = 3) -> str:
    names = list(names)
    return ", ".join(names[:count]) + (", ..." if len(names) > count else "")


def _diminishing(amount: float, most: float) -> float:
    """1.5 points for the first unit, and as much again for each doubling."""
    return min(most, 1.5 * math.log2(1 + amount))


def links(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """How many members link to the site, and on how many pages for their size."""
    if not (votes := yardstick.votes(dossier)):
        return None
    pages = sum(dossier.meant_pages.values())
    members = _named(sorted(votes, key=lambda member: -votes[member]))
    detail = f"linked from {counted(pages, 'page')} of {counted(len(votes), 'member')} ({members})"
    return Sign("links", _diminishing(sum(votes.values()), 3), detail)


_PLACES = {
    Standing.CONTENT: (0.5, "in the content"),
    Standing.MENU: (0.5, "in a menu"),
    Standing.NOFOLLOW: (-0.5, "only as nofollow"),
    Standing.FOOTER: (-2.5, "only in footers, where credits stand"),
    Standing.NONE: (0.0, "only in comments, paid links or credits for a design, which are no evidence"),
}
#: The kinds of site that make other sites, and are thanked for it in their footers.
_CREDITED = (Kind.PERSON, Kind.BLOG, Kind.PROJECT, Kind.COMPANY, Kind.SERVICE)


def place(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """Where the best of the links stands, and its `rel`."""
    if not dossier.mentions:
        return None
    standing, guess = max(mention.standing for mention in dossier.mentions), yardstick.kind(dossier)
    if standing == Standing.FOOTER and guess.kind not in _CREDITED and guess.confidence == Confidence.SURE:
        return Sign("place", -0.2, "linked only in footers, as a partner or friend")
    points, where = _PLACES[standing]
    return Sign("place", points, f"linked {where}")


_WORDINGS = {
    Wording.NAME: (1.25, "linked by name"),
    Wording.AS_A_SITE: (1.0, "linked as someone's page"),
    Wording.FRONT_PAGE: (0.5, "its front page is linked"),
    Wording.INNER_PAGE: (0.0, "only inner pages are linked"),
    Wording.DOCUMENT: (-1.5, "only cited for its documents or articles"),
}


def anchor(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """Whether a link names the site, or only cites something that it holds."""
    if not dossier.wordings:
        return None
    # One name is enough. Of many links to inner pages one may look like a name by chance, so the middle one counts.
    wording, mention = dossier.wordings[0]
    if not is_front_path(mention.path):
        wording, mention = dossier.wordings[(len(dossier.wordings) - 1) // 2]
    points, how = _WORDINGS[wording]
    if wording == Wording.DOCUMENT and Kind.NEWS in yardstick.kinds.own:
        points = 0.0  # News media link to each other by citing articles.
    return Sign("anchor", points, f'{how} ("{mention.anchor[:60]}")' if mention.anchor else how)


def link_back(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """Whether the site links to members. In the back steps, this is what brought it up."""
    if not dossier.links_to:
        return None
    amount = sum(yardstick.weight(member) * min(pages, 3) for member, pages in dossier.links_to.items())
    points = _diminishing(amount, 3) / (1 if dossier.is_linker else 2)
    detail = f"it links to {counted(len(dossier.links_to), 'member')} ({_named(sorted(dossier.links_to))})"
    return Sign("link back", points, detail)


def neighbours(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """Whether the site links to the sites that the seeds link to."""
    if not (shared := sorted(yardstick.neighbourhood.intersection(dossier.neighbours) - {dossier.site})):
        return None
    # A site with many links shares a few by chance.
    points = min(1.5, len(shared) / math.sqrt(len(dossier.neighbours)))
    return Sign(
        "neighbours",
        points,
        f"it links to {counted(len(shared), 'site')} that seeds link to ({_named(shared)})",
    )


#: The points for a peer, and for a site of another kind.
_CONFIDENCES = {
    Confidence.SURE: ("", 1.0, -4.0),
    Confidence.LIKELY: ("probably ", 0.5, -1.5),
    Confidence.GUESS: ("perhaps ", -1.3, -1.5),
}


def kind(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """Whether the site is of a kind that the seeds make a peer."""
    guess, seeds = yardstick.kind(dossier), " or ".join(sorted(yardstick.kinds.own))
    if not seeds:
        return None
    if guess.kind == Kind.UNKNOWN:
        return Sign("kind", 0.0 if dossier.portrait else -1.0, "nothing tells what kind of site it is")
    is_peer = guess.kind in yardstick.kinds.peers
    adverb, as_peer, as_other = _CONFIDENCES[min(guess.confidence, Confidence.SURE)]
    points = as_peer if is_peer else as_other
    if yardstick.kinds.is_at_home(dossier.site, guess.kind):
        points = max(points, -0.5)
    if dossier.portrait and guess.confidence < Confidence.SURE:
        points = max(points, 0.0 if is_peer else -0.5)  # A suffix rejects no site that can speak for itself.
    standing = "no peer" if not is_peer else "a peer" if points >= 0 else "too unsure to pass for a peer"
    detail = f"{adverb}{guess.kind}, by {guess.ground}: {standing} of seeds of the kind {seeds}"
    return Sign("kind", points, detail)


def text(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """How like the seeds the site's first pages read. A site that was not read loses nothing."""
    if not dossier.portrait:
        return Sign("text", 0.0, f"not read ({dossier.unread}), so judged on the other signs")
    if (score := yardstick.likeness.score(dossier.site)) is None:
        return Sign("text", 0.0, "there is no text to compare")
    if score >= 0.5:
        shared = ", ".join(yardstick.likeness.shared_terms(dossier.site))
        return Sign("text", min(2.5, 10 * (score - 0.5)), f"it reads like the seeds ({score:.2f}: {shared})")
    if yardstick.is_foreign(dossier):
        return Sign("text", 0.0, f"in another language than the seeds ({dossier.portrait.language})")
    # A little unlike is a neighbouring subject, and costs little. Nothing in common costs 4 points.
    gap = 0.5 - score
    points = -(4 * gap + 8 * gap**2) * min(1, len(dossier.portrait.terms) / ENOUGH_TERMS)
    return Sign("text", points, f"it reads unlike the seeds ({score:.2f})")


def topic(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """Whether the site uses the words of `topic=`."""
    if not (wanted := words(yardstick.topic)):
        return None
    counts = dict.fromkeys(words(" ".join(dossier.anchors(10))), 2)
    counts |= dossier.portrait.terms if dossier.portrait else {}
    often, at_all = stems(term for term, count in counts.items() if count > 1), stems(counts)
    found = [word for word in wanted if stems([word]) <= at_all]
    if not found:
        is_silent = dossier.portrait and not yardstick.is_foreign(dossier)
        return Sign("topic", -3.0, "it has none of the topic's words") if is_silent else None
    share = sum(1 if stems([word]) <= often else 0.5 for word in found) / min(len(wanted), 3)
    return Sign("topic", 3.5 * min(1, share), f"it has the topic's words ({_named(found)})")


def decisions(dossier: Dossier, yardstick: Yardstick) -> Sign | None:
    """What the user made of sites like this one."""
    if not yardstick.decided or dossier.site in yardstick.decided:
        return None
    found = [*_lessons_of_traits(dossier, yardstick), *_lessons_of_text(dossier, yardstick)]
    found = sorted((lesson for lesson in found if abs(lesson[0]) >= 0.25), key=lambda lesson: -abs(lesson[0]))
    if not found:
        return None
    points = max(-4.0, min(4.0, sum(points for points, _ in found)))
    return Sign("your decisions", points, "; ".join(detail for _, detail in found))


def _lessons_of_traits(dossier: Dossier, yardstick: Yardstick) -> Iterable[tuple[float, str]]:
    for trait in yardstick.traits(dossier):
        if lesson := yardstick.lessons.get(trait):
            detail = f"of the sites {trait} you included {lesson.included} and excluded {lesson.excluded}"
            yield 4 * lesson.lean, detail


def _lessons_of_text(dossier: Dossier, yardstick: Yardstick) -> Iterable[tuple[float, str]]:
    """An included site is an example beside the seeds, and needs no lesson of its own."""
    cosine, other = yardstick.likeness.nearest(dossier.site, yardstick.read_sites(included=False))
    if other:
        lead = cosine - yardstick.likeness.nearest(dossier.site, yardstick.read_sites(included=True))[0]
        yield (
            -min(4.0, 20 * max(lead, 0)),
            f"it reads more like {other}, which you excluded, than like any seed",
        )


def obstacle(dossier: Dossier, yardstick: Yardstick) -> tuple[str, str] | None:
    """The rule that keeps the site out whatever its points, with the reason in words."""
    if yardstick.is_general(dossier):
        guess = yardstick.kind(dossier)
        return "kind", guess.ground if guess.kind == Kind.SERVICE else _GENERAL_KINDS[guess.kind]
    if dossier.is_linker and not dossier.links_to:
        return "link back", "no page of it was seen to link to a member"
    if not dossier.is_linker and not dossier.meant:
        return "place", f"linked {_PLACES[Standing.NONE][1]}"
    return ("look", "it has yet to be read") if dossier.is_pending else None


def promise(dossier: Dossier, yardstick: Yardstick, needed: float) -> float | None:
    """The site's points before it is read, or None where reading it is not likely to bring it in."""
    points = total(filter(None, (sign(dossier, yardstick) for sign in (links, place, anchor, link_back))))
    if points + _MOST_BY_READING < needed or obstacle(dossier, yardstick):
        return None
    # Its kind is only a guess so far, which decides the order of the looks and not whether there is one.
    return points + total(filter(None, [kind(dossier, yardstick)]))


def total(signs: Iterable[Sign]) -> float:
    """The sum of the points as `why` shows them, so that a reader can add them up."""
    return round(sum(round(sign.points, 1) for sign in signs), 1)


def reason(signs: Sequence[Sign], dossier: Dossier, needed: float) -> str:
    """The verdict in one line: the points, the two strongest signs in favour, and the strongest against."""
    points, ranked = total(signs), sorted(signs, key=lambda sign: -sign.points)
    told = [sign for sign in ranked if sign.points > 0][: 2 if points >= needed else 1]
    against = [f"but {sign.detail}" for sign in ranked[-1:] if sign.points <= -0.05]
    unread = [] if dossier.portrait else [f"not read ({dossier.unread})"]
    verdict = f"{points:.1f} points, {'at least' if points >= needed else 'below'} {needed:g}"
    return "; ".join([verdict, *(sign.detail for sign in told), *against, *unread])
