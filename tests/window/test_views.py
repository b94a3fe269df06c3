import shutil

import numpy as np
import pytest
from PIL import Image

import faceval_gui as fv
from faceval_gui.outputs.charts import GENUINE
from tests.support.data import crowd
from tests.support.window import LEFT, cells, painted, pixels


def test_the_gallery_follows_a_drag_with_the_worst_pairs_first(launch, faces):
    ui = launch(faces)
    view, saved = ui.view("Errors"), fv.Embeddings.load(faces)
    scores, same = saved.vectors @ saved.vectors.T, saved.identities == saved.identities[:, None]
    row = {path: index for index, path in enumerate(saved.paths)}
    for to in (0.55, 0.5, 0.6):
        ui.drag(view.plot, to, release=False)
        threshold, upper = ui.session.rates.threshold, np.triu(np.ones_like(same), 1)
        wanted = (
            -np.sort(-scores[upper & ~same & (scores >= threshold)]),
            np.sort(scores[upper & same & (scores < threshold)]),
        )
        for tiles, title, errors in zip((view.accepts, view.rejects), view.counts, wanted, strict=True):
            pairs = [tiles.tile(tiles.model().index(at)).photos for at in range(tiles.model().rowCount())]
            assert title.text().startswith(f"{len(errors)} false")
            assert len(pairs) >= min(len(errors), 120)
            assert [scores[row[a], row[b]] for a, b in pairs] == pytest.approx(errors[: len(pairs)], abs=1e-6)


def test_faces_are_shown_opened_and_hidden(launch, photos):
    ui = launch(photos)
    ui.session.set_threshold(-1)
    view = ui.view("Errors")
    pixels(view.accepts)  # painting asks for the faces
    ui.settle()
    with_faces = pixels(view.accepts.viewport())
    ui.click_row(view.accepts)
    first, _ = view.accepts.dialog.views
    assert first.image.size().toTuple() == Image.open(photos / "a/a_0001.png").size
    ui.click(ui.window.hide_faces)
    assert (pixels(view.accepts.viewport()) != with_faces).mean() > 0.3
    assert np.unique(pixels(first), return_counts=True)[1].max() > 0.98 * first.width() * first.height()


def test_the_people_table_agrees_with_a_plain_count(launch, faces):
    ui = launch(faces)
    ui.session.set_threshold(0.5)
    view, saved = ui.view("People"), fv.Embeddings.load(faces)
    accepted, same = saved.vectors @ saved.vectors.T >= 0.5, saved.identities == saved.identities[:, None]
    lines = cells(view.table)
    for name, photos, accepts, _, rejects, *_ in lines:
        own = saved.identities == name
        assert (photos, accepts) == ("3", f"{(accepted & ~same)[own].sum()} of 1,071")
        assert rejects == f"{(~accepted & same)[own].sum() // 2} of 3"
    counts = [int(line[2].split()[0]) for line in lines]
    assert counts == sorted(counts, reverse=True)
    ui.type(view.search, "117")
    ui.click(view.exclude)
    assert (ui.session.evaluation.people, cells(view.table)) == (119, [])
    view.search.clear()
    ui.qtbot.mouseDClick(view.exclude, LEFT)  # only the second half of a double click
    ui.qtbot.mouseRelease(view.exclude, LEFT)
    assert ui.session.settled


def test_findings_are_mended_in_a_click_and_undone(launch, photos, orl):
    shutil.copy(photos / "a/a_0001.png", photos / "a/a_0001 copy.png")
    shutil.move(photos / "b/b_0003.png", photos / "c/stray.png")
    files = {path: path.read_bytes() for path in photos.rglob("*.png")}
    ui = launch(photos)
    view, before = ui.view("Health"), ui.session.evaluation
    assert [each.values for each in ui.bench.findings.value] == [each.values for each in fv.health(ui.session.project)]
    assert (before.genuine_pairs, view.kind) == (3 + 1 + 6 + 3, "wrong_folder")
    fix = view.fixes.itemAt(0).widget()
    assert fix.text() == "Relabel as b"
    ui.click(fix)
    assert (ui.session.evaluation.genuine_pairs, ui.session.evaluation.auc > before.auc) == (12, True)
    assert ui.curves.plots[0].chart.evaluation is ui.session.evaluation
    assert "wrong_folder" not in {each.kind for each in ui.bench.findings.value}
    ui.menu("Undo edit")
    assert (ui.session.evaluation.auc, ui.bench.document.unsaved) == (before.auc, False)
    ui.menu("Redo edit")
    ui.menu("Count duplicates too")
    assert ui.session.evaluation.genuine_pairs == 15
    assert files == {path: path.read_bytes() for path in photos.rglob("*.png")}


