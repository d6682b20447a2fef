"""TriAN as published (Wang et al. 2018), with the 4lang inputs of Gémes, Kovács and Recski."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from models.trian import Trian2018
from models.trian.inputs import ENTITY_ROWS, RELATION_ROWS, SUPPORT_ROWS, TAG_ROWS
from models.trian.layers import NEVER, BiLSTM, Dropout, embedding


def attend(logits: Tensor, mask: Tensor, values: Tensor) -> Tensor:
    """The mean of values [rows, n, d] under a softmax of logits [rows, m, n]: [rows, m, d]."""
    return masked(logits, mask).softmax(-1) @ values


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    return logits.masked_fill(~mask[:, None], NEVER)


class PublishedNetwork(nn.Module):
    """Scores one (passage, question, answer) triple per row."""

    def __init__(self, model: Trian2018, example: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.model = model
        dimensions = example["passage_vectors"].shape[2]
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
        self.focus = nn.Softmax(-1)
        self.passage_score = nn.Linear(state, state)
        self.question_score = nn.Linear(state, state)

    def forward(self, batch: Mapping[str, Tensor]) -> list[Tensor]:
        """One output: [rows], logits."""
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
            return drop(attend(queries.relu() @ keys.relu().mT, mask, values))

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
            align(
                answer_to_question(answer), answer_to_question(question), question_mask, question
            ),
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
        question = attend(self.question_pool(question).mT, question_mask, question)
        answer = attend(self.answer_pool(answer).mT, answer_mask, answer)
        passage = (
            self.focus(masked(self.passage_pool(question) @ passage.mT, passage_mask)) @ passage
        )
        return [
            ((self.passage_score(passage) + self.question_score(question)) * answer).sum((1, 2))
        ]

    def encode(self, lstm: BiLSTM, inputs: list[Tensor], mask: Tensor) -> Tensor:
        real = mask.flatten().nonzero()[:, 0]
        tokens = torch.cat(inputs, 2).flatten(0, 1).index_select(0, real)
        states = self.dropout(lstm(tokens, mask.sum(1)))
        rows = states.new_zeros(mask.numel(), states.shape[1]).index_copy(0, real, states)
        return rows.view(*mask.shape, -1)
