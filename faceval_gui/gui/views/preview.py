"""The first rows of a file, with the choices of how to read it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QListWidget, QSizePolicy, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import printable
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.table import Column, Table
from faceval_gui.gui.parts.widgets import Card, button, chooser, column, label, literal, make, row
from faceval_gui.sources.inputs import Input
from faceval_gui.workflows.preview import Preview

MOST_COLUMNS = 40
DIRECTIONS = {"": "Settle it from the data", "up": "Higher is more alike", "down": "Lower is more alike (distances)"}
METRICS = {"cosine": "Cosine similarity", "l2": "Raw L2 distance (as face_recognition does)"}


class PreviewDialog(QDialog):
    """`given` is what the controls now say. They start from FaceVal's own reading."""

    def __init__(self, preview: Preview, parent: QWidget) -> None:
        super().__init__(parent)
        self._preview, self._file = preview, preview.given.impostors or preview.given.labels
        self.setWindowTitle(printable(f"Open {Path(preview.given.path).name}"))
        self._form, self._card, self.status = QFormLayout(), Card(), label()
        self.label, self.first, self.second = (
            self._columns(name, none)
            for name, none in (("Label", "None"), ("First person", "Unknown"), ("Second person", "Unknown"))
        )
        self.genuine = chooser("The label of the same person", self._check)
        self.direction, self.measure = (
            chooser("Direction", self._check, DIRECTIONS),
            chooser("Metric", self._check, METRICS),
        )
        self.scores = make(QListWidget, accessibleName="Columns of scores", maximumHeight=110)
        self.other = button("", self._choose_file, "The second file")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._controls()
        row(self._card, self.status, margin=8)
        self.table = Table("The first rows")
        self.table.horizontalHeader().setMinimumSectionSize(90)
        titles = enumerate(preview.titles[:MOST_COLUMNS])
        columns = [Column(title, preview.column(place).__getitem__, is_text=True) for place, title in titles]
        if columns:
            self.table.show_records(columns, range(len(preview.column(0))))
            self.table.horizontalHeader().setSectionResizeMode(
                self.table.horizontalHeader().ResizeMode.ResizeToContents
            )
        column(self, *[self.table] * bool(columns), self._form, self._card, self.buttons, spacing=10, margin=12)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.scores.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.resize(860, 600 if columns else 0)
        self.label.activated.connect(self._list_labels)
        self.scores.itemChanged.connect(self._check)
        self._list_labels()

    @property
    def given(self) -> Input:
        preview, choices = self._preview, dict[str, Any]()
        if preview.kind == "embeddings":
            choices = {"metric": self.measure.currentData(), "label_column": self.label.currentData() or None}
            return replace(preview.given, labels=self._file, **choices)
        choices["distances"] = {"up": False, "down": True}.get(self.direction.currentData())
        items = (self.scores.item(place) for place in range(self.scores.count()))
        ticked = [item.data(Qt.ItemDataRole.UserRole) for item in items if item.checkState() == Qt.CheckState.Checked]
        choices["score_column"] = ticked if self.scores.count() else preview.given.score_column
        if not self._file and not preview.is_list:
            people = [box.currentData() for box in (self.first, self.second)]
            choices["id_columns"] = people if all(people) and people[0] != people[1] else ()
            choices["label_column"] = self.label.currentData() or None
            choices["genuine_label"] = self.genuine.currentData() or None
        return replace(preview.given, impostors=self._file, **choices)

    def _controls(self) -> None:
        preview, add = self._preview, self._form.addRow
        for box, name in zip((self.label, self.first, self.second), (preview.label, *preview.people), strict=False):
            box.setCurrentIndex(max(0, box.findData(name)))
        if preview.kind == "embeddings":
            if preview.titles:
                add("The person is in", self.label)
            elif preview.is_list:
                add("Who is in each row", row(None, self.other, None))
            add("Your system compares by", self.measure)
            self.measure.setCurrentIndex(max(0, self.measure.findData(preview.given.metric)))
            return
        if preview.is_list:
            if len(preview.titles) == 1:
                add("Impostor scores", row(None, self.other, None))
        else:
            add("Same person or not", row(None, self.label, "where the same person is", self.genuine, None))
            add("The two people", row(None, self.first, "and", self.second, "(the bounds then count people)", None))
            for name, title in preview.numeric.items():
                self.scores.addItem(printable(title))
                item = self.scores.item(self.scores.count() - 1)
                item.setData(Qt.ItemDataRole.UserRole, name)
                item.setCheckState(Qt.CheckState.Checked if name in preview.scores else Qt.CheckState.Unchecked)
            add("Scores, one per system", self.scores)
            if not (preview.label or preview.people):
                add("Or, if all are genuine", row(None, self.other, None))
        add("Direction", row(None, self.direction, None))

    def _columns(self, name: str, none: str) -> QComboBox:
        titles = {key: printable(title) for key, title in zip(self._preview.names, self._preview.titles, strict=True)}
        return chooser(name, self._check, {"": none} | titles)

    def _list_labels(self) -> None:
        self.genuine.clear()
        self.genuine.addItem("1, yes, true, same or genuine", "")
        for value in self._preview.values(self.label.currentData()):
            self.genuine.addItem(printable(value), value)
        self.genuine.setEnabled(bool(self.label.currentData()))
        self._check()

    def _choose_file(self) -> None:
        self._file = prompts.file_to_open(self, "The second file", "Lists (*.txt *.csv *.tsv *.npy)")
        self._check()

    def _check(self) -> None:
        wanted = "Choose a file of names" if self._preview.kind == "embeddings" else "Choose the impostors' file"
        self.other.setText(literal(Path(self._file).name if self._file else f"{wanted}\u2026"))
        try:
            words, fine = self._preview.outline(self.given), True
        except FaceValError as error:
            words, fine = str(error), False
        self.status.setText(printable(words))
        self._card.set_tone("plain" if fine else "caution")
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(fine)
