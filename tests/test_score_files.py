import json

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faceval_gui as fv

GENUINE, IMPOSTOR = [0.9, 0.75, 0.4], [-0.25, 0.5, 0.125]
ROWS = [("ann", "ann", 0.9), ("ann", "bo", -0.25), ("bo", "bo", 0.75), ("bo", "cy", 0.5), ("cy", "cy", 0.4)]
ROWS += [("cy", "ann", 0.125)]


def lines(pattern, header="", yes="1", no="0"):
    body = (pattern.format(a=a, b=b, s=s, n=n, l=yes if a == b else no) for n, (a, b, s) in enumerate(ROWS))
    return "\n".join([header] * bool(header) + list(body)) + "\n"


@pytest.fixture
def file(tmp_path):
    def write(content, name="scores.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def read(path, **choices):
    return fv.open_source(fv.Input(path, **choices)).system.data


def kinds(scores):
    return scores.genuine.tolist(), scores.impostor.tolist()


@pytest.mark.parametrize(
    "content",
    [
        *(
            lines("{l},{s}", "Label,Score", *words)
            for words in [("1", "-1"), ("Yes", "No"), ("TRUE", "false"), ("same", "different"), ("1.0", "0.0")]
        ),
        lines("{s}\t{l}", "similarity\tis_same", "genuine", "impostor"),
        lines("{n},{l},{s},0.5", ",ground truth,match score,threshold"),
        lines("{l} {s}", no="-1"),
        "# bob\n" + lines("{a} {b} {b}/{n} {s}"),
        lines("{a} model{n} {b} {b}/{n} {s}"),
        lines("{a},{b},{s}", "bio_ref_subject_id,probe_subject_id,score"),
        lines("{a}/{n}.jpg,{b}/x{n}.jpg,{l},{s}", "img1,img2,label,cosine"),
        "genuine,impostor\n" + "".join(f"{a},{b}\n" for a, b in zip(GENUINE, IMPOSTOR, strict=True)),
    ],
)
def test_other_systems_tables_need_no_options(file, content):
    assert kinds(read(file(content))) == (GENUINE, IMPOSTOR)


@pytest.mark.parametrize("big", ["12,345.5", "12.345,5", "12 345,5", "12\u202f345.5"])
def test_thousands_may_be_marked(file, big):
    assert kinds(read(file(f"label;score\n1;{big}\n0;7{big[-2:]}\n"))) == ([12345.5], [7.5])


def test_workbooks_and_parquet_go_by_their_content(tmp_path):
    rows = [(a == b, s) for a, b, s in ROWS]
    book = openpyxl.Workbook()
    for row in [("Door trial",), (), ("LABEL", "Score"), *rows[:2], (), *rows[2:]]:
        book.active.append(row)
    book.create_sheet("Notes").append(["Nothing here"])
    book.save(tmp_path / "a.xlsx")
    pl.DataFrame(rows, ["label", "score"], orient="row").write_parquet(tmp_path / "a.dat")
    assert kinds(read(tmp_path / "a.xlsx")) == kinds(read(tmp_path / "a.dat")) == (GENUINE, IMPOSTOR)
    book.copy_worksheet(book.active).title = "Second"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(fv.FaceValError, match="--sheet: Sheet, Second"):
        read(tmp_path / "a.xlsx")
    assert kinds(read(tmp_path / "a.xlsx", sheet="second")) == (GENUINE, IMPOSTOR)
    for name in ("a.xlsx", "a.dat"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-40])
        with pytest.raises(fv.FaceValError, match=f"{name}.* cut off"):
            read(tmp_path / name)


def test_two_lists(file):
    genuine = file("".join(f"{s}\n" for s in GENUINE), "true.txt")
    impostor = file("".join(f"a b {s}\r\n" for s in IMPOSTOR), "false.txt")
    assert kinds(read(genuine, impostors=impostor)) == (GENUINE, IMPOSTOR)
    with pytest.raises(fv.FaceValError, match="--impostors FILE"):
        read(genuine)
    with pytest.raises(fv.FaceValError, match="genuine list first"):
        read(impostor, impostors=genuine)


@given(st.floats(1e-3, 1e4), st.floats(-1e3, 1e3), st.booleans(), st.sampled_from([",", ";", "\t"]))
def test_any_range_and_direction_gives_the_same_rates(tmp_path_factory, scale, shift, backwards, separator):
    random = np.random.default_rng(0)
    plain = {1: random.normal(2, 1, 60), 0: random.normal(0, 1, 90)}
    own = {label: shift + scale * (-values if backwards else values) for label, values in plain.items()}
    text = "label,score\n" + "".join(f"{label},{value}\n" for label, values in own.items() for value in values)
    path = tmp_path_factory.mktemp("any") / "a.csv"
    path.write_text(text.replace(",", separator).replace(".", "," if separator == ";" else "."))
    result, threshold = fv.evaluate(path), own[0][7]
    assert result.auc == pytest.approx(fv.evaluate(fv.Scores(genuine=plain[1], impostor=plain[0])).auc)
    rates = result.at(threshold)
    assert (rates.fmr, rates.fnmr) == (np.mean(plain[0] >= plain[0][7]), np.mean(plain[1] < plain[0][7]))
    assert rates.threshold == threshold


