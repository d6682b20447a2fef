"""A row of numbers for each answer: how it and its question overlap with the passage."""

import numpy as np
from scipy.ndimage import convolve1d

from features.corpus import Corpus, Example, Layer
from features.indexing import number
from features.matching import FULL, same_key

CHANNELS = ("word", "lemma", "stem", "bigram", "arc", "cosine", "synonym", "hypernym", "antonym")
WINDOWS = (2, 6, 16)
NEGATIONS = {"not", "n't", "no", "never", "nothing", "none", "nobody", "without", "neither"}
OPENERS = (
    {"what", "which"},
    {"who", "whom", "whose"},
    {"where"},
    {"when"},
    {"why"},
    {"how"},
    {"be", "do", "have", "will", "would", "can", "could", "should"},
)
PEOPLE = (
    {"i", "me", "my", "myself"},
    {"we", "us", "our"},
    {"he", "him", "his"},
    {"she", "her"},
    {"they", "them", "their"},
    {"you", "your"},
)


def overlap(corpus: Corpus) -> Layer:
    measure = Overlap(corpus, corpus.tables["content"], corpus.tables["zipf"])
    return Layer(
        [
            {"overlap": measure(e, dict(e.arrays)), "company": measure.company(e, dict(e.arrays))}
            for e in corpus.examples
        ]
    )


