"""The verdict on the threshold."""

from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.widgets import Card, column, explain, label, tip
from faceval_gui.outputs import text
from faceval_gui.stats.verdict import Verdict

LOOKS = {  # a tone, and a sign for those who do not see it
    Verdict.MET: ("good", "\u2713"),
    Verdict.NOT_MET: ("bad", "\u2715"),
    Verdict.INSUFFICIENT_DATA: ("caution", "?"),
}


def heading(verdict: Verdict) -> str:
    return f"{LOOKS[verdict][1]} {verdict.heading}"


class VerdictCard(Card):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._findings, session = bench.session, bench.findings, bench.session
        self.verdict, self.sentence = label(scale=1.25, bold=True), label()
        self.rule, self._origin = label(bold=True), label(scale=0.9)
        explain(self.verdict, "Verdict")
        column(self, self.verdict, self.sentence, self.rule, self._origin, margin=10)
        session.calibration_changed.connect(self._refresh)
        session.project_changed.connect(self._refresh)
        bench.findings.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        judged = session.calibration if session.complete else None
        self.set_tone(LOOKS[judged.verdict][0] if judged else "plain")
        for part in (self.rule, self._origin):
            part.setVisible(bool(judged))
        if judged:
            self.verdict.setText(heading(judged.verdict))
            doubts = any(each.kind in ("wrong_folder", "split_person") for each in self._findings.value or ())
            hint = " Wrong labels may be a cause: see Health." * (doubts and judged.verdict != Verdict.MET)
            self.sentence.setText(judged.sentence + hint)
            self.rule.setText(text.acceptance(judged.evaluation, judged.cut, session.unit))
            self._origin.setText(f"{text.origin(judged) if judged.rule else 'Set by you'}. {text.bounds(judged)}.")
            self._origin.setToolTip(tip(f"Without a margin, {text.without_margin(judged, session.unit)}."))
        else:
            self.verdict.setText("No verdict yet")
            waiting = "the threshold is set" if session.complete else "all the data is read"
            self.sentence.setText(f"It comes when {waiting}.")
