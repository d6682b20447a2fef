"""Every combination of the values that `--set leaves=4,8 dropout=0.2,0.3` lists."""

import itertools
import math
from collections.abc import Mapping
from urllib.parse import quote

from features.runtime.errors import UserError

MOST_COMBINATIONS = 100


def combinations(settings: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The settings of each, by a name that suits a folder. Without a list, that name is empty."""
    values = {
        name: list(dict.fromkeys(value.strip() for value in listed.split(",")))
        for name, listed in settings.items()
    }
    if (count := math.prod(map(len, values.values()))) > MOST_COMBINATIONS:
        raise UserError(
            f"--set: {count:,} combinations are over the limit of {MOST_COMBINATIONS}; list fewer"
        )
    varied = [name for name, listed in values.items() if len(listed) > 1]
    every = (dict(zip(values, chosen)) for chosen in itertools.product(*values.values()))
    return {
        "+".join(f"{name}={quote(one[name], safe='')}" for name in varied): one for one in every
    }