class Overlap:
    def __init__(self, corpus: Corpus, content: np.ndarray, zipf: np.ndarray) -> None:
        lemmas = [word.lemma for word in corpus.vocabulary]

        def among(*groups: set[str]) -> np.ndarray:
            return np.array([[lemma in group for group in groups] for lemma in lemmas], np.float32)

        self.lemmas = number(lemmas)
        self.content = content
        # Rare words say more. Rarity comes from general English: no count is fitted to the data.
        self.weights = np.where(content, (7.5 - zipf.clip(2, 7)) / 3, 0.05).astype(np.float32)
        self.negations = among(NEGATIONS)[:, 0]
        self.polarity = among({"yes"}, {"no"}) @ np.array([1, -1], np.float32)
        self.openers, self.people = among(*OPENERS), among(*PEOPLE)
        tags = [word.tag for word in corpus.vocabulary]
        self.classes = np.array([[t.startswith(c) for c in ("NN", "V", "J", "CD")] for t in tags])

    def __call__(self, example: Example, matches: dict[str, np.ndarray]) -> np.ndarray:
        """[answers, features]"""
        questions, answers = example.question_rows, example.answer_rows
        match = {name: matches[name].astype(np.float32) / FULL for name in CHANNELS}
        member = example.owners == np.arange(len(example.starts) - 1)[:, None]  # [texts, tokens]
        weights = member * self.weights[example.words]
        same_question = example.asked[:, None] == example.asked  # [answers, answers]
        rivals = same_question & ~np.eye(len(answers), dtype=bool)

        # Three weightings of tokens, [answers, tokens] each. Novel are the answer's words that
        # neither its question nor all of its rivals have: those that set it apart.
        stems = match["stem"]
        in_rivals = rivals @ stems[answers] / rivals.sum(1, keepdims=True, dtype=np.float32)
        asked, answered = weights[questions], weights[answers]
        novel = answered * (1 - 0.95 * np.maximum(stems[questions], in_rivals))
        parts = np.stack([asked, answered, novel])
        shares = parts / parts.sum(-1, keepdims=True)

        in_passage = np.stack([match[name][0] for name in CHANNELS], 1)  # [tokens, channels]
        found, nearness = stems[0], match["cosine"][0]
        best_found, worst_missing = (parts * found).max(-1), (parts * (1 - found)).max(-1)
        important = parts > 0.2
        classes = self.classes[example.words]
        echoes = [(shares[1] * match[name][questions]).sum(1) for name in ("stem", "cosine")]
        columns = [
            *(shares @ in_passage),  # the share matched, by each channel
            *(parts @ np.stack([found, 1 - found], 1)),  # the weight found, and missing
            *best_found,
            *worst_missing,
            *np.where(important, nearness, 1).min(-1),  # the farthest word, and the nearest
            *np.where(important, nearness, 0).max(-1),
            *(parts[[0, 2]] @ (classes * (1 - found)[:, None])),  # missing, by part of speech
            novel @ (classes * found[:, None]),
            *echoes,
            *self._places(example, match, shares, novel),
            *self._other_questions(example, match, shares, ~same_question),
            *self._wording(example, member),
        ]
        polarity = self.polarity[example.words[example.starts[answers]]]
        # "Yes" and "no" overlap with nothing: their evidence is the question's, with a sign.
        by_channel = shares[0] @ in_passage[:, CHANNELS.index("stem") : CHANNELS.index("synonym")]
        asked_cover = np.column_stack([by_channel, best_found[0], worst_missing[0]])
        signed = polarity[:, None] * (asked_cover - 0.5)
        return np.column_stack([*columns, polarity, signed]).astype(np.float32)

    def company(self, example: Example, matches: dict[str, np.ndarray]) -> np.ndarray:
        """[question and answer tokens, 2]: whether the passage has a token near the words of its
        question, and near the other words of its own text."""
        length, owners = example.passage_length, example.owners[example.passage_length :]
        words = example.words[:length]
        found = (matches["stem"][:, :length] > 0) * self.weights[words] * self.content[words]
        distances = np.abs(np.arange(-12, 13))
        near = convolve1d(found, np.exp(-distances / 5) * (distances > 0), mode="constant")
        same = self.lemmas[example.words[length:], None] == self.lemmas[words]
        questions = np.concatenate([np.arange(example.question_count + 1), example.question_rows])
        best = [(same * near[texts]).max(1) for texts in (questions[owners], owners)]
        return np.minimum(255, FULL / 2 * np.stack(best, 1)).astype(np.uint8)

    def _places(
        self, example: Example, match: dict[str, np.ndarray], shares: np.ndarray, novel: np.ndarray
    ) -> list[np.ndarray]:
        """Whether question and answer are matched in the same part of the passage."""
        length, questions = example.passage_length, example.question_rows
        lemmas, sentences = self.lemmas[example.words], example.arrays["sentences"]
        rows = np.arange(len(questions))

        owners = np.concatenate([sentences + 1, np.zeros(len(lemmas) - length, int)])
        cover = shares @ (same_key(owners, lemmas)[1:].T / np.float32(FULL))
        asked, answered, new = cover  # [answers, sentences] each
        best, best_new = cover[[0, 2]].round(4).argmax(-1)  # rounding noise must not break ties
        padded = np.pad(new, [(0, 0), (1, 1)])
        negated = np.bincount(sentences, self.negations[example.words[:length]]) > 0
        columns = [
            *cover.max(-1),
            (asked * new).max(1),
            (asked + answered).max(1),
            *(padded[rows, best + step] for step in range(3)),
            negated[best] * asked.max(1),
            negated[best_new] * new.max(1),
            best / len(negated),
        ]

        # A word that the passage repeats points to no place in particular.
        _, local, repeats = np.unique(lemmas[:length], return_inverse=True, return_counts=True)
        salience = self.weights[example.words[:length]] / np.sqrt(repeats[local])
        soft = np.maximum(match["stem"], match["cosine"] ** 4)[:, :length]
        near_question = soft[questions] * salience
        near_answer = soft[example.answer_rows] * (1 - soft[questions])
        for window in WINDOWS:
            kernel = np.exp(-np.abs(np.arange(-2 * window, 2 * window + 1)) / window)
            spread = convolve1d(near_question, kernel, mode="constant")
            columns.append((spread * near_answer * salience).max(1))
        hits = near_answer * self.weights[example.words[:length]]
        place = (hits.argmax(1) + 1) / length * (hits.max(1) > 0.3)
        offset = (place - near_question.argmax(1) / length) * (place > 0)
        return [*columns, np.log1p(hits.sum(1)), place, offset, np.abs(offset)]

    def _other_questions(
        self, example: Example, match: dict[str, np.ndarray], shares: np.ndarray, other: np.ndarray
    ) -> list[np.ndarray]:
        """What the passage's other questions take for granted, and what their answers offer."""
        columns = []
        for name in ("stem", "cosine"):
            for rows in (example.question_rows, example.answer_rows):
                cover = shares @ match[name][rows].T * other  # [3, answers, answers]
                columns += [*cover.max(-1), cover[2].sum(1) / np.maximum(1, other.sum(1))]
        return columns

    def _wording(self, example: Example, member: np.ndarray) -> list[np.ndarray]:
        questions, answers = example.question_rows, example.answer_rows
        words, lengths = example.words, np.log(np.diff(example.starts))
        negations = member @ self.negations[words]
        people = np.log1p(self.people[words[: example.passage_length]].sum(0)) / 2
        return [
            lengths[answers],
            lengths[questions],
            np.full(len(answers), lengths[0] - 5),
            negations[answers],
            negations[questions],
            self.openers[words[example.starts[questions]]],
            np.tile(people, (len(answers), 1)),
        ]
