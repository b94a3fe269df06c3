"""Builds FaceVal as a folder that needs no Python: `pyinstaller pyinstaller.spec [-- --cuda]`. See docs/install.md."""

import argparse
import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # the analysis imports onnxruntime

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.log import logger
from PyInstaller.utils.hooks import collect_data_files

ROOT, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
ICON = str(ROOT / "resources" / "icon.png")  # PyInstaller turns it into each system's format
NOTICES = [ROOT / "LICENSE", ROOT / "THIRD-PARTY-NOTICES.md"]
VERSION = runpy.run_path(str(ROOT / "faceval_gui" / "core" / "version.py"))["VERSION"]

# conda's virtual packages, such as __glibc, have no files to find.
logger.addFilter(lambda record: "'__" not in record.getMessage())

LATE_IMPORTS = [
    *("onnx", "onnxruntime", "python_calamine", "torch.utils.flop_counter", "torchvision.io"),
    *("matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg"),
    # pyqtgraph imports Qt's modules by name.
    *("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "PySide6.QtSvg", "PySide6.QtTest"),
]
# What libraries import only if it is there. readline is also under the GPL.
UNUSED_MODULES = [
    *("IPython", "duckdb", "gmpy2", "hypothesis", "mypy", "openpyxl", "pandas", "pyarrow", "pytest", "readline"),
    *("pip", "pkg_resources", "setuptools", "statsmodels", "tensorboard", "tkinter", "triton"),
    *("PySide6.QtNetwork", "pyqtgraph.examples", "pyqtgraph.opengl", "torch.utils.tensorboard"),
]
UNUSED_FILES = re.compile(
    r"""PySide6/(Qt/)?(translations|plugins/(
            egldeviceintegrations | generic | networkinformation | tls
            | platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
            | platformthemes/libqgtk3 | platforminputcontexts/(lib)?qtvirtualkeyboard
            | imageformats/(lib)?q(icns|pdf|tga|tiff|wbmp|webp)))
        | libmvec\.  # part of glibc, so it must be the system's own
        | cv2/data/.*\.xml
        | matplotlib/mpl-data/(sample_data|images|fonts/(afm|pdfcorefonts))/
        | onnxruntime/capi/libonnxruntime\.(so|\d)  # the C API; the Python module has its own copy
        | sklearn/datasets/(data|descr|images|tests)/
        | torch/(include/|share/|test/|lib/libshm(_windows)?/|bin/(?!torch_shm_manager))
        | .*\.pyi$""",
    re.VERBOSE,
)
GPU_LIBRARY = re.compile(r"(lib)?(torch_(cuda|hip)|cudart|cublas|cudnn|nvrtc|nccl|amdhip).*\.(so|dll)")
# Only these: strip damages some libraries whose paths a wheel's build has rewritten.
WORTH_STRIPPING = re.compile(r"(lib(torch_cpu|torch_python|python3|stdc\+\+)|_polars_runtime|_typst|_python_calamine).*\.so")


def refuse_gpu(found):
    if found and not options.cuda:
        raise SystemExit(
            f"This environment has {found}, which would add gigabytes of GPU libraries to the bundle. Build with a CPU "
            "torch (see docs/install.md), or ask for them: pyinstaller pyinstaller.spec -- --cuda"
        )


def trimmed(entries):
    """Without the unused files, and the links that then lead nowhere."""
    kept = [entry for entry in entries if not UNUSED_FILES.match(Path(entry[0]).as_posix())]
    if sys.platform == "linux":
        kept = once_each(without_strays(kept))
    gone = {name for name, _, _ in entries} - {name for name, _, _ in kept}
    return [entry for entry in kept if entry[2] != "SYMLINK" or target(entry) not in gone]


def target(link):
    return os.path.normpath(Path(link[0]).parent / link[1])


def without_strays(entries):
    """Without the libraries that nothing links to. numpy's hook takes most of a conda environment."""
    loose = {name for name, _, _ in entries if re.match(r"(PySide6/Qt/lib/)?lib(?!python3\.\d+\.so\.)[^/]*\.so", name)}
    roots = [path for name, path, kind in entries if kind in ("BINARY", "EXTENSION") and name not in loose]
    needed = {Path(name).name for path in roots for name, _ in get_imports(path)}  # at any depth
    links = {entry[0]: target(entry) for entry in entries if entry[2] == "SYMLINK"}
    while further := {Path(to).name for name, to in links.items() if name in needed} - needed:
        needed |= further
    return [entry for entry in entries if entry[0] not in loose or Path(entry[0]).name in needed]


def once_each(entries):
    """conda's torch/lib holds links, which PyInstaller turns into second copies."""
    top = {os.path.realpath(path): name for name, path, kind in entries if kind == "BINARY" and "/" not in name}
    return [
        (name, os.path.relpath(first, Path(name).parent), "SYMLINK")
        if kind == "BINARY" and (first := top.get(os.path.realpath(path), name)) != name
        else (name, path, kind)
        for name, path, kind in entries
    ]


parser = argparse.ArgumentParser(prog="pyinstaller pyinstaller.spec --")
parser.add_argument("--cuda", action="store_true", help="bundle a GPU build of torch, with its libraries")
options = parser.parse_args()

build = runpy.run_path(str(Path(find_spec("torch").origin).with_name("version.py")))
refuse_gpu((build.get("cuda") or build.get("hip")) and f"torch {build['__version__']}")

own_modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "faceval_gui").rglob("*.py"))
    if path.stem != "__main__"
]
# torchvision loads its operators by path, and their files' names change between releases.
operators = [path for path in Path(find_spec("torchvision").origin).parent.iterdir() if path.suffix in (".so", ".pyd")]
analysis = Analysis(
    [str(ROOT / "bundle" / "entry.py")],
    pathex=[str(ROOT)],
    hiddenimports=own_modules + LATE_IMPORTS,
    excludes=UNUSED_MODULES,
    binaries=[(str(path), "torchvision") for path in operators],
    datas=[
        (str(ROOT / "resources"), "faceval_gui/_resources"),
        *collect_data_files("facenet_pytorch", includes=["data/*net.pt"]),
        *collect_data_files("noto_cjk_sans_otc"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG"]}},
    # The exported script holds a copy of this module's text.
    module_collection_mode={"faceval_gui.core.checkpoints": "pyz+py"},
)
files = trimmed(analysis.binaries + analysis.datas)
refuse_gpu(next((name for name, _, _ in files if GPU_LIBRARY.match(Path(name).name)), None))

sources = [path for _, path, kind in (*analysis.pure, *analysis.scripts, *files) if kind != "SYMLINK" and path]
ours = (ROOT / "faceval_gui", ROOT / "resources", ROOT / "bundle", WORK)
theirs = [path for path in sources if Path(path).is_file() and not any(map(Path(path).is_relative_to, ours))]
for name in runpy.run_path(str(ROOT / "bundle" / "licences.py"))["gather"](theirs, WORK / "licences"):
    logger.warning("No licence text was found for %s. Add it before passing the bundle on.", name)
for notice in NOTICES:
    shutil.copy(notice, WORK / "licences")
files += [(str(path.relative_to(WORK)), str(path), "DATA") for path in (WORK / "licences").rglob("*") if path.is_file()]

archive = PYZ(analysis.pure)
icon = None if sys.platform == "linux" else ICON
executables = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, upx=False, icon=icon)
    for name, console in (("faceval-window", False), ("faceval", True))
]
folder = COLLECT(*executables, files, name="FaceVal", upx=False)
for notice in NOTICES:
    shutil.copy(notice, folder.name)

if sys.platform == "linux" and shutil.which("strip"):
    for path in Path(folder.name).rglob("*.so*"):
        if WORTH_STRIPPING.match(path.name) and not path.is_symlink():
            subprocess.run(["strip", "--strip-unneeded", path], check=True)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="FaceVal.app",
        icon=ICON,
        version=VERSION,
        bundle_identifier="org.faceval.FaceVal",
        info_plist={
            # Left to itself, PyInstaller takes these from the console executable.
            "CFBundleExecutable": "faceval-window",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSCameraUsageDescription": "FaceVal uses the camera to enrol and verify faces, on this computer only.",
        },
    )
