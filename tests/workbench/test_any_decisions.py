"""Any sequence of decisions, undos, crawls and restarts, from two tabs and the terminal, against a plain model."""

import os
import re
import shutil
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from support import reef_web
from support.web import crawl, serve
from topiccrawl.cli import curate, history, seeds, tag
from topiccrawl.errors import UserError
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.sites.tags import stored_tags
from topiccrawl.storage import open_stored
from topiccrawl.workbench.app import create_app
from topiccrawl.workbench.bench import Bench

#: Each run makes one or two real crawls. Set this higher for a longer search.
RUNS = int(os.environ.get("DECISION_RUNS", "3"))
SITES = [*reef_web.SEEDS[:2], "algae.org", "kelp.org", "kelp.net", "tyres.com", "brakes.com"]
sites, places = st.sampled_from(SITES), st.sampled_from([0, 1, "terminal"])


@dataclass
class Act:
    values: dict
    #: For each subject, the act whose value this one replaced.
    replaced: dict
    #: The entry that takes it back, or does it again.
    entry: int
    stands: bool = True


class Model:
    """What holds is what the acts that stand give, one after the other."""

    def __init__(self):
        self.acts, self.entries = [], 0

    def state(self):
        state = {("seed", name): True for name in reef_web.SEEDS}
        for act in self.acts:
            state |= act.values if act.stands else {}
        return {subject: value for subject, value in state.items() if value is not None}

    def of(self, kind):
        return {name: value for (its_kind, name), value in self.state().items() if its_kind == kind}

    def whole(self, name):
        merges = self.of("merge")
        for _ in range(len(merges) + 1):
            name = merges.get(name, name)
        return None if name in merges else name

    def is_sound(self):
        return all(map(self.whole, self.of("merge")))

    def last_on(self, subject):
        return next((act for act in reversed(self.acts) if act.stands and subject in act.values), None)

    def do(self, values):
        if changed := {
            subject: value for subject, value in values.items() if self.state().get(subject) != value
        }:
            self.acts.append(
                Act(changed, {subject: self.last_on(subject) for subject in changed}, self.entries + 1)
            )
            self.entries += 1

    def undo(self, act):
        if all(self.last_on(one) is (act if act.stands else act.replaced[one]) for one in act.values):
            act.stands = not act.stands
            if self.is_sound():
                act.entry = self.entries = self.entries + 1
            else:
                act.stands = not act.stands


def tables(path):
    with open_stored(path) as study:
        found = {
            name: EXPORTS[name](study, Selection()) for name in ("sites", "links", "pages", "merges", "tags")
        }
        return {
            name: [dict(zip(columns, row, strict=True)) for row in rows]
            for name, (columns, rows) in found.items()
        }


