"""Each model's speed and size."""

from collections.abc import Sequence
from dataclasses import asdict

from faceval_gui.core.provenance import Speed
from faceval_gui.core.words import counted
from faceval_gui.outputs.sections import Section

STAGES = {"decode": "Decoding", "detect": "Finding the face", "crop": "Cropping", "embed": "Embedding"}


def section(found: Sequence[Speed]) -> Section:
    table = [["", *(each.model for each in found)]]
    table += [[words, *(f"{each.seconds[stage] * 1000:.1f} ms" for each in found)] for stage, words in STAGES.items()]
    table += [
        ["One photo, in all", *(f"{1000 / each.frames_per_second:.1f} ms" for each in found)],
        ["Frames a second, one at a time", *(f"{each.frames_per_second:,.1f}" for each in found)],
        ["Photos a second, reading a folder", *(f"{each.photos_per_second:,.1f}" for each in found)],
        ["Parameters", *(f"{each.parameters / 1e6:,.1f} million" for each in found)],
        ["FLOPs a face", *(f"{each.flops / 1e9:,.2f} billion" for each in found)],
    ]
    best = min(found, key=lambda each: each.seconds["embed"])  # the models share the other stages
    lead = f"{best.model} {'embeds fastest, and ' * (len(found) > 1)}takes {1000 / best.frames_per_second:,.0f} ms"
    lead += " from a photo to its embedding."
    note = (
        f"On {best.device}. Other busy programs make every time longer. Stages are medians, with a full search of each "
        "photo; a camera is faster, since the face is followed. The folder's rate includes loading the model, and is "
        f"over {counted(best.photos, 'photo')}, so a larger folder does better. Parameters and FLOPs are those of the "
        "embedding network alone."
    )
    models = [asdict(each) | {"frames_per_second": each.frames_per_second} for each in found]
    return Section("Speed", lead, table, note, {"models": models})
