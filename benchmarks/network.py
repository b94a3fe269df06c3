"""Lists each connection that FaceVal tries, in any process and in native code. It needs Linux and strace.

python -m benchmarks.network PHOTOS WEIGHTS

The test suite watches through Python's audit hooks, which do not see into onnxruntime, Qt, FFmpeg or the doctor's
processes.
"""

import argparse
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.common import check, finish
from benchmarks.faults import copy_some
from faceval_gui import cli
from faceval_gui.gui.app import open_window
from faceval_gui.gui.workbench import VIEWS
from faceval_gui.vision import weights
from faceval_gui.workflows.embed import ModelOptions
from tests.support.tour import use_commands

WATCH = "strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,sendto,sendmsg,sendmmsg"
REFUSE = "--inject=connect:error=EACCES"


def faceval(*words):
    try:
        cli.main(list(map(str, words)))
    except SystemExit as stop:
        return (stop.code,)


def use_window(source):
    window = open_window(source, None, ModelOptions())

    def settle():
        QTest.qWait(50)
        while any(worker.busy for worker in window.bench.session._workers):
            QTest.qWait(50)

    settle()
    for title in VIEWS:
        window.workbench.show_view(title)
        settle()
    window.menus.actions["Stored data and privacy"].trigger()
    settle()
    assert window.bench.session.evaluation.people == 3
    window.bench.close()


def use_everything(work, server):
    """Last comes the one thing that should connect: a download, here from the benchmark's own server."""
    app = QApplication([])
    use_window(use_commands(faceval, work / "photos", work))
    app.quit()
    assert faceval("doctor")[0] in (0, 1) and faceval("erase", "--everything", "--yes") == (0,)
    weights.RELEASE = server
    assert faceval("evaluate", work / "photos", "--model", "vggface2") == (cli.BAD_INPUT,)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("weights", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, socket.create_server(("127.0.0.1", 0)) as server:
        copy_some(given.photos, 4, Path(work, "photos"))
        (host, port), calls = server.getsockname(), Path(work, "calls")
        own = {name: f"{work}/{name}" for name in ("FACEVAL_CACHE", "FACEVAL_CONFIG", "TORCH_HOME")}
        own |= {"FACEVAL_MODEL": str(given.weights), "QT_QPA_PLATFORM": "offscreen", "no_proxy": "*"}
        code = f"from benchmarks.network import *; use_everything(Path({work!r}), 'http://{host}:{port}')"
        command = [*WATCH, REFUSE, "--output", calls, sys.executable, "-c", code]
        if (done := subprocess.run(command, env=os.environ | own, capture_output=True, text=True)).returncode:
            sys.exit(done.stderr)
        tried = re.findall(r"sa_family=AF_INET6?, ([^}]*)", calls.read_text())
    others = [each for each in tried if each != f'sin_port=htons({port}), sin_addr=inet_addr("{host}")']
    check("Connections tried for the download that was asked for", len(tried) - len(others), least=1)
    check(f"Connections tried for anything else {others or ''}".strip(), len(others), most=0)
    finish()


if __name__ == "__main__":
    main()
