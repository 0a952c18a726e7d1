"""Download from the model hub without saying who asks, and name the cause if that fails."""

import socket
import ssl
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from argora._errors import ArgoraError


class DownloadError(ArgoraError):
    """The message is a clause that names the cause."""


def download(fetch: Callable[[bool | None], str], *, may_be_private: bool = False) -> str:
    """`fetch` takes the hub client's `token`. The user's own is sent only for a model that is refused without it."""
    from huggingface_hub import constants, get_token
    from huggingface_hub.errors import RepositoryNotFoundError

    constants.HF_HUB_DISABLE_TELEMETRY = True  # The variable is too late if the client was imported before Argora.
    try:
        try:
            return fetch(False)
        except RepositoryNotFoundError:
            if not (may_be_private and get_token()):
                raise
            return fetch(None)
    except Exception as error:  # The hub client passes on the errors of whichever HTTP library it uses.
        if constants.HF_HUB_OFFLINE:
            raise DownloadError("downloads are turned off (offline mode, HF_HUB_OFFLINE)") from error
        raise DownloadError(_cause(list(_chain(error)), constants.ENDPOINT)) from error


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _cause(errors: list[BaseException], endpoint: str) -> str:
    address, last = urlsplit(endpoint), errors[-1]
    host = address.hostname or endpoint
    statuses = (getattr(getattr(error, "response", None), "status_code", None) for error in errors)
    if status := next(filter(None, statuses), None):
        return f"{host} refused the request with status {status}"
    if isinstance(last, OSError) and last.filename:
        return f"{last.filename} cannot be written: {last.strerror}"
    if isinstance(last, ssl.SSLCertVerificationError):
        return f"the certificate of {host} is not trusted, as happens behind a proxy that inspects traffic"
    if {address.scheme, "all"} & getproxies().keys() and not proxy_bypass(host):
        return f"the proxy that this machine is set to use did not connect to {host} ({last})"
    if isinstance(last, socket.gaierror):
        return f"this machine seems to be offline: it cannot look up {host}"
    if isinstance(last, ConnectionRefusedError):
        return f"the connection to {host} was refused, perhaps by a firewall"
    return f"{host} cannot be reached ({str(last) or type(last).__name__})"
