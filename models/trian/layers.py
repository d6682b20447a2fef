"""Layers that both TriANs use. A mask is True for real tokens and False for padding."""

from typing import Any

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout from random bytes: on a CPU, several times faster than `nn.Dropout`."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.threshold = min(255, round(256 * share))

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return inputs
        noise = inputs.new_empty(inputs.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        noise = noise.view(torch.uint8)[: inputs.numel()].view(inputs.shape)
        kept = noise.to(inputs.dtype).ge_(self.threshold)
        return inputs * kept.mul_(256 / (256 - self.threshold))


class BiLSTM(nn.Module):
    """Two one-way LSTMs on padded rows: as exact as packing, which misses the fused CPU kernel."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(inputs, hidden)
        self.backwards = nn.LSTM(inputs, hidden)

    def directions(self) -> list[tuple[Any, bool]]:
        return [(self.forwards, False), (self.backwards, True)]

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """[tokens, 2 × hidden] from texts of the given lengths, laid end to end."""
        starts = lengths.cumsum(0) - lengths
        halves = []
        for lstm, reverse in self.directions():
            states, places, done = [], lengths.new_empty(len(tokens)), 0
            for texts in _similar_lengths(lengths):
                length = lengths[texts]
                steps = torch.arange(int(length.max()), device=tokens.device)[:, None]
                mask = steps < length  # [steps, texts]; padding comes last, so it alters nothing
                index = starts[texts] + (length - 1 - steps if reverse else steps) * mask
                rows = tokens.index_select(0, index.flatten()).view(*index.shape, -1)
                states.append(lstm(rows)[0].flatten(0, 1))
                places[index[mask]] = done + mask.flatten().nonzero()[:, 0]
                done += mask.numel()
            halves.append(torch.cat(states).index_select(0, places))
        return torch.cat(halves, 1)


def _similar_lengths(lengths: Tensor) -> list[Tensor]:
    """The texts as one group, or as a short and a long one if that saves enough padding."""
    ordered, order = lengths.sort(stable=True)
    savings = (ordered[-1] - ordered) * torch.arange(1, len(order) + 1, device=order.device)
    cut = int(savings.argmax()) + 1
    return [order[:cut], order[cut:]] if savings.max() > 200 else [order]


def log_softmax_within(logits: Tensor, groups: Tensor) -> Tensor:
    """A log-softmax over each group of logits [n]. `groups` [n] ascends from 0."""
    blank = logits.new_zeros(int(groups[-1]) + 1)
    peaks = blank.scatter_reduce(0, groups, logits.detach(), "amax", include_self=False)
    shifted = logits - peaks[groups]
    return shifted - blank.index_add(0, groups, shifted.exp()).log().index_select(0, groups)


def embedding(rows: int, size: int) -> nn.Embedding:
    """A small random table whose row 0 stays zero."""
    table = nn.Embedding(rows, size, padding_idx=0)
    nn.init.normal_(table.weight[1:], std=0.1)
    return table
