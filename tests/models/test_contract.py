"""One contract for every model. Each runs in a worker process, as it does for users."""

import contextlib
import functools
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
from models.contract import Network, Training, loaded
from models.lexical import Lexical
from models.support import Support
from models.trian import Trian
from models.zmu import Zmu2018, ZmuFamily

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


@contextlib.contextmanager
def without_tracing(model):
    """For a step or two, running TensorFlow eagerly is much quicker than tracing its graph."""
    if not isinstance(model, ZmuFamily):
        yield
        return
    import tensorflow as tf

    tf.config.run_functions_eagerly(True)
    try:
        yield
    finally:
        tf.config.run_functions_eagerly(False)


def exercise(model, corpora, path):
    train, held_out = corpora["train"], corpora["held out"]
    shares, epochs = [], []
    watched = Training(1, None, shares.append, lambda scores: epochs.append(scores(held_out)))
    weights = model.fit(train, watched)
    model.save(weights, path)
    answer = loaded(model, weights)
    results = {name: answer.probabilities(corpus) for name, corpus in corpora.items()} | {
        "weights": weights,
        "reloaded": model.probabilities(model.load(path), held_out),
        "ablations": answer.ablations(held_out),
        "progress": sum(shares),
        "by epoch": epochs,
    }
    results["same seed"] = model.fit(train, Training(1))
    if isinstance(model, Network):
        still = model.model_copy(update={"epochs": 1, "learning_rate": 1e-12})
        with without_tracing(model):
            results["fine-tuned"] = still.fit(held_out, Training(2, weights))
            results["untrained"] = still.fit(held_out, Training(1))
            results["two seeds"] = results["untrained"], still.fit(held_out, Training(2))
    else:
        results["two seeds"] = weights, model.fit(train, Training(2))
    return results | {"frameworks": {"torch", "tensorflow", "spacy"} & sys.modules.keys()}


