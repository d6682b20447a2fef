"""From examples to the arrays of a batch, for each of the two networks."""

import functools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from features.columns import Columns, as_rows
from features.corpus import Corpus, Example, against_rivals, number_questions
from features.matching import FULL
from models.batching import padded
from models.contract import Training, Weights
from models.neighbours.memory import Neighbours, remember, tamed
from models.trian import Trian, TrianFamily

Batch = dict[str, np.ndarray]
TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : $ `` '' -LRB- -RRB- HYPH".split()
)
TAG_ROWS = len(TAGS) + 2  # with padding and "other"
CHANNELS = ("word", "stem", "bigram", "arc", "cosine", "synonym", "hypernym", "antonym")
CELLS_PER_PIECE = 100_000  # answers × passage tokens
SIGHTINGS = 30  # a rarer word's own vector would only learn its few questions by heart
SURVEYED = 50_000  # answers are enough for a mean and a deviation


class Inputs(ABC):
    """Tables with a row for each entry of one corpus's vocabulary, and batches made with them."""

    def __init__(self, model: TrianFamily, corpus: Corpus, known: Weights) -> None:
        tags = {tag: row for row, tag in enumerate(TAGS, 2)}
        tuned = {word: row for row, word in enumerate(known["tuned_words"].tolist(), 2)}
        self.model, self.examples = model, corpus.examples
        self.vectors = model.word_vectors(corpus)
        self.tags = np.array([tags.get(word.tag, 1) for word in corpus.vocabulary])
        # The row of a word's learned offset: 0 for none, 1 for all words without a vector.
        unknown = np.count_nonzero(self.vectors, 1) == 0
        self.offsets = np.array(
            [tuned.get(word.text, int(lost)) for word, lost in zip(corpus.vocabulary, unknown)]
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
                found = np.vstack([arrays[name][both, passage] > 0 for name in ("word", "lemma")])
                features = np.vstack([found * self.content[words], frequency], dtype=np.float32)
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

    def __init__(self, model: Trian, corpus: Corpus, known: Weights, columns: Columns) -> None:
        super().__init__(model, corpus, known)
        names = known["columns"].tolist()
        rows = as_rows(columns, names).astype(np.float32, order="C")
        if model.standardise:
            self.means, self.scales = known["column_means"], known["column_scales"]
        else:  # of the features as they come, only 4lang's run low
            self.scales = np.array([1 + n.startswith("4lang.") for n in names * 2], np.float32)
            self.means = np.zeros_like(self.scales)
        ends = np.cumsum([len(example.asked) for example in corpus.examples])
        self._rows = dict(zip(corpus.examples, np.split(rows, ends[:-1])))
        self._prepared = functools.cache(self._prepare)  # once, not once an epoch

    def batch(self, examples: Sequence[Example]) -> Batch:
        """All passages' tokens, then all short texts', as indices into the distinct words."""
        parts = [self._prepared(example) for example in examples]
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
            "overlap": self.overlap(self.rows(examples), number_questions(examples)),
            **(self._stretches(examples) if self.model.evidence else {}),
        }

    def rows(self, examples: Sequence[Example]) -> np.ndarray:
        """[answers, features]"""
        return np.concatenate([self._rows[example] for example in examples])

    def overlap(self, rows: np.ndarray, questions: np.ndarray) -> np.ndarray:
        """[answers, 2 × features], as the network takes them."""
        return (against_rivals(rows, questions) - self.means) * self.scales

    def _stretches(self, examples: Sequence[Example]) -> Batch:
        """How each stretch of its passage matches each short token, padded with zeros."""
        parts = [example.arrays["by_stretch"] for example in examples]
        counts = np.array([part.shape[1] for part in parts])
        matches = np.zeros((sum(map(len, parts)), counts.max(), parts[0].shape[2]), np.uint8)
        for end, part in zip(np.cumsum(list(map(len, parts))), parts):
            matches[end - len(part) : end, : part.shape[1]] = part
        return {"by_stretch": matches, "stretch_counts": counts}

    def _prepare(self, example: Example) -> Batch:
        arrays, length = example.arrays, example.passage_length
        questions = np.concatenate([np.arange(example.question_count), example.asked])
        is_answer = np.arange(len(questions)) >= example.question_count  # [short texts]
        owners = example.owners[length:] - 1

        # Which short texts a token is matched in, [short texts, short tokens] each.
        same_question = questions[:, None] == questions[owners]
        partners = same_question & (is_answer[:, None] != is_answer[owners])
        rivals = same_question & ~partners & (np.arange(len(questions))[:, None] != owners)
        siblings = [~same_question & ~is_answer[:, None]] * self.model.siblings

        def views(name: str, *masks: np.ndarray) -> np.ndarray:
            """[short tokens, 1 + masks]: the match in the passage, then under each mask."""
            match = arrays[name][:, length:]
            return np.stack([match[0], *((match[1:] * mask).max(0) for mask in masks)], 1)

        channels = [*CHANNELS, *["support"] * self.model.fourlang]
        matches = [views(name, partners, rivals, *siblings) for name in channels]
        prepared = {
            "sizes": np.array([[length, len(owners), len(example.asked)]]),
            "passage_words": example.words[:length],
            "short_words": example.words[length:],
            "lengths": np.diff(example.starts[1:]),
            "in_answer": is_answer[owners],
            "matches": np.hstack([*matches, arrays["company"]]),
            "questions": example.question_rows - 1,
            "answers": example.answer_rows - 1,
        }
        if self.model.conceptnet:
            prepared["relations"] = views("relation", partners).astype(int)
        return prepared


def training_inputs(
    model: TrianFamily, corpus: Corpus, training: Training
) -> tuple[Weights, Inputs]:
    """What a network takes from its training data before it learns, and that data's inputs.

    After pretraining it keeps its words and weights. Its memory and standards are the new data's.
    """
    forms = [word.text for word in corpus.vocabulary]
    tuned = np.array(corpus.commonest(model.tuned_words, forms, SIGHTINGS), str)
    known = {"tuned_words": tuned, **(training.start or {})}
    if not isinstance(model, Trian):
        return known, PublishedInputs(model, corpus, known)
    memory, recalled = remember(model, corpus, training.seed)
    columns = model.features(corpus) | tamed(recalled)
    known |= memory | _standards(columns, corpus.questions)
    return known, TunedInputs(model, corpus, known, columns)


def _standards(columns: Columns, questions: np.ndarray) -> Weights:
    surveyed = questions % (1 + len(questions) // SURVEYED) == 0
    own = np.array([column[surveyed] for column in columns.values()], np.float32).T
    rows = against_rivals(own, np.unique(questions[surveyed], return_inverse=True)[1])
    return {
        "columns": np.array(list(columns)),
        "column_means": rows.mean(0),
        "column_scales": 0.5 / (rows.std(0) + 0.05),
    }


def inputs_maker(model: TrianFamily, known: Weights) -> Callable[[Corpus], Inputs]:
    """For data that the network is asked about."""
    if not isinstance(model, Trian):
        return lambda corpus: PublishedInputs(model, corpus, known)
    neighbours = Neighbours(model, known)
    return lambda corpus: TunedInputs(
        model, corpus, known, model.features(corpus) | tamed(neighbours.consult(corpus))
    )
