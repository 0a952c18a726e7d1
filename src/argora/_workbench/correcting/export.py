"""The corrections as brat files for `argora train tagger`."""

import io
import shlex
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from argora._models.taggers.encoder_tagger import EncoderTagger
from argora._records.arguments import Component, Link, MinedText
from argora._records.documents import text_digest
from argora._reporting.exchange import as_brat
from argora._text.passages import on_one_line
from argora._workbench.correcting.corrections import Corrections, CorrectionsFolder
from argora._workbench.correcting.texts import Mark, Text

_FEWEST_DOCUMENTS = 4
"""Of fewer, the document for dev and the one for test would be most of the work."""
_BETWEEN = "\n\n"


class Checked(NamedTuple):
    """If it `is_cut`, a document gives several files. `n_loose` links are left out: they lead to unchecked text."""

    files: list[MinedText]
    is_cut: bool
    n_loose: int

    @property
    def n_components(self) -> int:
        return sum(len(file.components) for file in self.files)

    @property
    def n_links(self) -> int:
        return sum(len(file.relations) for file in self.files)

    @property
    def is_enough(self) -> bool:
        """One text to learn from, and one to stop by."""
        return len({text_digest(file.text) for file in self.files if file.components}) > 1


def checked_part(corrections: Corrections) -> Checked:
    begun = [corrections.text(standing.number) for standing in corrections.standings() if standing.n_checked]
    is_cut, files, n_links = len({text_digest(text.text) for text in begun}) < _FEWEST_DOCUMENTS, [], 0
    for text in begun:
        checked = corrections.checked(text.number)
        n_links += sum(text.paragraph_of(id_) in checked for id_, mark in text.components.items() if mark.target)
        for group in _linked_groups(text, checked) if is_cut else [sorted(checked)]:
            files.append(_excerpt(text, group, f"{text.id}-{group[0] + 1}" if is_cut else text.id))
    return Checked(files, is_cut, n_links - sum(len(file.relations) for file in files))


def whole_draft(corrections: Corrections) -> list[MinedText]:
    """Every document as it stands, with the offsets of its own text."""
    return [_mined(text.id, text.text, text.components) for text in corrections.texts()]


def zipped(files: Sequence[MinedText], folder: str) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in as_brat(files):
            archive.writestr(f"{folder}/{name.removeprefix('brat/')}", data)
    return content.getvalue()


def commands_for(corrections: Corrections, shelf: CorrectionsFolder) -> list[str]:
    """From the download to the next round. Each round's model has its own folder, since training resumes in one."""
    corpus, model = folder_for(corrections), f"{corrections.name}-tagger-{corrections.store.revision}"
    start = (shelf.tagger_name or "default") if isinstance(shelf.tagger, EncoderTagger) else "default"
    task = ["--task", "own"] * (len(corrections.about.types) > 2)
    commands = [
        ["unzip", f"{corpus}.zip"],
        ["argora", "train", "tagger", corpus, "--network", "encoder", "--start", start, *task, "--out", model],
        ["argora", "serve", str(corrections.store.path), "--tagger", model],
    ]
    return list(map(shlex.join, commands))


def folder_for(corrections: Corrections, *, unchecked: bool = False) -> str:
    """With the revision, so that an unzipped export never mixes with an earlier one."""
    return f"{corrections.name}-{'draft' if unchecked else 'checked'}-{corrections.store.revision}"


def _linked_groups(text: Text, checked: set[int]) -> list[list[int]]:
    """The smallest groups of paragraphs that no link leaves."""
    groups = {paragraph: {paragraph} for paragraph in checked}
    for id_, mark in text.components.items():
        ends = {text.paragraph_of(id_), text.paragraph_of(mark.target or id_)}
        if ends <= checked:
            joined = groups[min(ends)] | groups[max(ends)]
            groups |= dict.fromkeys(joined, joined)
    return [sorted(group) for paragraph, group in sorted(groups.items()) if paragraph == min(group)]


def _excerpt(text: Text, paragraphs: Iterable[int], id_: str) -> MinedText:
    """Each paragraph is on one line, as the BiLSTM wants it. The editor shows no further attributes, so they go."""
    by_paragraph = defaultdict(list)
    for key in text.components:
        by_paragraph[text.paragraph_of(key)].append(key)
    content, marks = "", {}
    for paragraph in paragraphs:
        start, end = text.paragraphs[paragraph]
        for key in by_paragraph[paragraph]:
            mark, shift = text.components[key], len(content) - start
            marks[key] = mark.but(start=mark.start + shift, end=mark.end + shift, attributes={})
        content += on_one_line(text.text[start:end]) + _BETWEEN
    return _mined(id_, content[:-1], marks)


def _mined(id_: str, content: str, marks: Mapping[str, Mark]) -> MinedText:
    components = tuple(
        Component(id=key, score=1, text=content[m.start : m.end], **m.model_dump(exclude={"target", "link"}))
        for key, m in marks.items()
    )
    links = tuple(
        Link(key, m.target, m.link, 1) for key, m in marks.items() if m.link and m.target and m.target in marks
    )
    return MinedText(id=id_, text=content, components=components, relations=links)
