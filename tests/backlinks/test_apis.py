"""The providers that are web services, against local servers."""

import gzip
import json
import time
from base64 import b64encode

import pytest
from scrapy.http import Response
from scrapy.settings import Settings
from w3lib.url import url_query_parameter

from support.community import ALL_STEPS, FORWARD, S1, admitted, expand, sites_of
from support.providers import BASIC, KEY, Api, brave_error, dataforseo_task
from support.web import serve
from topiccrawl.backlinks.answers import Answers, Backlink, Evidence
from topiccrawl.backlinks.inquiry import Failures, Inquiry
from topiccrawl.backlinks.provider import (
    ApiProvider,
    PassingError,
    ProviderError,
    Reply,
    Target,
    TargetError,
    load_provider,
    site_languages,
)
from topiccrawl.errors import UserError
from topiccrawl.reports.exports import EXPORTS, Selection
from topiccrawl.storage import Page, open_stored
from topiccrawl.urls.addresses import page_key


def provider(name, **changes):
    settings = Settings()
    settings.setmodule("topiccrawl.settings")
    settings.update(Api("http://api.test").variables() | changes, priority="cmdline")
    return load_provider(name, settings)


def read(name, status, body, headers=None):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return provider(name).read(Response("http://api.test/", status=status, body=content, headers=headers))


def all_that_is_written(folder, study):
    files = [path for path in folder.rglob("*") if path.is_file()]
    texts = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files
    ]
    with open_stored(study) as opened:
        texts += [repr(list(export(opened, Selection(text=True))[1])).encode() for export in EXPORTS.values()]
    return b"".join(texts).decode("latin-1")


def test_a_bad_key_and_a_spent_quota_stop_the_step_and_nothing_is_paid_twice(tmp_path, study, web, api):
    options = ["--provider", "brave", "-s", "LOG_LEVEL=DEBUG", "-s", f"WARC_RECORD={tmp_path / 'warc'}"]
    wrong = "wr0ng-key-that-the-reply-repeats"
    refused = expand(study, web.url, *options, check=False, **api.variables(wrong))
    assert refused.returncode == 1
    assert "Error: the provider brave stopped: it refuses the key: check BRAVE_API_KEY" in refused.stderr
    assert (admitted(study), len(api.asked)) == (FORWARD, 1)

    api.faults[3] = (*brave_error(429, "QUOTA_LIMITED"), {"Link": f"</plans?token={KEY}>"})
    spent = expand(study, web.url, *options, check=False, **api.variables())
    assert spent.returncode == 1
    assert "quota is spent" in spent.stderr
    assert "brave has answered for 1 of 2 sites" in spent.stderr

    times = []
    slow_down = (
        *brave_error(429, "RATE_LIMITED"),
        {"X-RateLimit-Remaining": "0, 9", "X-RateLimit-Reset": "1, 9"},
    )
    api.faults = {4: lambda: times.append(time.time()) or slow_down, 5: lambda: times.append(time.time())}
    done = expand(study, web.url, *options, "-s", f"BRAVE_API_KEY={KEY}", **api.variables(""))
    assert admitted(study) == ALL_STEPS
    assert times[1] - times[0] >= 1
    assert len(api.billed) == len(set(api.billed))

    written = all_that_is_written(tmp_path, study) + refused.stderr + spent.stderr + done.stderr
    assert "The token *** is invalid" in written
    assert "</plans?token=***>" in written
    assert KEY not in written
    assert wrong not in written


def test_max_queries_caps_a_run_and_the_next_goes_on(study, web, api):
    api.faults = {1: (429, {"message": "Too many requests"}), 2: (500, {})}
    said = expand(study, web.url, "--provider", "serper", "-a", "max_queries=3", **api.variables()).stderr
    assert [json.loads(query)["page"] for query in api.billed] == [1, 1, 2]
    assert "The step is incomplete" in said
    expand(study, web.url, "-a", "max_queries=", **api.variables())
    assert admitted(study) == ALL_STEPS
    assert len(api.billed) == len(set(api.billed))


