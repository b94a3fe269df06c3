"""What each column of a table holds, judged by its title and its first rows."""

import re
from collections import defaultdict
from dataclasses import dataclass

from faceval_gui.core.errors import Ambiguous, FaceValError
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.tables import Table

GENUINE = ("1", "true", "yes", "y", "t", "same", "genuine", "match", "mated", "target")
IMPOSTOR = (
    "0", "-1", "false", "no", "n", "f", "different", "impostor", "imposter",
    "non-match", "nonmatch", "mismatch", "no match", "non-mated", "nonmated", "nontarget", "non-target",
)  # fmt: skip
# "match", "verified" and "decision" are not here, since they are often what the system said.
LABELS = {"label", "labels", "truth", "genuine", "same", "issame", "mated", "actual", "actuals", "class", "target"}
SCORES = {"score", "scores", "similarity", "sim", "distance", "dist", "cosine", "cos", "euclidean", "l2", "confidence"}
NOT_SCORES = {"threshold", "id", "index", "row", "fold", "time", "timestamp", "date", "unnamed", "no", "number"}
NOT_MATCHING = {"quality", "liveness", "spoof", "det", "detection", "detector", "blur"}
PEOPLE = {"subject", "identity", "person", "user", "client", "name", "id", "label", "class"}
PHOTOS = {"path", "photo", "file", "filename", "filepath", "image", "img"}
SIDES = (
    {"1", "a", "x", "left", "first", "reference", "ref", "gallery", "enrol", "enroll", "enrolled", "claimed", "model"},
    {"2", "b", "y", "right", "second", "probe", "query", "real", "true", "test"},
)
BOB = {2: (0, ()), 3: (None, (0, 1)), 4: (None, (0, 1)), 5: (None, (0, 2))}  # by width: label, and identities

Two = tuple[str, str]


@dataclass(frozen=True)
class Columns:
    """A label that is not `certain` may be the system's own decision."""

    scores: tuple[str, ...]
    label: str | None
    people: Two | None
    photos: Two | None
    certain: bool


def words(title: str) -> set[str]:
    return set(re.findall(r"l2|[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower()))


def is_header(names: set[str]) -> bool:
    """Two columns that FaceVal knows, which a title hardly has."""
    known = [name for name in names if len(own := words(name)) <= 4 and own & (LABELS | SCORES | PEOPLE | PHOTOS)]
    return len(known) >= 2 or bool(names & {"identity", "person", "subject", "embedding", "genuine"} and len(names) > 1)


def label_value(cell: object) -> str:
    plain = str(cell).strip().lower().replace("\u2212", "-").replace("_", "-")
    return re.sub(r"^\+|(?<=\d)([.,]0+)?(e[-+]0+)?$", "", plain)


def choose_columns(table: Table, given: Input, need_scores: bool = True) -> Columns:
    label = table.column(given.label_column) if given.label_column else None
    people = (table.column(given.id_columns[0]), table.column(given.id_columns[1])) if given.id_columns else None
    scores, certain = tuple(dict.fromkeys(map(table.column, given.score_column))), True
    if table.cells.titles is None:
        place, places = BOB.get(len(table.names), (None, ()))
        if len(table.names) in (3, 4) and holds_labels(table, table.names[-2]) and not _repeats(table):
            place, places = -2, ()
        if not (label or people):
            label = None if place is None else table.names[place]
            people = (table.names[places[0]], table.names[places[1]]) if places else None
        scores = scores or (table.names[-1],)
    photos, people = two_of(table, PHOTOS), people or two_of(table, PEOPLE)
    if not (label or given.id_columns):
        label, certain = _label(table, {*scores, *(people or ())}, bool(people), given.genuine_label)
    if not (label or people or (photos and not need_scores)):
        raise Ambiguous(
            f"Nothing in {table.path} says which pairs are the same person. "
            + (
                "If it lists genuine scores, give the others with --impostors FILE."
                if len(table.names) == 1
                else "Name the column with --label-column (and its value for the same person with --genuine-label), "
                f"or the two people's with --id-columns A,B. It has: {table.listing()}."
            )
        )
    scores = scores or candidates(table, {label or "", *(people or ()), *(photos or ())})
    if need_scores and not scores:
        raise FaceValError(f"{table.path} has no column of scores. It has: {table.listing()}.")
    return Columns(scores, label, people, photos, certain)


def candidates(table: Table, taken: set[str]) -> tuple[str, ...]:
    """Columns that are named as scores or, failing any, all other columns of numbers."""
    free = {
        name: own
        for name, title in zip(table.names, table.titles, strict=True)
        if name and name not in taken and not (own := words(title)) & (NOT_SCORES | NOT_MATCHING)
    }
    named = [name for name, own in free.items() if own & SCORES and (table.is_numeric(name) or not table.some(name))]
    if "score" in free and not any(words(name) & {"score"} for name in named if name != "score"):
        return ("score",)
    return tuple(named or [name for name in free if table.is_numeric(name) and not holds_labels(table, name)])


def two_of(table: Table, kind: set[str]) -> Two | None:
    """Two columns that differ only in their side, such as `probe_id` and `reference_id`."""
    found: defaultdict[frozenset[str], dict[int, str]] = defaultdict(dict)
    for name, title in zip(table.names, table.titles, strict=True):
        own = words(title) - {"bio"}
        sides, rest = [bool(own & side) for side in SIDES], frozenset(own - SIDES[0] - SIDES[1])
        names_people = rest <= kind if rest else len(own) == 1 < len(name)
        if sum(sides) == 1 and (rest & kind if kind is PHOTOS else names_people):
            found[rest].setdefault(sides.index(True), name)
    ranked = sorted(found, key=lambda rest: not rest & {"subject", "identity", "person"})
    return next(((found[rest][0], found[rest][1]) for rest in ranked if len(found[rest]) == 2), None)


def truth_column(table: Table) -> str | None:
    """A column that is named as holding the truth, and so is no system's decision."""
    return _label(table, set(), True, None)[0]


def _label(table: Table, taken: set[str], has_people: bool, genuine: str | None) -> tuple[str | None, bool]:
    free = [name for name in table.names if name and name not in taken]
    binary = [name for name in free if holds_labels(table, name)]
    if genuine:
        binary = [name for name in free if label_value(genuine) in map(label_value, table.some(name))]
    named = [name for name in binary if words(table.title(name)) & LABELS and not words(name) & {"pred", "predicted"}]
    named = named or [name for name in binary if words(name) == {"y", "true"}]
    if "label" in free and (not named or "label" in named):
        return "label", True
    if not binary and (spoilt := [name for name in free if name in LABELS and not table.is_numeric(name)]):
        return spoilt[0], True  # so that the line with the stray value is named
    if has_people and not named:
        return None, True
    if len(found := named or binary) > 1:
        raise Ambiguous(
            f"Several columns of {table.path} could say which pairs are the same person. "
            f"Choose one with --label-column: {table.listing(found)}."
        )
    return next(iter(found), None), bool(named)


def holds_labels(table: Table, name: str) -> bool:
    return bool(some := table.some(name)) and set(map(label_value, some)) <= {*GENUINE, *IMPOSTOR}


def _repeats(table: Table) -> bool:
    """Whether the first two columns are ever equal, as people are in a genuine pair and photos never are."""
    return any(first == second for first, second in zip(*map(table.some, table.names[:2]), strict=False))
