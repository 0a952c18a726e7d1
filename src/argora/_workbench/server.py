"""Put the workbench together, and serve it on loopback."""

import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlencode

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from argora._errors import ArgoraError
from argora._models.runtime import one_thread_each
from argora._reporting.pages import render
from argora._storage.projects import ConflictError
from argora._text.characters import valid_text
from argora._version import __version__
from argora._workbench.correcting import routes as correcting
from argora._workbench.correcting.corrections import CorrectionsFolder
from argora._workbench.correcting.screens import screens as correcting_screens
from argora._workbench.guard import Guard
from argora._workbench.jobs import Jobs
from argora._workbench.project_folder import MissingError, ProjectFolder
from argora._workbench.routes.editing import editing
from argora._workbench.routes.looking import looking
from argora._workbench.routes.starting import starting
from argora._workbench.screens import screens
from argora._workbench.uploads import TooLargeError, Uploads

_USUAL_PORT = 8765
_STATUSES: dict[type[Exception], int] = {MissingError: 404, ConflictError: 409, TooLargeError: 413}


def listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise ArgoraError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Give another --port."
        ) from error


def new_token() -> str:
    return valid_text(os.environ.get("ARGORA_TOKEN", "")).strip() or secrets.token_urlsafe(32)


def address_with(token: str | None, listener: socket.socket, path: str = "/") -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}{path}?{urlencode({'token': token})}"


def run(
    projects: ProjectFolder,
    corrections: CorrectionsFolder,
    listener: socket.socket,
    token: str,
    *,
    first: str,
    max_upload: int,
    browser: bool,
) -> None:
    """Until it is interrupted. `first` is the path of the page that the browser opens with."""
    guard = Guard(_app(projects, corrections, Uploads(max_upload)), listener.getsockname()[1], token)
    if browser:
        address = address_with(guard.ticket, listener, first)
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    config = uvicorn.Config(guard, log_level="warning", proxy_headers=False, ws="none")
    with suppress(KeyboardInterrupt), one_thread_each():
        uvicorn.Server(config).run([listener])


def _app(projects: ProjectFolder, corrections: CorrectionsFolder, uploads: Uploads) -> FastAPI:
    jobs = Jobs()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        jobs.cancel_all()
        uploads.close()

    about = 'A refusal has a status of 400 or above, and the body {"error": MESSAGE}.'
    # FastAPI's own pages of documentation would load scripts from the internet.
    app = FastAPI(
        title="Argora workbench",
        description=about,
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.include_router(starting(projects, uploads, jobs))
    app.include_router(editing(projects, uploads, jobs))
    app.include_router(looking(projects))
    app.include_router(screens(projects, uploads))
    app.include_router(correcting.starting(corrections, uploads, jobs))
    app.include_router(correcting.correcting(corrections))
    app.include_router(correcting.tagging(corrections, jobs))
    app.include_router(correcting_screens(corrections))
    for kind in (ArgoraError, RequestValidationError):
        app.add_exception_handler(kind, _refusal)
    return app


def _refusal(request: Request, error: Exception) -> Response:
    message, status = str(error), _STATUSES.get(type(error), 400)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        where = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "request")
        message, status = f"{where.replace('_', ' ').capitalize()}: {fault['msg'].removeprefix('Value error, ')}.", 422
    message = valid_text(message)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    return HTMLResponse(render("workbench/error.html", message=message), status)