def test_full_counts_evaluate_doubtful_sites_on_both_sides_of_each_threshold(tmp_path, study, web, api):
    api.faults = {0: dataforseo_task(40209)}
    options = ["--provider", "dataforseo", "-s", "LOG_LEVEL=DEBUG", "-s", f"WARC_RECORD={tmp_path / 'warc'}"]
    said = expand(study, web.url, *options, **api.variables()).stderr
    assert admitted(study).items() == ALL_STEPS.items() - {("lab20.de", "back"), ("soc50.org", "back")}
    sites = sites_of(study)
    assert sites["lab20.de"].reason == "link evaluation: 20 from academic hosts, below 21"
    assert sites["soc50.org"].reason == "link evaluation: 50 from academic hosts, below 51"
    assert len(api.billed) == 2 + 4 + 2  # the seeds, the doubtful sites and the forward set
    assert not any("lab20.de" in url or "cs.two.edu" in url for url in web.asked())
    written = all_that_is_written(tmp_path, study) + said
    assert KEY not in written
    assert BASIC not in written


def test_a_key_follows_no_redirect(study, web, api):
    with serve({}) as elsewhere:
        api.faults[0] = (307, {}, {"Location": f"{elsewhere.url}/res/v1/web/search"})
        done = expand(study, web.url, "--provider", "brave", check=False, **api.variables())
    assert (done.returncode, elsewhere.log) == (1, [])
    assert "a redirect" in done.stderr


def test_a_failed_query_is_no_zero_and_does_not_hold_up_the_others(study, web, api):
    api.faults = dict.fromkeys(
        [0, 1], (200, {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]})
    )
    options = ["--provider", "searxng", "-s", "BACKLINK_RETRY_TIMES=1"]
    done = expand(study, web.url, *options, check=False, **api.variables())
    assert done.returncode == 1
    assert f"gave no answer for {S1}: no results, but engines failed: google (CAPTCHA)" in done.stderr
    assert {"cs.b3.edu", "cs.fb5.edu"} <= admitted(study).keys()
    assert sites_of(study)["cs.pooled.edu"].reason.endswith("the provider has yet to answer for 1 site")


@pytest.mark.parametrize(
    ("name", "reply", "kind", "words"),
    [
        ("searxng", (403, b"<h1>Forbidden</h1>"), ProviderError, "search.formats"),
        ("searxng", (429, b"Too Many Requests"), PassingError, "limiter"),
        ("searxng", (302, b""), ProviderError, "limiter"),
        ("searxng", (500, {"error": "search error"}), PassingError, "search error"),
        ("searxng", (200, b"<html>A login page</html>"), PassingError, "not the JSON"),
        ("brave", brave_error(422, "VALIDATION"), TargetError, "VALIDATION"),
        ("brave", brave_error(400, "OPTION_NOT_IN_PLAN"), ProviderError, "plan"),
        ("brave", (402, b""), ProviderError, "quota"),
        ("serper", (400, {"message": "Not enough credits", "statusCode": 400}), ProviderError, "credits"),
        ("serper", (400, {"message": "Query pattern not allowed for free accounts"}), ProviderError, "free"),
        ("serper", (403, {"message": "Unauthorized."}), ProviderError, "SERPER_API_KEY"),
        ("dataforseo", (401, {"status_code": 40100}), ProviderError, "DATAFORSEO_LOGIN"),
        ("dataforseo", (200, {"status_code": 40200, "tasks": None}), ProviderError, "funds"),
        ("dataforseo", dataforseo_task(40210), ProviderError, "funds"),
        ("dataforseo", dataforseo_task(40204), ProviderError, "40204"),
        ("dataforseo", dataforseo_task(40202), PassingError, "40202"),
        ("dataforseo", dataforseo_task(50401), PassingError, "50401"),
        ("dataforseo", dataforseo_task(40501), TargetError, "40501"),
        ("dataforseo", (500, b""), PassingError, "500"),
    ],
)
def test_errors_are_told_apart(name, reply, kind, words):
    with pytest.raises(ProviderError, match=words) as raised:
        read(name, *reply)
    assert type(raised.value) is kind


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("searxng", (200, {"results": [], "unresponsive_engines": []})),
        ("brave", (200, {"type": "search", "query": {"original": "x"}})),
        ("brave", (200, {"query": {"more_results_available": False}, "web": {"results": []}})),
        ("serper", (200, {"searchParameters": {}})),
        ("dataforseo", dataforseo_task(20000, None)),
        ("dataforseo", dataforseo_task(20000, [{"items": None}])),
        ("dataforseo", dataforseo_task(20000, [{"items": [{"domain": None}]}])),
        ("dataforseo", dataforseo_task(40102)),
    ],
)
def test_empty_replies_are_true_zeros(name, reply):
    found = read(name, *reply)
    assert (found.links, bool(found.more)) == ([], False)


