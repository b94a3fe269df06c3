"""The manual's examples run, and its links and options exist."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer

import faceval_gui as fv
from faceval_gui.cli import COMMANDS, app
from faceval_gui.core.files import config_folder, private_folder
from faceval_gui.stats import custom

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / "docs" / page], re.DOTALL)


def commands(text):
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith("faceval ")]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(custom, "_registered", {})


def test_the_walk_ends_in_a_working_policy(crowd_folder, weights, faceval, monkeypatch, capsys):
    monkeypatch.setenv("FACEVAL_MODEL", str(weights))
    easier = 'title = "Door"\nfmr = 0.1\nfnmr = 0.3'  # which twelve people can show
    (private_folder(config_folder(), "presets") / "door-access.toml").write_text(easier)
    for name, person in zip(["Ann", "Bo", *range(10)], sorted(crowd_folder.iterdir()), strict=True):
        Path("photos", str(name)).mkdir(parents=True)
        for number, photo in enumerate(sorted(person.iterdir()), 1):
            shutil.copy(photo, f"photos/{name}/{number}.jpg")
    random = np.random.default_rng(0)
    pairs = [(a, b) for a in range(30) for b in range(a, 30)]
    rows = "".join(f"p{a},p{b},{random.normal(0.3 if a == b else 0.9, 0.05):.3f}\n" for a, b in pairs)
    Path("scores.csv").write_text(blocks("walk.md", "csv")[0] + rows)

    for words in commands("".join(blocks("walk.md", "sh"))):
        code, out, error = faceval(*words)
        assert code == 0, (words, out, error)
    assert "DeepFace" in out and Path("report.pdf").read_bytes().startswith(b"%PDF")
    exec(blocks("walk.md", "python")[0], {})
    assert capsys.readouterr().out == "reject\n"

    for name, photo in (("A.jpg", "1.jpg"), ("B.jpg", "2.jpg")):
        shutil.copy(f"photos/Ann/{photo}", name)
    exec(blocks("deployment.md", "python")[0], made := {"fv": fv})
    assert made["verifier"].verify("A.jpg", "B.jpg")
    for words in commands(blocks("privacy.md", "sh")[0]):
        assert faceval(*words, "--yes")[0] == 0
    assert "Ann" not in fv.load_project("door.faceval").system.data.identities


def test_the_references_python_runs(capsys):
    exec("\n".join(blocks("reference.md", "python")), {})
    assert " met" in capsys.readouterr().out
    assert {path.name for path in Path().iterdir()} == {"policy.json", "report.pdf"}


def test_the_example_metric_runs():
    exec(blocks("detection.md", "python")[1], made := {"fv": fv})
    assert 0 < made["tally"].update([0.1], genuine=[False])["Precision at the door"] < 1


def test_the_example_files_are_read():
    scores, groups = blocks("files.md", "csv")
    Path("scores.csv").write_text(scores), Path("groups.csv").write_text(groups)
    Path("own.toml").write_text(blocks("files.md", "toml")[0])
    faces = fv.Embeddings(np.eye(4) + 0.1, ["employee_17", "employee_17", "b", "b"])
    assert fv.evaluate("scores.csv").calibrate(preset="own.toml").target.fnmr == 0.05
    assert fv.evaluate(faces, groups="groups.csv").people == 2


def test_every_command_that_is_shown_parses():
    shown = [words for text in PAGES.values() for words in commands(text) if words[0] in COMMANDS]
    for name, *rest in shown:
        typer.main.get_command(app).commands[name].make_context(name, rest)
    assert len(shown) > 20


def test_every_command_option_and_python_name_is_in_the_manual():
    group, manual = typer.main.get_command(app), "".join(PAGES.values())
    options = {name for each in group.commands.values() for own in each.params for name in own.opts if "--" in name}
    wanted = options | {f"faceval {name}" for name in COMMANDS if name != "window"}
    wanted |= {name for name in fv.__all__ if name.islower() and name[0] != "_"}
    assert not [name for name in sorted(wanted) if name not in manual]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        titles = re.findall(r"(?m)^#+ (.*)", PAGES.get(target, ""))
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
