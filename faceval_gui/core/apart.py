"""Calls a function in a process of its own. A native library that cannot load may abort or hang, rather than raise."""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

from faceval_gui.core.errors import FaceValError

Out = TypeVar("Out")

NETWORK_EVENTS = ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname")


class Crashed(Exception):
    """The call gave neither a result nor a `FaceValError`. The message says what happened instead."""


def apart(call: Callable[[], Out], seconds: float = 120) -> Out:
    """The call and its result must pickle. It prints nothing, and Python refuses it the network."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    with ours, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (log := Path(folder, "output")).touch()
        child = context.Process(target=_answer, args=(call, theirs, log), daemon=True)
        with theirs:
            child.start()
        try:
            if not ours.poll(seconds):
                raise Crashed(f"no answer in {seconds:g} s")
            result: Out = ours.recv()
        except (EOFError, BrokenPipeError):
            child.join(5)
            first_words = log.read_text(errors="replace").strip().splitlines()[:1]
            raise Crashed(": ".join([_ending(child.exitcode), *first_words])) from None
        finally:
            child.kill()
            child.join()
    if isinstance(result, Exception):
        raise result
    return result


def _answer(call: Callable[[], object], pipe: Connection, log: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with log.open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.addaudithook(_refuse_network)
    try:
        pipe.send(call())
    except FaceValError as error:
        pipe.send(FaceValError(str(error)))
    except Exception as error:  # a library's own kinds may not unpickle where the library does not load
        pipe.send(Crashed(str(error).strip().partition("\n")[0] or type(error).__name__))


def _refuse_network(event: str, _: object) -> None:
    if event in NETWORK_EVENTS:
        raise PermissionError("this check may not use the network")


def _ending(code: int | None) -> str:
    if code is not None and code < 0:
        return f"it crashed ({signal.strsignal(-code)})"
    return f"it stopped with exit code {code}"
