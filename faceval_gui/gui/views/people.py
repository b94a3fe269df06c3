"""Who is easily imitated, and who is often rejected."""

from pathlib import PurePosixPath

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QStackedLayout, QWidget

from faceval_gui.core.edits import Edit
from faceval_gui.core.words import counted, percent, printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.photos import MissingPhotos
from faceval_gui.gui.parts.table import Column, Table
from faceval_gui.gui.parts.tiles import Tile, Tiles
from faceval_gui.gui.parts.widgets import Notice, button, column, label, make, muted, row
from faceval_gui.gui.state.derived import Derived
from faceval_gui.stats.comparisons import Floats, Ints
from faceval_gui.stats.people import People, by_person

NOTE = "Those who stand out meet several times the usual errors, at this threshold. Click a heading to sort."


class PeopleView(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._person = bench.session, ""
        self.people: Derived[People] = Derived(bench.session, self)
        self.lead, self._name, self._notice = label(scale=1.15, bold=True), label(bold=True), Notice()
        self.search = make(
            QLineEdit, placeholderText="Find a person", clearButtonEnabled=True, accessibleName="Find a person"
        )
        self.search.setFixedWidth(220)
        self.table, self.photos = Table("People", sortable=True), Tiles(bench, "The chosen person's photos")
        self.table.sortByColumn(3, Qt.SortOrder.DescendingOrder)
        self.merge = button("Merge into\u2026", self._merge)
        self.exclude = button("Exclude this person", lambda: self._session.edit(Edit("exclude_person", self._person)))
        self.erase = button("Erase for good\u2026", lambda: bench.erasing.person(self._person))
        (actions := row(None, self._name, self.merge, self.exclude, self.erase)).setStretch(0, 1)
        column(detail := QWidget(), actions, MissingPhotos(bench), self.photos)
        (top := row(None, self.lead, self.search)).setStretch(0, 1)
        layout = column(body := QWidget(), top, muted(NOTE), self.table, detail, spacing=6, margin=8)
        layout.setStretch(2, 3)
        layout.setStretch(3, 1)
        self._detail, self._pages = detail, QStackedLayout(self)
        self._pages.addWidget(self._notice)
        self._pages.addWidget(body)
        self._notice.say("Working\u2026")
        self.search.textChanged.connect(lambda: self._show())
        self.table.chosen.connect(self._show_person)
        self.people.changed.connect(self._show)
        self._session.evaluation_changed.connect(self.people.clear)
        self._session.calibration_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible() and (chosen := self._session.calibration):
            self.people.want((chosen.evaluation, chosen.cut), lambda: by_person(chosen.evaluation, chosen.cut))

    def _show(self) -> None:
        self._pages.setCurrentIndex(bool(people := self.people.value))
        if not people:
            self._notice.say("Nobody to list", str(self.people.error or ""))
            return
        imitated, rejected, person = people.easily_imitated, people.often_rejected, self._person
        counts = counted(int(imitated.sum()), "person is", "people are"), counted(int(rejected.sum()), "is", "are")
        self.lead.setText("{} easily imitated, and {} often rejected.".format(*counts))

        def errors(count: Ints, pairs: Ints, rate: Floats, titles: tuple[str, str]) -> list[Column]:
            return [
                Column(titles[0], lambda at: f"{count[at]:,} of {pairs[at]:,}" if pairs[at] else "no pairs", count),
                Column(titles[1], lambda at: percent(rate[at]) if count[at] else "", rate),
            ]

        def remark(at: int) -> str:
            return ("", "easily imitated", "often rejected", "both")[imitated[at] + 2 * rejected[at]]

        columns = [
            Column("Person", lambda at: str(people.names[at]), people.names, is_text=True),
            Column("Photos", lambda at: f"{people.photos[at]:,}", people.photos),
            *errors(people.false_matches, people.impostor_pairs, people.fmr, ("False accepts", "FMR")),
            *errors(people.false_non_matches, people.genuine_pairs, people.fnmr, ("False rejects", "FNMR")),
            Column("Stands out as", remark, imitated + 2 * rejected, is_text=True),
        ]
        found = np.strings.find(np.strings.lower(people.names), self.search.text().strip().lower()) >= 0
        self.table.show_records(columns, np.flatnonzero(found), 0)
        self.table.setColumnHidden(1, self._session.evaluation.provenance.photos is None)
        for at in np.flatnonzero(people.names == person):
            self.table.choose(int(at))

    def _show_person(self) -> None:
        evaluation, people, at = self._session.evaluation, self.people.value, self.table.current
        self._detail.setVisible(evaluation.names is not None)
        self._person = "" if at is None or not people else str(people.names[at])
        self._name.setText(printable(self._person))
        for each in (self.merge, self.exclude, self.erase):
            each.setEnabled(bool(self._person) and self._session.complete)
        own = [] if evaluation.names is None else evaluation.names[evaluation.identities == self._person].tolist()
        self.photos.show_tiles(len(own), lambda at: Tile((own[at],), (PurePosixPath(own[at]).stem,)))

    def _merge(self) -> None:
        person, names = self._person, self.people.value.names.tolist() if self.people.value else []
        others = [name for name in names if name != person]
        if other := prompts.choice(self, "Merge", f"{person} is the same person as:", others, or_new=True):
            self._session.edit(Edit("merge", person, other))
