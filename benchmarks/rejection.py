"""Every scorer, fitted on 1,000 photos, and tried on other people, other cameras and non-faces."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

import faceval_gui as fv
from benchmarks.common import check, finish, timed
from faceval_gui.outputs.sections.rejection import measured
from faceval_gui.stats.rejection.judging import Discarding, Separation
from tests.support.faces import orl_folder


def some(faces, rows):
    details = {name: values[rows] for name, values in faces.details.items()}
    return fv.Embeddings(
        faces.vectors[rows], faces.identities[rows], faces.paths[rows], pipeline=faces.pipeline, details=details
    )


def split(faces, count, seed):
    """`count` photos, and everyone else's: at most 10 of a person, so that nobody dominates."""
    random = np.random.default_rng(seed)
    people = [np.flatnonzero(faces.identities == name)[:10] for name in random.permutation(np.unique(faces.identities))]
    last = np.searchsorted(np.cumsum([len(rows) for rows in people]), count) + 1
    return some(faces, np.concatenate(people[:last])[:count]), some(faces, np.concatenate(people[last:]))


def frames(videos, weights):
    with tempfile.TemporaryDirectory() as scratch:
        for video in videos:
            Path(scratch, video.stem).mkdir()
            capture = cv2.VideoCapture(str(video))
            for number in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT))):
                if (read := capture.read())[0]:
                    cv2.imwrite(f"{scratch}/{video.stem}/{number}.bmp", read[1])
        return fv.embed(scratch, model=weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("photos", "weights", "non_faces"):
        parser.add_argument(name, type=Path)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--fit-on", type=int, default=1000)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--method", action="append")
    args = parser.parse_args()
    faces, found = fv.embed(args.photos, model=args.weights), defaultdict(lambda: defaultdict(list))
    others = {"ORL": fv.embed(orl_folder(), model=args.weights), "video": frames(args.videos, args.weights)}
    for seed in range(args.draws):
        own, rest = split(faces, args.fit_on, seed)
        project = fv.Project((fv.System(own, args.photos),))
        study = fv.rejection(project, ood=args.non_faces, methods=args.method, model=args.weights, seed=seed)
        discarding = Discarding(fv.evaluate(rest, keep_duplicates=True).comparisons)
        for name, trial in study.trials.items():
            gate, scores, figures = trial.gate, trial.gate.scores(rest.records()), {}
            for kind in np.unique(study.non_faces.kinds):
                figures[f"AUROC {kind}"] = Separation.of(scores, trial.non_faces[study.non_faces.kinds == kind]).auroc
            figures["non-faces refused"] = gate.refuses(trial.non_faces).mean()
            figures["same source refused"] = gate.refuses(scores).mean()
            figures |= {
                f"{key} refused": gate.refuses(gate.scores(each.records())).mean() for key, each in others.items()
            }
            fnmr, fmr = discarding.curves(scores)
            figures |= {
                "FNMR left": fnmr.at(0.2),
                "pAUC FNMR": fnmr.pauc,
                "pAUC FMR": fmr.pauc,
                "seconds": trial.seconds,
            }
            for kind, medians in measured(study, gate)["response"].items():
                figures[f"rises with {kind}"] = medians[0] < medians[2] < medians[4]
            figures["ruined faces refused"] = measured(study, gate)["ruined_refused"]
            for key, value in figures.items():
                found[name][key].append(value)
    for name, figures in found.items():
        print(f"{name}: " + "; ".join(f"{key} {np.mean(values):.4g}" for key, values in figures.items()))

    print(f"The default, in the worst of {args.draws} draws:")
    for key, values in found[study.default].items():
        if least := 0.99 if key.startswith("AUROC") else {"non-faces refused": 0.95}.get(key):
            check(key, min(values), least=least)
        elif most := {"same source refused": 0.02, "ORL refused": 0.1, "video refused": 0.1, "FNMR left": 0.025}.get(
            key
        ):
            check(key, max(values), most=most)
    for kind in ("blur", "occlusion") if "rts" in found else ():
        check(f"draws in which RTS rises with {kind}", sum(found["rts"][f"rises with {kind}"]), least=args.draws)
    with tempfile.TemporaryDirectory() as scratch:
        for path in own.paths:
            Path(scratch, path).parent.mkdir(exist_ok=True)
            Path(scratch, path).symlink_to(args.photos.absolute() / path)
        embedding, fresh = timed(lambda: fv.embed(scratch, model=args.weights, cache=False))
    fitting = timed(lambda: fv.fit_gate(fresh))[0]
    print(f"Fitting the default: {fitting:.1f} s; embedding: {embedding:.1f} s")
    print(f"Fitting it on all {len(faces):,} photos: {timed(lambda: fv.fit_gate(faces))[0]:.1f} s")
    check("fitting, times embedding", fitting / embedding, most=1)
    finish()


if __name__ == "__main__":
    main()
