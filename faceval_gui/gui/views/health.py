"""Data health: each finding with the faces to judge it by, and the edits that mend it."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedLayout, QWidget

from faceval_gui.core.edits import Applied
from faceval_gui.core.words import printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.photos import MissingPhotos
from faceval_gui.gui.parts.table import Column, Table
from faceval_gui.gui.parts.tiles import Tile, Tiles
from faceval_gui.gui.parts.widgets import Notice, button, column, label, make, muted, row, tip
from faceval_gui.workflows.health import KINDS, Finding, outline

EDITS = "edits"
TITLES = KINDS | {
    EDITS: ("Your edits", "Exports list each one, by number and with no names. Your files are not touched.")
}
MOST_ROWS_OF_FACES = 3
BUTTON_LETTERS = 34


class HealthView(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._session = bench, bench.session
        self._by_kind: dict[str, list[Finding]] = {}
        self._edits: tuple[Applied, ...] = ()
        self.lead, self._why, self._notice = label(scale=1.15, bold=True), muted(), Notice()
        self.kinds = make(QListWidget, accessibleName="Kinds of finding", wordWrap=True, spacing=3)
        self.kinds.setFixedWidth(self.fontMetrics().horizontalAdvance("Photos in the wrong folder (000)") + 24)
        self.table = Table("Findings")
        self.table.horizontalHeader().hide()
        self._captions = [label(bold=True, wrap=False) for _ in range(MOST_ROWS_OF_FACES)]
        self.faces = [Tiles(bench, "Photos to judge it by") for _ in self._captions]
        self.fixes, self._evidence = row(None), row(None)
        for caption, tiles in zip(self._captions, self.faces, strict=True):
            caption.setMinimumWidth(1)
            tiles.setFixedHeight(tiles.minimumHeight())
            self._evidence.addLayout(column(None, caption, tiles))
        right = column(None, self._why, self.table, MissingPhotos(bench), self._evidence, self.fixes, spacing=6)
        right.setStretch(1, 1)
        column(body := QWidget(), self.lead, row(None, self.kinds, right, spacing=10), spacing=8, margin=8).setStretch(
            1, 1
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._notice)
        self._pages.addWidget(body)
        self.kinds.currentRowChanged.connect(lambda: self._show_kind(0))
        self.table.chosen.connect(self._show_finding)
        bench.findings.changed.connect(self._refresh)
        self._session.evaluation_changed.connect(self._wait)
        self._refresh()

    @property
    def kind(self) -> str:
        return str(item.data(Qt.ItemDataRole.UserRole)) if (item := self.kinds.currentItem()) else ""

    def _wait(self) -> None:
        """The list stays while an edit is checked, but its buttons may no longer fit the data."""
        self._set_fixes({})
        if not self._session.complete:
            self._refresh()

    def _refresh(self) -> None:
        findings, self._edits = self._bench.findings, self._session.evaluation.provenance.edits
        self._pages.setCurrentIndex(bool(findings.value or (self._edits and findings.value is not None)))
        if findings.error:
            self._notice.say(
                "Nothing to check", f"{findings.error} Open a folder to look for duplicates and wrong labels."
            )
        elif findings.value is None:
            self._notice.say("Working\u2026" if self._session.complete else "This comes when all the data is read")
        else:
            self._notice.say("Nothing looks wrong", "No duplicates, doubtful labels or skipped photos were found.")
            self.lead.setText(outline(findings.value))
        kind, place, self._by_kind = self.kind, self.table.currentIndex().row(), defaultdict(list)
        for finding in findings.value or ():
            self._by_kind[finding.kind].append(finding)
        counts = {name: len(some) for name, some in self._by_kind.items()} | {EDITS: len(self._edits)}
        listed = [name for name, count in counts.items() if count]
        self.kinds.blockSignals(True)
        self.kinds.clear()
        for name in listed:
            QListWidgetItem(f"{TITLES[name][0]} ({counts[name]:,})", self.kinds).setData(Qt.ItemDataRole.UserRole, name)
        self.kinds.setCurrentRow(listed.index(kind) if kind in listed else 0)
        self.kinds.blockSignals(False)
        self._show_kind(place if kind in listed else 0)

    def _show_kind(self, place: int) -> None:
        self._why.setText(TITLES.get(self.kind, ("", ""))[1])
        lines = [finding.description for finding in self._by_kind.get(self.kind, ())]
        if self.kind == EDITS:
            lines = [str(each.edit) + f"  [{each.anonymous}]" * bool(each.numbers) for each in self._edits]
        self.table.show_records([Column("Finding", lines.__getitem__, is_text=True)], range(len(lines)), place)

    def _show_finding(self) -> None:
        at, session, evidence = self.table.current, self._session, {}
        fixes: dict[str, Callable[[], object]] = {}
        if at is not None and self.kind == EDITS:
            fixes = {"Undo this edit": lambda: session.undo(self._edits[at].edit)}
        elif at is not None:
            finding = self._by_kind[self.kind][at]
            evidence = finding.evidence
            fixes = {words: partial(session.edit, edit) for words, edit in finding.fixes.items()}
        rows = [*evidence.items(), *[("", ())] * MOST_ROWS_OF_FACES]
        for place, (caption, tiles, (words, photos)) in enumerate(zip(self._captions, self.faces, rows, strict=False)):
            caption.setText(printable(words))
            tiles.show_these([Tile((photo,), (PurePosixPath(photo).stem,)) for photo in photos])
            self._evidence.setStretch(place, len(photos))
            for part in (caption, tiles):
                part.setVisible(bool(photos))
        self._set_fixes(fixes)

    def _set_fixes(self, fixes: dict[str, Callable[[], object]]) -> None:
        while item := self.fixes.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        width = self.fontMetrics().averageCharWidth() * BUTTON_LETTERS
        for words, fix in fixes.items():
            short = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, width)
            self.fixes.addWidget(made := button(short, partial(self._apply, fix), words))
            made.setToolTip(tip(words))
        self.fixes.addStretch()

    def _apply(self, fix: Callable[[], object]) -> None:
        """Once only, though a second click may come before the new findings do."""
        if self._session.settled:
            self.table.setFocus()
            fix()
