"""The menus, their shortcuts, and when each entry can be used."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from faceval_gui.gui.bench import Bench
from faceval_gui.gui.exports import FORMS
from faceval_gui.gui.parts.widgets import literal
from faceval_gui.gui.theme import THEMES
from faceval_gui.gui.views import help as help_pages
from faceval_gui.gui.views.curves import CurvesView
from faceval_gui.gui.views.privacy import PrivacyDialog
from faceval_gui.gui.workbench import VIEWS, Workbench

Keys = QKeySequence.StandardKey
Condition = Callable[[], object]


class Menus(QObject):
    """`actions` go by their words."""

    def __init__(self, window: QMainWindow, bench: Bench, workbench: Callable[[], Workbench]) -> None:
        super().__init__(window)
        self._bench, self._workbench, session = bench, workbench, bench.session
        self.actions: dict[str, QAction] = {}
        self._conditions: dict[QAction, Condition] = {}
        bar = window.menuBar()
        self._file(bar.addMenu("&File"), window)
        self._edit(bar.addMenu("&Edit"))
        self._data(bar.addMenu("&Data"))
        self._view(bar.addMenu("&View"))
        menu = bar.addMenu("&Help")
        self._add(menu, "&Terms and keys", lambda: help_pages.show_terms(window), "F1")
        self._add(menu, "&About FaceVal", lambda: help_pages.show_about(window))
        workers = session.scorer, session.exporter, bench.opener.worker
        for signal in (session.calibration_changed, bench.document.changed, *(each.busy_changed for each in workers)):
            signal.connect(self._enable)
        self._enable()

    def _file(self, menu: QMenu, window: QMainWindow) -> None:
        bench, commands, add = self._bench, self._bench.commands, partial(self._add, menu)
        add("&Open folder\u2026", commands.open_folder, Keys.Open)
        add("Open &file or project\u2026", commands.open_file, "Ctrl+Shift+O")
        add("Open the sa&mple", commands.open_sample)
        add("Download &LFW\u2026", commands.download_lfw, when=lambda: not bench.opener.worker.busy)
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        menu.addSeparator()
        add("&Save project", commands.save, Keys.Save, lambda: bench.session.complete)
        add("Save project &as\u2026", commands.save_as, "Ctrl+Shift+S", lambda: bench.session.complete)
        menu.addSeparator()
        add("Export &threshold\u2026", bench.exports.policy, "Ctrl+E", lambda: bench.session.can_export)
        add("Export &PDF\u2026", bench.exports.report, Keys.Print, lambda: bench.session.can_export)
        more, exports = menu.addMenu("&Export more"), bench.exports
        entries: dict[str, Callable[[], None]] = {words: partial(exports.policy, name) for words, name in FORMS.items()}
        entries |= {"&Another system's own setting": exports.setting, "The &curve as CSV": exports.curve}
        for words, command in (entries | {"The e&rrors as CSV, with names": exports.errors}).items():
            self._add(more, f"{words}\u2026", command, when=lambda: bench.session.can_export)
        menu.addSeparator()
        add("Stored &data and privacy\u2026", lambda: PrivacyDialog(bench, window).open())
        add("Settin&gs\u2026", commands.settings, "Ctrl+,").setMenuRole(QAction.MenuRole.PreferencesRole)
        add("&Quit", window.close, "Ctrl+Q")

    def _edit(self, menu: QMenu) -> None:
        session, add = self._bench.session, partial(self._add, menu)
        add("&Undo edit", session.undo, Keys.Undo, lambda: session.complete and session.project.edits)
        add("&Redo edit", session.redo, Keys.Redo, lambda: session.complete and session.undone)
        menu.addSeparator()
        add("Re&commend a threshold", lambda: session.set_threshold(None), "Ctrl+R", lambda: session.is_open)
        add("&Pin this threshold\u2026", self._pin, "Ctrl+K", lambda: session.rates)
        menu.addSeparator()
        add("&Edit this scenario's file", lambda: self._workbench().scenario.edit(), when=lambda: session.is_open)
        add(
            "&Save these targets as a scenario\u2026",
            lambda: self._workbench().scenario.save(),
            when=lambda: session.is_open,
        )

    def _data(self, menu: QMenu) -> None:
        bench, session, commands = self._bench, self._bench.session, self._bench.commands

        def add(words: str, command: Callable[[], object], when: Condition = lambda: True, keys: str = "") -> None:
            self._add(menu, words, command, keys, lambda: bench.idle and when())

        def has_faces() -> bool:
            return session.evaluation.names is not None

        add("Add a &system's scores or embeddings\u2026", commands.add_file)
        add("Add other &weights on these photos\u2026", commands.add_weights, lambda: session.project.system.photos)
        menu.addSeparator()
        add("&Read the photos again", bench.opener.read_again, lambda: session.project.system.photos, "F5")
        add("&Locate photos\u2026", commands.locate_photos, has_faces)
        menu.addSeparator()
        add("Compare only a list of &pairs\u2026", commands.use_pair_list, has_faces)
        add("Compare &all pairs", lambda: session.change_data(pairs=None), lambda: session.project.pairs)
        add(
            "Count &duplicates too",
            lambda: session.change_data(keep_duplicates=not session.project.keep_duplicates),
            has_faces,
        )
        self.actions["Count duplicates too"].setCheckable(True)
        menu.addSeparator()
        add("&Erase a person\u2026", bench.erasing.choose_person, lambda: bench.erasing.has_people)
        self._add(menu, "Erase e&verything\u2026", bench.erasing.everything)

    def _view(self, menu: QMenu) -> None:
        preferences, session = self._bench.preferences, self._bench.session
        for place, title in enumerate(VIEWS, 1):
            keys = f"Ctrl+{place}" if place < 10 else ""
            self._add(menu, title, partial(self._show, title), keys, lambda: session.is_open)
        menu.addSeparator()
        hide = self._add(
            menu, "&Hide faces", lambda: preferences.set("hide_faces", not preferences.hide_faces), "Ctrl+Shift+H"
        )
        hide.setCheckable(True)
        hide.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)  # over the photo viewer too
        hide.setChecked(preferences.hide_faces)
        hide.setToolTip("Show no face anywhere, such as while you share your screen.")
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name in THEMES:
            action = self._add(themes, f"&{name.title()}", partial(preferences.set, "theme", name))
            action.setCheckable(True)
            action.setChecked(name == preferences.theme)
            group.addAction(action)

    def _add(
        self,
        menu: QMenu,
        words: str,
        command: Callable[[], object],
        keys: str | Keys = "",
        when: Condition | None = None,
    ) -> QAction:
        action = self.actions[words.replace("&", "").rstrip("\u2026")] = menu.addAction(words)
        action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys))
        action.triggered.connect(lambda: command())
        if when:
            self._conditions[action] = when
        return action

    def _enable(self) -> None:
        for action, when in self._conditions.items():
            action.setEnabled(bool(when()) and not self._bench.opener.replacing)
        session = self._bench.session
        self.actions["Count duplicates too"].setChecked(session.is_open and session.project.keep_duplicates)
        self._recent.setEnabled(bool(self._bench.preferences.recent))

    def _show(self, title: str) -> None:
        self._workbench().show_view(title)

    def _pin(self) -> None:
        cast(CurvesView, self._workbench().show_view("Curves")).pin.pin_current()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._bench.preferences.recent:
            self._recent.addAction(literal(str(path)), partial(self._bench.commands.open, path))
        self._recent.addSeparator()
        self._recent.addAction("Clear this list", partial(self._bench.preferences.set, "recent", []))