def test_dataforseo_goes_on_after_a_full_page():
    items = [{"domain": f"h{number}.edu", "referring_pages": number or None} for number in range(1000)]
    found = read("dataforseo", *dataforseo_task(20000, [{"items": items}]))
    assert found.more
    assert found.links[:3:2] == [
        ("https://h0.edu/", Evidence.HOST, 1),
        ("https://h2.edu/", Evidence.COUNT, 2),
    ]
    assert json.loads(provider("dataforseo").request(Target(S1), 2).body)[0]["offset"] == 1000


@pytest.mark.parametrize(("limit", "spent"), [("1, 2000", True), ("1, 0", False)])
def test_brave_stops_before_its_monthly_limit_unless_there_is_none(limit, spent):
    headers = {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": "0, 0", "X-RateLimit-Reset": "1, 86400"}
    found = read("brave", 200, {"query": {}}, headers)
    assert (bool(found.spent), found.wait) == (spent, 1)


def test_an_answer_that_reaches_the_last_page_says_that_it_is_cut(study):
    with open_stored(study, create=True) as opened:
        inquiry = Inquiry(provider("brave"), [Target(S1)], Answers(opened), Failures(), wave=1, queries=99)
        while query := inquiry.next_query():
            inquiry.take(Reply([Backlink(f"http://a.org/{query[1] // 2}", Evidence.HIT)], more=True))
        answer = Answers(opened).of("brave", S1)
    assert (len(answer.waves), len(answer.links), answer.complete) == (10, 6, True)
    assert "cut" in answer.gap


def test_only_web_addresses_are_stored_and_in_one_spelling(study):
    urls = ["HTTP://A.org", "http://a.org/#top", "a.org", "ftp://a.org/"]
    with open_stored(study, create=True) as opened:
        inquiry = Inquiry(provider("brave"), [Target(S1)], Answers(opened), Failures(), wave=1, queries=99)
        inquiry.take(Reply([Backlink(url, Evidence.PAGE) for url in urls]))
        assert [link.url for link in Answers(opened).links_to(S1)] == ["http://a.org/"]


@pytest.mark.parametrize("more", [True, False])
def test_the_last_query_of_a_quota_is_a_failure_only_if_more_are_needed(study, more):
    with open_stored(study, create=True) as opened:
        inquiry = Inquiry(provider("brave"), [Target(S1)], Answers(opened), Failures(), wave=1, queries=99)
        inquiry.take(Reply([], more=more, spent="spent"))
    assert (inquiry.next_query(), bool(inquiry.failures.stop)) == (None, more)


def test_brave_leaves_a_site_out_with_its_own_operator():
    assert "q=%22x.org%22+NOT+site%3Ax.org&" in provider("brave").request(Target("x.org"), 1).url


@pytest.mark.parametrize(("written", "password"), [("s%40fe", "s@fe"), ("s[fe", "s[fe")])
def test_a_password_in_the_searxng_address_is_kept_as_a_secret(written, password):
    searxng = provider("searxng", SEARXNG_URL=f"https://me:{written}@api.test/sub/search")
    assert searxng.request(Target(S1), 1).url.startswith("https://api.test/sub/search?q=")
    assert searxng.secret_headers == {
        "Authorization": f"Basic {b64encode(f'me:{password}'.encode()).decode()}"
    }


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("bing", {}, "the providers are searxng, brave"),
        ("brave", {"BRAVE_API_KEY": ""}, "set the variable BRAVE_API_KEY"),
        ("serper", {"SERPER_API_KEY": "a\nb"}, "line break"),
        ("searxng", {"SEARXNG_URL": "localhost:8080"}, "starts with http"),
        ("mine", {"BACKLINK_PROVIDERS": {"mine": "no.such.Class"}}, "cannot load"),
        ("mine", {"BACKLINK_PROVIDERS": {"mine": "json.JSONDecoder"}}, "must be a subclass"),
        ("mine", {"BACKLINK_PROVIDERS": "mine.Mine"}, "must look like"),
        ("file", {"BACKLINK_FILE": "missing.csv"}, "missing.csv"),
        ("commoncrawl", {"COMMONCRAWL_GRAPH": "missing"}, "neither a folder nor a release"),
    ],
)
def test_a_provider_that_cannot_work_is_refused_before_the_crawl(monkeypatch, name, changes, words):
    monkeypatch.delenv("BRAVE_API_KEY", raising=False)
    with pytest.raises(UserError, match=words):
        provider(name, **changes)