@pytest.fixture(scope="module")
def process_for():
    """One process for each framework, and one for the models that need none."""
    processes = defaultdict(lambda: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        yield lambda model: processes[isinstance(model, Network) and type(model).__module__]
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
    if name == "lexical":
        settings |= {"trees": 120, "learning_rate": 0.2}
    return MODELS[name].model_copy(update=settings)


@pytest.fixture(scope="module")
def corpora_for(tmp_path_factory, sample):
    """The corpora with a set of layers, which several models share."""
    folder = tmp_path_factory.mktemp("conceptnet")
    (folder / "c.tsv").write_text("usedfor\tsoup\teat\natlocation\thammer\thome\n")
    unseen, story = stories(FOODS[7:], TOOLS[6:]), sample["dev"][0]
    # "done", "n't" and "cans" are content words whose lemmas are the stop words of this question.
    answers = Answer("0", "yes, they can do it", True), Answer("1", "no, they will not", False)
    story = replace(
        story, questions=(*story.questions, Question("x", "Can they not do it?", answers))
    )
    answers = Answer("0", "the cans", True), Answer("1", "it wasn't done", False)
    spellings = Passage(
        "y", "I'm done. We didn't mind the ups.", (Question("0", "What's done?", answers),)
    )
    parts = {
        "train": stories(FOODS[:7], TOOLS[:6]),
        "held out": unseen,
        "alone": [story],
        "among others": [story, *sample["dev"][1:], spellings, *unseen],
        "one by one": [replace(story, questions=(question,)) for question in story.questions],
        "relabelled": [relabelled(story)],
        "backwards": [backwards(story)],
        "another passage": [replace(story, text=sample["dev"][1].text)],
        "odd": [*read(INPUTS / "odd-but-valid.xml"), replace(unseen[0], text="")],
    }
    sources = {"conceptnet": folder / "c.tsv"}

    @functools.cache
    def corpora(layers):
        return {key: featurise(passages, layers, sources) for key, passages in parts.items()}

    return corpora


@pytest.fixture(scope="module")
def outcome(model, corpora_for, process_for, tmp_path_factory):
    corpora, path = (
        corpora_for(frozenset(model.layers)),
        tmp_path_factory.mktemp("model") / "weights",
    )
    return corpora, process_for(model).submit(exercise, model, corpora, path).result()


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
    corpora, results = outcome
    corpus, probabilities = corpora["held out"], results["held out"]
    best = [probabilities[corpus.questions == q].max() for q in np.unique(corpus.questions)]
    assert np.mean(probabilities[corpus.correct] == best) > 0.9
    assert probabilities[corpus.correct].mean() > 0.6


def test_reloads_exactly(outcome):
    _, results = outcome
    np.testing.assert_array_equal(results["reloaded"], results["held out"])


def test_a_seed_repeats_and_another_differs(model, outcome):
    _, results = outcome
    assert not differing(results["weights"], results["same seed"])
    assert bool(differing(*results["two seeds"])) != isinstance(
        model, Support
    )  # which draws nothing


def test_every_weight_of_a_network_learns_and_reaches_fine_tuning(model, outcome):
    _, results = outcome
    if not isinstance(model, Network):
        pytest.skip("it is no network")
    weights, untrained = results["weights"], results["untrained"]
    refitted = {"losses", "bag_values", "column_means", "same_story", "column_scales", "scale"}
    idle = {"question_pool.bias", "answer_pool.bias"}  # published, though a softmax ignores them
    learned = {name for name, array in weights.items() if array.dtype.kind == "f"} - refitted
    assert learned - idle <= differing(weights, untrained, 1e-6)
    assert not learned & differing(weights, results["fine-tuned"], 1e-6)


def test_other_questions_and_held_out_labels_change_nothing(outcome):
    _, results = outcome
    np.testing.assert_allclose(results["one by one"], results["alone"], atol=1e-5)
    np.testing.assert_array_equal(results["relabelled"], results["alone"])


def test_ablations_are_probabilities_and_some_matter(model, outcome):
    corpora, results = outcome
    assert bool(results["ablations"]) == isinstance(model, Lexical | Trian)
    for probabilities in results["ablations"].values():
        np.testing.assert_allclose(np.bincount(corpora["held out"].questions, probabilities), 1)
    shifts = [
        abs(np.log(ablated / results["held out"])).max()
        for ablated in results["ablations"].values()
    ]
    if isinstance(model, Lexical | Trian):
        assert min(shifts) < 1e-3 < max(shifts)  # these stories have no yes/no questions


def test_other_rows_and_answer_order_change_nothing(outcome):
    _, results = outcome
    alone = results["alone"]
    np.testing.assert_allclose(results["among others"][: len(alone)], alone, atol=1e-5)
    np.testing.assert_allclose(
        results["backwards"].reshape(-1, 2)[:, ::-1].ravel(), alone, atol=1e-5
    )


def test_only_the_published_zmu_networks_ignore_the_passage(model, outcome):
    _, results = outcome
    shift = abs(results["another passage"] - results["alone"]).max()
    assert (shift < 1e-5) == isinstance(model, Zmu2018)


def test_a_network_shows_each_epoch_and_ends_with_the_last(model, outcome):
    _, results = outcome
    if not isinstance(model, Network):
        pytest.skip("it is no network")
    first, *_, last = results["by epoch"]
    assert len(results["by epoch"]) == model.epochs
    np.testing.assert_allclose(
        softmax(last, outcome[0]["held out"].questions), results["held out"], atol=1e-2
    )
    assert abs(first - last).max() > 0.01


def test_odd_questions_get_probabilities(outcome):
    corpora, results = outcome
    np.testing.assert_allclose(np.bincount(corpora["odd"].questions, results["odd"]), [1, 1, 1, 1])


def test_loads_one_framework_at_most_and_reports_progress(outcome):
    _, results = outcome
    assert results["frameworks"] in [set(), {"torch"}, {"tensorflow"}]
    assert results["progress"] == pytest.approx(1)
