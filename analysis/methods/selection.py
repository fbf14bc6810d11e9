"""The sentences on how the members were chosen: the judge, the steps, the verdicts and the user's decisions."""

from collections.abc import Iterator

from topiccrawl.expansion import criteria
from topiccrawl.expansion.arguments import encoder_name
from topiccrawl.expansion.flow import Flow
from topiccrawl.expansion.report import StepState, growth_of, step_counts, step_states
from topiccrawl.judge.features import MOST_WORDS
from topiccrawl.reports.repeating import Judge, Question
from topiccrawl.rules.blocklist import BLOCKLIST, FORMER_BLOCKLIST, IGNORE
from topiccrawl.rules.candidate import SITE_LIMIT, UNSETTLED
from topiccrawl.rules.domains import DOMAIN_STRUCTURE
from topiccrawl.rules.evaluation import EVALUATION
from topiccrawl.rules.evidence import EVIDENCE, KIND, LINK_BACK, PLACE
from topiccrawl.rules.strength import COUPLING, STRENGTH
from topiccrawl.sites.decisions import CURATION, Decisions
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import counted, highest_first, listed

from .past import Past
from .wording import seed_words, short

#: For each step: which sites are its candidates, and what the published method asks of a candidate.
_STEPS = {
    criteria.FORWARD: ("that the seeds link to", "a link strength of {min_links}"),
    criteria.COLINK: ("that members link to", "links from {min_colinks} members"),
    criteria.BACK: ("that link to the seeds", "{min_back_pages} linking pages"),
    criteria.BACK_FORWARD: (
        "that the back step's sites link to",
        "a link strength of {min_back_forward_links} and links from {min_coupling} of them",
    ),
    criteria.FORWARD_BACK: (
        "that link to the forward step's sites",
        "{min_forward_back_pages} linking pages",
    ),
}
#: Why each rule rejects a site. A user's own filter goes by its name.
_CAUSES = {
    EVIDENCE: "for a score below the threshold",
    KIND: "as general services, accounts on platforms or the like, by their address",
    PLACE: "as linked only in comments, advertisements or design credits",
    LINK_BACK: "as no link from them to a member was seen",
    **dict.fromkeys((BLOCKLIST, FORMER_BLOCKLIST), "by a list of unwanted sites and words"),
    IGNORE: "by our patterns of URLs that are never fetched",
    COUPLING: "as too few of the back step's sites link to them",
    DOMAIN_STRUCTURE: "as their domain is not that of an academic unit",
    STRENGTH: "for too low a link strength",
    EVALUATION: "for too few links from academic hosts",
    SITE_LIMIT: "for lack of room under max_sites",
    UNSETTLED: "for joining and leaving again and again",
    CURATION: "as parts of sites that we had excluded",
}


def rejections(flow: Flow) -> list[tuple[int, str, str]]:
    """How many candidates each rule has rejected, with the rule and its cause in words."""
    rules = highest_first(flow.rejected)
    return [(flow.rejected[rule], rule, _CAUSES.get(rule, f"by the rule “{rule}”")) for rule in rules]


def why_waiting(view: StoredStudy) -> str:
    return "lay beyond max_looks" if growth_of(view).is_cut_short else "had yet to be read"


def selection(view: StoredStudy, question: Question, flow: Flow, past: Past) -> Iterator[str]:
    seeds = seed_words(past.seeds())
    if (
        question.values.get("hops") == 0
        and not flow.candidates
        and not step_states(view).keys() & criteria.BACK_STEPS
    ):
        yield f"The crawl was limited to {seeds}, and no candidate was judged."
        return
    if flow.admitted:
        yield f"Starting from {seeds}, the set of sites was grown by following links (after Kleinberg 1999)."
    else:
        yield f"Starting from {seeds}, we searched the links between sites for others (after Kleinberg 1999)."
    yield from _judge(view, question, past)
    yield from _steps(view, question, flow)
    yield from _growth(view, question)
    yield from _verdicts(view, flow)


def _judge(view: StoredStudy, question: Question, past: Past) -> Iterator[str]:
    values = question.values
    if question.judge == Judge.POINTS:
        topic = f" and the topic words “{values['topic']}”" if values.get("topic") else ""
        yield (
            f"A candidate was admitted at {values['min_evidence']:g} points of evidence, from which members link to "
            "it, where and in which words, what it links to, what kind of site it is, and how near up to three of "
            f"its pages are to the seeds' text{topic}."
        )
    if question.judge != Judge.LEARNED:
        return
    encoder = values.get("encoder")
    meaning = f", and by their vectors by the model {short(encoder_name(encoder))}" if encoder else ""
    yield (
        f"Each site was described by the {MOST_WORDS} commonest words of up to three of its pages and by the sites "
        f"that those link to (TF-IDF){meaning}."
    )
    decided = list(past.verdicts().values())
    included = f" and {counted(sum(decided), 'site')} that we had included" * any(decided)
    excluded = ""
    if out := decided.count(False):
        excluded = f", {counted(out, 'site')} that we had excluded as counter-example{'s' * (out > 1)}"
    yield (
        f"The seeds (but for mere lists of links){included} served as examples{excluded}, and the other candidates "
        "that were read as the background."
    )
    topic = f" and its use of the topic words “{values['topic']}”" if values.get("topic") else ""
    yield (
        "A logistic function with fixed weights scored each candidate by how much more it resembles the examples, and "
        "the sites that cluster around them, than the background, and by its links with those sites"
        f"{topic}."
    )
    if signs := sorted({sign[0] for site in view.sites() for sign in site.evidence.get("signs", ())}):
        yield f"Signs of our own added to that score or took from it ({', '.join(signs)})."
    yield (
        f"A candidate was admitted if this probability of belonging was at least {values['min_probability']:g}; "
        "it is the model's score, and was not calibrated on this study. "
        "All sites were judged again after each stage of the crawl."
    )


