"""Muon (Jordan et al. 2024): momentum whose updates are made orthogonal.

PyTorch's own works in bfloat16, which is slow on most CPUs.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ITERATIONS = 4


class Muon(torch.optim.Optimizer):
    """For weight matrices. Updates are as large as AdamW's, so one learning rate suits both."""

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, blocks: int = 1) -> None:
        """Each is treated as that many `blocks` of rows, such as an LSTM's four gates."""
        self.blocks = blocks
        by_shape = defaultdict(list)  # matrices of one shape are worked on as one batch
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        groups = [{"params": group, "velocity": 0.0} for group in by_shape.values()]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            gradients = torch.stack([matrix.grad for matrix in group["params"]])
            group["velocity"] = gradients + MOMENTUM * group["velocity"]
            ahead = gradients.add_(group["velocity"], alpha=MOMENTUM)
            updates = _orthogonal(ahead.view(len(ahead) * self.blocks, -1, ahead.shape[2]))
            size = 0.2 * max(updates.shape[1:]) ** 0.5
            for matrix, update in zip(group["params"], updates.reshape(ahead.shape)):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * size)


def _orthogonal(matrices: Tensor) -> Tensor:
    """[count, rows, columns], with every singular value moved near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
