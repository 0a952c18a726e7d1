"""Answer only those who have the token, and only from the workbench's own page or a program on this machine."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MOST_JSON_BYTES = 1_000_000
_PRIVATE = "Path=/; HttpOnly; SameSite=Lax"
_NO_TOKEN = "The workbench needs its token. Open the address that `argora serve` printed, with its ?token=."
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Any site in the user's browser can send requests to loopback, or point a name of its own at it.

    Any account on the machine can connect. It can also read the browser's command line, so the browser is started
    with a `ticket` that works once.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        self.ticket: str | None = secrets.token_urlsafe(32)
        self._cookie, self._session = f"argora-{port}", secrets.token_urlsafe(32)
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal, is_entering = None, False
        if scope["type"] == "http" and not (refusal := self._refusal(scope)):
            is_entering = self._enters(request := HTTPConnection(scope))
            refusal = None if is_entering or self._has_entered(request) else (403, _NO_TOKEN)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if is_entering:
                    MutableHeaders(scope=message).append("Set-Cookie", f"{self._cookie}={self._session}; {_PRIVATE}")
            await send(message)

        if refusal:
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send_guarded)
        else:
            await self._app(scope, receive, send_guarded)

    def _enters(self, request: HTTPConnection) -> bool:
        given = request.query_params.get("token", "")
        if self.ticket and _is(given, self.ticket):
            self.ticket = None
            return True
        return _is(given, self._token)

    def _has_entered(self, request: HTTPConnection) -> bool:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        cookies = request.cookies.get(self._cookie, ""), request.cookies.get("token", "")
        given = (*cookies, bearer.strip() if scheme.lower() in ("bearer", "token") else "")
        return _is(cookies[0], self._session) or any(_is(one, self._token) for one in given)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host, site = headers.get("host", "").lower(), headers.get("sec-fetch-site", "none")
        if host not in self._hosts:
            return 403, "The workbench answers only at 127.0.0.1 and localhost."
        is_link = headers.get("sec-fetch-dest") == "document" and not scope["path"].startswith("/api/")
        if headers.get("origin", f"http://{host}") != f"http://{host}" or not (
            site in ("none", "same-origin") or is_link
        ):
            return 403, "The workbench does not answer other sites."
        is_long = "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MOST_JSON_BYTES
        if is_long and scope["path"] != "/api/uploads":
            return 413, "The request is too large, or does not state its length."
        return None


def _is(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
