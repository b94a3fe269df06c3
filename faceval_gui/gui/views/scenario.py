"""Choosing the target."""

from dataclasses import replace

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import (
    DEFAULT_PRESET,
    choose_target,
    editable_copy,
    load_preset,
    preset_files,
    save_preset,
)
from faceval_gui.core.target import Target
from faceval_gui.core.words import number, one_in, rounded
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.widgets import explain, field, heading, label, muted, terms_in
from faceval_gui.gui.state.session import Session


class ScenarioView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._as_read: dict[str | None, Target] = {}
        self.presets = QComboBox(placeholderText=Target.title)
        self.presets.setAccessibleName("Scenario")
        self.presets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.presets.activated.connect(lambda: self._choose(self.presets.currentData()))
        self._description = muted()
        self.fmr = field("Most strangers accepted, in percent", self._typed, "any", 6)
        self.fnmr = field("Most genuine tries rejected, in percent", self._typed, "any", 6)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for row, widget in enumerate((heading("Scenario"), self.presets, self._description)):
            layout.addWidget(widget, row, 0, 1, 3)
        for row, name, entry in ((3, "Strangers accepted (FMR)", self.fmr), (4, "Genuine rejected (FNMR)", self.fnmr)):
            for place, part in enumerate((label(f"{name} \u2264", wrap=False), entry, label("%", wrap=False))):
                layout.addWidget(part, row, place)
                explain(part, *terms_in(name))
        layout.setColumnStretch(0, 1)
        session.project_changed.connect(self._refresh)
        self.reload()

    def reload(self) -> None:
        """Read the preset files again, and follow a change to the chosen one."""
        current, wanted = self._session.project.target, None
        as_read: dict[str | None, Target] = {}
        self.presets.clear()
        for name in preset_files():
            try:
                target = load_preset(name)
            except FaceValError as error:
                self._session.failed.emit(error)
                continue
            self.presets.addItem(target.title, name)
            as_read[name] = target
            if name == (current.name if current else DEFAULT_PRESET):
                wanted = target
        if wanted and wanted != self._as_read.get(wanted.name, current and wanted):
            self._session.set_target(wanted)
        self._as_read = as_read
        self._refresh()

    def edit(self) -> None:
        target = self._session.project.target
        try:
            path = editable_copy(target.name if target and target.name in preset_files() else DEFAULT_PRESET)
        except FaceValError as error:
            self._session.failed.emit(error)
            return
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._session.failed.emit(FaceValError(f"No editor would open {path}. Open it in any text editor."))

    def save(self) -> None:
        target = self._session.project.target
        if target and (title := prompts.words(self, "Save as a scenario", "Name for these targets:")):
            try:
                self._session.set_target(save_preset(title, target))
            except FaceValError as error:
                self._session.failed.emit(error)
            self.reload()

    def _choose(self, name: str) -> None:
        try:
            self._session.set_target(load_preset(name))
        except FaceValError as error:
            self._session.failed.emit(error)
            self._refresh()

    def _typed(self) -> None:
        fmr, fnmr = (entry.text().strip(" %").replace(",", ".") for entry in (self.fmr, self.fnmr))
        try:
            target = choose_target(None, f"{fmr}%" if fmr or not fnmr else None, f"{fnmr}%" if fnmr else None)
            current = self._session.project.target
            self._session.set_target(replace(target, every_group=bool(current and current.every_group and target.fmr)))
        except FaceValError:
            self._session.failed.emit(FaceValError("A target must be a percentage above 0 and below 100, such as 0.1."))
            self._refresh()

    def _refresh(self) -> None:
        if target := self._session.project.target:
            self.presets.setCurrentIndex(self.presets.findData(target.name) if target.name else -1)
            odds = f"At most {one_in(target.fmr, 'stranger')}." if target.fmr else ""
            self._description.setText(" ".join(filter(None, (target.description, odds, target.citation))))
            for entry, rate in ((self.fmr, target.fmr), (self.fnmr, target.fnmr)):
                if not entry.isModified():
                    entry.setText("" if rate is None else number(rounded(rate * 100, 10)))
