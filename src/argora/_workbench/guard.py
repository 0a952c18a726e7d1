"""Answer only the workbench's own page, and programs on this machine."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MOST_JSON_BYTES = 1_000_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Any site in the user's browser can send requests to loopback, or point a name of its own at it."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send_guarded)
        else:
            await self._app(scope, receive, send_guarded)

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
