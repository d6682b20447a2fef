"""What scikit-learn asks of a classifier. Inheriting it would add a second to every command."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Self

import numpy as np

from features.records import Passage, questions_of
from features.runtime.errors import UserError


@dataclass(eq=False, repr=False)
class Classifier:
    """The base of a dataclass whose constructor's fields are its scikit-learn parameters."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.init}

    def set_params(self, **params: Any) -> Self:
        """As in a search's grid, `settings__leaves=4` changes one entry of `settings`."""
        known = self.get_params()
        for target in sorted(params):  # a whole dict before its entries
            name, _, key = target.partition("__")
            if name not in known:
                raise UserError(f"no parameter {name}; use {', '.join(known)} or settings__{name}")
            value = params[target]
            setattr(self, name, {**(getattr(self, name) or {}), key: value} if key else value)
        return self

    def __repr__(self) -> str:
        given = (
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields(self)
            if field.init and getattr(self, field.name) != field.default
        )
        return f"{type(self).__name__}({', '.join(given)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=False), classifier_tags=ClassifierTags())


def count_classes(passages: Sequence[Passage]) -> int:
    """How many answer positions count as classes: a typical question's, and every label's.

    To scikit-learn a class is a value of `y`, and `cross_val_predict` fails if a fold's `classes_`
    has any other. So the fifth answer of one odd question is a class only if it is the right one.
    """
    questions = [question for _, question in questions_of(passages)]
    typical_width = int(np.median([question.positions[-1] + 1 for question in questions]))
    labels = [q.positions[q.right] for q in questions if q.right is not None]
    return max(typical_width, max(labels, default=0) + 1)


def class_names(names: Sequence[Any], count: int) -> np.ndarray:
    """[count], what each answer position is called. Beyond `names`, their series is continued."""
    if count <= len(names):
        return np.array(names[:count])
    if not isinstance(names[0], str):
        return np.arange(count)
    from_0, from_1 = ([str(first + n) for n in range(count)] for first in (0, 1))
    series = next(
        (s for s in (ascii_uppercase, ascii_lowercase, from_1) if s[0] == names[0]), from_0
    )
    return np.array([*names, *series[len(names) : count]])
