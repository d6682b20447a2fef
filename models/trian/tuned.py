"""TriAN's tuned descendant. It reads each passage once and pads nothing outside the LSTMs.

Questions and answers are the "short" texts. The tokens of a batch lie end to end.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from features.conceptnet import RELATIONS
from models.trian import Trian
from models.trian.inputs import TAG_ROWS
from models.trian.layers import BiLSTM, Dropout, embedding, log_softmax_within
from models.trian.sentence_matching import EvidenceSelector


class TunedNetwork(nn.Module):
    def __init__(self, model: Trian, example: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.model = model
        width = 2 * model.hidden
        self.dropout = Dropout(model.dropout)
        self.project = nn.Linear(example["vectors"].shape[1] + 2, width)
        self.offsets = embedding(model.tuned_words + 2, width)
        self.tags = embedding(TAG_ROWS, width)
        if model.conceptnet:
            self.relations = embedding(RELATIONS, 10)
        if model.passage_lstm:
            self.passage_lstm = BiLSTM(width, model.hidden)

        self.keys = nn.Linear(width, width)
        self.compare = nn.Linear(3 * width, width)
        self.matches = nn.Linear(2 * example["matches"].shape[1] + 1 + 20 * model.conceptnet, width)
        self.short_lstm = BiLSTM(2 * width, model.hidden)
        self.short_pool = nn.Linear(width, 1, bias=False)
        self.passage_pool = nn.Linear(width, width)
        if model.evidence:
            self.evidence = EvidenceSelector(width, example["by_segment"].shape[2])

        self.passage_score = nn.Linear(width, width)
        self.question_score = nn.Linear(width, width)
        if model.overlap:
            self.overlap = nn.Linear(example["overlap"].shape[1], width)
        joined = (3 + 2 * model.overlap + model.evidence) * width
        self.judge = nn.Sequential(
            nn.Linear(joined, width), nn.ReLU(), self.dropout, nn.Linear(width, 1, bias=False)
        )

    def forward(self, batch: Mapping[str, Tensor]) -> list[Tensor]:
        """[answers] logits twice: the whole score, and the part that comes from reading."""
        drop, tokens = self.dropout, batch["tokens"]
        passage_sizes, short_sizes, answer_counts = batch["sizes"].T.tolist()  # per passage
        halves = [sum(passage_sizes), sum(short_sizes)]

        # Embed each distinct word once, then spread over tokens: [tokens, width].
        words = self.embed(batch)
        passage, short = drop(words.index_select(0, tokens)).split(halves)
        passage_keys, short_keys = self.keys(words).relu().index_select(0, tokens).split(halves)
        if self.model.passage_lstm:
            passage = drop(self.passage_lstm(passage, batch["sizes"][:, 0]))
        passages = passage.split(passage_sizes)

        # Align each short token with its passage, by learned attention and by given matches.
        pairs = zip(short_keys.split(short_sizes), passage_keys.split(passage_sizes), passages)
        aligned = torch.cat([(ours @ keys.T).softmax(1) @ states for ours, keys, states in pairs])
        evidence = self.compare(torch.cat([short, aligned, short * aligned], 1))
        evidence = evidence + self.match(batch, tokens[halves[0] :])

        # Encode and pool: [answers, width] each.
        inputs = torch.cat([short, drop(evidence.relu())], 1)
        short_states = drop(self.short_lstm(inputs, batch["lengths"]))
        texts = self.pool(short_states, batch["lengths"])
        question, answer = (texts.index_select(0, batch[name]) for name in ("questions", "answers"))
        probes = self.passage_pool(question).split(answer_counts)
        passage_summary = torch.cat(
            [(p @ states.T).softmax(1) @ states for p, states in zip(probes, passages)]
        )

        # Score as TriAN does; the output layer then corrects that with the named features.
        reading = (
            (self.passage_score(passage_summary) + self.question_score(question)) * answer
        ).sum(1)
        joined = [question, answer, question * answer]
        if self.model.evidence:
            selected, sentence_score = self.evidence(short_states, tokens[halves[0] :], batch)
            reading, joined = reading + sentence_score, [*joined, drop(selected)]
        if self.model.overlap:  # it may come in several versions, along a first axis
            overlap = drop(self.overlap(batch["overlap"]).relu())
            joined += [overlap, overlap * answer]
        return [
            reading + self.judge(torch.cat(torch.broadcast_tensors(*joined), -1))[..., 0],
            reading,
        ]

    def embed(self, batch: Mapping[str, Tensor]) -> Tensor:
        """[distinct words, width]"""
        vectors = batch["vectors"]
        if self.training:  # a word without its vector must be judged by its matches
            vectors = vectors * (torch.rand_like(vectors[:, :1]) >= self.model.word_dropout)
        words = self.project(torch.cat([self.dropout(vectors), batch["traits"]], 1))
        return words + self.tags(batch["tags"]) + self.offsets(batch["offsets"])

    def match(self, batch: Mapping[str, Tensor], short_words: Tensor) -> Tensor:
        """[short tokens, width]"""
        matches, rarity = batch["matches"], batch["traits"][short_words, 1:]
        inputs = [matches, matches * rarity, batch["in_answer"][:, None]]
        if self.model.conceptnet:
            inputs.append(self.dropout(self.relations(batch["relations"])).flatten(1))
        return self.matches(torch.cat(inputs, 1))

    def pool(self, states: Tensor, lengths: Tensor) -> Tensor:
        """[texts, width]: each text's self-attentive mean plus its max-pool."""
        owners = torch.repeat_interleave(lengths)
        weights = log_softmax_within(self.short_pool(states)[:, 0], owners).exp()
        blank = states.new_zeros(len(lengths), states.shape[1])
        spread = owners[:, None].expand_as(states)
        peak = blank.scatter_reduce(0, spread, states, "amax", include_self=False)
        return peak.index_add(0, owners, states * weights[:, None])
