"""One contract for every model. Each runs in a worker process, as it does for users."""

import itertools
import multiprocessing
import random
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from conftest import INPUTS

from competition.data.readers import read
from features.corpus import softmax
from features.featurise import featurise
from features.records import Answer, Passage, Question
from models import MODELS
from models.contract import Network, Training
from models.lexical import Lexical
from models.support import Support
from models.trian import Trian
from models.zmu import Zmu2018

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


def relabelled(passage):
    def flipped(question):
        labels = [answer.correct for answer in question.answers][::-1]
        answers = (replace(a, correct=label) for a, label in zip(question.answers, labels))
        return replace(question, answers=tuple(answers))

    return replace(passage, questions=tuple(map(flipped, passage.questions)))


def exercise(model, corpora, path):
    train, held_out = corpora["train"], corpora["held out"]
    shares, epochs = [], []
    watched = Training(1, None, shares.append, lambda scores: epochs.append(scores(held_out)))
    weights = model.fit(train, watched)
    model.save(weights, path)
    answer = model.answerer(weights)
    found = {name: answer(corpus) for name, corpus in corpora.items()} | {
        "weights": weights,
        "reloaded": model.probabilities(model.load(path), held_out),
        "ablations": model.ablations(weights, held_out),
        "progress": sum(shares),
        "by epoch": epochs,
    }
    found["by seed"] = [weights, *(model.fit(train, Training(seed)) for seed in (1, 2))]
    if isinstance(model, Network):
        still = model.model_copy(update={"epochs": 1, "learning_rate": 1e-12})
        found["fine-tuned"] = still.fit(held_out, Training(2, weights))
        found["untrained"] = still.fit(held_out, Training(1))
    return found | {"frameworks": {"torch", "tensorflow", "spacy"} & sys.modules.keys()}


