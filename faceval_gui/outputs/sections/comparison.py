"""Two systems on the same pairs."""

from faceval_gui.core.words import percent, seen
from faceval_gui.outputs import charts, text
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import Chart, Series
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.contest import Comparison


def section(found: Comparison) -> Section:
    a, b = found.a, found.b
    overall = [dict(text.overall_rows(each)) for each in (a, b)]
    table = [["", "A", "B", "A minus B"], ["Source", a.provenance.name, b.provenance.name, ""]]
    if a.provenance.pipeline and b.provenance.pipeline:
        table.append(["Model", a.provenance.pipeline.weights_name, b.provenance.pipeline.weights_name, ""])
    table.append(
        ["AUC", overall[0]["AUC"], overall[1]["AUC"], f"{found.auc_a - found.auc_b:+.5f}, p = {found.p_value:.2g}"]
    )
    table.append(["EER", overall[0]["EER"], overall[1]["EER"], ""])
    if gap := found.fnmr_difference:
        rates = [seen(rate or 0) for rate in (found.fnmr_a, found.fnmr_b)]
        table.append([f"FNMR at FMR {percent(found.fmr)}", *rates, f"{gap.low:+.2%} to {gap.high:+.2%} (95%)"])
    note = f"Both scored the same {a.genuine_pairs:,} genuine and {a.impostor_pairs:,} impostor pairs, with no gate. "
    note += "The tests allow for shared people." if a.people else "The tests treat the pairs as independent."
    if any(found.left_out):
        note += " Left out of both: {:,} that B did not score, and {:,} that A did not.".format(*found.left_out)

    x = charts.fmr_axis(a)
    series = [
        Series(name, colour, x.position(each.curve.fmr), 1 - each.curve.fnmr)
        for name, colour, each in zip("AB", charts.COLOURS, (a, b), strict=False)
    ]
    values = {name: value for name, value in vars(found).items() if name not in ("a", "b", "sentence")}
    values |= {"explanation": found.sentence, "genuine_pairs": a.genuine_pairs, "impostor_pairs": a.impostor_pairs}
    chart = Chart("ROC curves", x, Axis("1 \u2212 FNMR", 0, 1, "rate"), series)
    return Section("Comparison", found.sentence, table, note, values, [chart])
