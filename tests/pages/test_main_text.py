import random
import tracemalloc

import pytest

from topiccrawl.pages.copies import Originals
from topiccrawl.pages.parse import parse_page
from topiccrawl.pages.templates import Template

PROSE = [
    f"On day {day} the divers counted fewer corals than the year before, and the water was warmer than ever measured."
    for day in ("one", "two", "three", "four", "five", "six", "seven")
]
BODY = "".join(f"<p>{sentence}</p>" for sentence in PROSE)
CHINESE = [
    f"第{day}天，潜水员发现珊瑚比去年更少了，海水的温度也是有记录以来最高的，研究人员对此十分担忧。"
    for day in "一二三四五"
]
MENU = "<nav><a href=/>Home</a> <a href=/about>About us</a></nav>"
FOOTER = "<footer>Reef News is published by the Reef Trust, a charity registered in the county.</footer>"
IS_ARTICLE = '<meta property="og:type" content="article"><title>Corals in decline | Reef News</title>'
TEASERS = "".join(f"<li><a href=/{number}>第{number}条其他新闻的标题在这里</a>" for number in range(30))


def lines(html, url="http://a.org/news/corals"):
    return parse_page(url, html.encode(), "text/html; charset=utf-8").text.splitlines()


def test_an_article_is_its_body():
    html = f"""{IS_ARTICLE}{MENU}<div class=cookie-notice>We and our partners use cookies to measure visits.</div>
        <article><h1>Corals in decline</h1><p class=byline>By Ann Reed, who reports on the oceans for us</p>
        <div><p>{PROSE[0]}<figure><figcaption>A bleached coral, seen from the boat in March</figcaption></figure>
        <h2>What comes next</h2><p>{PROSE[1]}<p><a href=/kelp>Kelp forests are shrinking as well</a>
        <p>{PROSE[2]}<div class=shareButtons>Share this story with your friends and family</div></div></article>
        <section id=comments>{BODY * 3}</section><aside>{BODY}</aside>{FOOTER}"""
    page = parse_page("http://a.org/news/corals", html.encode())
    assert page.text.splitlines() == [PROSE[0], "What comes next", PROSE[1], PROSE[2]]
    assert page.headings == [[1, 2]]
    assert page.full_text.startswith("Home About us\nWe and our partners")


def test_a_chinese_portal_needs_no_names_for_its_boilerplate():
    body = "".join(f"<p>{sentence}</p>" for sentence in CHINESE)
    html = f"""<title>珊瑚正在减少_海洋网</title><ul>{TEASERS}</ul><div><h1>珊瑚正在减少</h1>
        <div>2024年5月3日 来源：海洋网</div>
        <div>{body}<p>责任编辑：王芳</div></div><ul>{TEASERS}</ul><div>版权所有 海洋网</div>"""
    assert lines(html) == CHINESE


@pytest.mark.parametrize("wrapper", ["class=has-sidebar", "id=menu", "class='page-footer-sticky'", "hidden"])
def test_a_wrapper_named_like_boilerplate_keeps_its_text(wrapper):
    assert lines(f"{IS_ARTICLE}{MENU}<div {wrapper}><h1>Corals in decline</h1>{BODY}</div>{FOOTER}") == PROSE


@pytest.mark.parametrize("url", ["http://a.org/", "http://a.org/people/ann/about.html"])
def test_a_homepage_keeps_its_name_news_and_publications(url):
    papers = "".join(
        f"<li><a href=/papers/{year}>Counting corals in {year}</a><div class=meta>A. Reed, Reef Letters</div>"
        for year in (2023, 2024)
    )
    html = f"""{MENU}<header><h1>Ann Reed</h1><p>Professor</header><div>{BODY}</div><h2>News</h2>
        <table><tr><td>May 2024<td>A new grant</table><h2>Publications</h2><ul>{papers}</ul>
        <p>Website template by <a href=http://b.org/>Bo</a>"""
    assert lines(html, url) == [
        *("Ann Reed", "Professor", *PROSE, "News", "May 2024 A new grant", "Publications"),
        *(
            "Counting corals in 2023",
            "A. Reed, Reef Letters",
            "Counting corals in 2024",
            "A. Reed, Reef Letters",
        ),
    ]


