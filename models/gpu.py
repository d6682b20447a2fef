"""Whether a framework can train on a GPU. It may list one that is too old for it, and then fail.

This is apart from `frameworks.py` because a model's imports show which framework it uses.
"""

from features.runtime.errors import UserError
from features.runtime.tasks import Advance
from models.frameworks import TITLES, FrameworkName, require


def check_gpu(framework: FrameworkName, advance: Advance) -> str:
    """Run a small forward and backward pass on the GPU, and return the GPU's name.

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