@pytest.fixture(scope="module")
def process_for():
    """One process for the models of each module."""
    processes = defaultdict(lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield lambda model: processes[type(model).__module__]
    for process in processes.values():
        process.shutdown()


@pytest.fixture(scope="module", params=[*MODELS, "trian+knowledge", "trian-2018+knowledge"])
def model(request):
    name, _, knowledge = request.param.partition("+")
    settings = {"conceptnet": True, "fourlang": True} if knowledge else {}
    if isinstance(MODELS[name], Network):
        settings |= {"epochs": 5, "hidden": 16, "learning_rate": 0.005}
    if name.startswith("trian"):
        settings |= {"batch_passages": 4, "batch_questions": 0}
        settings |= {"weight_decay": 0}  # so that only a gradient moves a weight
    if name.startswith("zmu"):
        settings |= {"frequent_words": 2, "vectors": "glove"}
    if name.startswith("zmu-2018"):
        settings |= {"batch_questions": 8, "tuned_words": 5 * name.endswith("cnn")}
        settings |= {"frequent_words": 0}  # or an answer has one word, and nothing recurs
    return MODELS[name].model_copy(update=settings)


@pytest.fixture(scope="module")
def outcome(model, process_for, tmp_path_factory, sample):
    folder = tmp_path_factory.mktemp("model")
    (folder / "c.tsv").write_text("usedfor\tsoup\teat\natlocation\thammer\thome\n")
    unseen, story = stories(FOODS[7:], TOOLS[6:]), sample["dev"][0]
    parts = {
        "train": stories(FOODS[:7], TOOLS[:6]),
        "held out": unseen,
        "alone": [story],
        "in company": [*sample["dev"], *unseen],
        "one by one": [replace(story, questions=(question,)) for question in story.questions],
        "relabelled": [relabelled(story)],
        "backwards": [backwards(story)],
        "another passage": [replace(story, text=sample["dev"][1].text)],
        "odd": [*read(INPUTS / "odd-but-valid.xml"), replace(unseen[0], text="")],
    }
    sources = {"conceptnet": folder / "c.tsv"}
    corpora = {key: featurise(passages, model.layers, sources) for key, passages in parts.items()}
    return corpora, process_for(model).submit(exercise, model, corpora, folder / "weights").result()


def differing(first, second, tolerance=0):
    """The names of the learned arrays in which two sets of weights differ."""
    learned = (
        name for name, array in first.items() if array.dtype.kind == "f" and name != "losses"
    )
    return {
        name
        for name in learned
        if first[name].shape != second[name].shape
        or abs(first[name] - second[name]).max() > tolerance
    }


def test_learns_a_task_on_words_it_never_saw(outcome):
    corpora, found = outcome
    corpus, probabilities = corpora["held out"], found["held out"]
    best = [probabilities[corpus.questions == q].max() for q in np.unique(corpus.questions)]
    assert np.mean(probabilities[corpus.correct] == best) > 0.9
    assert probabilities[corpus.correct].mean() > 0.6


def test_reloads_exactly(outcome):
    _, found = outcome
    np.testing.assert_array_equal(found["reloaded"], found["held out"])


def test_a_seed_repeats_and_another_differs(model, outcome):
    first, again, other = outcome[1]["by seed"]
    assert not differing(first, again)
    assert bool(differing(first, other)) != isinstance(model, Support)  # which draws nothing


def test_every_weight_of_a_network_learns_and_reaches_fine_tuning(model, outcome):
    _, found = outcome
    if not isinstance(model, Network):
        pytest.skip("it is no network")
    weights, untrained = found["weights"], found["untrained"]
    surveyed = {"losses", "bag_values", "column_means", "column_scales"}  # anew in each fit
    idle = {"question_pool.bias", "answer_pool.bias"}  # published, though a softmax ignores them
    learned = {name for name, array in weights.items() if array.dtype.kind == "f"} - surveyed
    assert learned - idle <= differing(weights, untrained, 1e-6)
    assert not learned & differing(weights, found["fine-tuned"], 1e-6)


def test_other_questions_and_held_out_labels_change_nothing(outcome):
    _, found = outcome
    np.testing.assert_allclose(found["one by one"], found["alone"], atol=1e-5)
    np.testing.assert_array_equal(found["relabelled"], found["alone"])


def test_ablations_are_probabilities_and_some_matter(model, outcome):
    corpora, found = outcome
    for probabilities in found["ablations"].values():
        np.testing.assert_allclose(np.bincount(corpora["held out"].questions, probabilities), 1)
    shifts = [abs(np.log(own / found["held out"])).max() for own in found["ablations"].values()]
    if isinstance(model, Lexical | Trian):
        assert min(shifts) < 1e-3 < max(shifts)  # these stories have no yes/no questions


def test_company_and_answer_order_change_nothing(outcome):
    _, found = outcome
    alone = found["alone"]
    np.testing.assert_allclose(found["in company"][: len(alone)], alone, atol=1e-5)
    np.testing.assert_allclose(found["backwards"].reshape(-1, 2)[:, ::-1].ravel(), alone, atol=1e-5)


def test_only_the_published_zmu_networks_ignore_the_passage(model, outcome):
    _, found = outcome
    shift = abs(found["another passage"] - found["alone"]).max()
    assert (shift < 1e-5) == isinstance(model, Zmu2018)


def test_a_network_shows_each_epoch_and_ends_with_the_last(model, outcome):
    _, found = outcome
    if not isinstance(model, Network):
        pytest.skip("it is no network")
    first, *_, last = found["by epoch"]
    assert len(found["by epoch"]) == model.epochs
    np.testing.assert_allclose(
        softmax(last, outcome[0]["held out"].questions), found["held out"], atol=1e-2
    )
    assert abs(first - last).max() > 0.01


def test_odd_questions_get_probabilities(outcome):
    corpora, found = outcome
    np.testing.assert_allclose(np.bincount(corpora["odd"].questions, found["odd"]), [1, 1, 1, 1])


def test_loads_one_framework_at_most_and_reports_progress(outcome):
    _, found = outcome
    assert found["frameworks"] in [set(), {"torch"}, {"tensorflow"}]
    assert found["progress"] == pytest.approx(1)
