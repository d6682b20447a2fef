"""Whether PyTorch and TensorFlow can be imported and can use a GPU. A failure is one line."""

import importlib
import os
from typing import Literal

from features.runtime.errors import UserError
from features.runtime.tasks import Advance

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


def check_gpu(framework: FrameworkName, advance: Advance) -> str:
    """Run a small forward and backward pass on the GPU, and return the GPU's name.

    A framework may list a GPU that is too old for it, so only a real computation tells.
    This loads the framework, so call it in a worker process.
    """
    require(framework)
    try:
        return _check_torch() if framework == "torch" else _check_tensorflow()
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"{TITLES[framework]} cannot use the GPU ({reason})") from error


def _check_torch() -> str:
    import torch

    if not torch.cuda.is_available():
        raise RuntimeError("this build or driver has no CUDA")
    states, _ = torch.nn.LSTM(4, 4).cuda()(torch.ones(3, 4, device="cuda"))
    (states @ states.T).sum().backward()
    torch.cuda.synchronize()
    return torch.cuda.get_device_name()


def _check_tensorflow() -> str:
    import tensorflow as tf

    if not (gpus := tf.config.list_physical_devices("GPU")):
        raise RuntimeError("this build or driver has no CUDA")
    tf.config.set_soft_device_placement(False)  # or it would fall back on the CPU
    with tf.device("/GPU:0"):
        filters = tf.ones([3, 4, 4])
        with tf.GradientTape() as tape:
            tape.watch(filters)
            states = tf.nn.conv1d(tf.ones([1, 5, 4]), filters, 1, "SAME")
            loss = tf.reduce_sum(tf.matmul(states, states, transpose_b=True))
        tape.gradient(loss, filters).numpy()
    return tf.config.experimental.get_device_details(gpus[0]).get("device_name", "GPU")
