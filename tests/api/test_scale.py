"""Campaigns, rare points, and results that stay small."""

import pickle
import random
from copy import deepcopy
from dataclasses import FrozenInstanceError, asdict, replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import argora
from argora._explaining import shading
from argora._keypoints import streaming
from argora._keypoints.matching import people as sampling
from argora._keypoints.rating import Rating
from argora._models.matcher import load_matcher
from argora._records.key_points import KeyPoint
from argora._records.matches import Match, PackedMatches
from argora._records.responses import Response
from argora._reporting import sheets
from argora._statistics.counting import count
from argora._text.campaigns import campaign_ids, fingerprints

LETTER = (
    "I object to the proposed quarry because it will ruin the valley, fill our lanes with lorries and harm wildlife."
)
LATE = [f"The {bus} {late}." for bus in ("bus", "town bus", "local bus") for late in ("is late", "is never on time")]


def letters(n):
    rng = random.Random(0)
    openings = ["", "Dear council, ", "Hello. ", "As a resident, "]
    return [f"{rng.choice(openings)}{LETTER} House {number}" for number in range(n)]


def test_near_copies_are_one_campaign_and_counts_come_with_and_without_it(tmp_path, show):
    own = ["The quarry would spoil the valley and hurt its wildlife."]
    summary = argora.summarize(letters(200) + LATE + own)
    (campaign,) = summary.to_dict()["campaigns"]
    assert (campaign["people"], campaign["wordings"]) == (200, 200)
    buses = next(point for point in summary.key_points if "bus" in point.text)
    assert (buses.people, buses.base, buses.without_campaigns.people, buses.without_campaigns.base) == (6, 207, 6, 7)
    assert summary.key_points[0].people >= 200
    assert summary.key_points[0].without_campaigns.people <= 1

    summary.save(tmp_path)
    assert argora.Summary.load(tmp_path) == summary
    assert "people_without_campaigns" in next(openpyxl.load_workbook(tmp_path / "results.xlsx")["Key points"].values)
    assert "200 people, in 200 wordings" in show(summary).inner_text("#campaigns")


def ids_of(texts, people=None):
    ids = campaign_ids(texts, fingerprints(texts), {None: np.arange(len(texts))}, people or [None] * len(texts))
    return list(map(ids.get, range(len(texts))))


def test_what_people_say_unprompted_or_one_person_repeats_is_no_campaign(survey):
    assert not any(response.campaign for response in survey.responses)
    assert not any(ids_of(["Traffic"] * 150 + [f"Answer {n}" for n in range(1000)]))
    assert not any(ids_of(letters(50), people=["one author"] * 50))


def test_campaigns_are_numbered_by_size_whatever_the_order():
    other = "Please build the new school on the old depot site, where children can walk to it safely every day."
    texts = letters(30) + [f"{other} Thanks, flat {n}" for n in range(12)] + LATE
    assert ids_of(texts) == ids_of(texts[::-1])[::-1] == ["c1"] * 30 + ["c2"] * 12 + [None] * 6


def test_a_point_that_one_in_two_hundred_makes_is_found():
    rent = [f"{rent} {high}." for rent in ("Rent", "The rent") for high in ("is too high", "costs too much")]
    rare = [
        f"{verb} the {pool}." for verb in ("Reopen", "Please reopen") for pool in ("pool", "swimming pool", "town pool")
    ]
    summary = argora.summarize(LATE * 232 + rent * 249 + rare * 2)
    assert [(point.people, "pool" in point.text) for point in summary.key_points if point.kind == "point"][2:] == [
        (12, True)
    ]


def test_a_point_too_rare_for_the_first_sample_is_found_among_the_answers_that_make_none(monkeypatch):
    settings = replace(load_matcher(None).rater.discovery, most_passages=60)
    monkeypatch.setattr(Rating, "settings", settings)
    places = "pool", "swimming pool", "town pool", "old pool", "public pool"
    rare = [f"{verb} the {pool}." for verb in ("Reopen", "Please reopen", "You should reopen") for pool in places]
    texts = [f"The number {n} bus is {late}." for n in range(700) for late in ("late", "never on time")] + rare
    found = {detail: argora.summarize(texts, themes=0, detail=detail).key_points for detail in ("coarse", "normal")}
    assert not any("pool" in point.text for point in found["coarse"])
    assert [point.people for point in found["normal"] if "pool" in point.text] == [15]


def test_packed_matches_are_tuples_to_whoever_reads_them(survey, tmp_path):
    rows = [row for row in survey.responses if isinstance(row._near_misses, PackedMatches)]
    survey.save(tmp_path)
    loaded = {row.id: row for row in argora.Summary.load(tmp_path).responses}
    assert len(rows) > 50
    for row in rows:
        assert type(row.near_misses) is tuple and row == loaded[row.id] and repr(row) == repr(loaded[row.id])
        assert row == replace(row) == deepcopy(row) == pickle.loads(pickle.dumps(row))
        assert asdict(row)["near_misses"][0]["score"] == row.near_misses[0].score < survey.strictness
    with pytest.raises(FrozenInstanceError):
        rows[0].matches = ()


def test_among_very_many_rows_only_the_best_quotes_are_shaded(monkeypatch):
    texts = [f"The number {n} bus is late." for n in range(50)]
    whole = argora.summarize(texts, key_points=["Buses are late"])
    monkeypatch.setattr(shading, "_MOST_ROWS", 49)
    some = argora.summarize(texts, key_points=["Buses are late"])
    shaded = [row for row in some.responses if row.matches[0].words]
    assert all(row.matches[0].words for row in whole.responses) and some.key_points[0].people == 50
    assert len(shaded) == 30 and all(row in whole.responses for row in shaded)


