from functools import partial
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import faceval_gui as fv
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.units import SCORE
from faceval_gui.outputs.sections import groups, identification, likelihood, measures, risk
from faceval_gui.stats.fairness import disparities
from faceval_gui.stats.likelihood import logistic, min_cllr
from tests.support.data import crowd, evaluation, every_pair, exact_crowd, labelled, tied, unit


@given(tied, tied)
def test_min_cllr_matches_scikit_learns_isotonic_regression(genuine, impostor):
    labels, values = labelled(genuine, impostor)
    weights = np.where(labels, 1 / len(genuine), 1 / len(impostor))
    chance = IsotonicRegression().fit_transform(values, labels, sample_weight=weights)
    expected = -(weights * np.log2(np.where(labels, chance, 1 - chance))).sum() / 2
    assert min_cllr(evaluation(genuine, impostor).comparisons) == pytest.approx(expected, abs=1e-9)


def test_the_logistic_map_matches_scikit_learn_on_all_pairs():
    vectors, people = crowd([4] * 150, noise=1.2)
    labels, values = labelled(*every_pair(vectors, people))
    model = LogisticRegression(C=1e9, class_weight="balanced", tol=1e-10).fit(values[:, None], labels)
    points = np.array([0.0, 0.2, 0.5])
    ours = logistic(fv.evaluate(fv.Embeddings(vectors, people)))(points)
    assert ours == pytest.approx(model.decision_function(points[:, None]), abs=0.01)


def test_ratios_find_the_true_ones_and_stop_where_the_data_does():
    random = np.random.default_rng(0)
    found = fv.likelihood_ratios(evaluation(random.normal(2, 1, 20_000), random.normal(0, 1, 50_000)))
    for fit in (found.logistic, found.isotonic):
        assert fit.map([0, 1, 2]) == pytest.approx([-2, 0, 2], abs=0.2)
        assert fit.map([-99, 99]) == pytest.approx([-np.log(20_001), np.log(50_001)])
        assert found.min_cllr < fit.cllr < found.min_cllr + 0.01
        assert fit.actual == pytest.approx(fit.stated, abs=0.04)


def test_extrapolation_finds_a_known_tail_and_never_passes_a_target():
    random = np.random.default_rng(0)
    result = evaluation(random.normal(30, 8, 500), random.exponential(1, 200_000))
    tail = fv.extrapolate(result)
    assert tail.threshold(2e-6) == pytest.approx(-np.log(2e-6), rel=0.12)
    calibration = result.calibrate(fmr=2e-6)
    assert calibration.verdict == "insufficient_data"
    assert "a guess" in measures.section(calibration, SCORE).lead
    mislabelled = evaluation(result.comparisons.genuine.scores, np.append(result.comparisons.tail.scores, [30] * 3))
    assert "a guess" not in measures.section(mislabelled.calibrate(fmr=2e-6), SCORE).lead
    with pytest.raises(fv.FaceValError, match="covers FMRs from"):
        tail.threshold(1e-9)


def test_one_to_many_rates_equal_a_count_over_every_gallery():
    vectors, people = exact_crowd([3, 2, 1, 4, 2, 3], flips=0.42)
    found = fv.identify(fv.evaluate(fv.Embeddings(vectors, people)).calibrate(threshold=0.02))
    enrolled = np.unique(people, return_index=True)[1]
    scores, mated = vectors @ vectors[enrolled].T, np.setdiff1d(np.arange(len(people)), enrolled)

    def rivals(photo, size):
        return [max(some, default=-9) for some in combinations(np.delete(scores[photo], people[photo]), size)]

    for size in range(1, 6):
        accepted = [best >= 0.02 for photo in range(len(people)) for best in rivals(photo, size)]
        hits = [best < (own := scores[p, people[p]]) and own >= 0.02 for p in mated for best in rivals(p, size - 1)]
        assert (found.fpir[size - 1], found.fnir[size - 1]) == pytest.approx((np.mean(accepted), 1 - np.mean(hits)))
    ranks = np.array([(scores[photo] >= scores[photo, people[photo]]).sum() for photo in mated])
    assert found.cmc == pytest.approx([np.mean(ranks <= rank) for rank in range(1, 7)])
    assert 0 < found.fpir[0] < found.fpir[-1]


def test_yearly_risk_follows_usage_and_measures_retries():
    vectors, people = crowd([4] * 50, noise=1)
    calibration = fv.evaluate(fv.Embeddings(vectors, people)).calibrate(threshold=0.5)
    once = fv.yearly_risk(calibration, fv.Usage(200, 2))
    assert (once.false_accepts, once.lockouts) == pytest.approx((730 * calibration.fmr, 73_000 * calibration.fnmr))
    twice = fv.yearly_risk(calibration, fv.Usage(200, 2, gallery=10, tries=2))
    assert twice.false_accepts_bound == pytest.approx(730 * (1 - (1 - calibration.fmr_bound) ** 20))
    both_fail = [
        (vectors[list(tried)] @ vectors[enrolled] < 0.5).all()
        for enrolled in range(200)
        for tried in combinations(set(np.flatnonzero(people == people[enrolled])) - {enrolled}, 2)
    ]
    assert twice.lockouts == pytest.approx(73_000 * np.mean(both_fail))
    assert twice.lockouts > 73_000 * calibration.fnmr**2
    lockouts = [fv.yearly_risk(calibration, fv.Usage(tries=tries)).lockouts for tries in range(1, 8)]
    assert lockouts == sorted(lockouts, reverse=True)
    none_seen = fv.yearly_risk(calibration.evaluation.calibrate(threshold=2), fv.Usage())
    assert (none_seen.false_accepts, none_seen.false_accepts_bound > 0) == (None, True)


