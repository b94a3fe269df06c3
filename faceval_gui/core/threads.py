"""Sharing work out over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

In = TypeVar("In")
Out = TypeVar("Out")


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(pool: Executor, work: Callable[[In], Out], items: Iterable[In], threads: int) -> Iterator[Out]:
    """Like `pool.map`, but with only a few items under way, so that memory does not grow with their number."""
    under_way: deque[Future[Out]] = deque()
    for item in items:
        under_way.append(pool.submit(work, item))
        if len(under_way) > 4 * threads:
            yield under_way.popleft().result()
    while under_way:
        yield under_way.popleft().result()