def machine(first, web, folder, admit):
    numbers, untouched = count(), tables(first)

    class StoredStudy(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.path = str(shutil.copy(first, folder / f"{next(numbers)}.sqlite"))
            self.model, self.open, self.crawls, self.is_whole = Model(), ExitStack(), 0, True
            self.restart()

        @rule()
        def restart(self):
            self.open.close()
            app = create_app(self.open.enter_context(Bench(self.path, [])), "token")
            self.tabs = [app.test_client(), app.test_client()]
            for tab in self.tabs:
                tab.get("/static/icon.svg?token=token")

        def act(self, place, path, form, command):
            if place == "terminal":
                with suppress(UserError):
                    command()
            else:
                assert self.tabs[place].post(path, data=form).status_code == 303

        def are_known(self, names):
            """A crawl from other seeds may no longer come to a site."""
            with open_stored(self.path) as study:
                return {*names} <= {name for site in study.sites() for name in (site.site, *site.aliases)}

        @rule(
            names=st.lists(sites, min_size=1, max_size=3),
            verdict=st.sampled_from(["in", "out", "rules"]),
            place=places,
        )
        def decide(self, names, verdict, place):
            if verdict == "rules":
                names = list(map(self.model.whole, names))
            if self.are_known(names):
                command = curate.include if verdict == "in" else curate.exclude
                form = {"site": names, "verdict": verdict}
                self.act(place, "/decide", form, lambda: command(self.path, names, undo=verdict == "rules"))
                value = {"in": True, "out": False}.get(verdict)
                self.model.do({("verdict", self.model.whole(name)): value for name in names})

        @rule(tab=st.sampled_from([0, 1]), include=st.booleans())
        def decide_on_a_list(self, tab, include):
            screen = self.tabs[tab].get("/sites?q=.com").text
            if names := re.findall(r'name="site" value="(.*?)"', screen):
                form = {"all": "on", "digest": re.search(r'name="digest" value="(.*?)"', screen)[1]}
                self.act(tab, "/decide?q=.com", form | {"verdict": "in" if include else "out"}, None)
                self.model.do({("verdict", name): include for name in names})

        @rule(first=sites, other=sites, place=places)
        def merge(self, first, other, place):
            if self.are_known([first, other]):
                form = {"site": [first, other], "first_stays": "1"}
                self.act(place, "/merge", form, lambda: tag.merge(self.path, [first, other]))
                if self.model.whole(first) != self.model.whole(other):
                    self.model.do({("merge", self.model.whole(other)): self.model.whole(first)})

        @precondition(lambda self: self.model.of("merge"))
        @rule(data=st.data(), place=places)
        def separate(self, data, place):
            name = data.draw(st.sampled_from(sorted(self.model.of("merge"))))
            self.act(place, "/unmerge", {"site": name}, lambda: tag.merge(self.path, [name], undo=True))
            self.model.do({("merge", name): None})

        @rule(name=sites, value=st.sampled_from("xy"), place=places)
        def tag(self, name, value, place):
            if self.are_known([name]):
                form = {"site": name, "field": "f", "value": value}
                self.act(place, "/tag", form, lambda: tag.tag(self.path, [name, f"f={value}"]))
                self.model.do({("tag", self.model.whole(name)): value})

        @rule(name=st.sampled_from([*reef_web.SEEDS[:2], "kelp.org"]))
        def change_a_seed(self, name):
            is_seed = name in self.model.of("seed")
            self.act(
                "terminal",
                "",
                {},
                lambda: seeds.seeds(self.path, **{"remove" if is_seed else "add": [f"http://{name}/"]}),
            )
            self.model.do({("seed", name): None if is_seed else True})

        @precondition(lambda self: self.model.acts)
        @rule(data=st.data(), place=places)
        def undo(self, data, place):
            self.take_back(self.model.acts[data.draw(st.integers(0, len(self.model.acts) - 1))], place)

        def take_back(self, act, place):
            self.act(place, "/undo", {"entry": act.entry}, lambda: history.undo(self.path, act.entry))
            self.model.undo(act)

        @precondition(lambda self: len(self.model.acts) > 4 and not self.crawls)
        @rule()
        def crawl(self):
            crawl("forward", self.path, web.url, admit=admit, check=False)
            self.crawls += 1

        @invariant()
        def the_study_is_what_the_model_gives(self):
            model, self.is_whole = self.model, False
            merges = {name: model.whole(name) for name in model.of("merge")}
            verdicts = {name: verdict for name, verdict in model.of("verdict").items() if name not in merges}
            with open_stored(self.path) as study:
                decisions, rows = Decisions(study), {site.site: site for site in study.sites()}
                assert len(study.log) == model.entries
                assert decisions.merges == merges
                assert {name: one.include for name, one in decisions.verdicts.items()} == verdicts
                assert {name: tags["f"] for name, tags in stored_tags(study).items()} == model.of("tag")
                assert {seed.site for seed in stored_seeds(study)} == model.of("seed").keys()
                linked = {name for link in study.links() for name in link[:2]}
            assert {name: site.is_member for name, site in rows.items() if site.decided} == verdicts
            assert {alias: name for name in rows for alias in rows[name].aliases} == {
                name: whole for name, whole in merges.items() if whole in rows
            }
            assert not merges.keys() & rows.keys() and not {
                name for name in linked if merges.get(name) in rows
            }
            members = sum(site.is_member for site in rows.values())
            assert f">{members} member" in self.tabs[model.entries % 2].get("/progress").text
            self.is_whole = True

        def teardown(self):
            with self.open:
                if not self.is_whole:
                    return
                # A merge that was done again may have to go before a later act can.
                for act in self.model.acts[::-1] * 2:
                    if act.stands:
                        self.take_back(act, "terminal")
                self.the_study_is_what_the_model_gives()
                assert self.model.state() == Model().state()
                if self.crawls:
                    crawl("forward", self.path, web.url, admit=admit)
                assert tables(self.path) == untouched

    return StoredStudy


@pytest.mark.parametrize("admit", ["evidence", "strength"])
def test_any_sequence_gives_what_the_model_gives_and_can_be_undone_whole(tmp_path, admit):
    with serve(reef_web.PAGES) as web:
        given = {"seeds": ",".join(f"http://{name}/" for name in reef_web.SEEDS)}
        crawl(
            "forward",
            tmp_path / "first.sqlite",
            web.url,
            admit=admit,
            **given,
            **{"strength": {"min_links": 2}}.get(admit, {}),
        )
        limits = settings(
            max_examples=RUNS,
            stateful_step_count=40,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        )
        run_state_machine_as_test(machine(tmp_path / "first.sqlite", web, tmp_path, admit), settings=limits)
