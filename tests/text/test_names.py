import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topiccrawl.scholar.names import names_in
from topiccrawl.scholar.papers.authors import authors_at
from topiccrawl.text.names import is_personal_name, leading_name


@pytest.mark.parametrize(
    "name",
    ["Xueting Li", "Don Reed", "Clement Roy", "Can Wang", "David Page", "Jörg van der Meer", "欧阳晓东"],
)
def test_a_name_is_one_in_an_anchor_a_title_and_a_citation(name):
    assert is_personal_name(name)
    assert list(names_in(f"{name} | Home")) == [name]
    assert authors_at(f"{name}, Bob Stone. Tides of ice.").names[0] == name


@pytest.mark.parametrize(
    "text", ["Golf Course", "Read More", "NASA Ames", "Reef Robotics", "Learn Everything"]
)
def test_what_is_no_name_is_none_anywhere(text):
    assert not is_personal_name(text)
    assert not any(names_in(f"{text} | Home"))
    assert not authors_at(f"{text}, Bob Stone. Tides of ice.").names


@settings(derandomize=True, max_examples=100)
@given(
    st.lists(st.sampled_from(["Ann", "Reed", "de", "B.", "Page", "王", "明", " ", " ", "-", "'s"])).map(
        "".join
    )
)
def test_a_name_starts_its_text(text):
    assert text.startswith(leading_name(text))
