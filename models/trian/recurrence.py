"""The LSTM recurrence alone, for a caller that has a cheaper way to the inputs' share of the gates.

Its gradient is written out, which lets one buffer hold the gates, then their values, then their
gradients. Autograd would keep several copies, and add up a weight gradient at every step.

The gates are PyTorch's: input i, forget f, candidate g and output o. d_x is the gradient of x.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

sigmoid_backward = torch.ops.aten.sigmoid_backward  # (gradient, output)
tanh_backward = torch.ops.aten.tanh_backward


def recur(gates: Tensor, recurrent: Tensor) -> Tensor:
    """[directions, rows, steps, hidden], the outputs. It overwrites `gates`.

    `gates` is [directions, rows, steps, 4 × hidden], `recurrent` [directions, 4 × hidden, hidden].
    """
    return _Recurrence.apply(gates, recurrent)


class _Recurrence(Function):
    @staticmethod
    def forward(ctx: Any, gates: Tensor, recurrent: Tensor) -> Tensor:
        outputs = gates.new_empty(*gates.shape[:3], recurrent.shape[2])
        output = cell = torch.zeros_like(outputs[:, :, 0])
        weights, ctx.steps = recurrent.mT.contiguous(), []
        for step, place in zip(gates.unbind(2), outputs.unbind(2)):
            i, f, g, o = step.baddbmm_(output, weights).chunk(4, 2)
            for gate in i, f, o:
                gate.sigmoid_()
            previous_cell, cell = cell, torch.addcmul(f * cell, i, g.tanh_())
            tanh_cell = cell.tanh()
            output = torch.mul(o, tanh_cell, out=place)
            ctx.steps.append((step, previous_cell, tanh_cell))
        ctx.save_for_backward(gates, recurrent, outputs)
        return outputs

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor, Tensor]:
        gates, recurrent, outputs = ctx.saved_tensors
        d_next_gates = torch.zeros_like(gates[:, :, 0])
        d_cell = torch.zeros_like(outputs[:, :, 0])
        for d_step_output in reversed(d_outputs.unbind(2)):
            step, previous_cell, tanh_cell = ctx.steps.pop()
            i, f, g, o = step.chunk(4, 2)
            d_output = torch.baddbmm(d_step_output, d_next_gates, recurrent)
            d_cell += tanh_backward(d_output * o, tanh_cell)
            d_gates = [
                sigmoid_backward(d_cell * g, i),
                sigmoid_backward(d_cell * previous_cell, f),
                tanh_backward(d_cell * i, g),
                sigmoid_backward(d_output * tanh_cell, o),
            ]
            d_cell *= f
            d_next_gates = torch.cat(d_gates, 2)
            step.copy_(d_next_gates)
        earlier = torch.nn.functional.pad(outputs, (0, 0, 1, -1))
        return gates, gates.flatten(1, 2).mT @ earlier.flatten(1, 2)
