"""The faces behind the numbers: the false accepts and false rejects at the threshold, worst first."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QStackedLayout, QWidget

from faceval_gui.core.units import Unit
from faceval_gui.core.words import counted
from faceval_gui.gui import theme
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.photos import MissingPhotos
from faceval_gui.gui.parts.plots import ThresholdPlot
from faceval_gui.gui.parts.tiles import Tile, Tiles
from faceval_gui.gui.parts.widgets import Notice, column, label, muted
from faceval_gui.gui.state.derived import Derived
from faceval_gui.outputs.curves import Scene, distributions
from faceval_gui.stats.comparisons import Pairs
from faceval_gui.stats.evaluation import Evaluation


class ErrorsView(QWidget):
    """The errors at any threshold are the start of one ranked list, so a drag only changes where the lists end."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session = session = bench.session
        self._shown: object = None
        self.ranked: Derived[tuple[Pairs, Pairs]] = Derived(session, self)
        self.plot, self._notice = ThresholdPlot(session), Notice()
        self.plot.setMinimumHeight(150)
        self.accepts, self.rejects = (Tiles(bench, name, 2, 2) for name in ("False accepts", "False rejects"))
        self.counts = [label(scale=1.15, bold=True, ink=ink, wrap=False) for ink in (theme.IMPOSTOR, theme.GENUINE)]
        hints = (
            "Two people, taken for one. The most alike come first.",
            "One person, taken for two. The least alike come first.",
        )
        grid = QGridLayout(both := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for place, parts in enumerate(zip(self.counts, map(muted, hints), (self.accepts, self.rejects), strict=True)):
            parts[0].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.setColumnStretch(place, 1)
            for line, part in enumerate(parts):
                grid.addWidget(part, line, place)
        self._pages = QStackedLayout()
        self._pages.addWidget(both)
        self._pages.addWidget(self._notice)
        layout = column(self, self.plot.framed(), MissingPhotos(bench), self._pages, margin=8, spacing=6)
        layout.setStretch(0, 1)
        layout.setStretch(2, 3)
        session.evaluation_changed.connect(self.ranked.clear)
        session.project_changed.connect(self._follow)
        session.rates_changed.connect(self._count)
        self.ranked.changed.connect(self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        self._count()

    def _follow(self) -> None:
        evaluation, target, unit = self._session.evaluation, self._session.project.target, self._session.unit
        if not self.isVisible() or self._shown == (evaluation, target, unit):
            return
        self._shown, comparisons = (evaluation, target, unit), evaluation.comparisons
        self.plot.draw(distributions(Scene(evaluation, target)).in_unit(unit))
        self._pages.setCurrentIndex(evaluation.names is None)
        if evaluation.names is None:
            what = "The sample has" if evaluation.provenance.is_sample else "This source has"
            words = (
                "Open a folder of photos to see which strangers are let in, and which genuine users are turned away."
            )
            self._notice.say(f"{what} scores, but no faces", words)
        else:
            self.ranked.want(evaluation, lambda: (comparisons.ranked_tail, comparisons.ranked_genuine))
        self._fill()

    def _fill(self) -> None:
        evaluation, unit = self._session.evaluation, self._session.unit
        for view, pairs in zip((self.accepts, self.rejects), self.ranked.value or (None, None), strict=True):
            view.show_tiles(0, partial(_tile, evaluation, pairs, unit))
        self._count()

    def _count(self) -> None:
        if not (self.isVisible() and (rates := self._session.rates)):
            return
        counts, lengths = (rates.false_matches, rates.false_non_matches), map(len, self.ranked.value or ((), ()))
        for view, title, count, length in zip((self.accepts, self.rejects), self.counts, counts, lengths, strict=True):
            noun = view.accessibleName().lower()
            worst = f", of which the worst {length:,}" * (0 < length < count)
            title.setText(counted(count, noun[:-1]) + worst if count else f"No {noun} at this threshold")
            view.set_count(min(count, length))


def _tile(evaluation: Evaluation, pairs: Pairs | None, unit: Unit, at: int) -> Tile:
    assert evaluation.names is not None and evaluation.identities is not None and pairs and pairs.photos is not None
    photos, people = (tuple(each[pairs.photos[:, at]].tolist()) for each in (evaluation.names, evaluation.identities))
    return Tile(photos, people, f"{unit.title} {unit.of(float(pairs.scores[at])):.3f}")