def test_a_report_stays_small_however_much_there_is(survey):
    points = [KeyPoint(id=f"k{n}", text=f"Point {n}", topic=f"Topic {n % 40}") for n in range(1200)]
    words = tuple((5 * n, 5 * n + 4, 1.0) for n in range(40))
    responses = [
        Response(
            id=str(n),
            text="<房>& " * 40 + str(n),
            status="matched",
            matches=(Match(f"k{n % 1200}", 0, 200, 0.9, words),),
            topic=f"Topic {n % 40}",
            groups={"street": str(n % 23)},
        )
        for n in range(12_000)
    ]
    page = replace(survey, key_points=count(points, responses), responses=tuple(responses)).to_html()
    assert len(page.encode()) < 10e6
    assert "400 smaller key points did not fit" in page
    assert "The workbook also has the other 8" in page


def test_past_excels_limits_sheets_are_split_and_shortened_cells_flagged(survey, tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "_SHEET_ROWS", 101)
    long = replace(survey.responses[-1], text="🚌" * 20_000, matches=(), near_misses=())
    replace(survey, responses=(*survey.responses[:-1], long)).save(tmp_path)
    book = openpyxl.load_workbook(tmp_path / "results.xlsx")
    tables = [list(sheet.values) for sheet in book if sheet.title.startswith("Responses")]
    assert (len(tables) > 1, max(map(len, tables))) == (True, 101)
    assert [row[0] for rows in tables for row in rows[1:]] == [response.id for response in survey.responses]
    assert tables[-1][-1][1].endswith("[shortened: the whole text is in responses.jsonl]")
    assert len(tables[-1][-1][1].encode("utf-16-le")) <= 2 * 32_767
    assert "shortened" in dict(book["About"].values)


WORDS = [
    "the buses are late",
    "rent is high",
    "🚌",
    "é",
    "e\u0301",
    "房租",
    "ﬁx",
    "İ",
    ". ",
    ", and ",
    "\n",
    "\u2028",
    "\u200f",
]


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join), min_size=1, max_size=4))
@pytest.mark.parametrize("kind", ["run", "mined"])
def test_offsets_point_into_the_text_and_results_survive_saving(tmp_path_factory, kind, texts):
    folder = tmp_path_factory.mktemp(kind)
    if kind == "run":
        result = argora.summarize(texts, key_points=["Buses are late"], strictness=0.1)
        spans = [(r.text, m.start, m.end, m.words) for r in result.responses for m in r.matches]
        assert [response.text for response in result.responses] == texts
    else:
        result = argora.mine([f"{text} We should cut fares, because wages have fallen." for text in texts])
        spans = [(d.text, c.start, c.end, c.words) for d in result.documents for c in d.components]
        assert all(c.text == d.text[c.start : c.end] for d in result.documents for c in d.components)
    for text, start, end, words in spans:
        assert 0 <= start < end <= len(text)
        assert all(text[a:b] == text[a:b].strip() != "" for a, b in [(start, end), *(word[:2] for word in words)])
    result.save(folder)
    assert type(result).load(folder) == result


@pytest.mark.parametrize("topic", [None, "We should spend more on buses"])
def test_answers_that_stream_past_the_sample_are_scored_as_if_all_were_held(survey_rows, topic, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_SAMPLED", 100)
    monkeypatch.setattr(streaming, "_BATCH", 64)
    texts, stages = [row["answer"] for row in survey_rows], set()
    points = [{"id": "t", "text": "Transport"}, {"text": "Buses are late", "parent": "t", "never_contain": "wait"}]
    streamed = argora.summarize(texts, topic=topic, key_points=points, progress=lambda stage, *_: stages.add(stage))
    held = argora.rescore(streamed)
    assert "Matching the rest" in stages
    for ours, theirs in zip(streamed.responses, held.responses, strict=True):
        assert (ours.stance, [m.key_point for m in ours.matches]) == (
            theirs.stance,
            [m.key_point for m in theirs.matches],
        )
        assert [m.score for m in ours.near_misses] == pytest.approx([m.score for m in theirs.near_misses], abs=2e-4)
    assert argora.summarize(texts[::-1], topic=topic, key_points=points).key_points == streamed.key_points


def test_a_campaign_hides_neither_its_opposite_nor_what_many_senders_add():
    plea = "The council should build more protected bike lanes along the main roads in our town."
    texts = [plea] * 15 + [f"{plea} We need a new swimming pool."] * 15 + [plea.replace("should", "should not")] * 25
    summary = argora.summarize(texts)
    assert sorted(point.people for point in summary.key_points if point.kind == "point") == [15, 25, 30]
    campaigns = [response.campaign for response in summary.responses]
    assert all(campaigns) and set(campaigns[:30]).isdisjoint(campaigns[30:])


def test_a_group_that_is_hidden_under_one_question_is_not_given_away_under_another():
    people = [*range(20), 0, *range(10, 20)]
    summary = argora.summarize(
        ["The bus is late."] * 31,
        topic=["First"] * 20 + ["Second"] * 11,
        authors=people,
        groups={"team": ["Legal" if person < 10 else "Sales" for person in people]},
    ).for_publishing(min_group=5)
    assert {response.groups["team"] for response in summary.responses if response.author == "0"} == {"(hidden)"}
