"""Read a REFI-QDA codebook (.qdc), as NVivo, MAXQDA and ATLAS.ti export it."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

from argora._errors import ArgoraError
from argora._inputs.files import File
from argora._inputs.limits import MARKUP, check_limit

QUESTION_FOLDER = "The codes of this question."
"""The description of a folder that stands for a topic."""


def codes_in(file: File) -> list[dict[str, str | None]]:
    """As the records of key points. A folder is no code, so what it holds moves up.

    A name that stands under several codes, such as "Cost", gets each one's name before it.
    """
    from lxml import etree

    check_limit(file, MARKUP, len(file.content))
    try:
        root = etree.fromstring(file.content.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise ArgoraError(f"{file} is not a codebook: {error.msg}.") from error
    ids = map("k{}".format, count(1))

    def records(holder: Any, parent: str | None, topic: str | None) -> Iterator[dict[str, str | None]]:
        for code in holder.iterfind("{*}Code"):
            name, description = code.get("name"), code.findtext("{*}Description")
            if code.get("isCodable") in ("false", "0"):
                yield from records(code, parent, name if description == QUESTION_FOLDER else topic)
            else:
                yield {
                    "id": (id_ := next(ids)),
                    "text": name,
                    "description": description,
                    "parent": parent,
                    "topic": topic,
                }
                yield from records(code, id_, topic)

    found = [record for codes in root.iterfind("{*}Codes") for record in records(codes, None, None)]
    names, uses = {one["id"]: one["text"] for one in found}, Counter((one["text"], one["topic"]) for one in found)
    return [
        one | {"text": f"{names[one['parent']]}: {one['text']}"}
        if one["parent"] and one["text"] and uses[one["text"], one["topic"]] > 1
        else one
        for one in found
    ]
