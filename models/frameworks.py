"""Importing PyTorch or TensorFlow, with a one-line error if that fails."""

import importlib
import os
from typing import Literal

from features.runtime.errors import UserError

FrameworkName = Literal["torch", "tensorflow"]
TITLES = {"torch": "PyTorch", "tensorflow": "TensorFlow"}
PACKAGES = {"torch": ["torch"], "tensorflow": ["tensorflow", "keras"]}


def require(framework: FrameworkName) -> None:
    """Import the framework. Call this before importing a module that uses it."""
    if framework == "tensorflow":
        os.environ["KERAS_BACKEND"] = "tensorflow"  # whatever the user's keras.json prefers
    packages = PACKAGES[framework]
    try:
        for package in packages:
            importlib.import_module(package)
    except Exception as error:  # a build for another numpy fails with many kinds of error
        title, names = TITLES[framework], " ".join(packages)
        if isinstance(error, ModuleNotFoundError) and error.name in packages:
            raise UserError(f"{title} is not installed; run: pip install {names}") from error
        reason = str(error).strip().partition("\n")[0][:200]
        raise UserError(
            f"{title} cannot be imported ({type(error).__name__}: {reason}); it may not suit "
            f"this numpy, so run: pip install --upgrade {names} mcscript-kit"
        ) from error
