"""TriAN's tuned descendant. It reads each passage once, and pads nothing outside the LSTMs.

Questions and answers are the "short" texts. A batch's tokens lie end to end.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from features.corpus import Example
from features.matching import FULL
from models.trian import Trian
from models.trian.layers import BiLSTM, Dropout, embedding, log_softmax_within
from models.trian.lexicon import TAG_ROWS, Lexicon

CHANNELS = ("word", "stem", "bigram", "arc", "cosine", "synonym", "hypernym", "antonym")
OVERLAP_FEATURES = 118
WINDOW = 8

class TunedNetwork(nn.Module):
    def __init__(self, model: Trian, dimensions: int) -> None:
        super().__init__()
        self.model = model
        self.x = x = set(model.x.split("+"))
        self.channels = CHANNELS + ("support",) * model.fourlang
        width, state, channels = model.width, 2 * model.hidden, len(self.channels)
        self.dropout = Dropout(model.dropout)
        self.project = nn.Linear(dimensions + 2, width)
        self.offsets = embedding(model.tuned_words + 2, width)
        self.tags = embedding(TAG_ROWS, width)
        self.keys = nn.Linear(width, width)
        self.matches = nn.Linear(2 * (4 * channels + 2) + 1, width)
        self.mix = nn.Linear(3 * width, width)
        self.passage_lstm = BiLSTM(width, model.hidden)
        self.short_lstm = BiLSTM(2 * width, model.hidden)
        self.pool = nn.Linear(state, 1)
        self.probe = nn.Linear(state, state)
        self.focus = nn.Linear(2*channels, 1)
        self.passage_score = nn.Linear(state, state)
        self.question_score = nn.Linear(state, state)
        self.overlap = nn.Linear(2*(OVERLAP_FEATURES + 6 * model.fourlang), state)
        self.ev = nn.Linear(channels, state)
        self.judge = nn.Sequential(nn.Linear(5 * state, state), nn.ReLU(), self.dropout, nn.Linear(state, 1))
        self.norm = nn.LayerNorm(state) if "ln" in x else nn.Identity()
        self.scale = state ** -0.5 if "ln" in x else 1

    def collate(self, examples: Sequence[Example], lexicon: Lexicon) -> dict[str, np.ndarray]:
        parts = defaultdict(list)
        texts = 0
        for example in examples:
            length, count = example.passage_length, example.question_count
            questions, answers = example.question_rows, example.answer_rows
            match = np.stack([example.arrays[name] for name in self.channels], -1)
            owners = example.owners[length:] - 1
            group = np.concatenate([np.arange(count), example.asked])  # of each short text
            is_answer = np.arange(len(group)) >= count
            same = group[:, None] == group
            partner = same & (is_answer[:, None] != is_answer)
            rival = same & is_answer[:, None] & is_answer & ~np.eye(len(group), dtype=bool)
            others = ~same & ~is_answer[:, None]
            short = match[1:, length:]  # [short texts, short tokens, channels]
            views = [(short * view[:, owners, None]).max(0) for view in (partner, rival, others)]
            # locality
            words = example.words
            near = (match[1:, :length, 1] > 0) * (lexicon.content * (7 - lexicon.zipf.clip(2)) / 3)[words[:length]]
            from scipy.ndimage import convolve1d
            near = convolve1d(near, np.exp(-np.abs(np.arange(-12, 13)) / 5) * (np.arange(-12,13)!=0), mode="constant")
            same_word = lexicon.lemmas[words[length:], None] == lexicon.lemmas[words[:length]]
            loc = np.stack([(same_word * near[1 + group[owners]]).max(1), (same_word * near[owners]).max(1)], 1) * 50 * ("loc" in self.x)
            parts["short_matches"].append(np.concatenate([match[0, length:], *views, loc], 1, dtype=np.float32))
            parts["passage_words"].append(example.words[:length])
            parts["short_words"].append(example.words[length:])
            parts["short_lengths"].append(np.diff(example.starts[1:]))
            parts["is_answer"].append(is_answer)
            parts["questions"].append(texts + questions - 1)
            parts["answers"].append(texts + answers - 1)
            parts["sizes"].append([[length, len(owners), len(answers)]])
            o = example.arrays["overlap"]
            if self.model.fourlang:
                o = np.concatenate([o, 2 * example.arrays["graph_support"]], 1)
            s = (example.asked[:, None] == example.asked).astype(np.float32)
            parts["overlap"].append(np.concatenate([o, 2 * (o - s @ o / s.sum(1, keepdims=True))], 1))
            texts += len(group)
        batch = {name: np.concatenate(arrays) for name, arrays in parts.items()}
        words, batch["tokens"] = np.unique(
            np.concatenate([batch.pop("passage_words"), batch.pop("short_words")]), return_inverse=True
        )
        traits = np.stack([lexicon.content[words], (7 - lexicon.zipf[words].clip(2)) / 3], 1)
        return batch | {
            "vectors": lexicon.vectors[words],
            "traits": traits,
            "tags": lexicon.tags[words],
            "offsets": lexicon.offsets[words],
        }

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        drop, x = self.dropout, self.x
        passage_sizes, short_sizes, answer_sizes = batch["sizes"].T.tolist()
        split = [sum(passage_sizes), sum(short_sizes)]
        lengths = batch["short_lengths"]
        owners = torch.repeat_interleave(lengths)
        vectors = batch["vectors"]
        if self.training:
            vectors = vectors * (torch.rand(len(vectors), 1) > self.model.word_dropout)
        words = self.project(torch.cat([drop(vectors), batch["traits"]], 1))
        words = words + self.tags(batch["tags"]) + self.offsets(batch["offsets"])
        passage, short = drop(words.index_select(0, batch["tokens"])).split(split)
        passage_keys, short_keys = self.keys(words).relu().index_select(0, batch["tokens"]).split(split)
        passage_traits, short_traits = batch["traits"][batch["tokens"]].split(split)

        def align(queries, sizes, keys, values):
            return torch.cat([
                (q @ k.T).softmax(1) @ v
                for q, k, v in zip(queries.split(sizes), keys.split(passage_sizes), values.split(passage_sizes))
            ])

        passage_states = passage if "nolstm" in x else drop(self.passage_lstm(passage, batch["sizes"][:, 0]))
        aligned = align(short_keys, short_sizes, passage_keys, passage_states if "ctx" in x else passage)
        is_answer = batch["is_answer"][owners]
        matches = batch["short_matches"] / 100
        matches = self.matches(torch.cat([matches, matches * short_traits[:, 1:], is_answer[:, None]], 1))
        mixed = self.mix(torch.cat([short, aligned, short * aligned], 1))
        inputs = torch.cat([short, drop((mixed + matches).relu())], 1)
        states = drop(self.short_lstm(inputs, lengths))
        weights = log_softmax_within(self.pool(states)[:, 0], owners).exp()
        texts = states.new_zeros(len(lengths), states.shape[1]).index_add(0, owners, states * weights[:, None])
        if "max" in x:
            texts = texts + torch.zeros_like(texts).scatter_reduce(0, owners[:, None].expand_as(states), states, "amax", include_self=False)
        texts = self.norm(texts)
        question, answer = texts[batch["questions"]], texts[batch["answers"]]
        passage = align(self.probe(question) * self.scale, answer_sizes, passage_states, passage_states)
        side = drop(self.overlap(batch["overlap"]).relu()) * ("noov" not in x)
        prior = (self.question_score(question) * answer).sum(1) * self.scale
        read = (self.passage_score(passage) * answer).sum(1) * self.scale
        total = prior + read + self.judge(torch.cat([question, answer, question * answer, side, side * answer], 1))[:, 0]
        if self.training and "noov" not in x:
            return torch.stack([total, prior + read])
        return total
