"""A summary in the REFI-QDA standard 1.5, which NVivo, MAXQDA and ATLAS.ti import: a codebook, or a whole project."""

import io
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from lxml import etree

from argora._errors import ArgoraError
from argora._inputs.codebooks import QUESTION_FOLDER
from argora._records.responses import WAVE, Response
from argora._records.summary import SummaryData
from argora._reporting.outline import in_outline
from argora._storage.runs import WORKBOOK_DATE
from argora._text.characters import xml_text


def codebook_bytes(summary: SummaryData) -> bytes:
    _add_codes(root := _root("CodeBook", "codebook", summary), summary)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True))


def project_bytes(summary: SummaryData) -> bytes:
    """Each answer is a source, and each person a case with their groups, weight and rating as variables."""
    root, coder = _root("Project", "project", summary), _guid("user")
    root.set("name", xml_text(summary.title or "Argora"))
    _add(_add(root, "Users"), "User", guid=coder, name="Argora")
    _add_codes(_add(root, "CodeBook"), summary)
    answers = {number: response for number, response in enumerate(summary.responses) if response.answered}
    texts = {_guid("source", n, r.id, r.text): r for n, r in answers.items()}
    _add_cases(root, texts)
    sources, several = _add(root, "Sources"), len({response.topic for response in answers.values()}) > 1
    for guid, response in texts.items():
        name = f"{response.id} {response.topic}"[:200] if several else response.id
        source = _add(sources, "TextSource", guid=guid, name=name, plainTextPath=f"internal://{guid}.txt")
        codes = defaultdict(list)
        for match in response.matches:
            codes[match.start, match.end].append(match.key_point)
        for (start, end), ids in sorted(codes.items()):
            span = {"startPosition": str(start), "endPosition": str(end), "name": f"{start},{end}"}
            selection = _add(source, "PlainTextSelection", guid=_guid(guid, start, end), **span)
            for id_ in dict.fromkeys(ids):
                coding = _add(selection, "Coding", guid=_guid(guid, start, end, id_), creatingUser=coder)
                _add(coding, "CodeRef", targetGUID=_code_guid(summary, id_))
    files = {"project.qde": etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True)}
    files |= {f"sources/{guid}.txt": response.text.encode() for guid, response in texts.items()}
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            archive.writestr(zipfile.ZipInfo(name, WORKBOOK_DATE.timetuple()[:6]), file, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _add_codes(holder: Any, summary: SummaryData) -> None:
    """With several questions, each is a folder."""
    if not summary.key_points or not any(response.answered for response in summary.responses):
        raise ArgoraError("There are no key points or no answers to export.")
    codes, several = _add(holder, "Codes"), len({point.topic for point in summary.key_points}) > 1
    folders, above = dict[str | None, Any](), list[Any]()
    for point, depth in in_outline(summary.key_points, stances_given=summary.stances_given):
        if several and point.topic and point.topic not in folders:
            folders[point.topic] = _add(
                codes, "Code", guid=_guid("topic", point.topic), name=point.topic, isCodable="false"
            )
            _add(folders[point.topic], "Description", QUESTION_FOLDER)
        parent = above[depth - 1] if depth else folders.get(point.topic, codes)
        above[depth:] = [_add(parent, "Code", guid=_code_guid(summary, point.id), name=point.name, isCodable="true")]
        if description := " ".join(filter(None, (point.label and point.text, point.description))):
            _add(above[-1], "Description", description)


def _add_cases(root: Any, texts: Mapping[str, Response]) -> None:
    """One for each person in each wave."""
    people, values = defaultdict(list), dict[object, dict[tuple[str, str], str]]()
    for guid, r in texts.items():
        people[person := (r.author or guid, r.groups.get(WAVE))].append(guid)
        numbers = {
            (name, "Float"): f"{n:f}" for name, n in (("weight", r.weight), ("rating", r.rating)) if n is not None
        }
        values.setdefault(person, {(column, "Text"): value for column, value in r.groups.items()} | numbers)
    if known := dict.fromkeys(variable for theirs in values.values() for variable in theirs):
        variables = _add(root, "Variables")
        for name, kind in known:
            _add(variables, "Variable", guid=_guid(name, kind), name=name, typeOfVariable=kind)
    cases = _add(root, "Cases")
    for person, guids in people.items():
        first = texts[guids[0]]
        title = " ".join(filter(None, (first.author, person[1]))) if first.author else first.id
        case = _add(cases, "Case", guid=_guid("case", guids[0]), name=title)
        for (name, kind), value in values[person].items():
            _add(holder := _add(case, "VariableValue"), "VariableRef", targetGUID=_guid(name, kind))
            _add(holder, f"{kind}Value", value)
        for guid in guids:
            _add(case, "SourceRef", targetGUID=guid)


def _root(tag: str, part: str, summary: SummaryData) -> Any:
    space = f"urn:QDA-XML:{part}:1.0"
    return etree.Element(etree.QName(space, tag), origin=f"Argora {summary.version}", nsmap={None: space})


def _add(parent: Any, tag: str, text: str | None = None, /, **attributes: str) -> Any:
    element = etree.SubElement(parent, etree.QName(parent, tag), {n: xml_text(v) for n, v in attributes.items()})
    element.text = text and xml_text(text)
    return element


def _code_guid(summary: SummaryData, id_: str) -> str:
    return _guid("code", summary.title, id_)


def _guid(*parts: object) -> str:
    """The same for the same parts, so that equal results give equal files."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(("argora", *parts))))
