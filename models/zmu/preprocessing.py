"""ZMU's preprocessing: dropping common words and shuffling within sentences."""

from collections.abc import Sequence

import numpy as np

from features.corpus import Corpus, Example, number_questions
from models.batching import padded
from models.contract import Weights
from models.zmu import Zmu2018, ZmuFamily

ANSWER_WORDS = {"yes", "no", "not", "n't"}
SHUFFLED_SHARE = 0.5  # as if each passage had one shuffled copy
LONGEST = (1000, 100, 100)  # tokens of passage, question and answer that a flat layer may take


def fit_preprocessing(model: ZmuFamily, corpus: Corpus) -> Weights:
    """The weights that come from the training texts and not from gradients."""
    weights = {"frequent": np.array(frequent_words(model, corpus), str)}
    if isinstance(model, Zmu2018):
        forms = [word.text for word in corpus.vocabulary]
        weights["tuned_words"] = np.array(corpus.commonest(model.tuned_words, forms), str)
        at_limits = Preprocessor(model, corpus, weights | {"longest": np.array(LONGEST)})
        groups = at_limits.groups(corpus.examples)
        weights["longest"] = np.array([max(map(len, texts)) for texts in groups.values()])
    return weights


def frequent_words(model: ZmuFamily, corpus: Corpus) -> list[str]:
    """The commonest words of the training data, punctuation aside."""
    forms = [word.text.lower() for word in corpus.vocabulary]
    ranked = corpus.commonest(len(forms), forms)
    return [form for form in ranked if any(map(str.isalnum, form))][: model.frequent_words]


class Preprocessor:
    def __init__(self, model: ZmuFamily, corpus: Corpus, weights: Weights) -> None:
        self.model, self.examples = model, corpus.examples
        # Only the published networks cut their texts and tune word vectors.
        is_published = isinstance(model, Zmu2018)
        self.longest = weights["longest"].tolist() if is_published else [None] * 3
        tuned_words = weights["tuned_words"].tolist() if is_published else []
        vectors = model.word_vectors(corpus)
        self.blank = len(vectors)  # stands for a text that has lost every word
        self.vectors = np.pad(vectors, [(0, 1), (0, 0)])
        tuned = {word: row for row, word in enumerate(tuned_words, 1)}
        self.offsets = np.array([*(tuned.get(word.text, 0) for word in corpus.vocabulary), 0])
        forms = [word.text.lower() for word in corpus.vocabulary]
        if model.drop == "stop-words":
            self.kept = corpus.tables["content"].copy()
        else:
            is_word = [any(map(str.isalnum, form)) for form in forms]
            self.kept = ~np.isin(forms, weights["frequent"]) & is_word
        if model.keep_answerable:
            self.kept |= [form in ANSWER_WORDS for form in forms]

    def texts(
        self, example: Example, random: np.random.Generator | None = None
    ) -> list[np.ndarray]:
        """The word ids of each text. Only training passes `random`, which augments."""
        words = example.words
        if random and self.model.augment and random.random() < SHUFFLED_SHARE:
            sentences = np.zeros(len(words))
            sentences[: example.passage_length] = example.arrays["sentences"]
            words = words[np.lexsort([random.random(len(words)), sentences, example.owners])]
        texts = []
        for text in np.split(words, example.starts[1:-1]):
            kept = text[self.kept[text]]
            if not len(kept):
                kept = text if self.model.keep_answerable else np.array([self.blank], text.dtype)
            texts.append(kept)
        return texts

    def groups(
        self, examples: Sequence[Example], random: np.random.Generator | None = None
    ) -> dict[str, list[np.ndarray]]:
        """The texts by kind, cut to the length that the network can take."""
        groups: dict[str, list[np.ndarray]] = {"passage": [], "question": [], "answer": []}
        for example in examples:
            passage, *rest = self.texts(example, random)
            groups["passage"].append(passage)
            groups["question"] += rest[: example.question_count]
            groups["answer"] += rest[example.question_count :]
        return {
            name: [text[:longest] for text in texts]
            for (name, texts), longest in zip(groups.items(), self.longest)
        }

    def collate(
        self, examples: Sequence[Example], random: np.random.Generator | None = None
    ) -> dict[str, np.ndarray]:
        """Each text once, as padded rows of indices into the batch's distinct words."""
        groups = self.groups(examples, random)
        words = np.unique(np.concatenate([text for group in groups.values() for text in group]))
        counts = [example.question_count for example in examples]
        batch = {
            "question_owners": np.repeat(np.arange(len(examples)), counts),
            "answer_owners": number_questions(examples),
            "offsets": self.offsets[words],
        }
        for name, group in groups.items():
            batch[name] = np.searchsorted(words, padded(group))
            batch[f"{name}_lengths"] = np.array([len(text) for text in group])
        indices = {name: array.astype(np.int32) for name, array in batch.items()}
        return {**indices, "vectors": self.vectors[words]}
