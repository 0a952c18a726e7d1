"""Read what the sender of an e-mail (.eml) wrote, without its headers or the messages that it quotes."""

import re
from email import message_from_bytes, policy
from pathlib import Path
from typing import cast

from argora._errors import ArgoraError
from argora._inputs.documents.web_pages import paragraphs_of_html
from argora._inputs.files import File

_EARLIER_MESSAGE = re.compile(r"^(?:-{2,20} ?Original Message|From: .{1,200}\n+(?:Sent|Date): |-- $)", re.MULTILINE)
_QUOTED = re.compile(r"^(?:>.*|On .{5,200}\n?.{0,100}wrote:)$\n?", re.MULTILINE)
_QUOTED_HTML = re.compile(r"""<(?:blockquote|div)(?=\s[^<>]{0,300}(?:type=["']?cite|gmail_quote))""")


def read_mail(file: File) -> tuple[str, list[File]]:
    """Its text and its attachments, but for pictures."""
    try:
        message = message_from_bytes(file.content, policy=policy.default)
        body = message.get_body(("plain", "html"))
        text = body.get_content().replace("\r\n", "\n") if body else ""
        parts = [part for part in message.iter_attachments() if part.get_content_maintype() != "image"]
        names = [Path(part.get_filename() or "attachment").name for part in parts]
    except (LookupError, ValueError, RecursionError) as error:
        raise ArgoraError(f"{file} is not an e-mail that can be opened: {error}.") from error
    if body and body.get_content_subtype() == "html":
        text = "\n\n".join(paragraphs_of_html(_QUOTED_HTML.sub(r"\g<0> hidden", text)))
    own = _QUOTED.sub("", _EARLIER_MESSAGE.split(text, maxsplit=1)[0]).strip()
    attachments = [
        File(file.path / name, f"{file.name}/{name}", cast(bytes, part.get_payload(decode=True) or b""))
        for name, part in zip(names, parts, strict=True)
    ]
    # A message that only passes another on is that other. One without a body may say it all in its subject.
    return (own or text.strip() or ("" if attachments else str(message["subject"] or ""))) + "\n", attachments
