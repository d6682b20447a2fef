"""The LSTM recurrence alone, for a caller that has a cheaper way to the inputs' share of the gates.

Its gradient is written out, which lets one buffer hold the gates, then their values, then their
gradients. Autograd would keep several copies, and add up a weight gradient at every step.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd import Function

through_sigmoid = torch.ops.aten.sigmoid_backward  # (gradient, output)
through_tanh = torch.ops.aten.tanh_backward


def recur(gates: Tensor, recurrent: Tensor) -> Tensor:
    """[directions, rows, steps, hidden], the outputs. It uses up `gates`.

    `gates` is [directions, rows, steps, 4 × hidden], `recurrent` [directions, 4 × hidden, hidden].
    """
    return _Recurrence.apply(gates, recurrent)


class _Recurrence(Function):
    @staticmethod
    def forward(ctx: Any, gates: Tensor, recurrent: Tensor) -> Tensor:
        outputs = gates.new_empty(*gates.shape[:3], recurrent.shape[2])
        output = memory = torch.zeros_like(outputs[:, :, 0])
        weights, ctx.steps = recurrent.mT.contiguous(), []
        for step, place in zip(gates.unbind(2), outputs.unbind(2)):
            enter, forget, news, leave = step.baddbmm_(output, weights).chunk(4, 2)
            for gate in enter, forget, leave:
                gate.sigmoid_()
            before, memory = memory, torch.addcmul(forget * memory, enter, news.tanh_())
            shown = memory.tanh()
            output = torch.mul(leave, shown, out=place)
            ctx.steps.append((step, before, shown))
        ctx.save_for_backward(gates, recurrent, outputs)
        return outputs

    @staticmethod
    def backward(ctx: Any, for_outputs: Tensor) -> tuple[Tensor, Tensor]:
        gates, recurrent, outputs = ctx.saved_tensors
        for_later = torch.zeros_like(gates[:, :, 0])
        for_memory = torch.zeros_like(outputs[:, :, 0])
        for for_place in reversed(for_outputs.unbind(2)):
            step, before, shown = ctx.steps.pop()
            enter, forget, news, leave = step.chunk(4, 2)
            for_output = torch.baddbmm(for_place, for_later, recurrent)
            for_memory += through_tanh(for_output * leave, shown)
            for_gates = [
                through_sigmoid(for_memory * news, enter),
                through_sigmoid(for_memory * before, forget),
                through_tanh(for_memory * enter, news),
                through_sigmoid(for_output * shown, leave),
            ]
            for_memory *= forget
            for_later = torch.cat(for_gates, 2)
            step.copy_(for_later)
        earlier = torch.nn.functional.pad(outputs, (0, 0, 1, -1))
        return gates, gates.flatten(1, 2).mT @ earlier.flatten(1, 2)
