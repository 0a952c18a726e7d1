"""A summary as it may be shown to others: masked, and without its small groups."""

from dataclasses import replace
from numbers import Integral

from argora._errors import ArgoraError
from argora._publishing.person_names import PersonNames
from argora._publishing.redacting import MASKED, MASKING_LIMITS, redacted
from argora._publishing.small_groups import to_withhold, with_small_groups_hidden, withholding, without_run_names
from argora._records.sources import Notice, Source
from argora._records.summary import AnySummary
from argora._statistics.counting import recounted
from argora._statistics.topic_shares import topic_shares
from argora._statistics.warnings import data_warnings
from argora._text.masks import masked, with_masks


def with_min_group(summary: AnySummary, fewest: int) -> AnySummary:
    """The figures are counted before anything is withheld from the rows, so each still holds for its whole group."""
    if not isinstance(fewest, Integral) or fewest < 0:
        raise ArgoraError(f"The smallest group to show must be a whole number, 0 or more, not {fewest!r}.")
    if not fewest or (fewest <= summary.min_group and (summary.withheld_groups or summary.withheld_weights)):
        return summary
    fewest = int(fewest)
    summary = recounted(summary, with_small_groups_hidden(given := summary.responses, fewest))
    columns, weights = to_withhold(summary.responses, fewest)
    shown = (withholding(response, columns, weight=weights) for response in summary.responses)
    return replace(
        summary,
        responses=tuple(without_run_names(given, shown)),
        min_group=max(summary.min_group, fewest),
        withheld_groups=tuple(columns),
        withheld_weights=weights,
        _weighted_topics=topic_shares(summary) if weights else (),
    )


def with_redaction(summary: AnySummary, people: PersonNames) -> AnySummary:
    summary = _masked(summary, people)
    others = (warning for warning in summary.warnings if not warning.startswith(MASKED))
    return replace(summary, warnings=(*others, MASKING_LIMITS[people.is_sought]), redacted=True, _folder=None)


def for_report(summary: AnySummary, *, show_contacts: bool, show_ids: bool) -> AnySummary:
    if show_contacts or summary.redacted:
        return summary
    shown = _masked(summary, None)
    if not show_ids:
        return shown
    pairs = zip(shown.responses, summary.responses, strict=True)
    return replace(
        shown,
        responses=tuple(r._with(id=masked(old.id), author=old.author and masked(old.author)) for r, old in pairs),
    )


def _masked(summary: AnySummary, people: PersonNames | None) -> AnySummary:
    points, responses = redacted(summary.key_points, summary.responses, people)
    # A document's name is often its author's.
    tables = {source.file for source in summary.sources}
    notices = tuple(Notice(masked(n.file) if n.file in tables else "A file", masked(n.text)) for n in summary._notices)
    # A warning can quote an id, or the start of an address. So those about the rows are made afresh.
    outdated = {*data_warnings(summary.key_points, summary.responses)}
    outdated |= set(map(str, summary._notices))

    def mask(text: str) -> str:
        return with_masks(masked(text), people.spans(text) if people else ())

    others = [mask(warning) for warning in summary.warnings if warning not in outdated]
    return replace(
        summary,
        key_points=tuple(points),
        responses=tuple(responses),
        title=summary.title and mask(summary.title),
        sources=tuple(map(_masked_source, summary.sources)),
        warnings=(*map(str, notices), *others, *data_warnings(points, responses)),
        _notices=notices,
        _scorers={s._replace(topic=s.topic and masked(s.topic)): saved for s, saved in summary._scorers.items()},
        _weighted_topics=tuple(replace(t, topic=t.topic and masked(t.topic)) for t in summary._weighted_topics),
    )


def _masked_source(source: Source) -> Source:
    columns = {use: tuple(map(masked, names)) for use, names in source.columns.items()}
    return replace(source, file=masked(source.file), columns=columns, unread=tuple(map(masked, source.unread)))
