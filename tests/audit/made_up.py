"""Data with no fault, to plant faults in, and a stand-in reader's predictions for it."""

from dataclasses import replace

import numpy as np

from competition.run import Predictions
from competition.scoring.metrics import QuestionIndex
from features.corpus import softmax
from features.records import Answer, Passage, Question

LETTERS = list("abcdefghijklmnopqrstuvwxyz")
WORDS = ["".join(np.random.default_rng(n).choice(LETTERS, 4 + n % 5)) for n in range(600)]


def clean(seed, count=60, questions=4, answers=(2, 3, 4), words=WORDS, length=30):
    """Each passage has a topic of its own, which its questions and answers share."""
    random = np.random.default_rng(seed)

    def text(topic, mean_length):
        return " ".join(random.choice(topic, 2 + random.poisson(mean_length)))

    def question(number, topic):
        size = random.choice(answers)
        right = random.integers(size)
        choices = (Answer(str(n), text(topic, 2), bool(n == right)) for n in range(size))
        return Question(str(number), text(topic, 4), tuple(choices))

    passages = []
    for number in range(count):
        topic = random.choice(words, 40)
        asked = tuple(question(n, topic) for n in range(questions))
        passages.append(Passage(str(number), text(topic, length) if length else "", asked))
    return passages


def with_answers(passages, change):
    """`change` takes a passage and a question, and returns the question's new answers."""
    return [
        replace(p, questions=tuple(replace(q, answers=tuple(change(p, q))) for q in p.questions))
        for p in passages
    ]


def with_right_text(passages, text_of):
    def change(passage, question):
        return (replace(a, text=text_of(passage, a)) if a.correct else a for a in question.answers)

    return with_answers(passages, change)


def relabelled(question):
    """The question with its label moved to the next answer."""
    wrong = (question.right + 1) % len(question.answers)
    answers = (replace(a, correct=n == wrong) for n, a in enumerate(question.answers))
    return replace(question, answers=tuple(answers))


def predictions(passages, skill, seed=0):
    """A reader that guesses if its skill is 0."""
    index = QuestionIndex(passages)
    noise = np.random.default_rng([seed, 1]).normal(size=len(index.correct))
    probabilities = softmax(skill * index.correct + noise, index.questions)
    return Predictions(passages, {"reader/0": probabilities}, probabilities)
