"""What an analyst should know about the input before quoting a count."""

from collections import Counter
from collections.abc import Iterator, Sequence

from argora._keypoints.records import KeyPoint, Response
from argora._keypoints.scopes import points_by_scope, scope_of
from argora._keypoints.screening import is_scored
from argora._reading.language import may_be_english

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_CAMPAIGN_COPIES = 10
_CAMPAIGN_WORDS = 6
_MASS_COPIES = 100


def input_warnings(responses: Sequence[Response]) -> Iterator[str]:
    answers = [response for response in responses if response.answered]
    if n_foreign := sum(n for text, n in Counter(r.text for r in answers).items() if not may_be_english(text)):
        yield (
            f"{n_foreign:,} of {len(answers):,} answers seem not to be in English. This model reads only English, so "
            "their matches are unreliable. Translate them first: they need a multilingual model such as "
            f"{MULTILINGUAL_MODEL}, which this release does not run."
        )
    campaigns = Counter(response.text for response in answers if is_campaign(response.text, response.copies))
    for text, copies in sorted(campaigns.items(), key=lambda item: (-item[1], item[0]))[:3]:
        shown = " ".join(text.split())
        shown = shown if len(shown) <= 80 else shown[:79] + "…"
        yield f"Likely campaign: the same answer was given {copies:,} times, and every copy is counted: “{shown}”"
    if len(campaigns) > 3:
        yield f"{len(campaigns) - 3:,} more answers were copied often enough to be likely campaigns."
    if silent := [response.id for response in answers if response.mined and not response.mined.claims]:
        yield f"No claim was found in {len(silent):,} of {len(answers):,} documents, such as {silent[0]!r}."
    if len(responses) == 1 and responses[0].mined:
        yield "This is one document, and a key point needs two. A text file is read whole; a table has one in each row."
    if repeated := sorted(id_ for id_, n in Counter(response.id for response in responses).items() if n > 1):
        yield (
            f"Some ids, such as {repeated[0]!r}, stand on several rows. Rows are counted apart unless they share an "
            "author: if the id names a person, give it as the author."
        )


def is_campaign(text: str, copies: int) -> bool:
    """Many people write "Traffic" unprompted. Few write the same whole sentence."""
    return copies >= (_CAMPAIGN_COPIES if len(text.split()) >= _CAMPAIGN_WORDS else _MASS_COPIES)


def result_warnings(points: Sequence[KeyPoint], responses: Sequence[Response], *, stances_given: bool) -> Iterator[str]:
    answers = Counter(scope_of(r, stances_given=stances_given) for r in responses if is_scored(r))
    if not points:
        yield "No key points were found: " + (
            "no two people make the same point." if answers else "no row makes a point."
        )
    elif answers:
        if idle := [point for point in points if not point.base]:
            yield f"Key points whose topic and stance no answer has: {len(idle):,}, such as “{idle[0].text}”."
        if bare := [scope for scope, met in points_by_scope(points, answers).items() if not met]:
            example = f", for example under “{min(scope.topic or '' for scope in bare)}”" if bare[0].topic else ""
            yield f"Answers with no key point for their topic and stance: {sum(answers[s] for s in bare):,}{example}."
