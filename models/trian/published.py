"""TriAN as published (Wang et al. 2018), with the 4lang inputs of Gémes, Kovács and Recski."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from features.corpus import Example
from models.batching import padded
from models.trian import Trian2018
from models.trian.layers import BiLSTM, Dropout, attend, embedding
from models.trian.lexicon import TAG_ROWS, Lexicon

ENTITY_ROWS, RELATION_ROWS, SUPPORT_ROWS = 20, 256, 101


class PublishedNetwork(nn.Module):
    """Scores one (passage, question, answer) triple per row."""

    def __init__(self, model: Trian2018, dimensions: int) -> None:
        super().__init__()
        self.model = model
        state, support = 2 * model.hidden, 10 * model.fourlang
        self.offsets = nn.Embedding(model.tuned_words + 2, dimensions, padding_idx=0)
        nn.init.zeros_(self.offsets.weight)
        self.tags = embedding(TAG_ROWS, 12)
        self.entities = embedding(ENTITY_ROWS, 8)
        if model.conceptnet:
            self.relations = embedding(RELATION_ROWS, 10)
        if model.fourlang:
            self.supports = embedding(SUPPORT_ROWS, 10)
        self.dropout = Dropout(model.dropout)

        self.passage_to_question = nn.Linear(dimensions, dimensions)
        self.answer_to_question = nn.Linear(dimensions, dimensions)
        self.answer_to_passage = nn.Linear(dimensions, dimensions)
        extras = 12 + 8 + 5 + 20 * model.conceptnet + 2 * support
        self.passage_lstm = BiLSTM(2 * dimensions + extras, model.hidden)
        self.question_lstm = BiLSTM(dimensions + 12 + support, model.hidden)
        self.answer_lstm = BiLSTM(3 * dimensions, model.hidden)
        self.question_pool = nn.Linear(state, 1)
        self.answer_pool = nn.Linear(state, 1)
        self.passage_pool = nn.Linear(state, state)
        self.passage_score = nn.Linear(state, state)
        self.question_score = nn.Linear(state, state)

    def collate(self, examples: Sequence[Example], lexicon: Lexicon) -> dict[str, np.ndarray]:
        """Padded arrays. A passage's own come once; "passage" says which is each row's."""
        rows = defaultdict(list)
        for example in examples:
            passage, arrays = example.span(0), example.arrays
            words = example.words[passage]
            # Zipf is log10 of a word's count in a billion words; Wikipedia had about two billion.
            frequency = 0.1 * np.log(2 * 10 ** lexicon.zipf[words] + 10)
            rows["passage_words"].append(words + 1)
            rows["passage_entities"].append(arrays["entities"].astype(int))
            for question, answer in zip(example.question_rows, example.answer_rows):
                rows["question_words"].append(example.words[example.span(question)] + 1)
                rows["answer_words"].append(example.words[example.span(answer)] + 1)
                found = [
                    (arrays[name][text, passage] > 0) * lexicon.content[words]
                    for name in ("word", "lemma")
                    for text in (question, answer)
                ]
                rows["passage_features"].append(np.stack([*found, frequency], 1, dtype=np.float32))
                for name in {"relation", "support"} & arrays.keys():
                    both = arrays[name][[question, answer], passage]
                    rows[f"passage_{name}s"].append(both.T.astype(int))
                if self.model.fourlang:
                    supports = arrays["support"][answer, example.span(question)]
                    rows["question_supports"].append(supports.astype(int))
        batch = {name: padded(parts) for name, parts in rows.items()}
        for text in "passage", "question", "answer":
            words = batch.pop(f"{text}_words") - 1
            batch[f"{text}_mask"] = words >= 0
            batch[f"{text}_vectors"] = lexicon.vectors[words]
            batch[f"{text}_offsets"] = lexicon.offsets[words]
            batch[f"{text}_tags"] = lexicon.tags[words]
        batch["passage"] = np.repeat(np.arange(len(examples)), [len(e.asked) for e in examples])
        return batch

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        """[rows], logits."""
        drop, row = self.dropout, batch["passage"]
        passage, question, answer = (
            drop(batch[f"{text}_vectors"] + self.offsets(batch[f"{text}_offsets"]))
            for text in ("passage", "question", "answer")
        )
        passage_mask = batch["passage_mask"][row]
        question_mask, answer_mask = batch["question_mask"], batch["answer_mask"]

        # Align: softmax over y of relu(Wx + b) · relu(Wy + b). Passages are projected once.
        passage_queries = self.passage_to_question(passage).relu().index_select(0, row)
        passage_keys = self.answer_to_passage(passage).relu().index_select(0, row)
        passage = passage.index_select(0, row)  # [rows, passage tokens, dimensions]

        def align(queries: Tensor, keys: Tensor, mask: Tensor, values: Tensor) -> Tensor:
            return drop(attend(queries.relu() @ keys.relu().mT, mask[:, None], values))

        to_question, answer_to_question = self.passage_to_question, self.answer_to_question
        passage_inputs = [
            passage,
            align(passage_queries, to_question(question), question_mask, question),
            drop(self.tags(batch["passage_tags"][row])),
            drop(self.entities(batch["passage_entities"][row])),
            batch["passage_features"],
        ]
        question_inputs = [question, drop(self.tags(batch["question_tags"]))]
        answer_inputs = [
            answer,
            align(answer_to_question(answer), answer_to_question(question), question_mask, question),
            align(self.answer_to_passage(answer), passage_keys, passage_mask, passage),
        ]
        if self.model.conceptnet:
            passage_inputs.append(drop(self.relations(batch["passage_relations"])).flatten(2))
        if self.model.fourlang:
            passage_inputs.append(drop(self.supports(batch["passage_supports"])).flatten(2))
            question_inputs.append(drop(self.supports(batch["question_supports"])))

        # Encode: [rows, tokens, 2 × hidden] each.
        passage = self.encode(self.passage_lstm, passage_inputs, passage_mask)
        question = self.encode(self.question_lstm, question_inputs, question_mask)
        answer = self.encode(self.answer_lstm, answer_inputs, answer_mask)

        # Pool: [rows, 1, 2 × hidden] each.
        question = attend(self.question_pool(question).mT, question_mask[:, None], question)
        answer = attend(self.answer_pool(answer).mT, answer_mask[:, None], answer)
        passage = attend(self.passage_pool(question) @ passage.mT, passage_mask[:, None], passage)
        return ((self.passage_score(passage) + self.question_score(question)) * answer).sum((1, 2))

    def encode(self, lstm: BiLSTM, inputs: list[Tensor], mask: Tensor) -> Tensor:
        real = mask.flatten().nonzero()[:, 0]
        states = self.dropout(lstm(torch.cat(inputs, 2).flatten(0, 1).index_select(0, real), mask.sum(1)))
        rows = states.new_zeros(mask.numel(), states.shape[1]).index_copy(0, real, states)
        return rows.view(*mask.shape, -1)
