"""Multiple-choice reading: train an ensemble, ask it, and write a submission.

train = mcscript.read("train.csv")
ensemble = mcscript.Ensemble().fit(train)
ensemble.ask("Ann boiled an egg.", "Who cooked?", ["Ann", "Bob"])
"""

# ruff: noqa: E402

import importlib.util
from pathlib import Path


def _refuse_shadows() -> None:
    """Our packages have everyday names, and Python prefers whatever is beside the user's script."""
    for name in "competition", "features", "models":
        spec = importlib.util.find_spec(name)
        places = spec and (spec.submodule_search_locations or [str(spec.origin)])
        location = Path(next(iter(places))).resolve() if places else None
        if location and location != Path(__file__).resolve().with_name(name):
            raise ImportError(f"{location} hides mcscript's own `{name}` package; rename it")


_refuse_shadows()

from competition import __version__
from competition.audit.auditor import audit
from competition.comparison.blend import blend
from competition.comparison.compare import compare
from competition.comparison.leaderboard import leaderboard
from competition.comparison.systems import save_predictions
from competition.data.rows import read
from competition.ensemble import Ensemble, folds, load
from features.runtime.errors import UserError
from models.contract import Model

__all__ = [
    "Ensemble",
    "Model",
    "UserError",
    "__version__",
    "audit",
    "blend",
    "compare",
    "folds",
    "leaderboard",
    "load",
    "read",
    "save_predictions",
]
