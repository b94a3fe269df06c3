"""The files of a recovery copy: a project, and beside it the choices, which change more often."""

import json
from pathlib import Path

from faceval_gui.core.errors import explained
from faceval_gui.core.files import cache_folder, replacing
from faceval_gui.sources.project import Project
from faceval_gui.sources.projectfile import SUFFIX, choices, load_project, save_project

NAME = "[0-9a-f]" * 32


def recovery_folder() -> Path:
    return cache_folder() / "recovery"


def recovery_files(suffix: str = SUFFIX) -> list[Path]:
    return sorted(recovery_folder().glob(NAME + suffix))


def write_data(project: Project, path: Path) -> None:
    with explained(f"write {path}"):
        path.with_suffix(".json").unlink(missing_ok=True)  # they must never be read with other data
    save_project(project, path)


def write_choices(project: Project, path: Path, origin: Path | None) -> None:
    record = {"origin": origin and str(origin), "choices": choices(project, path).decode()}
    with replacing(path.with_suffix(".json")) as file:
        file.write(json.dumps(record).encode())


def read_copy(path: Path) -> tuple[Project, Path | None]:
    """With the file that the project was last saved in, if any."""
    if not (beside := path.with_suffix(".json")).exists():
        return load_project(path), None
    with explained(f"read {beside}", ValueError, KeyError, TypeError, AttributeError, RecursionError):
        record = json.loads(beside.read_bytes())
        return load_project(path, record["choices"].encode()), Path(record["origin"]) if record["origin"] else None


def delete_copy(path: Path) -> None:
    with explained(f"delete {path}"):
        for each in (path.with_suffix(".json"), path):
            each.unlink(missing_ok=True)
