"""The one error type that users see."""

from importlib.util import find_spec


class ArgoraError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


class ScanError(ArgoraError):
    """A document holds pictures of its pages, and no text."""


def check_extra(extra: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise ArgoraError(f'This needs the extra argora[{extra}]. In a checkout, run: pip install ".[{extra}]"')
