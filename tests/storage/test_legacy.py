"""Run folders as each format stores them."""

import json
import shutil

import numpy as np
import pytest
from conftest import INPUTS

from competition.data.splits import SAMPLE
from competition.storage import legacy
from competition.storage.loading import load_run
from competition.storage.manifest import FORMAT, StoredMember
from features.featurise import featurise
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Training
from models.kernel import Kernel
from models.lexical import Lexical
from models.trian import Trian

RUNS = INPUTS / "runs-format-1"
TEST = SAMPLE / "test-data.xml"

# The settings that every run of a format has. These lists never grow: a new format gets its own.
NETWORK = "vectors epochs pretrain_epochs batch_passages learning_rate dropout hidden"
TRIAN = f"{NETWORK} tuned_words fourlang conceptnet weight_decay"
ZMU = f"{NETWORK} framework drop frequent_words keep_answerable augment"
ALWAYS_STORED = {
    1: {
        "Trian": f"{TRIAN} passage_lstm overlap word_dropout",
        "Trian2018": TRIAN,
        "Zmu": f"{ZMU} answer_matrix",
        "Support": "measure",
        "Lexical": "fourlang neighbours trees leaves learning_rate word_penalty",
    }
}
ALWAYS_STORED[2] = ALWAYS_STORED[1] | {
    "Kernel": "evidence fourlang siblings penalty contests shards",
    "Zmu2018": f"{ZMU} tuned_words vector_length",
}
ALWAYS_STORED[3] = {
    "Trian": f"{ALWAYS_STORED[2]['Trian']} usual_epochs batch_questions optimiser fine_tuning "
    "evidence siblings standardise neighbours calibrate",
    "Trian2018": f"{TRIAN} usual_epochs batch_questions optimiser fine_tuning calibrate",
    "Zmu": f"{ALWAYS_STORED[2]['Zmu']} usual_epochs batch_questions calibrate",
    "Zmu2018": f"{ALWAYS_STORED[2]['Zmu2018']} usual_epochs batch_questions calibrate",
    "Support": "measure",
    "Lexical": f"{ALWAYS_STORED[2]['Lexical']} evidence siblings calibrate",
    "Kernel": f"{ALWAYS_STORED[2]['Kernel']} neighbours rank",
}


@pytest.mark.parametrize(
    ("name", "members", "arguments"),
    [
        ("every-model", 8, [TEST]),
        ("folds", 4, [TEST, "--blend", RUNS / "every-model" / "probabilities.csv"]),
        ("odd-questions", 5, [INPUTS / "odd-but-valid.xml"]),
        ("../runs-format-2/mix", 3, [TEST]),
        ("../runs-format-3/mix", 3, [TEST]),
    ],
)
def test_they_predict_the_same(mcscript, tmp_path, name, members, arguments):
    mcscript("predict", RUNS / name, *arguments, "--out", tmp_path)
    then, now = (load_run(f).predictions["test"].by_system for f in (RUNS / name, tmp_path))
    assert len(then) == members
    for label, probabilities in then.items():
        np.testing.assert_allclose(now[label], probabilities, rtol=0, atol=1e-4, err_msg=label)


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_every_setting_was_always_stored_or_has_a_history(format):
    """When you add a setting, record in `legacy.IMPLIED` what the runs stored so far imply."""
    for name, model in MODELS.items():
        if (always := ALWAYS_STORED[format].get(type(model).__name__)) is None:
            assert type(model).__name__ in ALWAYS_STORED[FORMAT], name  # it came later
        else:
            implied = legacy.implied_settings(format, model)
            assert set(type(model).model_fields) == {*always.split(), *implied}, name
            type(model)(**dict(model) | implied)  # the implied values are still valid


def test_a_lacking_setting_comes_from_the_history_and_never_from_the_default():
    members = json.loads((INPUTS / "runs-format-2" / "mix" / "run.json").read_text())["members"]
    stored = {m["description"]["name"]: m["description"]["settings"] for m in members}
    later = {
        "trian": {"calibrate": False},
        "lexical": {"calibrate": False},
        "kernel": {"rank": None},
    }
    for name in "trian", "kernel":
        assert "neighbours" not in stored[name]
        assert (
            legacy.settings(2, name, stored[name]) == stored[name] | {"neighbours": 0} | later[name]
        )
    assert legacy.settings(2, "lexical", stored["lexical"]) == stored["lexical"] | later["lexical"]
    del stored["lexical"]["trees"]
    with pytest.raises(UserError, match="lexical lacks the setting trees"):
        legacy.settings(2, "lexical", stored["lexical"])


def test_a_subclass_has_the_history_of_its_base():
    class Mine(Trian):
        strength: float = 1

    implied = legacy.implied_settings(2, Mine())
    assert implied == legacy.implied_settings(2, Trian)
    assert implied["neighbours"] == 0
    assert legacy.settings(2, "Mine", {"strength": 2}) == {"strength": 2}


@pytest.mark.parametrize(
    ("trained", "described"), [(Lexical(trees=5),) * 2, (Kernel(neighbours=0), Kernel())]
)
def test_the_loader_completes_the_neighbour_index(sample, tmp_path, trained, described):
    """The kernel is one that was trained without neighbours, then saved again with the default."""
    corpus = featurise(sample["dev"], trained.layers)
    weights = trained.fit(corpus, Training(0, trained.fit(corpus, Training())))
    stored = {name: array for name, array in weights.items() if not name.endswith("same_story")}
    entry = StoredMember(label="a/0", description={"settings": dict(described)}, fits=[])
    (completed,) = legacy.weights(2, tmp_path, entry, [stored])
    np.testing.assert_array_equal(
        described.probabilities(completed, corpus), trained.probabilities(weights, corpus)
    )


def test_they_open_whole(sample):
    run = load_run(RUNS / "folds")
    assert [split.passages for split in run.predictions.values()] == list(sample.values())
    assert run.predictions["oof"].folds[0] == 1
    assert run.weights == {"trian/0": 0.75, "lexical/0": 1.5, "trian/1": 0.75, "blend/0": 1}
    first, *_ = run.fitted.values()
    assert sum(fit.seconds for fit in first) == pytest.approx(2.503, abs=1e-3)


@pytest.mark.parametrize(
    ("source", "target"),
    [("lexical", "4lang"), ("trian", "trian-2018"), ("zmu-lstm", "zmu-lstm-attention")],
)
def test_another_members_weights_are_refused(tmp_path, source, target):
    stored = shutil.copytree(RUNS / "every-model", tmp_path / "run") / "stored"
    shutil.copy(stored / f"{source}-0-0.npz", stored / f"{target}-0-0.npz")
    with pytest.raises(UserError, match=f"{target}-0-0.npz does not hold"):
        load_run(stored.parent)


@pytest.mark.parametrize(
    "place",
    [
        ["sources"],
        ["splits", 0],
        ["members", 1],
        ["members", 0, "weights", 1],
        ["members", 0, "settings", "hidden"],
        ["settings", "blend"],
    ],
)
def test_an_incomplete_manifest_is_refused(tmp_path, place):
    record = holder = json.loads((RUNS / "folds" / "run.json").read_text())
    for key in place[:-1]:
        holder = holder[key]
    del holder[place[-1]]
    (tmp_path / "run.json").write_text(json.dumps(record))
    with pytest.raises(UserError, match=r"damaged \(run.json"):
        load_run(tmp_path)
