"""Labeled Faces in the Wild, from the copy that scikit-learn's own loader uses."""

import shutil
import tarfile
from pathlib import Path

from faceval_gui.core.download import download, sha256
from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import partial_path
from faceval_gui.core.progress import Progress

FILES = {
    "pairs.txt": (
        "https://ndownloader.figshare.com/files/5976006",
        "ea42330c62c92989f9d7c03237ed5d591365e89b3e649747777b70e692dc1592",
    ),
    "lfw.tgz": (
        "https://ndownloader.figshare.com/files/5976018",
        "055f7d9c632d7370e6fb4afc7468d40f970c34a80d4c6f50ffec63f5a8d536c0",
    ),
}
ABOUT = (
    "LFW is 13,233 news photos of 5,749 public figures (about 180 MB), by Huang, Ramesh, Berg and Learned-Miller. "
    "It is a research benchmark with no stated licence, and is unlike your own cameras: it is for trying FaceVal."
)


def download_lfw(folder: str | Path) -> Path:
    """Makes `lfw` in `folder`, and gives its path. `pairs.txt` goes beside it as `lfw-pairs.txt`."""
    folder, progress = Path(folder).expanduser(), Progress.current()
    photos, pairs = folder / "lfw", folder / "lfw-pairs.txt"
    with explained(f"put LFW in {folder}", tarfile.TarError):
        if photos.exists():
            raise FaceValError(f"{photos} is already there. Open it, or choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        (unpacked := partial_path(folder)).mkdir()
        try:
            for file, (address, expected) in FILES.items():
                _fetch(address, expected, unpacked / file, progress)
            with tarfile.open(unpacked / "lfw.tgz") as archive:
                # Before 3.11.4, Python has no filter, and the checksum alone vouches for the archive.
                archive.extraction_filter = getattr(tarfile, "data_filter", None)
                progress.report("Unpacking LFW")
                for member in archive:
                    progress.check()
                    archive.extract(member, unpacked)
            (unpacked / "lfw").rename(photos)
            if not pairs.exists():
                (unpacked / "pairs.txt").rename(pairs)
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)
    return photos


def _fetch(address: str, expected: str, path: Path, progress: Progress) -> None:
    advice = f"Try again, or get lfw.tgz from {FILES['lfw.tgz'][0]} in a browser, and unpack it."
    try:
        download(address, path, "Downloading LFW", progress)
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise FaceValError(f"LFW could not be downloaded ({cause}). {advice}") from error
    if (found := sha256(path)) != expected:
        raise FaceValError(f"The file from {address} has SHA-256 {found}, where {expected} was expected. {advice}")
