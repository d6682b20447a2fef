"""Matching sentence by sentence with learned word weights, after Trischler et al. 2016."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from features.matching import FULL, SEGMENT_CHANNELS

HEADS = 8  # ways to weigh words and kinds of match
SIZE = 32
COSINE = SEGMENT_CHANNELS.index("cosine")


class EvidenceSelector(nn.Module):
    """Finds the segments of the passage where question and answer are matched together."""

    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.importance = nn.Linear(width, HEADS)
        self.traits = nn.Linear(2 + 2 * channels, HEADS)
        self.match = nn.Linear(channels + 1, HEADS, bias=False)
        nn.init.uniform_(self.match.weight, 0, 0.5)
        self.stretch = nn.Linear(7 * HEADS, SIZE)  # scores a segment; stored runs use this name
        self.summary = nn.Linear(2 * SIZE, width)
        self.verdict = nn.Linear(width, 1, bias=False)

    def forward(
        self, states: Tensor, words: Tensor, batch: Mapping[str, Tensor]
    ) -> tuple[Tensor, Tensor]:
        """From the short tokens' states and words: [answers, width], and [answers] logits."""
        matches = batch["by_segment"] / FULL  # [short tokens, segments, channels]
        traits = batch["traits"][words]
        facts = torch.cat([traits, matches.amax(1), matches.sum(1).log1p()], 1)
        importance = functional.softplus(self.importance(states) + self.traits(facts))
        importance = importance * (0.1 + traits[:, :1] * traits[:, 1:])  # rare content words first

        # How far each segment covers each short text: [texts, segments, heads].
        sharpened = matches[..., COSINE, None] ** 3
        matched = self.match(torch.cat([matches, sharpened], 2)) * importance[:, None]
        owners = torch.repeat_interleave(batch["lengths"])
        totals = importance.new_full((len(batch["lengths"]), HEADS), 0.5).index_add(
            0, owners, importance
        )
        cover = matched.new_zeros(len(totals), *matched.shape[1:]).index_add(0, owners, matched)
        cover = 2 * cover / totals[:, None]
        question, answer = (cover.index_select(0, batch[name]) for name in ("questions", "answers"))

        # Score each segment beside its neighbours, then keep the best and the mean.
        around = functional.pad(question, (0, 0, 1, 1))
        before, after = around[:, :-2], around[:, 2:]
        # Padded segments have a cover of 0, which beats a negative one. With the floor, a passage
        # gets the same maximum whether or not a longer one in its batch gave it padding.
        lead = question - question.amax(1, keepdim=True).clamp(min=0)
        inputs = [
            question,
            answer,
            question * answer,
            before * answer,
            after * answer,
            lead,
            lead * answer,
        ]
        scored = self.stretch(torch.cat(inputs, 2)).relu()
        counts = batch["segment_counts"].repeat_interleave(batch["sizes"][:, 2])[:, None]
        real = torch.arange(scored.shape[1], device=counts.device) < counts
        scored = scored * real[..., None]
        summary = self.summary(torch.cat([scored.amax(1), scored.sum(1) / counts], 1)).relu()
        return summary, self.verdict(summary)[:, 0]
