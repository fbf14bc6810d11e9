"""What a plan takes as done."""

import pytest

from topiccrawl.crawl.local_backlog import LocalBacklog
from topiccrawl.crawl.task import Wave
from topiccrawl.expansion.planning import plan_members
from topiccrawl.study import Page, Site, Skip, open_study


def has_work(folder, member, visit, wave):
    backlog = LocalBacklog()
    with open_study(folder / "s.sqlite", create=True) as study:
        study.put_pages([visit])
        plan_members(
            study, backlog, wave, [member], [], pages_allowed=lambda _: 9, counting="pages", goes_on=True
        )
    drained = backlog.is_drained()
    backlog.close()
    return not drained


def test_a_page_stored_under_another_sites_name_is_not_asked_for_in_every_wave(tmp_path):
    member = Site("github.com/%61da", "included", url="https://github.com/%61da")
    visit = Page("github.com/ada", "https://github.com/ada", "github.com/ada", wave=1)
    assert not has_work(tmp_path, member, visit, Wave(2, 1))


@pytest.mark.parametrize(
    ("skip", "again"), [(Skip.PRIVATE, True), (Skip.TOO_DEEP, True), (Skip.NOT_FOUND, False)]
)
def test_what_a_setting_refused_is_decided_again_by_the_next_crawl(tmp_path, skip, again):
    member = Site("a.org", "seed", url="http://a.org/")
    visit = Page("a.org/", "http://a.org/", "a.org", skip=skip, wave=1)
    assert not has_work(tmp_path, member, visit, Wave(2, 1))
    assert has_work(tmp_path, member, visit, Wave(3, 3)) == again
