"""Multiple-choice reading: train an ensemble, ask it, and write a submission.

train = mcscript.read("train.csv")
ensemble = mcscript.Ensemble().fit(train)
ensemble.ask("Ann boiled an egg.", "Who cooked?", ["Ann", "Bob"])
"""

import importlib.util
from pathlib import Path


def _refuse_shadows() -> None:
    """Our packages have everyday names, and Python prefers whatever is beside the user's script."""
    for name in "competition", "features", "models":
        spec = importlib.util.find_spec(name)
        places = spec and (spec.submodule_search_locations or [str(spec.origin)])
        found = Path(next(iter(places))).resolve() if places else None
        if found and found != Path(__file__).resolve().with_name(name):
            raise ImportError(f"{found} hides mcscript's own `{name}` package; rename it")


_refuse_shadows()

from competition.data.rows import read  # noqa: E402
from competition.ensemble import Ensemble, folds, load  # noqa: E402
from competition.experiments.blends import blend  # noqa: E402
from competition.experiments.standings import leaderboard  # noqa: E402
from features.runtime.errors import UserError  # noqa: E402
from models.contract import Model  # noqa: E402

__all__ = ["Ensemble", "Model", "UserError", "blend", "folds", "leaderboard", "load", "read"]
