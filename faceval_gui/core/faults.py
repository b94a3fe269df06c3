"""Errors that nobody foresaw. Their text may hold a name, a path or an embedding, so it is never logged."""

import logging
import traceback
from pathlib import Path

from faceval_gui.core.errors import FaceValError


class Unexpected(FaceValError):
    """The message is for the user's own eyes. `trace` holds nothing of theirs, and is fit to send on."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(f"Something unexpected went wrong: {error!r:.300}")
        self.trace = trace(error)

    def log(self) -> None:
        logging.getLogger("faceval").error("Something unexpected went wrong.\n%s", self.trace)


def trace(error: BaseException) -> str:
    """The kind of the error and of its causes, and where in the code each arose."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    lines = []
    for each in chain:
        lines.append(type(each).__name__ if each is error else f"after {type(each).__name__}")
        for frame, line in reversed(list(traceback.walk_tb(each.__traceback__))):
            file = "/".join(Path(frame.f_code.co_filename).parts[-2:])  # without the user's home folder
            lines.append(f"  in {frame.f_code.co_name}, {file}:{line}")
    return "\n".join(lines)