def test_disparities_by_hand():
    assert disparities(np.array([[0.001, 0.02], [0.004, 0.08]])) == pytest.approx((0.9685, 4, 0.6))
    assert disparities(np.array([[0.01, 0.1]] * 3)) == (1, 1, 0)
    assert disparities(np.array([[0, 0.1], [0, 0.3]]))[1:] == (None, None)


@pytest.fixture
def two_groups(tmp_path):
    """The 60 people of the north look more alike than the 140 of the south."""
    vectors, people = crowd([3] * 200)
    vectors = unit(vectors + 0.1 * (people < 60)[:, None])
    rows = "".join(f" P{n} ;{'North' if n < 60 else 'south' if n % 2 else 'SOUTH'}\n" for n in range(200))
    (tmp_path / "g.csv").write_text(f"Staff list\nIdentity;Site\n{rows}", encoding="utf-16")
    faces = fv.Embeddings(vectors, [f"p{n}" for n in people], skipped=[Skipped("p1/x.jpg", "no face found")] * 20)
    return faces, people, tmp_path / "g.csv"


def test_groups_share_one_threshold_and_the_worst_can_set_it(two_groups):
    faces, people, table = two_groups
    result = fv.evaluate(faces, groups=table)
    overall, worst = result.calibrate(fmr=0.01), result.calibrate(fmr=0.01, every_group=True)
    north, south = fv.fairness(overall).groups.values()
    assert north.fmr == np.mean(every_pair(faces.vectors[people < 60], people[people < 60])[1] >= overall.threshold)
    assert (overall.verdict, north.verdict, north.fta, south.fta) == ("met", "not_met", 0.1, 0)
    assert {each.verdict for each in (worst, *fv.fairness(worst).groups.values())} == {"met"}
    assert "in the group 'north'" in result.calibrate(fmr=0.01, every_group=True, threshold=overall.threshold).sentence


def test_a_target_for_every_group_is_not_met_unchecked(two_groups):
    faces, _, table = two_groups
    table.write_text("identity,site\np0,alone\n" + "".join(f"p{n},rest\n" for n in range(1, 200)))
    for given_groups, words in ((None, "no table of groups"), (table, "'alone' has too few")):
        calibration = fv.evaluate(faces, groups=given_groups).calibrate(fmr=0.01, every_group=True)
        assert calibration.verdict == "insufficient_data"
        assert words in calibration.sentence


def test_groups_by_photo(tmp_path):
    vectors, people = crowd([4] * 10)
    paths = [f"{person}/{row}.jpg" for row, person in enumerate(people)]
    rows = "".join(f"{path.replace('/', chr(92))},{'dim' if row % 2 else ''},x\n" for row, path in enumerate(paths))
    (tmp_path / "g.csv").write_text(f"path,light,camera\n{rows}")
    result = fv.evaluate(fv.Embeddings(vectors, people, paths), groups=tmp_path / "g.csv", group_by="Light")
    assert result.groups.members["dim"].impostor_pairs == len(every_pair(vectors[1::2], people[1::2])[1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("who,sex\np1,f\n", "needs a header row"),
        ("identity,sex,age\np1,f,3\n", "--group-by: sex, age"),
        ("identity,sex\np1,f\np1,m\n", "Line 3 .* an earlier line"),
        ("identity,sex\nnobody,f\n", "None of the people's names"),
        ("path,sex\na.jpg,f\n", "has none"),
        ("identity,age\n" + "".join(f"p{n},{n}\n" for n in range(60)), "limit of 50"),
    ],
)
def test_a_bad_table_of_groups_is_explained(two_groups, content, message):
    faces, _, table = two_groups
    table.write_text(content)
    with pytest.raises(fv.FaceValError, match=message):
        fv.evaluate(faces, groups=table)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("counts", [[2, 1], [2, 2], [2] * 5, [30, 1, 1], [3] * 40])
@pytest.mark.parametrize("flips", [0, 0.3, 0.5])
def test_tiny_or_degenerate_data_gives_a_section_or_a_clear_error(counts, flips):
    vectors, people = exact_crowd(counts, flips=flips)
    by_person = fv.evaluate(fv.Embeddings(vectors, people), keep_duplicates=True).grouped(
        "half", (people % 2).astype(str)
    )
    sections = partial(measures.section, unit=SCORE), likelihood.section, groups.section, identification.section
    for result in (by_person, evaluation(*every_pair(vectors, people)), evaluation([1] * 5, [1] * 5)):
        for section in (*sections, lambda calibration: risk.section(calibration, fv.Usage(tries=2))):
            try:
                made = section(result.calibrate())
            except fv.FaceValError:
                continue
            assert "nan" not in f"{made.lead} {made.table} {made.values}"
            assert all(np.ptp(axis.span) > 0 for chart in made.charts for axis in (chart.x, chart.y))