def test_a_publication_list_that_calls_itself_an_article_keeps_its_titles():
    papers = "".join(
        f"<article><h2><a href=/papers/{year}>Counting the corals of {year}</a></h2><p>Ann Reed and Bo Li, in the"
        f" Proceedings of the Reef Society, {year}</article>"
        for year in range(2015, 2025)
    )
    found = lines(f"{IS_ARTICLE}{MENU}<h1>Publications</h1><div>{papers}</div>{FOOTER}")
    assert (found[0], found[1], len(found)) == ("Publications", "Counting the corals of 2015", 21)


def test_a_thread_is_its_headline_and_posts():
    posts = [PROSE[0], "Thanks, that helps!", PROSE[1]]
    html = "".join(
        f"""<div class=comment><div class=who>diver{number}<br>Posts: 1{number}</div><div>May 3, 2024, 8:1{number}</div>
        <div class=message><p>{post}</div><div class=signature>Dive safely, and never alone</div></div>"""
        for number, post in enumerate(posts)
    )
    html = f"{MENU}<div class=thread><h1>Fewer corals?</h1>{html}</div>{FOOTER}"
    assert lines(html) == ["Fewer corals?", *posts]


PUBLISHED = f'{IS_ARTICLE}<meta property="article:published_time" content="2024-05-03">'
COMMENTS = "<div id=comments>{}</div>".format(
    "".join(f"<div class=comment><p>3.5.2024 08:10<div class=text>{text}</div></div>" for text in PROSE[1:4])
)


@pytest.mark.parametrize("time", ["3.5.2024, 08:1{}", "vor {} Tagen", "{}天之前"])
def test_a_row_of_posts_is_a_thread_whatever_the_page_calls_itself(time):
    posts = [" ".join(PROSE), "Danke!", PROSE[1]]
    html = "".join(
        f"<li><div class=wer>taucher{n}</div><div>{time.format(n)}</div><div class=inhalt><p>{post}</div>"
        for n, post in enumerate(posts)
    )
    assert lines(f"{PUBLISHED}{MENU}<h1>Korallen</h1><ul class=posts>{html}</ul>") == ["Korallen", *posts]


@pytest.mark.parametrize(
    "sign",
    ["<link rel=canonical href=http://a.org/t/why/12>", "<footer>Powered by phpBB</footer>", "/u/"],
)
def test_a_long_post_keeps_its_replies_on_a_forum(sign):
    replies = "".join(
        f"<div class=comment><p><a href={sign if sign == '/u/' else '/'}{n}>diver</a> 2 days ago"
        f"<div class=text>{PROSE[n]}</div></div>"
        for n in (5, 6)
    )
    post = "".join(f"<p>{sentence}" for sentence in PROSE[:5])
    html = f"<h1>Why?</h1><div class=what>{post}</div>{replies}"
    assert lines(html + sign.strip("/u")) == ["Why?", *PROSE]


def test_a_long_notice_about_cookies_is_no_body():
    notice = "<p>We and our partners store and use information on your device, as our policy explains." * 60
    assert lines(f"{PUBLISHED}<div>{BODY}</div><div id=cookie-consent><div>{notice}</div></div>") == PROSE


def test_a_list_of_talks_is_no_thread():
    talks = "".join(
        f"<div class=talk><p>May {n}, 2024, 4:00 pm<p>Ann Reed<p>{PROSE[n]}</div>" for n in (1, 2)
    )
    assert {"May 1, 2024, 4:00 pm", "Ann Reed"} < set(lines(f"{MENU}<h1>Seminar</h1>{talks}"))


