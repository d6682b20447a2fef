"""Whether a GPU works. One too old for PyTorch's build calls itself available, then fails."""

from features.runtime.errors import UserError
from features.runtime.tasks import Advance


def rehearse(_: Advance) -> str:
    """Take a small recurrent network through one backward pass; return the GPU's make."""
    try:
        import torch

        if not torch.cuda.is_available():
            raise RuntimeError("this build or driver has no CUDA")
        states, _last = torch.nn.LSTM(4, 4).cuda()(torch.ones(3, 4, device="cuda"))
        (states @ states.T).sum().backward()
        torch.cuda.synchronize()
        return torch.cuda.get_device_name()
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"PyTorch cannot use the GPU ({reason})") from error
