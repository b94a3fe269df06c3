"""New data, held against a policy's baseline."""

from pathlib import Path

from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.analysis import AnalysisView, Empty, Job
from faceval_gui.gui.parts.widgets import button, literal
from faceval_gui.outputs.sections import Section, drift
from faceval_gui.sources.policy import load_policy
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.policy import Policy
from faceval_gui.workflows.monitor import monitor


class MonitorView(AnalysisView):
    def __init__(self, bench: Bench) -> None:
        self._policy: Path | None = None
        self._source: Path | None = None
        self._asked = 0  # the same file may have grown
        self.photos = button("New photos\u2026", lambda: self._watch(prompts.folder(self, "A folder of new photos")))
        self.log = button("A log of scores\u2026", lambda: self._watch(prompts.data_file(self)))
        self.against = button("", self._choose_policy, "The baseline")
        self.against.setToolTip("Choose an exported policy, or cancel to use this project's threshold.")
        self.recalibrate = button("Recalibrate on this data", lambda: bench.commands.open(self._source))
        super().__init__(bench.session, self._job, self.photos, self.log, self.against, self.recalibrate)
        self.recalibrate.hide()
        self.worker.busy_changed.connect(self._offer)

    def _watch(self, source: Path | None) -> None:
        if source:
            self._source, self._asked = source, self._asked + 1
            self.refresh()

    def _choose_policy(self) -> None:
        self._policy = prompts.file_to_open(self, "An exported policy", "Policies (*.json)")
        self.refresh()

    def _offer(self) -> None:
        values = self.section.values if self.section else {}
        self.recalibrate.setVisible(bool(values.get("drift")))
        self.recalibrate.setEnabled(bool(values.get("labelled")))
        self.recalibrate.setToolTip("" if values.get("labelled") else "Calibrating needs labelled photos or scores.")

    def _job(self, calibration: Calibration) -> Job | Empty:
        path, source, options = self._policy, self._source, self._session.options
        self.against.setText(literal(f"Against: {path.name if path else 'this project'}\u2026"))
        if not source:
            how = "Choose recent photos or a log of scores, labelled or not, to compare with the calibration's."
            return Empty("Does the calibration still fit?", how)

        def work() -> Section:
            policy = load_policy(path) if path else Policy.of(calibration)
            return drift.section(monitor(policy, source, **vars(options)), policy.unit)

        return (path or calibration, source, self._asked), work