def test_replies_belong_to_a_short_post_but_not_to_a_news_item():
    html = f"{MENU}<h1>Corals in decline</h1><div class=what>{PROSE[0]}</div>{COMMENTS}"
    assert lines(html) == ["Corals in decline", *PROSE[:4]]
    assert lines(PUBLISHED + html) == ["Corals in decline", PROSE[0]]


def test_answers_may_have_other_markup_than_comments_on_them():
    html = f"<div class=question-text>{PROSE[0]}</div>" + "".join(
        f"<div class={name}>{text}</div>"
        for name, text in zip(["answer-body", "remark-text"] * 3, PROSE[1:], strict=True)
    )
    assert lines(f"<h1>Why?</h1>{html}", "http://a.org/t/why/12") == ["Why?", *PROSE]


def test_a_short_article_loses_the_teasers_after_it():
    teasers = "".join(
        f"<div><p><a href=/{n}>Kelp forests are shrinking, part {n}</a><p>{text}</div>"
        for n, text in enumerate(PROSE[1:])
    )
    html = f"<h1>Corals in decline</h1><div><p>{PROSE[0]}</div><h2>Latest videos</h2>{teasers}"
    assert lines(PUBLISHED + html) == [PROSE[0]]


def test_noscript_counts_only_where_it_stands_for_the_page():
    assert lines("<body><noscript>Please turn on JavaScript</noscript><p>Hello") == ["Hello"]
    assert lines(f"<body><div id=app></div><noscript>{BODY}</noscript>") == PROSE
    assert lines(f"<body>{BODY}<p>The end</p><noscript>{BODY}</noscript>") == [*PROSE, "The end"]


def test_a_last_paragraph_about_a_design_is_no_credit():
    last = "The new reef park was designed by divers, and its boats are powered by the sun, as its theme by law is."
    assert lines(f"{IS_ARTICLE}<h1>Corals in decline</h1>{BODY}<p>{last}</p>{FOOTER}") == [*PROSE, last]


def test_soft_hyphens_do_not_split_words():
    assert lines("<p>Ko&shy;ral&shy;len&nbsp;riff") == ["Korallen riff"]


def test_an_id_made_from_a_heading_tells_nothing():
    html = f"""{BODY}<h2 id=sharing>Sharing</h2><section id=social-networks><h2>Social networks</h2><p>Ties</section>
        <section id=comments><h2>Comments</h2><p>Nice</section>"""
    assert lines(html) == [*PROSE, "Sharing", "Social networks", "Ties"]


def test_code_keeps_its_lines():
    assert lines("<p>Run:<pre>make\n\nmake <b>test</b></pre>Done") == ["Run:", "make", "make test", "Done"]


@pytest.mark.parametrize(
    "code",
    [
        "<table><tr><td class=gutter><pre>1<br>2</pre><td><pre>a = 1<br>2</pre></table>",
        "<table><tr><td><div><pre> 9\n10</pre></div></td> <td><div><pre>a = 1\n2</pre></div></table>",
        "<pre><code><span><span class=ln>1</span>a = 1\n</span><span><span class=ln>2</span>2</span></code></pre>",
        "<pre><code>a = 1\n2</code><ul class=pre-numbering><li>1<li>2</ul></pre>",
    ],
)
def test_a_post_keeps_its_headings_and_code_and_loses_its_themes_labels(code):
    html = f"""{PUBLISHED}<header><p>My motto</header><h1>Corals in decline</h1><div>3 min read</div>
        <div class=post-body><h2><a href=#aim>Aim</a></h2><p><a href=http://b.org/>The task</a><p>{PROSE[0]}
        <h2>Code</h2>{code}<p>Done</div><div style="display: none">reefs kelp tides</div><div>0%</div>"""
    assert lines(html) == ["Aim", "The task", PROSE[0], "Code", "a = 1", "2", "Done"]


def test_a_column_of_numbers_beside_code_is_no_gutter():
    assert lines("<table><tr><td>404<td><code>NOT_FOUND</code></table>") == ["404 NOT_FOUND"]


