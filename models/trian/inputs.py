"""From examples to the arrays of a batch, for each of the two networks."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from features.corpus import Corpus, Example, number_questions
from features.matching import FULL
from models.batching import padded
from models.contract import Training, Weights
from models.named_features import NetworkFeatures, UnstandardisedFeatures
from models.trian import Trian, TrianFamily

Batch = dict[str, np.ndarray]
TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : $ `` '' -LRB- -RRB- HYPH".split()
)
TAG_ROWS = len(TAGS) + 2  # with padding and "other"
CHANNELS = ("word", "stem", "bigram", "arc", "cosine", "synonym", "hypernym", "antonym")
CELLS_PER_PIECE = 100_000  # answers × passage tokens
MIN_OCCURRENCES = 30  # a rarer word's own vector would only overfit its few questions


class Inputs(ABC):
    """Tables with a row for each entry of one corpus's vocabulary, and batches made with them."""

    def __init__(self, model: TrianFamily, corpus: Corpus, weights: Weights) -> None:
        tags = {tag: row for row, tag in enumerate(TAGS, 2)}
        tuned = dict(zip(weights["tuned_words"].tolist(), itertools.count(2)))
        self.model, self.examples = model, corpus.examples
        self.vectors = model.word_vectors(corpus)
        self.tags = np.array([tags.get(word.tag, 1) for word in corpus.vocabulary])
        # The row of a word's learned offset: 0 for none, 1 for all words without a vector.
        unknown = np.count_nonzero(self.vectors, 1) == 0
        self.offsets = np.array(
            [
                tuned.get(word.text, int(is_unknown))
                for word, is_unknown in zip(corpus.vocabulary, unknown)
            ]
        )
        self.content = corpus.tables["content"].astype(np.float32)
        self.zipf = corpus.tables["zipf"]

    @abstractmethod
    def batch(self, examples: Sequence[Example]) -> Batch: ...

    def in_pieces(self, examples: Sequence[Example]) -> Iterator[Batch]:
        """Batches that are small enough to score, and together hold all the answers in order."""
        yield self.batch(examples)


