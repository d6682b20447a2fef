"""One contract for every model. Each runs in a worker process, as it does for users."""

import functools
import itertools
import random
import sys
from dataclasses import replace

import numpy as np
import pytest
from conftest import INPUTS

from competition.data.readers import read
from competition.training.members import configure
from features.featurise import featurise
from features.records import Answer, Passage, Question
from features.runtime import workers
from models import MODELS
from models.contract import Network, Training

FOODS = "apple soup bread cheese rice cake pasta salad fish pizza".split()
TOOLS = "hammer shovel ladder pencil bucket wrench brush towel rope drill".split()


def stories(foods, tools):
    """The right answer is in the passage and is a food: any model can learn one or the other."""
    shuffle = random.Random(0).sample
    passages = []
    for number, (food, tool) in enumerate(itertools.product(foods, tools)):
        wrong = [tool, *shuffle(tools, number % 3)]
        texts = shuffle([food, *wrong], 1 + len(wrong))
        answers = tuple(Answer(str(i), f"the {text}", text == food) for i, text in enumerate(texts))
        text = f"Sam ate the {food}." + " Then Sam walked home." * (number % 5)
        passages.append(Passage(str(number), text, (Question("0", "What did Sam eat?", answers),)))
    return passages


def backwards(passage):
    questions = tuple(replace(q, answers=q.answers[::-1]) for q in passage.questions)
    return replace(passage, questions=questions)


def exercise(model, corpora, path, advance):
    train, held_out = corpora["train"], corpora["held out"]
    shares = []
    weights = model.fit(train, Training(seed=1, advance=shares.append))
    model.save(weights, path)
    found = {name: model.probabilities(weights, corpus) for name, corpus in corpora.items()}
    return found | {
        "reloaded": model.probabilities(model.load(path), held_out),
        "repeated": model.probabilities(model.fit(train, Training(seed=1)), held_out),
        "progress": sum(shares),
        "frameworks": {"torch", "tensorflow", "spacy"} & sys.modules.keys(),
    }


@pytest.fixture(scope="module", params=[*MODELS, "trian+knowledge", "trian-2018+knowledge"])
def outcome(request, tmp_path_factory, sample):
    name, _, knowledge = request.param.partition("+")
    settings = {"conceptnet": True, "fourlang": True} if knowledge else {}
    if isinstance(MODELS[name], Network):
        settings |= {"epochs": 5, "hidden": 16, "learning_rate": 0.005}
    if name.startswith("zmu"):
        settings |= {"frequent_words": 2, "vectors": "glove"}
    model = configure(name, settings)
    folder = tmp_path_factory.mktemp("model")
    (folder / "c.tsv").write_text("usedfor\tsoup\teat\natlocation\thammer\thome\n")
    unseen = stories(FOODS[7:], TOOLS[6:])
    parts = {
        "train": stories(FOODS[:7], TOOLS[:6]),
        "held out": unseen,
        "alone": sample["dev"][:1],
        "in company": [*sample["dev"], *unseen],
        "backwards": [backwards(sample["dev"][0])],
        "odd": read(INPUTS / "odd-but-valid.xml"),
    }
    sources = {"conceptnet": folder / "c.tsv"}
    corpora = {key: featurise(passages, model.layers, sources) for key, passages in parts.items()}
    return corpora, workers.call(functools.partial(exercise, model, corpora, folder / "weights"))


def test_learns_a_task_on_words_it_never_saw(outcome):
    corpora, found = outcome
    corpus, probabilities = corpora["held out"], found["held out"]
    best = [probabilities[corpus.questions == q].max() for q in np.unique(corpus.questions)]
    assert np.mean(probabilities[corpus.correct] == best) > 0.9
    assert probabilities[corpus.correct].mean() > 0.6


def test_reloads_and_repeats_exactly(outcome):
    _, found = outcome
    np.testing.assert_array_equal(found["reloaded"], found["held out"])
    np.testing.assert_array_equal(found["repeated"], found["held out"])


def test_company_and_answer_order_change_nothing(outcome):
    _, found = outcome
    alone = found["alone"]
    np.testing.assert_allclose(found["in company"][: len(alone)], alone, atol=1e-5)
    np.testing.assert_allclose(found["backwards"].reshape(-1, 2)[:, ::-1].ravel(), alone, atol=1e-5)


def test_odd_questions_get_probabilities(outcome):
    corpora, found = outcome
    np.testing.assert_allclose(np.bincount(corpora["odd"].questions, found["odd"]), [1, 1, 1])


def test_loads_one_framework_at_most_and_reports_progress(outcome):
    _, found = outcome
    assert found["frameworks"] in [set(), {"torch"}, {"tensorflow"}]
    assert found["progress"] == pytest.approx(1)
