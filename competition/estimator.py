"""What scikit-learn asks of a classifier, without the second that importing it takes."""

from dataclasses import dataclass, fields
from typing import Any, Self

from features.runtime.errors import UserError


@dataclass(eq=False)
class Classifier:
    """The parameters are a subclass's fields."""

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