class PublishedInputs(Inputs):
    def in_pieces(self, examples: Sequence[Example]) -> Iterator[Batch]:
        """It reads the passage once for each answer, so a huge one takes its answers in turns."""
        if len(examples) > 1:  # `batches` gives a huge passage a batch of its own
            yield self.batch(examples)
            return
        size = max(1, CELLS_PER_PIECE // examples[0].passage_length)
        for start in range(0, len(examples[0].asked), size):
            yield self.batch(examples, slice(start, start + size))

    def batch(self, examples: Sequence[Example], answers: slice = slice(None)) -> Batch:
        """Padded rows. Each text comes once; "passage" and "question" say which are an answer's."""
        rows, questions, asked = defaultdict(list), [], None
        for example in examples:
            passage, arrays = example.span(0), example.arrays
            words = example.words[passage]
            # Zipf is log10 of a word's count in a billion words; Wikipedia had about two billion.
            frequency = 0.1 * np.log(2 * 10 ** self.zipf[words] + 10)
            rows["passage_words"].append(words + 1)
            rows["passage_entities"].append(arrays["entities"].astype(int))
            for question, answer in zip(
                example.question_rows[answers], example.answer_rows[answers]
            ):
                both = [question, answer]
                # With 4lang a question's inputs depend on the answer, so each answer has a copy.
                if self.model.fourlang or asked != (example, question):
                    asked = example, question
                    rows["question_words"].append(example.words[example.span(question)] + 1)
                questions.append(len(rows["question_words"]) - 1)
                rows["answer_words"].append(example.words[example.span(answer)] + 1)
                is_matched = np.vstack(
                    [arrays[name][both, passage] > 0 for name in ("word", "lemma")]
                )
                features = np.vstack(
                    [is_matched * self.content[words], frequency], dtype=np.float32
                )
                rows["passage_features"].append(features.T)
                if self.model.conceptnet:
                    rows["passage_relations"].append(
                        arrays["relation"][both, passage].T.astype(int)
                    )
                if self.model.fourlang:
                    support = arrays["support"][both].astype(int)
                    rows["passage_supports"].append(support[:, passage].T)
                    rows["question_supports"].append(support[1, example.span(question)])
        batch = {name: padded(parts) for name, parts in rows.items()}
        for text in "passage", "question", "answer":
            words = batch.pop(f"{text}_words") - 1
            batch[f"{text}_mask"] = words >= 0
            batch[f"{text}_vectors"] = self.vectors[words]
            batch[f"{text}_offsets"] = self.offsets[words]
            batch[f"{text}_tags"] = self.tags[words]
        batch["question"] = np.array(questions)
        batch["passage"] = np.repeat(
            np.arange(len(examples)), [len(e.asked[answers]) for e in examples]
        )
        return batch


class TunedInputs(Inputs):
    model: Trian

    def __init__(
        self, model: Trian, corpus: Corpus, features: NetworkFeatures, rows: np.ndarray
    ) -> None:
        """`rows` are the corpus's named features, [answers, features]."""
        super().__init__(model, corpus, features.weights)
        self.features = features
        rows = rows.astype(np.float32, order="C")
        ends = np.cumsum([len(example.asked) for example in corpus.examples])
        self._rows = dict(zip(corpus.examples, np.split(rows, ends[:-1])))
        self._corpus = corpus

    def batch(self, examples: Sequence[Example]) -> Batch:
        """All passages' tokens, then all short texts', as indices into the distinct words."""
        # Prepared once for all epochs, and for all the networks that answer the same corpus.
        key = self.model.siblings, self.model.fourlang, self.model.conceptnet
        memoised = self._corpus.memoised
        parts = [memoised((e, key), functools.partial(self._prepare, e)) for e in examples]
        batch = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        earlier_texts = np.cumsum([0, *(len(part["lengths"]) for part in parts[:-1])])
        for name in "questions", "answers":
            batch[name] += np.repeat(earlier_texts, batch["sizes"][:, 2])
        tokens = np.concatenate([batch.pop("passage_words"), batch.pop("short_words")])
        words, batch["tokens"] = np.unique(tokens, return_inverse=True)
        return batch | {
            "matches": batch["matches"].astype(np.float32) / FULL,
            "vectors": self.vectors[words],
            "traits": np.stack([self.content[words], (7 - self.zipf[words].clip(2)) / 3], 1),
            "tags": self.tags[words],
            "offsets": self.offsets[words],
            "overlap": self.features.inputs(self.rows(examples), number_questions(examples)),
            **(self._segments(examples) if self.model.evidence else {}),
        }

    def rows(self, examples: Sequence[Example]) -> np.ndarray:
        """[answers, features]"""
        return np.concatenate([self._rows[example] for example in examples])

    def _segments(self, examples: Sequence[Example]) -> Batch:
        """How each segment of its passage matches each short token, padded with zeros."""
        parts = [example.arrays["by_segment"] for example in examples]
        counts = np.array([part.shape[1] for part in parts])
        matches = np.zeros((sum(map(len, parts)), counts.max(), parts[0].shape[2]), np.uint8)
        for end, part in zip(np.cumsum(list(map(len, parts))), parts):
            matches[end - len(part) : end, : part.shape[1]] = part
        return {"by_segment": matches, "segment_counts": counts}

    def _prepare(self, example: Example) -> Batch:
        arrays, length = example.arrays, example.passage_length
        questions = np.concatenate([np.arange(example.question_count), example.asked])
        is_answer = np.arange(len(questions)) >= example.question_count  # [short texts]
        owners = example.owners[length:] - 1

        # Which short texts a token is matched in, [short texts, short tokens] each.
        same_question = questions[:, None] == questions[owners]
        partners = same_question & (is_answer[:, None] != is_answer[owners])
        other_answers = same_question & ~partners & (np.arange(len(questions))[:, None] != owners)
        siblings = [~same_question & ~is_answer[:, None]] if self.model.siblings else []

        def views(name: str, *masks: np.ndarray) -> np.ndarray:
            """[short tokens, 1 + masks]: the match in the passage, then under each mask."""
            match = arrays[name][:, length:]
            return np.stack([match[0], *((match[1:] * mask).max(0) for mask in masks)], 1)

        channels = [*CHANNELS, "support"] if self.model.fourlang else CHANNELS
        matches = [views(name, partners, other_answers, *siblings) for name in channels]
        prepared = {
            "sizes": np.array([[length, len(owners), len(example.asked)]]),
            "passage_words": example.words[:length],
            "short_words": example.words[length:],
            "lengths": np.diff(example.starts[1:]),
            "in_answer": is_answer[owners],
            "matches": np.hstack([*matches, arrays["cooccurrence"]]),
            "questions": example.question_rows - 1,
            "answers": example.answer_rows - 1,
        }
        if self.model.conceptnet:
            prepared["relations"] = views("relation", partners).astype(int)
        return prepared


def training_inputs(
    model: TrianFamily, corpus: Corpus, training: Training
) -> tuple[Weights, Inputs]:
    """The weights that come from the data and not from gradients, and that data's inputs.

    After pretraining a network keeps its tuned words, but gets a new neighbour index and scaler.
    """
    forms = [word.text for word in corpus.vocabulary]
    tuned = np.array(corpus.commonest(model.tuned_words, forms, MIN_OCCURRENCES), str)
    weights = {"tuned_words": tuned, **(training.start or {})}
    if not isinstance(model, Trian):
        return weights, PublishedInputs(model, corpus, weights)
    feature_weights, rows = NetworkFeatures.fit(model, corpus, training.seed)
    weights |= feature_weights
    return weights, TunedInputs(model, corpus, _features(model, weights), rows)


def inputs_maker(model: TrianFamily, weights: Weights) -> Callable[[Corpus], Inputs]:
    """A function that gives the inputs of a corpus to be scored."""
    if not isinstance(model, Trian):
        return lambda corpus: PublishedInputs(model, corpus, weights)
    features = _features(model, weights)
    return lambda corpus: TunedInputs(model, corpus, features, features.rows(corpus))


def _features(model: Trian, weights: Weights) -> NetworkFeatures:
    return (NetworkFeatures if model.standardise else UnstandardisedFeatures)(model, weights)
