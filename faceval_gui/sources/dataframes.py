"""polars, loaded so that any thread may use it. Import it from here, and only when a table is read.

On Windows, polars' allocator (mimalloc) takes the thread that loads it for the main thread, and knows it by an
address. Once that thread has ended, a new one can get the same address, and its first allocation crashes the process.
"""

import importlib
import threading
from concurrent.futures import Future

__all__ = ["pl"]


def _load_on_a_lasting_thread() -> None:
    loaded: Future[object] = Future()

    def load_and_stay() -> None:
        try:
            loaded.set_result(importlib.import_module("polars"))
        except Exception as error:
            loaded.set_exception(error)
        threading.Event().wait()

    threading.Thread(target=load_and_stay, name="polars-loader", daemon=True).start()
    loaded.result()


if threading.current_thread() is not threading.main_thread():
    _load_on_a_lasting_thread()

import polars as pl  # noqa: E402 (the call above must come first)