def test_an_edit_that_leaves_nothing_to_measure_is_refused(launch):
    ui = launch()
    ui.bench.opener.open(fv.Embeddings(*crowd([3, 3])))
    ui.settle()
    ui.session.edit(first := fv.Edit("exclude", ui.session.evaluation.names[0]))
    ui.settle()
    ui.session.edit(fv.Edit("merge", "0", "1"))
    ui.settle()
    assert "only one person" in ui.window.banner.message.text()
    assert (ui.session.project.edits, ui.session.can_export) == ((first,), True)


def test_each_tab_shows_what_the_api_gives(launch, faces, tmp_path, answer):
    saved = fv.Embeddings.load(faces)
    fv.Embeddings(saved.vectors[:, :8], saved.identities, saved.paths).save(tmp_path / "b.npz")
    (tmp_path / "g.csv").write_text("identity,site,team\n" + "".join(f"{n},<b>{n % 2},x\n" for n in range(120)))
    ui = launch(faces)
    calibration = ui.session.calibration
    assert ui.view("Measures").section.values["auc_interval"] == fv.intervals(calibration.evaluation).auc
    assert "times likelier" in ui.view("Evidence").content.lead.text()
    assert "gallery of 119" in ui.view("1:N").content.lead.text()
    assert all(painted(plot, GENUINE) > 20 for plot in ui.view("1:N").content.plots)
    assert len(ui.view("New people").section.values["cross_validation"]["folds"]) == 5

    ui.view("Risk").gallery.setValue(50)
    risk = ui.view("Risk").section.values["yearly_risk"]
    assert risk["false_accepts_bound"] == fv.yearly_risk(calibration, fv.Usage(gallery=50)).false_accepts_bound

    answer(data_file=tmp_path / "b.npz", file_to_open=tmp_path / "g.csv", choice="site", confirmed=True)
    compare = ui.view("Compare")
    assert compare.notice.title.text() == "Is another system really better?"
    ui.click(compare.add_file)
    assert compare.content.lead.text().startswith("A is better than B")
    ui.session.set_threshold(0.5)
    ui.click_row(ui.panel.systems.systems, 1)
    assert compare.content.lead.text().startswith("A is worse than B")
    assert ui.session.calibration.rule  # one system's threshold is not another's
    ui.bench.commands.remove_system()
    ui.settle()
    assert (len(ui.session.project.systems), ui.session.calibration.threshold) == (1, 0.5)

    ui.click((groups := ui.view("Groups")).choose)
    assert list(groups.section.values["groups"]["members"]) == ["<b>0", "<b>1"]
    groups.every_group.click()
    ui.settle()
    ui.panel.scenario.reload()
    assert ui.session.project.target.every_group
    assert "in the group" in ui.panel.verdict.sentence.text()


def test_a_failed_test_set_changes_the_verdict(launch, faces, tmp_path, answer):
    vectors, people = crowd([3] * 60, seed=1)
    np.savez(tmp_path / "alike.npz", embeddings=vectors + 0.1, identities=people + 1000)
    ui = launch(faces)
    ui.session.set_target(fv.Target(fmr=0.01))
    view = ui.view("New people")
    assert ui.session.calibration.verdict == "met"
    answer(data_file=tmp_path / "alike.npz")
    ui.click(view.on_file)
    assert ui.panel.verdict.sentence.text().startswith("It failed on a separate test set")
    assert (view.section.title, ui.session.calibration.verdict) == ("Test on another set", "not_met")
