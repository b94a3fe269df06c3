"""The project's systems, and the size and health of the one on show."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QMenu, QToolButton, QWidget

from faceval_gui.core.words import counted, printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.widgets import button, column, explain, heading, make, muted, row, tip
from faceval_gui.outputs import text
from faceval_gui.workflows.health import TO_REVIEW

MOST_ROWS = 3


class SystemsView(QWidget):
    def __init__(self, bench: Bench, show_health: Callable[[], object]) -> None:
        super().__init__()
        self._bench, session, commands = bench, bench.session, bench.commands
        self.systems = make(QListWidget, textElideMode=Qt.TextElideMode.ElideMiddle, accessibleName="Systems")
        self.systems.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.systems.currentRowChanged.connect(self._chosen)
        self._add = make(
            QToolButton, text="Add", autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup
        )
        self._add.setMenu(menu := QMenu(self._add))
        menu.addAction("Another system's scores or embeddings\u2026", commands.add_file)
        menu.addAction("Other weights on these photos\u2026", commands.add_weights)
        self._remove = make(QToolButton, text="Remove", autoRaise=True)
        self._remove.clicked.connect(lambda: commands.remove_system())
        self.facts, self.health = muted(), button("", show_health, "Data health")
        explain(self.facts, "Genuine pair", "Impostor pair", "AUC", "EER")
        top = row(None, heading("System", "Systems"), None, self._remove, self._add, spacing=0)
        column(self, top, self.systems, self.facts, self.health)
        for signal in (session.project_changed, bench.opener.worker.busy_changed):
            signal.connect(self._show_systems)
        session.evaluation_changed.connect(self._show_facts)
        bench.findings.changed.connect(self._show_health)
        self._show_systems()
        self._show_facts()

    def _chosen(self, place: int) -> None:
        if place >= 0:
            self._bench.session.change_data(active=place)

    def _show_systems(self) -> None:
        session, systems = self._bench.session, self.systems
        titles = [printable(system.title) + " (so far)" * (not session.complete) for system in session.project.systems]
        systems.blockSignals(True)
        if titles != [systems.item(place).text() for place in range(systems.count())]:
            systems.clear()
            systems.addItems(titles)
            for place, title in enumerate(titles):
                systems.item(place).setToolTip(tip(title))
            systems.setFixedHeight(systems.sizeHintForRow(0) * min(len(titles), MOST_ROWS) + 2 * systems.frameWidth())
        systems.setCurrentRow(session.project.active)
        systems.blockSignals(False)
        self._remove.setVisible(len(titles) > 1)
        for part in (systems, self._add, self._remove):
            part.setEnabled(self._bench.idle)

    def _show_facts(self) -> None:
        evaluation = self._bench.session.evaluation
        rows = dict(text.data_rows(evaluation))
        lines = [
            f"{key}: {rows[key]}"
            for key in ("Faces", "People", "Pairs", "Scores", "Gate", "Failure to acquire")
            if key in rows
        ]
        lines.append(", ".join(f"{key} {value}" for key, value in text.overall_rows(evaluation)))
        self.facts.setText("\n".join(lines))
        self._show_health()

    def _show_health(self) -> None:
        provenance, found = self._bench.session.evaluation.provenance, self._bench.findings.value or []
        to_review, left_out = sum(each.kind in TO_REVIEW for each in found), provenance.skipped + provenance.duplicates
        parts = [f"{to_review:,} to review"] * bool(to_review) + [f"{len(left_out):,} left out"] * bool(left_out)
        parts += [counted(len(provenance.edits), "edit")] * bool(provenance.edits)
        self.health.setText(f"Health: {', '.join(parts)}" if parts else "Data health")
        self.health.setVisible(bool(parts) or self._bench.session.evaluation.names is not None)
