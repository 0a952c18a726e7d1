"""The measures of the KPA-2021 shared task, and those of counts, sides and discovery. See docs/figures.md."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from math import comb
from statistics import fmean

from argora._inputs.corpora.labelled import LabelledAnswer, LabelledTopic

Scores = Mapping[str, Mapping[str, float]]
"""By answer id, then key point id."""
Matches = Mapping[str, Sequence[str]]
"""By answer id, the matched key points' ids, best first."""
Figures = dict[str, float | None]

_LARGE_POINT = 3


def mean_average_precision(topics: Sequence[LabelledTopic], scores: Scores) -> Figures:
    """Over the best-scoring half of each group. The old formula does not multiply by the share of right pairs."""
    figures = defaultdict(list)
    for answers, points in _groups(topics):
        best = [(a, *max(scores[a.id].items(), key=lambda item: item[1])) for a in answers if points and scores[a.id]]
        top = sorted(best, key=lambda row: -row[2])[: len(best) // 2]
        for name, undecided in (("strict", False), ("relaxed", True)) if top else ():
            seen, right, area = 0, 0, 0.0
            for _, tied in groupby(top, key=lambda row: row[2]):
                labels = [answer.labels.get(point, undecided) for answer, point, _ in tied]
                seen, right = seen + len(labels), right + sum(labels)
                area += sum(labels) * right / seen
            figures[name].append(area / len(top))
            figures[f"old_{name}"].append(area / max(right, 1))
    return {name: _mean(figures[name]) for name in ("strict", "relaxed", "old_strict", "old_relaxed")}


def counts(topics: Sequence[LabelledTopic], matches: Matches) -> Figures:
    outcomes: Counter[tuple[bool, bool]] = Counter()
    errors, undecided = [], []
    for answers, points in _groups(topics):
        for point in points:
            pairs = [(a.labels[point], point in matches[a.id]) for a in answers if point in a.labels]
            outcomes.update(pairs)
            errors.append(100 * abs(sum(said - true for true, said in pairs)) / len(answers))
        undecided += [point not in answer.labels for answer in answers for point in matches[answer.id]]
    hits, extra, missed = outcomes[True, True], outcomes[False, True], outcomes[True, False]
    return {
        "f1": 2 * hits / (2 * hits + extra + missed) if hits + extra + missed else None,
        "precision": hits / (hits + extra) if hits + extra else None,
        "recall": hits / (hits + missed) if hits + missed else None,
        "share_error": _mean(errors),
        "undecided": _mean(undecided),
    }


def calibration_error(topics: Sequence[LabelledTopic], scores: Scores) -> float | None:
    """The mean gap between score and share of true matches, in tenths of the scale, for labelled pairs from 0.1 up."""
    bins = defaultdict(list)
    for answer in (answer for topic in topics for answer in topic.answers):
        for point, score in scores[answer.id].items():
            if point in answer.labels and score >= 0.1:
                bins[min(int(10 * score), 9)].append(score - answer.labels[point])
    n_pairs = sum(map(len, bins.values()))
    return sum(abs(sum(gaps)) for gaps in bins.values()) / n_pairs if n_pairs else None


def sides(topics: Sequence[LabelledTopic], matches: Matches, stances: Mapping[str, int | None]) -> Figures:
    """From a run that was not told the answers' stances."""
    matched, wrong = [], []
    for topic in topics:
        side = {point.id: point.stance for point in topic.points}
        for answer in topic.answers:
            if answer.stance and any(answer.labels.values()):
                matched.append(bool(matches[answer.id]))
                wrong += [side[point] == -answer.stance for point in matches[answer.id]]
    right = [a.stance == stances[a.id] for topic in topics for a in topic.answers if a.stance and stances[a.id]]
    return {"matched": _mean(matched), "wrong_side": _mean(wrong), "stance_accuracy": _mean(right)}


def discovery(topics: Sequence[LabelledTopic], matches: Matches) -> Figures:
    figures: dict[str, list[float]] = defaultdict(list)
    for answers, points in _groups(topics):
        true = {answer.id: [point for point in points if answer.labels.get(point)] for answer in answers}
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for id_, made in true.items():
            if matches[id_] and made:
                votes[matches[id_][0]].update(made)
        named = [min(counter.items(), key=lambda item: (-item[1], item[0]))[0] for counter in votes.values()]
        sizes = Counter(point for made in true.values() for point in made)
        large = {point for point, size in sizes.items() if size >= _LARGE_POINT}
        single = [(made[0], matches[a][0] if matches[a] else (a,)) for a, made in true.items() if len(made) == 1]
        if len(single) > 1:
            figures["ari"].append(_adjusted_rand_index(single))
            figures["found"].append(len(large & set(named)) / max(len(large), 1))
            figures["redundant"].append(1 - len(set(named)) / len(named) if named else 0.0)
            figures["points"].append(len({point for id_ in true for point in matches[id_]}))
            figures["stray"].append(_mean([bool(matches[id_]) for id_, made in true.items() if not made]) or 0.0)
    return {name: _mean(figures[name]) for name in ("ari", "found", "redundant", "points", "stray")}


def _groups(topics: Sequence[LabelledTopic]) -> Iterator[tuple[list[LabelledAnswer], list[str]]]:
    """The answers of each topic and stance, with the ids of the key points that they could make."""
    for topic in topics:
        for stance in dict.fromkeys(answer.stance for answer in topic.answers):
            points = [point.id for point in topic.points if None in (stance, point.stance) or point.stance == stance]
            yield [answer for answer in topic.answers if answer.stance == stance], points


def _adjusted_rand_index(pairs: Sequence[tuple[Hashable, Hashable]]) -> float:
    def together(items: Sequence[Hashable]) -> int:
        return sum(comb(size, 2) for size in Counter(items).values())

    left, right = (together(side) for side in zip(*pairs, strict=True))
    chance, best = left * right / comb(len(pairs), 2), (left + right) / 2
    return (together(pairs) - chance) / (best - chance) if best != chance else 1.0


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
