"""The draw, the estimates and alpha, on synthetic populations."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import betabinom

from topiccrawl.checking.agreement import agreement_of
from topiccrawl.checking.estimates import StratumAnswers, bounds, missed, precision, recall
from topiccrawl.checking.strata import Stratum, drawn_from

LIKELY, DOUBTFUL, NEAR, REMOTE = Stratum.LIKELY, Stratum.DOUBTFUL, Stratum.NEAR, Stratum.REMOTE


def stratum(which, size, yes, no, unsure=0):
    return StratumAnswers(which, size, yes + no + unsure, yes, no, unsure)


def test_strata_are_weighted_by_their_sizes():
    strata = [stratum(LIKELY, 900, 10, 0), stratum(DOUBTFUL, 100, 5, 5), stratum(NEAR, 500, 1, 9)]
    assert precision(strata).value == 0.95
    assert missed(strata).value == 50
    assert recall(strata).value == 0.95


def test_a_stratum_with_no_yes_is_uncertain_until_it_is_answered_whole():
    members = stratum(LIKELY, 50, 50, 0)
    found = missed([members, stratum(REMOTE, 2000, 0, 20)])
    assert found[:2] == (0, 0) and found.high == pytest.approx(
        betabinom(1980, 0.5, 20.5).ppf(0.975), rel=0.06
    )
    assert recall([members, stratum(REMOTE, 2000, 0, 20)]).low < 0.2
    assert recall([members, stratum(REMOTE, 20, 0, 20)]) == (1, 1, 1) == precision([members])


def test_no_estimate_rests_on_a_stratum_without_an_answer():
    strata = [stratum(LIKELY, 90, 9, 1), stratum(NEAR, 50, 1, 9), stratum(REMOTE, 900, 0, 0)]
    assert (precision(strata).value, recall(strata), missed(strata)) == (0.9, None, None)
    assert precision([*strata, stratum(DOUBTFUL, 5, 0, 0)]) is None
    assert recall([stratum(LIKELY, 90, 0, 10), stratum(NEAR, 50, 0, 10)]) is None


def test_unsure_answers_give_bounds_even_where_they_leave_no_estimate():
    strata = [stratum(LIKELY, 100, 6, 2, 2), stratum(Stratum.UNREAD, 40, 0, 0, 4)]
    assert (precision(strata).value, recall(strata)) == (0.75, None)
    assert bounds(precision, strata) == (0.6, 0.8)
    assert bounds(recall, strata) == (0.6, 1)


def population(sizes):
    return {one: {f"{one}{number}.org": 0.3 for number in range(size)} for one, size in sizes.items()}


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dictionaries(st.sampled_from(Stratum), st.integers(1, 60), min_size=1), st.integers(9, 150))
def test_a_sample_has_its_size_and_every_stratum_and_a_larger_one_holds_it(sizes, size):
    drawn = drawn_from(population(sizes), size, "salt")
    assert len(drawn) == min(size, sum(sizes.values())) and set(drawn.values()) == set(sizes)
    assert drawn.items() <= drawn_from(population(sizes), size + 7, "salt").items()


def test_thousands_of_unread_candidates_leave_room_for_those_that_were_weighed():
    drawn = drawn_from(population({LIKELY: 200, NEAR: 40, Stratum.UNREAD: 5000}), 100, "salt")
    assert Counter(drawn.values()) == {LIKELY: 50, NEAR: 25, Stratum.UNREAD: 25}


def test_the_intervals_hold_the_truth_where_the_judge_has_it_wrong():
    sizes, shares = {LIKELY: 300, DOUBTFUL: 80, NEAR: 60, REMOTE: 900}, (0.7, 0.9, 0.1, 0.08)
    sites, dice = population(sizes), random.Random(1)
    peers = {
        name for one, share in zip(sizes, shares, strict=True) for name in sites[one] if dice.random() < share
    }
    right = len(peers & {*sites[LIKELY], *sites[DOUBTFUL]})
    held = Counter()
    for trial in range(100):
        counts = Counter((one, name in peers) for name, one in drawn_from(sites, 100, str(trial)).items())
        strata = [stratum(one, size, counts[one, True], counts[one, False]) for one, size in sizes.items()]
        for figure, truth in ((precision, right / 380), (recall, right / len(peers))):
            found = figure(strata)
            held[figure] += found.low <= truth <= found.high and found.high - found.low < 0.45
    assert min(held[precision], held[recall]) >= 90


def test_alpha_is_that_of_krippendorffs_worked_example():
    """Four observers and twelve units with gaps, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    rows = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}
    codes = {
        str(unit): {one: row[unit] for one, row in rows.items() if row[unit] != "."} for unit in range(12)
    }
    found = agreement_of(codes)
    assert round(found.alpha, 3) == 0.743
    assert (found.shared, found.agreed, list(found.conflicts)) == (11, 8, ["1", "5", "7"])


def test_alpha_is_undefined_without_two_values_and_there_is_no_agreement_without_two_coders():
    assert "alpha is undefined" in agreement_of({"a.org": {"Ann": "yes", "Bo": "yes"}}).describe()
    assert agreement_of({"a.org": {"Ann": "yes"}, "b.org": {"Bo": "no"}}) is None
