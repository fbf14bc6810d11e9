"""What a page's markup says of the person whose page it is: schema.org data, and the common themes' name cards."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import turbohtml

from topiccrawl.pages.layout import one_line
from topiccrawl.pages.metadata import as_list
from topiccrawl.pages.parse import ParsedPage

#: The card beside the portrait in academicpages, Hugo Academic and al-folio, and schema.org microdata.
_SELECTORS = {
    "name": ".author__name, .portrait-title h2, body:has(.profile) h1.post-title, "
    "[itemtype$='/Person'] [itemprop=name]",
    "title": ".portrait-title h3, [itemtype$='/Person'] [itemprop=jobTitle]",
    "affiliation": "[itemtype$='/Person'] :is([itemprop=affiliation], [itemprop=worksFor])",
    "email": "[itemtype$='/Person'] [itemprop=email]",
}
_JSON_KEYS = {
    "name": ["name"],
    "title": ["jobTitle"],
    "affiliation": ["affiliation", "worksFor"],
    "email": ["email"],
}
_MOST_ADDRESSES, _LONGEST_VALUE, _LONGEST_JSON = 10, 200, 100_000


def _people_in(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """The people that JSON-LD describes. An article's author and a group's staff do not count."""
    for item in as_list(value):
        if isinstance(item, dict) and "Person" in str(item.get("@type")):
            yield item
        elif isinstance(item, dict) and depth < 2:
            yield from _people_in(item.get("@graph") or item.get("mainEntity"), depth + 1)


def _text_of(value: Any) -> str:
    value = value[0] if isinstance(value, list) and value else value
    value = value.get("name") if isinstance(value, dict) else value
    return one_line(value, _LONGEST_VALUE) if isinstance(value, str) else ""


def _described_person(document: turbohtml.Document) -> dict[str, Any]:
    people: list[dict[str, Any]] = []
    for script in document.select('script[type="application/ld+json"]'):
        try:
            people += _people_in(json.loads(script.text[:_LONGEST_JSON]))
        except (ValueError, RecursionError):
            continue
    return people[0] if len(people) == 1 else {}


def _card_text(element: turbohtml.Element) -> str:
    named = element.select_one("[itemprop=name]") or element
    return _text_of(named.attr("content") or named.text)


def person_markup(page: ParsedPage) -> dict[str, Any]:
    """Any of `name`, `title`, `affiliation`, `email` and `links`. A list of several people gives nothing."""
    document = page.document
    person = _described_person(document)
    found: dict[str, Any] = {
        field: next(filter(None, (_text_of(person.get(key)) for key in keys)), "")
        for field, keys in _JSON_KEYS.items()
    }
    if len(document.select("[itemtype$='/Person']")) <= 1:
        for field, selector in _SELECTORS.items():
            if not found[field] and (element := document.select_one(selector)):
                found[field] = _card_text(element)
    found["links"] = [_text_of(link) for link in as_list(person.get("sameAs")) if link]
    return {field: value for field, value in found.items() if value}


def linked_addresses(page: ParsedPage) -> list[str]:
    """What the page's `mailto:` links hold, which its text may not show."""
    anchors = page.document.select('a[href^="mailto:" i]')[:_MOST_ADDRESSES]
    written = (unquote((anchor.attr("href") or "")[7:_LONGEST_VALUE]).partition("?")[0] for anchor in anchors)
    return list(dict.fromkeys(filter(None, written)))
