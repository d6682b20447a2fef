"""TriAN's networks, layers and optimiser."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from features.featurise import featurise
from models.contract import Training
from models.trian import Trian, Trian2018
from models.trian.layers import BiLSTM, Dropout
from models.trian.muon import Muon
from models.trian.published import PublishedNetwork
from models.trian.recurrence import recur
from models.trian.training import as_tensor


def split_directions(name):
    """Our name for a weight of PyTorch's two-way LSTM."""
    way = "backwards" if name.endswith("_reverse") else "forwards"
    return name.replace("lstm.", f"lstm.{way}.").removesuffix("_reverse")


def test_published_network_matches_the_authors(real_data):
    arrays = np.load(real_data.parent / "reference" / "trian-2018-forward.npz")
    given = {name.split("/")[1]: torch.tensor(value) for name, value in arrays.items()}
    batch = {**given, "passage": torch.arange(6), "question": torch.arange(6)}
    for text in "passage", "question", "answer":
        words = given[f"{text}_words"]
        batch[f"{text}_vectors"] = given["words.weight"][words]
        batch[f"{text}_mask"], batch[f"{text}_offsets"] = words > 0, 0 * words
    relations = [given[f"passage_{text}_relations"] for text in ("question", "answer")]
    batch["passage_relations"] = torch.stack(relations, 2)

    network = PublishedNetwork(Trian2018(hidden=8, conceptnet=True), batch).eval()
    theirs = {split_directions(name): value for name, value in given.items()}
    for name, weight in network.state_dict().items():
        if name != "offsets.weight":
            weight[: len(theirs[name])] = theirs[name]
    ours = network(batch)[0].sigmoid().detach()
    np.testing.assert_allclose(ours, given["probability"], atol=1e-5, rtol=0)


def test_bilstm_equals_the_packed_one():
    torch.manual_seed(0)
    lengths = [1, 90, 3, 2, 70, 5]
    tokens, packed, ours = (
        torch.randn(sum(lengths), 4),
        torch.nn.LSTM(4, 3, bidirectional=True),
        BiLSTM(4, 3),
    )
    ours.load_state_dict(
        {split_directions(f"lstm.{k}")[5:]: v for k, v in packed.state_dict().items()}
    )
    expected = torch.cat([packed(text)[0] for text in tokens.split(lengths)])
    torch.testing.assert_close(ours(tokens, torch.tensor(lengths)), expected)


def test_the_bare_recurrence_has_the_outputs_and_gradients_of_an_lstm():
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(4, 3, bias=False, batch_first=True)
    inputs, probe = torch.randn(5, 7, 4), torch.randn(5, 7, 3)
    theirs = lstm(inputs)[0]
    ours = recur((inputs @ lstm.weight_ih_l0.T)[None], lstm.weight_hh_l0[None])[0]
    torch.testing.assert_close(ours, theirs)
    gradients = (torch.autograd.grad(out, list(lstm.parameters()), probe) for out in (ours, theirs))
    torch.testing.assert_close(*gradients)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.4)(torch.ones(1001, 101))
    assert (dropped == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


def test_muon_moves_a_matrix_equally_in_all_directions():
    torch.manual_seed(0)
    weight = torch.zeros(30, 10)
    weight.grad = torch.randn(30, 10) * torch.logspace(-1, 0.5, 10)
    optimiser = Muon([weight], weight_decay=0)
    optimiser.param_groups[0]["lr"] = 1
    optimiser.step()
    sizes = torch.linalg.svdvals(weight) / (0.2 * 30**0.5)
    assert 0.6 < sizes.min() < sizes.max() < 1.3
    assert (weight * weight.grad).sum() < 0


def test_indices_reach_torch_as_int64_where_numpy_gives_int32():
    cpu = torch.device("cpu")
    assert as_tensor(np.arange(3, dtype=np.int32), cpu).dtype == torch.int64
    for dtype in np.float32, np.uint8, bool:
        assert as_tensor(np.ones(3, dtype), cpu).numpy().dtype == dtype


def test_padding_changes_nothing_even_if_the_network_dislikes_matches(sample):
    model = Trian(hidden=4, epochs=1, neighbours=0)
    passages = [replace(p, text=p.text + " It rained." * n) for n, p in enumerate(sample["dev"])]
    corpus = featurise(passages, model.layers)
    weights = model.fit(corpus, Training())
    weights["evidence.match.weight"] = -10 * abs(weights["evidence.match.weight"])
    alone = [model.probabilities(weights, corpus.subset([n])) for n in range(len(corpus.examples))]
    together = model.probabilities(weights, corpus)
    np.testing.assert_allclose(np.concatenate(alone), together, atol=1e-6)
