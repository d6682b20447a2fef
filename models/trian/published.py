"""TriAN as published (Wang et al. 2018), with the 4lang inputs of Gémes, Kovács and Recski."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from features.conceptnet import RELATIONS
from features.entities import ENTITY_IDS
from features.matching import FULL
from models.batching import NEVER
from models.trian import Trian2018
from models.trian.inputs import TAG_ROWS
from models.trian.layers import BiLSTM, Dropout, embedding
from models.trian.recurrence import recur


def attend(logits: Tensor, mask: Tensor, values: Tensor) -> Tensor:
    """The mean of values [rows, n, d] under a softmax of logits [rows, m, n]: [rows, m, d]."""
    return masked(logits, mask).softmax(-1) @ values


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    return logits.masked_fill(~mask[:, None], NEVER)


class PublishedNetwork(nn.Module):
    """Scores each answer with its question and passage. What answers share is worked out once."""

    def __init__(self, model: Trian2018, example: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.model = model
        dimensions = example["passage_vectors"].shape[2]
        state, support = 2 * model.hidden, 10 * model.fourlang
        self.offsets = nn.Embedding(model.tuned_words + 2, dimensions, padding_idx=0)
        nn.init.zeros_(self.offsets.weight)
        self.tags = embedding(TAG_ROWS, 12)
        self.entities = embedding(len(ENTITY_IDS), 8)
        if model.conceptnet:
            self.relations = embedding(RELATIONS, 10)
        if model.fourlang:
            self.supports = embedding(FULL + 1, 10)
        self.dropout = Dropout(model.dropout)

        self.passage_to_question = nn.Linear(dimensions, dimensions)
        self.answer_to_question = nn.Linear(dimensions, dimensions)
        self.answer_to_passage = nn.Linear(dimensions, dimensions)
        extras = 12 + 8 + 5 + 20 * model.conceptnet + 2 * support
        self.passage_lstm = BiLSTM(2 * dimensions + extras, model.hidden)
        for lstm, _ in self.passage_lstm.directions():
            # The four match flags say most, but would take many epochs to outgrow 600 other inputs.
            nn.init.normal_(lstm.weight_ih_l0[:, 2 * dimensions + 20 :][:, :4], std=1)
        self.question_lstm = BiLSTM(dimensions + 12 + support, model.hidden)
        self.answer_lstm = BiLSTM(3 * dimensions, model.hidden)
        self.question_pool = nn.Linear(state, 1)
        self.answer_pool = nn.Linear(state, 1)
        self.passage_pool = nn.Linear(state, state)
        self.passage_score = nn.Linear(state, state)
        self.question_score = nn.Linear(state, state)

    def forward(self, batch: Mapping[str, Tensor]) -> list[Tensor]:
        """One output: [answers], logits."""
        drop, passage_of, question_of = self.dropout, batch["passage"], batch["question"]
        passage, question, answer = (
            drop(batch[f"{text}_vectors"] + self.offsets(batch[f"{text}_offsets"]))
            for text in ("passage", "question", "answer")
        )  # [passages, questions or answers; tokens; dimensions]
        passage_mask, answer_mask = batch["passage_mask"][passage_of], batch["answer_mask"]
        question_mask = batch["question_mask"][question_of]
        counts = passage_of.bincount().tolist()

        def by_answer(questions: Tensor) -> Tensor:
            return questions.index_select(0, question_of)

        def times_passage(answers: Tensor, passages: Tensor) -> Tensor:
            """Each answer's matrix times its passage's, which is never copied."""
            return torch.cat(
                [rows @ matrix for rows, matrix in zip(answers.split(counts), passages)]
            )

        # Align x with y: a softmax over y of relu(Wx + b) · relu(Wy + b), applied to y.
        def keys(layer: nn.Linear, *texts: Tensor) -> list[Tensor]:
            return [layer(text).relu() for text in texts]

        x, y = keys(self.passage_to_question, passage, question)
        passage_alignment = masked(times_passage(by_answer(y), x.mT).mT, question_mask).softmax(-1)
        x, y = keys(self.answer_to_question, answer, question)
        from_question = attend(x @ by_answer(y).mT, question_mask, by_answer(question))
        x, y = keys(self.answer_to_passage, answer, passage)
        alignment = masked(times_passage(x, y.mT), passage_mask).softmax(-1)
        from_passage = times_passage(alignment, passage)

        labels = [self.tags(batch["passage_tags"]), self.entities(batch["passage_entities"])]
        features = [batch["passage_features"]]
        question_inputs = [question, drop(self.tags(batch["question_tags"]))]
        if self.model.conceptnet:
            features.append(drop(self.relations(batch["passage_relations"])).flatten(2))
        if self.model.fourlang:
            features.append(drop(self.supports(batch["passage_supports"])).flatten(2))
            question_inputs.append(drop(self.supports(batch["question_supports"])))

        # Encode: [answers, tokens, 2 × hidden] each.
        aligned = passage_alignment, drop(question)
        passage = self.read(
            passage, aligned, drop(torch.cat(labels, 2)), torch.cat(features, 2), batch
        )
        question = by_answer(
            self.encode(self.question_lstm, question_inputs, batch["question_mask"])
        )
        answer_inputs = [answer, drop(from_question), drop(from_passage)]
        answer = self.encode(self.answer_lstm, answer_inputs, answer_mask)

        # Pool: [answers, 1, 2 × hidden] each.
        question = attend(self.question_pool(question).mT, question_mask, question)
        answer = attend(self.answer_pool(answer).mT, answer_mask, answer)
        passage = attend(self.passage_pool(question) @ passage.mT, passage_mask, passage)
        evidence = self.passage_score(passage) + self.question_score(question)
        return [(evidence * answer).sum((1, 2))]

    def encode(self, lstm: BiLSTM, inputs: list[Tensor], mask: Tensor) -> Tensor:
        real = mask.flatten().nonzero()[:, 0]
        tokens = torch.cat(inputs, 2).flatten(0, 1).index_select(0, real)
        states = self.dropout(lstm(tokens, mask.sum(1)))
        rows = states.new_zeros(mask.numel(), states.shape[1]).index_copy(0, real, states)
        return rows.view(*mask.shape, -1)

    def read(
        self,
        words: Tensor,
        aligned: tuple[Tensor, Tensor],
        labels: Tensor,
        features: Tensor,
        batch: Mapping[str, Tensor],
    ) -> Tensor:
        """The passage BiLSTM on [words, alignment @ question, labels, features].

        Its input matrix is most of the network's work. Being linear, it can meet each passage
        word once for all answers, and the question's few words before they are aligned.
        """
        alignment, question = aligned
        sizes = [part.shape[2] for part in (words, question, labels, features)]
        shared, matrices, recurrent = [], [], []  # for each direction
        for lstm, reverse in self.passage_lstm.directions():
            for_words, for_question, for_labels, for_features = lstm.weight_ih_l0.T.split(sizes)
            gates = words @ for_words + labels @ for_labels + (lstm.bias_ih_l0 + lstm.bias_hh_l0)
            # Shut gates hold the state at zero over padding.
            gates = gates.masked_fill(~batch["passage_mask"][..., None], NEVER)
            shared.append(gates.flip(1) if reverse else gates)
            asked = (question @ for_question).index_select(0, batch["question"])
            matrices.append(torch.cat([asked, for_features.expand(len(asked), -1, -1)], 1))
            recurrent.append(lstm.weight_hh_l0)

        # The two directions side by side, the second on reversed passages: [2 × answers, ...].
        by_answer, passage_of = torch.cat([alignment, features], 2), batch["passage"]
        gates = torch.cat(shared).index_select(0, torch.cat([passage_of, passage_of + len(words)]))
        gates.baddbmm_(torch.cat([by_answer, by_answer.flip(1)]), torch.cat(matrices))
        forwards, backwards = recur(gates.unflatten(0, (2, -1)), torch.stack(recurrent))
        return self.dropout(torch.cat([forwards, backwards.flip(1)], 2))
