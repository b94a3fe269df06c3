import sys

import numpy as np

import faceval_gui as fv
from faceval_gui.gui.views.readout import Readout

PACKAGE = """import threading
thread = threading.current_thread()
def wrong(counts): return counts.false_matches
"""


def test_metrics_load_in_the_background_and_follow_a_drag(install_metrics, launch):
    install_metrics("own_shown", PACKAGE, "Wrong = own_shown:wrong")
    fv.register_metric("<b>Odd", lambda _: None)
    ui = launch()
    assert "own_shown" not in sys.modules
    ui.open("sample")
    assert sys.modules["own_shown"].thread.name == "faceval-job"
    shown, before = ui.window.findChild(Readout).custom, ui.session.rates.false_matches
    ui.session.drag_to(0.4)
    assert ui.session.rates.false_matches > before
    assert shown.text().startswith(f"Wrong: {ui.session.rates.false_matches:,}  \u00b7  <b>Odd: failed (TypeError")
    assert shown.isVisible() and not ui.failures


def test_metrics_follow_photos_as_they_are_read(install_metrics, ui, faces):
    fv.register_metric("Genuine", lambda counts: counts.true_matches + counts.false_non_matches)
    data = np.load(faces)
    for count in (90, 360):
        so_far = fv.evaluate(fv.Embeddings(data["embeddings"][:count], data["identities"][:count]))
        ui.session.show_partial(lambda project: project, so_far)
        ui.settle()
        assert ui.window.findChild(Readout).custom.text() == f"Genuine: {so_far.genuine_pairs}"


def test_lfw_is_fetched_only_when_confirmed_and_then_opens(small_lfw, launch, answer, tmp_path):
    ui = launch()
    answer(confirmed=False, folder=tmp_path / "new")
    ui.menu("Download LFW")
    assert not (tmp_path / "new").exists()
    answer(confirmed=True)
    ui.click(ui.window.welcome.download_lfw)
    assert (ui.session.evaluation.people, ui.session.project.system.photos) == (4, tmp_path / "new" / "lfw")
    ui.menu("Download LFW")
    assert "is already there" in ui.window.banner.message.text()


def test_a_table_of_scores_has_people_but_no_photos(ui, faces, tmp_path):
    rows = [f"p{a},p{b},{(a == b) + (a + b) / 100},{int(a == b)}" for a in range(9) for b in range(9)]
    (table := tmp_path / "s.csv").write_text("\n".join(["identity_a,identity_b,score,label", *rows]))
    for source, hidden, count in ((table, True, 9), (faces, False, 120)):
        ui.open(source)
        people = ui.view("People").table
        assert (people.isColumnHidden(1), people.model().rowCount()) == (hidden, count)
