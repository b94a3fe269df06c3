"""One run of each command that reads or writes data."""

from PIL import Image

from tests.support.boxes import dlib_xml
from tests.support.models import tiny
from tests.support.video import shots, write_video


def use_commands(faceval, photos, work):
    """It gives a project of the photos, less their first person."""
    policy, project, pair = work / "policy.json", work / "door.faceval", sorted(photos.glob("*/*"))[:2]
    outputs = "--save", project, "--export", policy, "--acknowledge", "--report", work / "report.pdf"
    (work / "log.csv").write_text("score\n" + "0.5\n" * 30)
    video = write_video(work / "door.avi", shots(3, (Image.open(pair[0]), 150, 1)))
    for words in (
        ("embed", photos, "-o", work / "faces.npz", "--model", f"{tiny(work / 'model.onnx')}:sface"),
        ("evaluate", photos, *outputs),
        ("health", project),
        ("compare", project, work / "faces.npz"),
        ("verify", policy, *pair),
        ("live", policy, "--enrol", photos, "--source", video),
        ("monitor", policy, work / "log.csv"),
        ("detection", dlib_xml(work / "boxes.xml", {pair[0]: [(35, 40, 80, 95)]})),
        ("stored", project),
        ("erase", project, "--person", pair[0].parent.name, "--yes"),
    ):
        assert faceval(*words)[0] in (0, 1), words
    return project
