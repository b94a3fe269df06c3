"""The ways to judge a scorer, under the gate's plot."""

from dataclasses import replace
from typing import cast

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from faceval_gui.core.words import counted
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.photos import MissingPhotos
from faceval_gui.gui.parts.section import SectionView
from faceval_gui.gui.parts.tiles import Tile, Tiles
from faceval_gui.gui.parts.widgets import column, muted
from faceval_gui.gui.state.derived import Derived
from faceval_gui.outputs.sections import Section
from faceval_gui.outputs.sections import rejection as sections
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.rejection.judging import black_holes
from faceval_gui.stats.rejection.study import Study

SECTIONS = {
    "Ranking": lambda study, _: replace(sections.ranking(study), lead=""),
    "Non-faces": sections.non_faces,
    "Discarding": sections.discards,
    "Response": sections.responses,
}
GALLERIES = ("Photos", "Black holes")

Gallery = tuple[str, list[Tile]]
MOST_TILES = 5000


class ScorerTabs(QTabWidget):
    """Only the tab on show is worked out."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Ways to judge the scorer")
        self._lab, self._session = bench.lab, bench.session
        self.found: Derived[Section | Gallery] = Derived(bench.session, self)
        self.views = {title: SectionView(bench.session) for title in (*SECTIONS, "Training")}
        self.galleries = {title: (muted(), Tiles(bench, title, lines=2)) for title in GALLERIES}
        for title, (words, tiles) in self.galleries.items():
            column(page := QWidget(), words, MissingPhotos(bench), tiles).setContentsMargins(0, 6, 0, 0)
            self.addTab(page, title)
        for title, view in self.views.items():
            view.setViewportMargins(0, 6, 0, 0)
            self.addTab(view, title)
        for signal in (self.currentChanged, self._lab.changed, bench.session.calibration_changed):
            signal.connect(self._refresh)
        self.found.changed.connect(self._show)
        self.found.worker.failed.connect(bench.session.failed)

    @property
    def title(self) -> str:
        return self.tabText(self.currentIndex())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        study, gate, title, rates = self._lab.study, self._lab.gate, self.title, self._session.calibration
        if not (self.isVisible() and study and gate):
            self.found.clear()
        elif title == "Photos":
            faces = cast(Embeddings, self._session.project.system.data)
            self.found.want((study, gate, title), lambda: _by_uncertainty(study, gate, faces))
        elif title == "Training":
            history = {name: list(losses) for name, losses in self._lab.history.items()}
            self.found.want((study, title), lambda: sections.training(history))
        elif title in SECTIONS:
            self.found.want((study, gate, title), lambda: SECTIONS[title](study, gate))
        elif rates:
            self.found.want((study, gate, rates.cut), lambda: _black_holes(study, gate, rates.cut))
        else:
            self.found.clear()

    def _show(self) -> None:
        if isinstance(found := self.found.value, Section):
            self.views[self.title].show_section(found)
        elif found:
            words, tiles = self.galleries[self.title]
            words.setText(found[0])
            tiles.show_these(found[1])


def _by_uncertainty(study: Study, gate: Gate, faces: Embeddings) -> Gallery:
    scores, names = study.scores(gate.method), np.asarray(study.evaluation.names)
    order = np.argsort(-scores)[:MOST_TILES]
    refused = order[gate.refuses(scores[order])]
    reasons = dict(zip(refused, gate.reasons(faces.records(study.rows[refused])), strict=True)) if gate.model else {}
    tiles = [
        Tile((names[at],), (f"{scores[at]:.3g}",), "refused" * bool(gate.refuses(scores[at])), reasons.get(at, ""))
        for at in order
    ]
    return "The most uncertain come first. Open a refused one for the reason.", tiles


def _black_holes(study: Study, gate: Gate, threshold: float) -> Gallery:
    photos, counts = black_holes(study.evaluation.comparisons, threshold)
    names, refused = np.asarray(study.evaluation.names)[photos], gate.refuses(study.scores(gate.method)[photos])
    tiles = [
        Tile((name,), (f"{count} people",), "refused" * out)
        for name, count, out in zip(names.tolist(), counts.tolist(), refused.tolist(), strict=True)
    ]
    words = f"{counted(len(tiles), 'photo matches', 'photos match')} unusually many other people at this threshold"
    return f"{words}, of which the gate refuses {refused.sum():,}." if tiles else f"{words}.", tiles
