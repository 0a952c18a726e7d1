"""The result of `summarize`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from argora._api import publishing, run_folder
from argora._api.run_folder import SavedScorer
from argora._errors import ArgoraError
from argora._keypoints.campaigns import campaigns_in
from argora._keypoints.counting import check_strictness, count, decide
from argora._keypoints.records import STATUSES, KeyPoint, Match, Response
from argora._keypoints.sampling import Sample
from argora._keypoints.scopes import Scope
from argora._keypoints.tally import Tally
from argora._keypoints.topic_shares import TopicShares, topic_shares
from argora._reading.sources import Notice, Source, source_record
from argora._reporting.argument_map import map_pages
from argora._reporting.explanation import in_notebook
from argora._reporting.grounds import SOURCES
from argora._reporting.report import render_report
from argora._reporting.workbook import workbook_bytes
from argora._storage.results import Content

Folder = str | PathLike[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    """Key points with their counts, largest first within each topic, and one response for each input row.

    `tagger` names the model that found the claims, if those were counted instead of sentences. `sources` are the
    tables that were read. Under `min_group`, the rows may lack some group columns or their weights, which are then
    `withheld_groups` or `withheld_weights`.
    """

    key_points: tuple[KeyPoint, ...]
    responses: tuple[Response, ...]
    warnings: tuple[str, ...]
    title: str | None
    strictness: float
    stances_given: bool
    model: str
    model_digest: str
    tagger: str | None = None
    tagger_digest: str | None = None
    redacted: bool = False
    min_group: int = 0
    version: str
    sources: tuple[Source, ...] = ()
    withheld_groups: tuple[str, ...] = ()
    withheld_weights: bool = False
    _scorers: Mapping[Scope, SavedScorer] = field(compare=False)
    _notices: tuple[Notice, ...] = ()
    _weighted_topics: tuple[TopicShares, ...] = ()
    """Kept when the weights are withheld, since they cannot be worked out again."""
    _folder: Path | None = field(default=None, compare=False)
    """Where it was loaded from, as masked as it is now."""

    @property
    def totals(self) -> dict[str, int]:
        """The rows, how many have each status, and the people who gave an answer."""
        statuses = Counter(response.status for response in self.responses)
        people = {response.author or index for index, response in enumerate(self.responses) if response.answered}
        by_status = {str(status): statuses[status] for status in STATUSES}
        return {"rows": len(self.responses), **by_status, "people": len(people)}

    def recount(self, strictness: float) -> "Summary":
        """The same key points counted at another strictness, from the stored scores. It needs no model."""
        strictness = check_strictness(strictness)
        if strictness == self.strictness:
            return self
        responses = tuple(decide(r, strictness, (*r.matches, *r.near_misses), r.stance) for r in self.responses)
        return replace(self._counted(responses), strictness=strictness)

    def for_publishing(self, *, redact: bool = False, min_group: int = 0) -> "Summary":
        """With contact details masked, and without the figures and names of groups of fewer than `min_group` people."""
        summary = publishing.with_min_group(self, min_group)
        return publishing.with_redaction(summary) if redact else summary

    def to_dict(self) -> dict[str, Any]:
        """The overview that summary.json holds. `pandas.DataFrame(summary.to_dict()["key_points"])` is a table."""
        return {
            "format": run_folder.FORMAT,
            "version": self.version,
            "title": self.title,
            "model": self.model,
            "model_digest": self.model_digest,
            "units": "claims" if self.tagger else "sentences",
            "tagger": self.tagger,
            "tagger_digest": self.tagger_digest,
            "strictness": self.strictness,
            "stances_given": self.stances_given,
            "weighted": self._is_weighted,
            "redacted": self.redacted,
            "min_group": self.min_group,
            "withheld_groups": list(self.withheld_groups),
            "withheld_weights": self.withheld_weights,
            "sources": list(map(source_record, self.sources)),
            "totals": self.totals,
            "warnings": list(self.warnings),
            "reading_warnings": [notice._asdict() for notice in self._notices],
            "topics": list(map(run_folder.record_of, self._topics())),
            "campaigns": list(map(asdict, campaigns_in(self.responses))),
            "key_points": list(map(run_folder.record_of, self.key_points)),
        }

    def to_html(self, *, show_contacts: bool = False, show_ids: bool = False) -> str:
        """The report: one page that loads nothing from elsewhere.

        Contact details are masked unless `show_contacts`, and quotes have no id, author or group unless `show_ids`.
        """
        shown = publishing.for_report(self, show_contacts=show_contacts, show_ids=show_ids)
        return render_report(shown, is_masked=self.redacted or not show_contacts, show_ids=show_ids)

    def save(self, folder: Folder, *, show_contacts: bool = False, show_ids: bool = False) -> None:
        """Write report.html, results.xlsx, summary.json, responses.jsonl and scorers.safetensors.

        Where claims were counted, also documents.html, to which the report links. An earlier run in the folder is
        replaced, unless one of its files has been edited since. The options are those of `to_html`.
        """
        run_folder.check_folder(Path(folder), is_masked=self.redacted and self._folder != Path(folder).resolve())
        run_folder.write(Path(folder), self._files(show_contacts=show_contacts, show_ids=show_ids))

    def _files(self, **shown: bool) -> dict[str, Content]:
        readable = {"report.html": self.to_html(**shown).encode(), "results.xlsx": workbook_bytes(self)}
        data = run_folder.data_files(self.to_dict(), self.responses, self._scorers)
        if mined := [response.mined for response in self.responses if response.mined]:
            readable |= map_pages(mined, f"Argora {self.version}, model {self.tagger}", stem=SOURCES)
        return {**readable, **data}

    @classmethod
    def load(cls, folder: Folder) -> "Summary":
        """Open what `save` or `argora summarize` wrote."""
        return cls(**run_folder.read_fields(Path(folder)), _folder=Path(folder).resolve())

    @property
    def _counts_documents(self) -> bool:
        return bool(self.tagger) and not any(response.author for response in self.responses)

    @property
    def _is_weighted(self) -> bool:
        return self.withheld_weights or any(response.weight is not None for response in self.responses)

    def _check_countable(self) -> None:
        if self.withheld_weights or self.withheld_groups:
            what = "weights" if self.withheld_weights else f"column {self.withheld_groups[0]!r}"
            raise ArgoraError(
                f"To protect small groups, this run's rows lack their {what}, so it cannot be counted again. "
                "Work on the run that it was made from, and give --min-group last."
            )

    def _counted(self, responses: tuple[Response, ...]) -> "Summary":
        self._check_countable()
        points = count(self.key_points, responses, stances_given=self.stances_given)
        return replace(self, key_points=points, responses=responses)

    def _topics(self) -> tuple[TopicShares, ...]:
        return self._weighted_topics or topic_shares(self.responses)

    def _sample(self) -> Sample:
        return Sample(Tally(self.responses, stances_given=self.stances_given))

    def _evidence(self) -> dict[str, list[tuple[Response, Match]]]:
        evidence: dict[str, list[tuple[Response, Match]]] = {point.id: [] for point in self.key_points}
        pairs = [(response, match) for response in self.responses for match in response.matches]
        for response, match in sorted(pairs, key=lambda pair: (-pair[1].score, pair[0].text, pair[0].id)):
            evidence[match.key_point].append((response, match))
        return evidence

    def __repr__(self) -> str:
        lines = [f"{point.people:6,} {point.share:4.0%}  {point.text}" for point in self.key_points]
        return "\n".join([f"Summary of {len(self.responses):,} rows: {len(lines)} key points", *lines])

    def _repr_html_(self) -> str:
        return in_notebook(self.to_html(), 40)