def test_the_direction_and_the_columns_are_always_shown(file, faceval):
    path = file("same,dist\n" + "1,0.2\n1,0.3\n0,0.9\n0,0.25\n0,1.1\n" * 20)
    out = " ".join(faceval("evaluate", path, "--threshold", 0.26)[1].split())
    assert "scores in 'dist', labels in 'same'" in out
    assert "a lower one is more alike" in out
    values = json.loads(faceval("evaluate", path, "--threshold", 0.26, "--json")[1])
    assert (values["threshold"], values["fmr"], values["fnmr"]) == (0.26, 1 / 3, 0.5)


def test_several_columns_are_several_systems(file, faceval):
    path = file("decision,a_cosine,b_cosine\n" + "Yes,0.1,0.5\nYes,0.2,0.7\nNo,0.8,0.6\nNo,0.9,0.9\n" * 30)
    assert [system.name for system in fv.open_source(path).systems] == [f"{s}_cosine in scores.csv" for s in "ab"]
    code, _, err = faceval("evaluate", path)
    assert (code, "--score-column: a_cosine, b_cosine" in err) == (2, True)
    assert json.loads(faceval("evaluate", path, "--score-column", "B_cosine", "--json")[1])["auc"] == 0.75


def test_people_in_a_table_are_counted_and_kept_in_a_project(file, tmp_path):
    project = fv.open_source(file(lines("{a},{b},{s}", "person 1,person 2,score").replace("bo,cy", "BO,cy")))
    fv.save_project(project, tmp_path / "a.faceval")
    assert fv.evaluate(project).people == fv.evaluate(tmp_path / "a.faceval").people == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("verified,score\n1,0.9\n1,0.8\n0,0.1\n", "own decision.*--label-column 'verified'"),
        ("match,accepted,score\n1,1,0.9\n0,1,0.95\n", "--label-column: match, accepted"),
        ("label,score\ngood,0.9\npoor,0.1\n", "--genuine-label"),
        ("label,similarity\n" + "0,0.9\n1,0.1\n0,0.8\n1,0.2\n" * 20, "against its title"),
        (lines("{a},{b},1,{s}", "id1,id2,label,score"), "Line 3 .* pairs 'ann' with 'bo'"),
        ("label,score\n1,0.5\n0,0.5\n", r"scores\.csv.* same"),
        ("label,score\n1,0.5\n1,0.6\n", r"scores\.csv.* no scores of different"),
        ("a,label,score\nx,1,0.5\ny,0,0.2\nz,", r"scores\.csv seems to be cut off"),
    ],
)
def test_what_is_in_doubt_names_its_cure(file, content, message):
    with pytest.raises(fv.FaceValError, match=message):
        fv.evaluate(file(content))


def test_an_option_that_would_be_ignored_is_refused(file):
    with pytest.raises(fv.FaceValError, match="--metric does not apply"):
        read(file(lines("{l},{s}", "label,score")), metric="l2")


@pytest.mark.parametrize("change", [str, lambda text: text.replace(",", ";").replace(".", ","), str.upper])
def test_a_large_file_reads_as_a_small_one_does(file, monkeypatch, change):
    text = change("Trial\r\n\r\nlabel,score\r\n" + lines("{l},{s}\r") * 200 + "\r\n1,\r\n").encode("utf-8-sig")
    small = read(file(text))
    monkeypatch.setattr("faceval_gui.sources.cells.HEAD_BYTES", 500)
    large = read(file(text))
    np.testing.assert_equal((*kinds(large), large.skipped), (*kinds(small), small.skipped))
    assert (len(large.genuine), large.skipped[0].path) == (601, "line 1205")


@pytest.mark.parametrize(("limit", "what"), [("MOST_ROWS", "rows"), ("MOST_COLUMNS", "columns"), ("LIMIT_MB", "MB")])
def test_a_table_past_a_limit_is_refused(file, monkeypatch, limit, what):
    monkeypatch.setattr("faceval_gui.sources.cells.HEAD_BYTES", 500)
    monkeypatch.setattr(f"faceval_gui.sources.cells.{limit}", 0)
    with pytest.raises(fv.FaceValError, match=f"limit of 0 {what}"):
        read(file("label,score\n" + lines("{l},{s}") * 50))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Łukasz Żółć", "utf-8"), ("桨窥毫嘿", "utf-8"), ("Søren", "cp1252"), ("Иван Петров", "cp1251")],
)
def test_names_in_a_short_file_keep_their_letters(tmp_path, name, encoding):
    rows = f"person_1,person_2,score\n{name},{name},0.9\n{name},Bob,0.1\nBob,Bob,0.8\n"
    (tmp_path / "scores.csv").write_text(rows, encoding)
    assert set(fv.evaluate(tmp_path / "scores.csv").identities) == {name, "Bob"}


def test_labels_as_numpy_saves_them(tmp_path):
    np.savetxt(tmp_path / "scores.txt", [[1, 0.9], [0, 0.1], [-1, 0.2], [1, 0.8]])
    assert fv.evaluate(tmp_path / "scores.txt").at(0.5).accuracy == 1
