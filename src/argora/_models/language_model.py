"""A language model behind an OpenAI-compatible server, whose replies are kept so that no request is made twice."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from argora._errors import ArgoraError
from argora._storage import json_bytes, reading, writing

_T = TypeVar("_T")

KEY_VARIABLE = "ARGORA_LLM_KEY"
_FORMAT = 1
_ATTEMPTS = 4
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0
_MOST_TOKENS, _MOST_BYTES = 2000, 1_000_000
_WORTH_REPEATING = {408, 409, 429, 500, 502, 503, 504}


@dataclass(frozen=True)
class LanguageModel:
    """A model with this `name` at an OpenAI-compatible `url`, such as "http://localhost:11434/v1".

    It words what is discovered, and codes so many answers as `codes` says. Its `replies` are kept in that file, if one
    is given. It has `timeout` seconds for each. A key is taken from the variable ARGORA_LLM_KEY.
    """

    url: str
    name: str
    codes: int = 0
    replies: str | PathLike[str] | None = None
    timeout: float = 120

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and not (parts.username or parts.query)
        except ValueError:
            is_valid = False
        if not is_valid:
            raise ArgoraError(
                f"Give the language model's address as http://HOST:PORT/v1, and any key in {KEY_VARIABLE}."
            )
        if not self.name.strip():
            raise ArgoraError("Give the language model's name, as its server knows it.")
        if not isinstance(self.codes, Integral) or self.codes < 0:
            raise ArgoraError(f"The number of answers to code must be a whole number, 0 or more, not {self.codes!r}.")


class _NoRedirects(HTTPRedirectHandler):
    """Text and key go only where the user was told."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Client:
    def __init__(self, model: LanguageModel) -> None:
        self.model, self.host, self.n_malformed = model, urlsplit(model.url).netloc, 0
        self._path = Path(model.replies) if model.replies else None
        self._replies = _stored(self._path) if self._path and self._path.exists() else {}
        is_local = urlsplit(model.url).hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))

    def ask(self, task: str, data: object, schema: Mapping[str, Any], checked: Callable[[Any], _T]) -> _T | None:
        """The reply as `checked`, which raises ValueError if it does not fit the `schema`. None if none ever does.

        The `data` go as JSON in a message of their own, apart from the `task`.
        """
        messages = [
            {"role": "system", "content": task},
            {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
        ]
        wanted = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        body = {"model": self.model.name, "messages": messages, "response_format": wanted, "max_tokens": _MOST_TOKENS}
        for attempt in range(_ATTEMPTS - 1):
            reply = self._reply(json_bytes(body | {"temperature": 0.3 * attempt, "seed": attempt}))
            with suppress(ValueError, RecursionError):
                return checked(json.loads(reply[reply.find("{") : reply.rfind("}") + 1]))
        self.n_malformed += 1
        return None

    def _reply(self, body: bytes) -> str:
        if (digest := hashlib.sha256(body).hexdigest()[:32]) not in self._replies:
            self._replies[digest] = self._fetched(body)
            if self._path:
                with writing(self._path):
                    self._path.parent.mkdir(parents=True, exist_ok=True)
                    with self._path.open("a", encoding="utf-8") as file:
                        # The line break comes first, which ends any line that an interruption left unfinished.
                        print(
                            "",
                            json.dumps({"format": _FORMAT, "request": digest, "reply": self._replies[digest]}),
                            sep="\n",
                            end="",
                            file=file,
                        )
        return self._replies[digest]

    def _fetched(self, body: bytes) -> str:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        request = Request(
            self.model.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions", body, headers
        )
        for attempt in range(_ATTEMPTS):
            pause = _FIRST_PAUSE * 2**attempt
            try:
                with self._opener.open(request, timeout=self.model.timeout) as response:
                    return str(json.loads(response.read(_MOST_BYTES))["choices"][0]["message"]["content"] or "")
            except HTTPError as error:
                said = " ".join(error.read(300).decode(errors="replace").split())
                fault = f"answered {error.code}: {said.replace(key, '…') if key else said}"
                if error.code not in _WORTH_REPEATING:
                    break
                pause = float(wait) if (wait := error.headers.get("Retry-After", "")).isdecimal() else pause
            except (OSError, HTTPException) as error:
                fault = f"did not answer: {getattr(error, 'reason', error)}"
            except (ValueError, LookupError, TypeError):
                fault = "did not answer as an OpenAI-compatible server does"
            time.sleep(min(pause, _LONGEST_PAUSE) * (attempt + 1 < _ATTEMPTS))
        kept = (
            f" Its replies so far are in {self._path}, and the same command goes on from there."
            if self._path and self._replies
            else ""
        )
        raise ArgoraError(f"The language model at {self.host} {fault.rstrip('.: ')}.{kept}")


def _stored(path: Path) -> dict[str, str]:
    replies = {}
    with reading(path):
        for line in path.read_text(encoding="utf-8").splitlines():
            with suppress(json.JSONDecodeError):
                record = json.loads(line)
                if record["format"] > _FORMAT:
                    raise ArgoraError(f"{path} was written by a later release. Upgrade argora.")
                replies[record["request"]] = record["reply"]
    return replies
