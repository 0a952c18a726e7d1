"""The one error type that users see."""


class ArgoraError(Exception):
    """Something the user can put right. The message names the cause and the fix."""


class ScanError(ArgoraError):
    """A document holds pictures of its pages, and no text."""