@pytest.mark.parametrize("url", ["http://a.org/", "http://a.org/page/2/"])
def test_a_list_of_posts_keeps_their_titles_and_has_no_date(url):
    posts = "".join(
        f"""<article><header><h2 class=title><a href=/{n}>Counting corals, part {n}</a></h2>
        <div>2024-05-0{n} | 阅读时长 ≈ 2 分钟</div></header><div class=post-body>{PROSE[n]}</div></article>"""
        for n in (1, 2)
    ).replace("h2", "h1")
    page = parse_page(url, f"{IS_ARTICLE}{posts}".encode())
    assert page.text.splitlines() == [
        "Counting corals, part 1",
        PROSE[1],
        "Counting corals, part 2",
        PROSE[2],
    ]
    assert page.published == ""


@pytest.mark.parametrize("around", ["{}", "<div>{}</div>", "<div class=post_body>{}</div>"])
def test_a_short_notice_loses_its_dateline_and_disclaimer(around):
    html = f"""<title>停课通知_海洋网</title><div><h1>停课通知</h1><div>2024-05-03 08:10:00 来源: 海洋网</div>
        {around.format("<p>受台风影响，全市中小学明天停课一天。")}</p><div>
        <p>特别声明：以上内容(如有图片或视频亦包括在内)为用户上传并发布，本平台仅提供信息存储服务。
        <p>Notice: The content above is uploaded and posted by a user, and the platform only stores it.</div></div>"""
    assert lines(html) == ["受台风影响，全市中小学明天停课一天。"]


def test_a_sites_template_is_cut_off_the_ends_of_its_texts():
    texts = [f"Reef Lab\nHome | People\n{sentence}\nReef Lab\nMore\nWrite to us" for sentence in PROSE]
    texts[0] = "Reef Lab\nFirst\nReef Lab\nLast\nWrite to us"
    assert texts[0].split("\n")[Template(texts).own_lines(texts[0])] == ["First", "Reef Lab", "Last"]
    assert Template(texts).own_lines("Reef Lab\nWrite to us") == slice(0, None)
    assert Template(texts[:3]).own_lines(texts[1]) == slice(0, None)
    assert Template(texts[1:3] * 5).own_lines(texts[1]) == slice(0, None)


def test_copies_are_told_from_other_texts_on_one_subject():
    words = " ".join(PROSE).split()
    english = [" ".join(random.Random(seed).choices(words, k=300)) for seed in range(20)]
    chinese = "".join(chr(0x4E00 + number * 37 % 900) for number in range(600))
    originals = Originals()
    assert not any(originals.original_of(str(name), text) for name, text in enumerate([chinese, *english]))
    assert originals.original_of("reprint", f"转载：{chinese[5:]}（完）") == "0"
    assert originals.original_of("edited", "Reuters: " + english[3].replace(" one ", " 1 ", 2)[:-60]) == "4"
    assert originals.original_of("half", english[0][:700] + english[1][700:]) is None
    assert originals.original_of("1", english[0]) is None  # A text is no copy of itself.
    assert [originals.original_of(name, "Not found") for name in "ab"] == [None, None]


def test_thousands_of_texts_are_remembered_in_about_a_kilobyte_each():
    dice = random.Random(0)
    texts = {str(name): dice.randbytes(500).hex() for name in range(3000)}
    tracemalloc.start()
    originals = Originals()
    assert not any(originals.original_of(name, text) for name, text in texts.items())
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1300 * len(texts)
    assert [originals.original_of("copy", f"{text} and more") for text in texts.values()] == list(texts)


def test_a_post_of_short_lines_is_the_content_of_its_article():
    html = f"""{IS_ARTICLE}<article><h1>Corals in decline</h1><div>Ann, in Reefs, 92 words</div>
        <div class=content><h2>Gear</h2><p>Masks<h2>Boats</h2><p>Two</div><div>Back to the list</div></article>"""
    assert lines(html) == ["Gear", "Masks", "Boats", "Two"]
