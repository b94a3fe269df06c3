"""Gathers the licences of a bundle, by tracing each file to the pip, conda or system package that it is from."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

TEXTS = Path(__file__).with_name("texts")
NAMED = re.compile(
    r"(licen[cs]e|copying|copyright|notice|third.?party.?notices)(?!.*\.(pyi?|pyc|h|so)$)", re.IGNORECASE
)
KEPT_FOLDERS = {"licenses", "sboms"}  # of a wheel's metadata
# Packages that name their terms, and carry no copy of them.
SUPPLIED = {
    "pyside6-essentials": ("LGPL-3.0", "GPL-3.0"),
    "shiboken6": ("LGPL-3.0", "GPL-3.0"),
}
PUBLIC_DOMAIN = ("blessing",)  # SQLite's
NO_TEXT = "no text in its package"


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    terms: str
    origin: str
    texts: tuple[Path, ...]


def gather(files: Iterable[str], folder: Path) -> list[str]:
    """Fill `folder` with a subfolder per component, and an index. Returns what no text was found for."""
    left = {os.path.realpath(file) for file in files}
    components = []
    for component, owned in (*_from_pip(), *_from_conda()):
        if not left.isdisjoint(owned):
            components.append(component)
            left -= owned
    if pythons := {file for file in left if Path(file).is_relative_to(Path(sys.base_prefix).resolve())}:
        components.append(_python())
    system = {file: _from_system(file) for file in sorted(left - pythons)}
    components += set(filter(None, system.values()))
    untraced = [Path(file).name for file, component in system.items() if not component]

    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(TEXTS, folder / "common")
    if (cited := Path("/usr/share/common-licenses")).is_dir():  # by Debian's packages
        shutil.copytree(cited, folder / "common" / "debian")
    lines = ["What this bundle is made of. Each has a folder here; those that cite a common licence mean common/.", ""]
    for each in sorted(components, key=lambda each: each.name):
        _copy(each.texts, folder / each.name)
        lines.append(f"{each.name} {each.version} ({each.origin}): {each.terms}{f'; {NO_TEXT}' * (not each.texts)}")
    lines += [f"{name}: from the system that built this; {NO_TEXT}" for name in untraced]
    (folder / "INDEX.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return [each.name for each in components if not each.texts and each.terms not in PUBLIC_DOMAIN] + untraced


def _copy(texts: tuple[Path, ...], folder: Path) -> None:
    """Into one folder: torch's own are nested deeper than Windows allows."""
    for number, text in enumerate({text.read_bytes(): text for text in texts}.values()):
        folder.mkdir(exist_ok=True)
        taken = (folder / text.name).exists()
        shutil.copyfile(text, folder / (f"{text.parent.name}-{number}-{text.name}" if taken else text.name))


def _from_pip() -> Iterator[tuple[Component, set[str]]]:
    for package in metadata.distributions():
        if (package.read_text("INSTALLER") or "").strip() == "conda":
            continue
        about, name = package.metadata, re.sub(r"[-_.]+", "-", package.name).lower()
        files = {file: Path(str(file.locate())) for file in package.files or ()}
        texts = [path for file, path in files.items() if NAMED.match(file.name) or KEPT_FOLDERS & {*file.parts[1:2]}]
        texts += [TEXTS / f"{text}.txt" for text in SUPPLIED.get(name, ())]
        classed = [line.rpartition(" :: ")[2] for line in about.get_all("Classifier", ()) if line.startswith("License")]
        terms = about.get("License-Expression") or ", ".join(classed) or about.get("License", "").partition("\n")[0]
        component = Component(name, package.version, terms or "see its texts", "pip", _existing(texts))
        yield component, set(map(os.path.realpath, files.values()))


def _from_conda() -> Iterator[tuple[Component, set[str]]]:
    for record in sorted(Path(sys.base_prefix, "conda-meta").glob("*.json")):
        package = json.loads(record.read_text(encoding="utf-8"))
        paths = [Path(sys.base_prefix, file) for file in package["files"]]
        # conda leaves most packages' texts in its download cache.
        texts = sorted(Path(package["extracted_package_dir"], "info", "licenses").rglob("*"))
        texts += [path for path in paths if NAMED.match(path.name) or "licenses" in path.parts]
        component = Component(
            package["name"], package["version"], package.get("license", ""), "conda", _existing(texts)
        )
        yield component, {os.path.realpath(path) for path in paths if not path.is_symlink()}


def _python() -> Component:
    texts = [Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix)]
    return Component("python", sys.version.split()[0], "Python-2.0", "interpreter", _existing(texts))


def _from_system(file: str) -> Component | None:
    # Debian knows some libraries only by their old place, under /lib.
    if found := _ask("dpkg-query", "--search", file) or _ask("dpkg-query", "--search", file.removeprefix("/usr")):
        package = found.splitlines()[-1].partition(": ")[0]
        name, version = package.partition(":")[0], _ask("dpkg-query", "--show", "--showformat=${Version}", package)
        return Component(name, version, "see its text", "deb", _existing([Path("/usr/share/doc", name, "copyright")]))
    if found := _ask("rpm", "--query", "--file", file, "--queryformat", r"%{NAME}\n%{VERSION}\n%{LICENSE}\n"):
        name, version, terms = found.splitlines()[:3]
        texts = _ask("rpm", "--query", "--licensefiles", name).splitlines()
        return Component(name, version, terms, "rpm", _existing(map(Path, texts)))
    return None


def _ask(*command: str) -> str:
    if not shutil.which(command[0]):
        return ""
    done = subprocess.run(command, capture_output=True, text=True)
    return "" if done.returncode else done.stdout.strip()


def _existing(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(path for path in paths if path.is_file())
