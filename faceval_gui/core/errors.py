"""The errors that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class FaceValError(Exception):
    """Bad input or a failed step. The message names the cause and is fit to show as it is."""


class Ambiguous(FaceValError):
    """A file can be read in several ways. The message names the option that settles it."""

    def __init__(self, message: str, choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choices = list(choices)  # a workbook's sheets, or a model's profiles


class Cancelled(Exception):
    """The user stopped a long step."""


@contextmanager
def explained(doing: str, *kinds: type[Exception]) -> Iterator[None]:
    """Turn an `OSError`, or one of `kinds`, into "Cannot <doing>: <cause>"."""
    caught: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except caught as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0] or type(error).__name__
        raise FaceValError(f"Cannot {doing}: {cause.rstrip('.')}.") from error