def searxng_page(searxng, site, page, hits_from=(), failed=()):
    body = {
        "results": [{"url": f"http://{engine}.test/", "engines": [engine]} for engine in hits_from],
        "unresponsive_engines": [[engine, "Suspended: too many requests"] for engine in failed],
    }
    return searxng.read(Response(searxng.request(Target(site), page).url, body=json.dumps(body).encode()))


def test_searxngs_empty_last_page_is_the_end_unless_the_engine_that_answered_fails():
    searxng = provider("searxng")
    assert searxng_page(searxng, S1, 1, ["mojeek"], failed=["google"]).links
    assert not searxng_page(searxng, S1, 2, failed=["google"]).links
    with pytest.raises(PassingError, match="mojeek"):
        searxng_page(searxng, S1, 2, failed=["google", "mojeek"])


def test_searxngs_retries_outlast_a_suspension_once(monkeypatch):
    searxng = provider("searxng")
    searxng_page(searxng, S1, 1, ["mojeek"], failed=["google"])
    with pytest.raises(PassingError) as raised:
        searxng_page(searxng, "unknown.org", 1, failed=["google"])
    waited = sum(raised.value.first_wait * 2**n for n in range(searxng.settings["BACKLINK_RETRY_TIMES"]))
    assert waited > 180
    later = time.monotonic() + waited
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert not searxng_page(searxng, "unknown.org", 1, failed=["google"]).links


def test_a_misspelt_engine_stops_the_queries(study, web, api):
    variables = api.variables() | {"SEARXNG_ENGINES": "google, mojek"}
    done = expand(study, web.url, "--provider", "searxng", check=False, **variables)
    assert "names mojek, which the instance lacks; did you mean mojeek?" in done.stderr
    assert (done.returncode, api.asked) == (1, [])
    expand(study, web.url, "--provider", "searxng", **variables | {"SEARXNG_ENGINES": "google, mojeek"})
    assert admitted(study) == ALL_STEPS
    assert all(json.loads(query)["language"] == "all" for query in api.asked)


@pytest.mark.parametrize(
    ("language", "code"),
    [("de-AT", "de"), ("zh", "zh-hans"), ("zh-TW", "zh-hant"), ("ja", "jp"), ("tlh", None), ("", None)],
)
def test_brave_searches_in_the_sites_language(language, code):
    brave = provider("brave")
    brave.languages[S1] = language
    assert url_query_parameter(brave.request(Target(S1), 1).url, "search_lang") == code


def test_a_site_without_a_known_language_gets_the_commonest(tmp_path):
    with open_stored(tmp_path / "s.sqlite", create=True) as study:
        fronts = {"a.cn": "zh", "b.cn/lab": "zh", "c.de": "de"}
        urls = {site: f"http://{site}/" for site in fronts}
        study.put_pages([Page(page_key(url), url, site, language=fronts[site]) for site, url in urls.items()])
        assert site_languages(study, list(map(Target, [*fronts, "dead.cn"]))) == fronts | {"dead.cn": "zh"}


def test_a_provider_may_read_its_settings_in_its_own_constructor():
    class Mine(ApiProvider):
        def __init__(self, name, settings):
            super().__init__(name, settings)
            self.secret_headers["X-Key"] = self.secret("MY_KEY", "a key")

        request = read = None

    provider = load_provider("mine", Settings({"BACKLINK_PROVIDERS": {"mine": Mine}, "MY_KEY": KEY}))
    assert provider.secret_headers == {"X-Key": KEY}
    assert KEY in provider.secrets
