"""New photos, embeddings or a log of scores, held against a policy's baseline."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.units import DISTANCE
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import list_photos
from faceval_gui.sources.logs import Log, is_log, read_log
from faceval_gui.sources.policy import load_policy
from faceval_gui.sources.project import Project, System
from faceval_gui.sources.projectfile import is_project
from faceval_gui.sources.scores import Scores
from faceval_gui.stats import drift
from faceval_gui.stats.comparisons import Comparisons, Pairs
from faceval_gui.stats.curves import runs_backwards
from faceval_gui.stats.drift import Check, Drift, Period, Profile, Rate
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.policy import Policy
from faceval_gui.stats.rejection.gate import IMPORTED
from faceval_gui.workflows.embed import ModelOptions, embed_folder
from faceval_gui.workflows.evaluate import as_edited, evaluated
from faceval_gui.workflows.load import SAMPLE, Source, existing, load, sole
from faceval_gui.workflows.roster import edited, gated
from faceval_gui.workflows.verify import Verifier

LEAST_SCORES = 20
MOST_PERIODS = 31


def monitor(
    policy: str | Path | Policy,
    source: Source,
    *,
    model: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
) -> Drift:
    """Photos are labelled if they are in a subfolder per person, and a table of scores if it has a `label` column."""
    policy = policy if isinstance(policy, Policy) else load_policy(policy)
    with (progress or Progress.current()).active():
        if isinstance(source, str | Path) and source != SAMPLE:
            if (path := existing(source)).is_dir():
                folder = list_photos(path, Progress.current(), loose=True)
                options = ModelOptions(Verifier(policy, model=model).weights.choice, device, cache)
                return _of_faces(policy, embed_folder(folder, options, Progress.current(), may_be_empty=True))
            if not (is_project(path) or path.suffix.lower() in (".npz", ".npy")) and is_log(path):
                return _of_log(policy, read_log(path), path.name)
        data = as_edited(sole(load(source, ModelOptions(model, device, cache)), source))
        if isinstance(data, Embeddings):
            if isinstance(source, str | Path) and policy.unit is DISTANCE and not data.pipeline:
                data.metric = "l2"
            return _of_faces(policy, data)
        if isinstance(data, Scores):
            scores = np.append(data.genuine, data.impostor) * (-1 if data.distances else 1)
            return _of_log(policy, Log(scores, np.arange(len(scores)) < len(data.genuine), None), data.name)
        return _of_evaluation(policy, data)


def _of_faces(policy: Policy, faces: Embeddings) -> Drift:
    ours, theirs = (each and each.fingerprint for each in (policy.pipeline, faces.pipeline))
    if ours != theirs or policy.metric != faces.provenance.metric:
        raise FaceValError(f"{faces.name} does not come from the model and settings that the policy was calibrated on.")
    if policy.gate and policy.gate.method == IMPORTED:
        raise FaceValError("This policy's gate uses imported scores, which FaceVal cannot work out for new photos.")
    roster = edited(faces)
    sizes = roster.blocks.sizes
    if len(sizes) > 1 and sizes.max() > 1:
        if len(sizes) < drift.LEAST_UNITS:
            raise FaceValError(
                f"{faces.name} has photos of {len(sizes)} people, and it takes {drift.LEAST_UNITS} to tell drift from "
                "chance. To check just the photos' quality, put them in one folder with no subfolders."
            )
        with suppress(FaceValError):  # the gate or the duplicates may leave no pairs, and the rest can still be checked
            return _of_evaluation(policy, evaluated(Project((System(faces, gate=policy.gate),))))
    if len(faces) + len(faces.skipped) < drift.LEAST_UNITS:
        raise FaceValError(f"Monitoring takes at least {drift.LEAST_UNITS} photos, and {faces.name} has {len(faces)}.")
    passed = 0
    with suppress(FaceValError):  # the gate may refuse them all
        passed = len((roster := gated(roster, policy.gate) if policy.gate else roster).rows)
    attempts = len(faces) + sum(file.failure for file in faces.skipped)
    now = Profile(
        drift.quality_means(roster.looks(), None), {"failed_captures": Rate.counted(1 - passed / attempts, attempts)}
    )
    return Drift(faces.name, False, drift.checks(policy.baseline, now), policy.baseline, now)


def _of_evaluation(policy: Policy, evaluation: Evaluation) -> Drift:
    now = drift.profile(evaluation, policy.threshold)
    return Drift(evaluation.provenance.name, True, drift.checks(policy.baseline, now), policy.baseline, now)


def _of_log(policy: Policy, log: Log, name: str) -> Drift:
    """With timestamps, the latest period is also checked alone, so that a long quiet past does not hide it."""
    if len(log.scores) < LEAST_SCORES:
        raise FaceValError(f"Monitoring takes at least {LEAST_SCORES} scores, and {name} has {len(log.scores)}.")
    log = replace(log, scores=-log.scores) if policy.unit is DISTANCE else log
    found, now = _log_checks(policy, log)
    periods = []
    if log.days is not None:
        days = (log.days.max() - log.days).astype(int)
        reach = int(np.quantile(days, 0.99, method="higher"))  # a stray date must not stretch the periods
        length = next(each for each in (1, 7, 30, 365, reach + 1) if reach < each * MOST_PERIODS)
        ago, accepted = np.minimum(days, reach) // length, log.scores >= policy.threshold
        for back in np.unique(ago)[::-1]:
            periods.append(_period(policy, log[(ago == back) & (days <= reach)]))
        # The last period may have only just begun.
        latest = ago <= np.sort(ago)[min(len(ago) - 1, 5 * LEAST_SCORES)]
        if (~latest).sum() >= LEAST_SCORES:
            since = str(log.days[latest].min())
            recent = [drift.accept_check(accepted[~latest], accepted[latest]), *_log_checks(policy, log[latest])[0]]
            found += [replace(check, since=since) for check in recent]
    return Drift(
        name,
        {"fmr", "fnmr"} <= set(now.rates),
        found,
        policy.baseline,
        now,
        periods,
        float((log.scores >= policy.threshold).mean()),
    )


def _log_checks(policy: Policy, log: Log) -> tuple[list[Check], Profile]:
    scored = ~np.isnan(log.scores)
    scores, failed = log.scores[scored], 1 - float(scored.mean())
    if log.genuine is not None and (genuine := log.genuine[scored]).any() and not genuine.all():
        if runs_backwards(comparisons := Comparisons(Pairs(scores[genuine]), Pairs(scores[~genuine]))):
            raise FaceValError(
                f"This log's scores run the other way from the policy's, whose unit is {policy.unit.title}."
            )
        now = drift.profile(Evaluation(comparisons, fta=failed), policy.threshold)
        return drift.checks(policy.baseline, now), now
    now = Profile(rates={"failed_captures": Rate.counted(failed, len(scored))})
    if not len(scores):
        return drift.checks(policy.baseline, now), now
    now.quantiles["scores"] = np.quantile(scores, drift.SHARES).tolist()
    if log.genuine is not None:  # of one kind only
        kind, rate = ("genuine", "fnmr") if log.genuine[scored][0] else ("impostor", "fmr")
        now.means[kind] = drift.Mean.of(scores)
        now.rates[rate] = Rate.counted(
            float(np.mean((scores >= policy.threshold) == (kind == "impostor"))), len(scores)
        )
    outage = [drift.outage_check(policy.baseline, scores >= policy.threshold)] * (log.genuine is None)
    return [*drift.checks(policy.baseline, now), drift.mixture_check(policy.baseline, scores), *outage], now


def _period(policy: Policy, log: Log) -> Period:
    assert log.days is not None
    scored, accepted = ~np.isnan(log.scores), log.scores >= policy.threshold

    def share(which: np.ndarray) -> float | None:
        return float(which.mean()) if len(which) else None

    kinds = (
        (scored[:0], scored[:0])
        if log.genuine is None
        else (accepted[scored & ~log.genuine], ~accepted[scored & log.genuine])
    )
    return Period(str(log.days.min()), len(scored), float(accepted.mean()), float((~scored).mean()), *map(share, kinds))
