"""The one error type that users see."""


class ArgoraError(Exception):
    """Something the user can put right. The message names the cause and the fix."""
