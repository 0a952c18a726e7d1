"""The result of `summarize`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from argora._errors import ArgoraError, check_extra
from argora._progress import Progress, checked_progress
from argora._publishing import summaries
from argora._publishing.person_names import PersonNames
from argora._records.match_table import MatchTable
from argora._records.sources import FoundName
from argora._records.summary import SummaryData
from argora._reporting.argument_map import map_pages
from argora._reporting.coded_table import CodedTable
from argora._reporting.explanation import in_notebook
from argora._reporting.frames import coded_columns, key_point_columns, match_columns
from argora._reporting.outline import in_outline
from argora._reporting.report import render_report, word_report
from argora._reporting.workbook import workbook_pieces
from argora._statistics.counting import check_strictness, decide, recounted
from argora._statistics.topic_shares import topic_shares
from argora._statistics.waves import is_new
from argora._storage import code_frames, runs, write_bytes
from argora._storage.results import Content
from argora._storage.runs import DOCUMENT_PAGES
from argora._storage.serialising import record_of
from argora._text.campaigns import campaigns_in

if TYPE_CHECKING:
    from argora._reporting.charts.chart import Chart

Folder = str | PathLike[str]
ChartKind = Literal["shares", "waves", "rating"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary(SummaryData):
    """Key points with their counts, largest first within each topic, and one response for each input row.

    `tagger` names the model that found the claims, if those were counted instead of sentences. `sources` are the
    tables that were read. Under `min_group`, the rows may lack some group columns or their weights, which are then
    `withheld_groups` or `withheld_weights`.
    """

    _index: Any = field(default=None, compare=False)
    _library: str = field(default="pandas", compare=False)
    """The input's index and its kind of frame, for `to_frame`."""

    def recount(self, strictness: float) -> "Summary":
        """The same key points counted at another strictness, from the stored scores. It needs no model."""
        strictness = check_strictness(strictness)
        if strictness == self.strictness:
            return self
        responses = (decide(r, strictness, (*r.matches, *r.near_misses)) for r in self.responses)
        return replace(recounted(self, responses), strictness=strictness)

    def for_publishing(
        self,
        *,
        redact: bool = False,
        min_group: int = 0,
        names: Mapping[str, bool] | None = None,
        find_names: bool = True,
        progress: Progress | None = None,
    ) -> "Summary":
        """With people's names and contact details masked, and without groups of fewer than `min_group` people.

        A model finds the names, unless `find_names` is False. `names` corrects it: {"Austin": False, "Bea": True}.
        """
        summary = summaries.with_min_group(self, min_group)
        if not redact:
            return summary
        if not find_names:
            return summaries.with_redaction(summary, PersonNames({}, names or {}, is_sought=False))
        people = PersonNames.of(self.key_points, self.responses, names or {}, checked_progress(progress))
        return summaries.with_redaction(summary, people)

    def names(self, progress: Progress | None = None) -> list[FoundName]:
        """The words that `for_publishing` would mask as people's names, the commonest first."""
        return PersonNames.of(self.key_points, self.responses, {}, checked_progress(progress)).listed()

    def to_dict(self) -> dict[str, Any]:
        """The overview that summary.json holds. `pandas.DataFrame(summary.to_dict()["key_points"])` is a table."""
        return {
            "format": runs.FORMAT,
            "version": self.version,
            "title": self.title,
            "model": self.model,
            "model_digest": self.model_digest,
            "units": "claims" if self.tagger else "sentences",
            "tagger": self.tagger,
            "tagger_digest": self.tagger_digest,
            "strictness": self.strictness,
            "stances_given": self.stances_given,
            **({"topic_kind": self.topic_kind} if self.topic_kind else {}),
            "weighted": self._is_weighted,
            "redacted": self.redacted,
            "min_group": self.min_group,
            "withheld_groups": list(self.withheld_groups),
            "withheld_weights": self.withheld_weights,
            "sources": list(map(record_of, self.sources)),
            "totals": self.totals,
            "warnings": list(self.warnings),
            "reading_warnings": [notice._asdict() for notice in self._notices],
            "topics": list(map(record_of, topic_shares(self))),
            "campaigns": list(map(asdict, campaigns_in(self.responses))),
            **({"teaching": asdict(self.teaching)} if self.teaching else {}),
            **(
                {"new_in_last_wave": [p.id for p in self.key_points if is_new(p)]}
                if any(point.waves for point in self.key_points)
                else {}
            ),
            "key_points": list(map(record_of, self.key_points)),
        }

    def to_frame(self, table: Literal["key_points", "matches", "coded"] = "key_points") -> Any:
        """A data frame of the key points, of the matches, or of the input's rows with a 0/1 column for each point.

        It is a Polars frame if the input was, and otherwise a pandas frame. The coded one has the input's index.
        That is not saved and could name people, so a loaded or masked summary's has the rows' ids instead.
        """
        index = self._index
        if table == "coded":
            columns = coded_columns(coded := CodedTable(self))
            if self.redacted or (self._folder and index is None):
                index = [self.responses[places[0]].id for places in coded.places]
        elif table in ("key_points", "matches"):
            index, columns = None, (key_point_columns if table == "key_points" else match_columns)(self)
        else:
            raise ArgoraError(f'The table must be "key_points", "matches" or "coded", not {table!r}.')
        if self._library == "polars":
            return import_module("polars").DataFrame(columns)
        check_extra("frames", "pandas")
        return import_module("pandas").DataFrame(columns, index=index)

    def plot(self, path: Folder | None = None, *, most: int = 20, chart: ChartKind = "shares") -> "Chart":
        """A chart of each topic's `most` largest key points, saved at `path` as SVG or PNG if one is given.

        It shows their shares, their shares over the waves, or how they go with the rating. It is a Matplotlib figure
        that shows itself in a notebook, and has `save(path)`.
        """
        from argora._reporting.charts import chart_of

        shown = summaries.for_report(self, show_contacts=False, show_ids=False)
        figure = chart_of(shown, shown.key_points, chart, most)
        if path is not None:
            figure.save(path)
        return figure

    def export(
        self, path: Folder, *, chart: ChartKind = "shares", replace: bool = False, show_contacts: bool = False
    ) -> None:
        """Write it for another program, by the file's ending. A file that exists is kept, unless you `replace` it.

        .docx is an editable report, masked like `to_html`. .sav has the coded rows for SPSS. .qdpx and .qdc are a
        project and a codebook for NVivo, MAXQDA and ATLAS.ti. .svg and .png are the `chart`.
        """
        if Path(path).exists() and not replace:
            raise ArgoraError(f"{path} exists, and may have been edited. Give another name, or ask to replace it.")
        write_bytes(Path(path), self._exported(Path(path).suffix.lower(), chart, show_contacts=show_contacts))

    def _exported(self, ending: str, chart: ChartKind = "shares", *, show_contacts: bool = False) -> bytes:
        from argora._reporting import refi

        match ending:
            case ".docx":
                shown = summaries.for_report(self, show_contacts=show_contacts, show_ids=False)
                return word_report(shown, is_masked=self.redacted or not show_contacts)
            case ".sav":
                return CodedTable(self).as_spss()
            case ".qdpx" | ".qdc":
                return (refi.project_bytes if ending == ".qdpx" else refi.codebook_bytes)(self)
            case ".svg" | ".png":
                return self.plot(chart=chart).to_bytes(ending[1:])
        raise ArgoraError(f"The file's name must end in .docx, .sav, .qdpx, .qdc, .svg or .png, not in {ending!r}.")

    def to_html(self, *, show_contacts: bool = False, show_ids: bool = False) -> str:
        """The report: one page that loads nothing from elsewhere.

        Contact details are masked unless `show_contacts`, and quotes have no id, author or group unless `show_ids`.
        """
        shown = summaries.for_report(self, show_contacts=show_contacts, show_ids=show_ids)
        return render_report(shown, is_masked=self.redacted or not show_contacts, show_ids=show_ids)

    def save(self, folder: Folder, *, show_contacts: bool = False, show_ids: bool = False) -> None:
        """Write report.html, results.xlsx, coded.csv, code-frame.json and the run's data files.

        Where claims were counted, also documents.html, to which the report links. An earlier run in the folder is
        replaced, unless one of its files has been edited since. The options are those of `to_html`.
        """
        runs.check_folder(Path(folder), is_masked=self.redacted and self._folder != Path(folder).resolve())
        runs.write(Path(folder), self._files(show_contacts=show_contacts, show_ids=show_ids))

    def _files(self, **shown: bool) -> dict[str, Content]:
        readable: dict[str, Content] = {"report.html": self.to_html(**shown).encode()}
        readable["results.xlsx"] = workbook_pieces(self, table := MatchTable(self.responses))
        data = runs.data_files(self.to_dict(), self.responses, self._scorers, CodedTable(self, table).as_csv())
        if mined := [response.mined for response in self.responses if response.mined]:
            readable |= map_pages(mined, f"Argora {self.version}, model {self.tagger}", stem=DOCUMENT_PAGES)
        return {**readable, code_frames.NAME: code_frames.frame_bytes(self), **data}

    @classmethod
    def load(cls, folder: Folder) -> "Summary":
        """Open what `save` or `argora summarize` wrote."""
        return cls(**runs.read_fields(Path(folder)), _folder=Path(folder).resolve())

    def __repr__(self) -> str:
        outline = in_outline(self.key_points, stances_given=self.stances_given)
        lines = [f"{point.people:6,} {point.share:4.0%}  {'  ' * depth}{point.name}" for point, depth in outline]
        return "\n".join([f"Summary of {len(self.responses):,} rows: {len(lines)} key points", *lines])

    def _repr_html_(self) -> str:
        return in_notebook(self.to_html(), 40)
