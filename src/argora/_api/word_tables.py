"""Which words matter for a key point, over all the passages that match it."""

from collections import defaultdict
from dataclasses import asdict
from numbers import Integral
from typing import Any

from argora._api.explaining import Method, check_method, pair_weights
from argora._api.replay import Replay
from argora._api.summary import Folder, Summary
from argora._errors import ArgoraError
from argora._explaining.shading import passage_of
from argora._explaining.words import weighted_words
from argora._keypoints.languages import Model
from argora._progress import Progress, checked_progress
from argora._records.explanations import WordTableData, WordWeight
from argora._records.match_table import MatchTable
from argora._records.matches import Match
from argora._records.responses import Response
from argora._reporting.explanation import in_notebook, word_tables_page
from argora._text.content import content_of
from argora._text.hashing import distinct
from argora._text.passages import on_one_line


class WordTable(WordTableData):
    """The words of one key point's matching passages, heaviest first."""

    def to_dict(self) -> dict[str, Any]:
        """What `argora words --json` prints for one key point."""
        about = {"id": self.key_point.id, "text": self.key_point.text, "passages": self.passages}
        return {**about, "words": list(map(asdict, self.words))}

    def to_html(self) -> str:
        """A page with a bar chart."""
        return word_tables_page([self])

    def _repr_html_(self) -> str:
        return in_notebook(self.to_html(), 40)


def word_table(
    run: Summary | Folder,
    key_point: str,
    *,
    method: Method = "tokens",
    passages: int = 50,
    model: Model | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> WordTable:
    """Average the word weights of the passages that match one key point, named by its id or text.

    Where more than `passages` different ones match, a fixed sample of that many is explained.
    """
    check_method(method, seed, None)
    if not isinstance(passages, Integral) or passages < 1:
        raise ArgoraError(f"The number of passages must be a whole number, 1 or more, not {passages!r}.")
    progress = checked_progress(progress)
    summary = run if isinstance(run, Summary) else Summary.load(run)
    replay = Replay(summary, model)
    point, *others = replay.find_points(key_point)
    if others:
        raise ArgoraError(f"Several key points have that text. Give an id, such as {point.id} or {others[0].id}.")
    quotes: dict[str, tuple[Response, Match]] = {
        on_one_line(passage_of(m, content_of(r.text))): (r, m)
        for r, m in MatchTable(summary.responses).evidence(point.id)
    }
    sample = distinct(quotes)[:passages]
    totals: dict[str, float] = defaultdict(float)
    holders: dict[str, set[str]] = defaultdict(set)
    for done, passage in enumerate(sample):
        progress(f"Explaining {point.id}", done, len(sample))
        pair = replay.pairs(passage, quotes[passage][0]._scope)[point.id]
        for word in (
            weighted_words(pair.text, pair_weights(pair, method, "text", seed, None)) if pair.is_scorable else ()
        ):
            totals[word.text.casefold()] += word.weight
            holders[word.text.casefold()].add(passage)
    words = [WordWeight(word, total / len(sample), len(holders[word])) for word, total in totals.items()]
    return WordTable(point, method, len(sample), tuple(sorted(words, key=lambda word: (-word.weight, word.text))))
