"""Every speed benchmark, each beside its peer. It needs a display, and exits with an error if any target is missed."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import inputs
from benchmarks.common import command


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="LFW's folder of people")
    parser.add_argument("weights", type=Path)
    parser.add_argument("pairs", type=Path, help="LFW's pairs.txt")
    parser.add_argument("videos", type=Path, nargs="+", help="two clips of one person, then clips of others")
    parser.add_argument("--only", nargs="+", default=[], metavar="PART")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FACEVAL_CACHE=(cache := f"{scratch}/cache"), FACEVAL_CONFIG=f"{scratch}/config")
        photos, weights, faces = args.photos, args.weights, Path(scratch, "faces.npz")
        command("embed", photos, "-o", faces, "--model", weights)
        parts = {
            "lfw": ["embedding", photos, weights, "--pairs", args.pairs, "--target", "lfw"],
            "phone": ["embedding", Path(scratch, "phone"), weights, "--stock-batch", 1, "--target", "phone"],
            **{kind: ["embedding", Path(scratch, kind), weights] for kind in inputs.KINDS if kind != "phone"},
            "video": ["live", photos, weights, *args.videos, "--frames", 1000],
            "scoring": ["scoring", faces],
            "tables": ["tables"],
            "detection": ["detection"],
            "window": ["window", photos, weights, "--cache", cache],
            "scale": ["scale", faces, photos, weights],
            "features": ["features", faces],
        }
        if unknown := set(args.only) - set(parts):
            parser.error(f"there is no part {unknown.pop()}; choose from: {', '.join(parts)}")
        missed = []
        for name in args.only or parts:
            print(f"\n== {name}", flush=True)
            if name in inputs.KINDS:
                inputs.write_photos(name, photos, Path(scratch, name))
            module, *words = map(str, parts[name])
            if subprocess.run([sys.executable, "-u", "-m", f"benchmarks.{module}", *words], check=False).returncode:
                missed.append(name)
    print("\nEvery target was met." * (not missed))
    sys.exit(f"Targets were missed in: {', '.join(missed)}" if missed else 0)


main()