def _steps(view: StoredStudy, question: Question, flow: Flow) -> Iterator[str]:
    values, counts, states = question.values, step_counts(view), step_states(view)
    taken = {*states, *counts}
    if values.get("hops") == 0 and criteria.FORWARD not in counts:
        taken.discard(criteria.FORWARD)
    provider = (view.own("criteria").get("provider") or "").partition(":")[0]
    for step in dict.fromkeys([*filter(taken.__contains__, criteria.IN_ORDER), *sorted(taken)]):
        candidates, test = _STEPS.get(step, ("by another crawl", ""))
        if step == criteria.FORWARD and values.get("hops", 1) != 1:
            candidates = "that the seeds or later members link to"
        source = f" (by the provider {provider})" if step in criteria.BACK_STEPS and provider else ""
        if step in counts:
            admitted, removed = counts[step]
            is_published = question.judge in (Judge.STRENGTH, Judge.COLINK)
            needed = f", needing at least {test.format_map(values)}" if test and is_published else ""
            yield (
                f"The {step} step found {counted(admitted + removed.total(), 'site')} {candidates}{source} "
                f"and admitted {admitted:,}{needed}."
            )
        else:
            yield f"The {step} step looked for further sites {candidates}{source}, and found none."
        if step in states:
            yield from _provider_gaps(states[step])
    if sum(admitted + removed.total() for admitted, removed in counts.values()) > flow.candidates:
        yield "A site that several steps found is counted in each of them, and once in what follows."


def _provider_gaps(state: StepState) -> Iterator[str]:
    if state.unanswered:
        yield f"The provider had not answered for {state.unanswered:,} of its {counted(state.targets, 'site')}."
    if state.gaps:
        yield f"Some answers were incomplete ({', '.join(f'{cause}: {n:,}' for cause, n in state.gaps.items())})."


def _growth(view: StoredStudy, question: Question) -> Iterator[str]:
    growth, values = growth_of(view), question.values
    limits = [f"{counted(growth.read, 'candidate')} to be read (max_looks)"] if growth.is_cut_short else []
    if growth.without_room:
        limits.append(f"{counted(values['max_sites'], 'admitted site')} (max_sites)")
    if (most := values.get("max_pages")) and view.count_visits("skip").get("", 0) >= most:
        limits.append(f"{counted(most, 'page')} (max_pages)")
    if hops := values.get("hops"):
        yield f"Links were followed forward for at most {counted(hops, 'step')} from the seeds."
    if limits:
        yield f"Growth was cut short by the limit of {' and by that of '.join(limits)}."
    elif values.get("hops", 0) is None and not (growth.waiting or view.is_unfinished()):
        yield "Growth went on until no further site joined."


def _verdicts(view: StoredStudy, flow: Flow) -> Iterator[str]:
    if not flow.candidates:
        return
    causes = "; ".join(f"{count:,} {cause}" for count, _, cause in rejections(flow))
    fates = [f"admitted {flow.admitted:,}"]
    fates += [f"rejected {flow.rejected.total():,} ({causes})"] if causes else []
    fates += [f"left {flow.unread:,} unread"] if flow.unread else []
    yield f"Of {counted(flow.candidates, 'candidate')} in all, the rules {listed(fates)}."
    if flow.unread:
        counts = {"could not be read": flow.unreadable, why_waiting(view): flow.waiting}
        yield (
            f"The unread were {flow.unread_share:.0%} of the {counted(flow.unread + flow.weighed, 'candidate')} that "
            f"no other rule kept out: {listed(f'{count:,} {fate}' for fate, count in counts.items() if count)}. "
            "The rules admitted no unread site, and the tables list these as rejected."
        )


def decisions(view: StoredStudy, flow: Flow, past: Past) -> Iterator[str]:
    """What the user has changed, and the sum that gives the members."""
    acts = {
        f"excluded {counted(flow.seeds_excluded, 'seed')}": flow.seeds_excluded,
        f"excluded {counted(flow.taken_out, 'site')} that the rules had admitted": flow.taken_out,
        f"included {counted(flow.put_in, 'candidate')} that the rules had left out": flow.put_in,
        f"added {counted(flow.added, 'site')} that no step had found": flow.added,
        f"barred {counted(flow.barred, 'site')} that no step had found": flow.barred,
        f"confirmed {counted(flow.confirmed, 'verdict')}": flow.confirmed,
    }
    done = [words for words, count in acts.items() if count]
    yield f"By hand, we {listed(done, 10)}." if done else "No verdict on a site was changed by hand."
    if merges := Decisions(view).merges:
        yield f"We merged {counted(len(merges), 'site')} into others, and each whole is counted as one site."
    if past.has_later_decisions():
        yield "The other sites were not judged again after the latest of these decisions."
    if past.has_later_seeds():
        yield "The list of seeds was changed after the last crawl, and the result is still that of the earlier list."
    terms = [
        f"{sign} {count:,} {words}"
        for sign, count, words in (
            ("+", flow.admitted, "admitted"),
            ("−", flow.taken_out + flow.seeds_excluded, "excluded"),
            ("+", flow.put_in + flow.added, "included"),
        )
        if count
    ]
    if terms:
        yield f"That gives {counted(flow.seeds, 'seed')} {' '.join(terms)} = {counted(flow.members, 'member')}."
    if (named := len({seed.site for seed in past.seeds()})) != flow.seeds:
        yield f"After moves and merges, the {named:,} seeds that we named are {counted(flow.seeds, 'site')}."
