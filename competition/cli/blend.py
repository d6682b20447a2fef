"""`blend`: one run out of several."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from competition.experiments.blends import blend
from competition.report import publish, terminal
from competition.storage.reading import read_manifest


def run(folders: Sequence[Path], **options: Any) -> None:
    """The options are those of `blends.blend`."""
    folder, weights, metrics = blend(folders, **options)
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    terminal.print_table(["run", "weight"], ([name, f"{w:.3f}"] for name, w in ranked if w))
    if idle := [name for name, weight in ranked if not weight]:
        print(terminal.printable(f"No weight: {', '.join(idle)}."))
    if not read_manifest(folder).members:
        print("This blend cannot answer new questions, since its parts cannot all do so together.")
    publish.show(folder, metrics)
