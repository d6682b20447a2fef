import numpy as np
import pytest

from features.featurise import featurise
from models.contract import Training
from models.kernel import Kernel


@pytest.fixture(scope="module")
def corpora(sample):
    return [featurise(sample[name], Kernel().layers) for name in ("train", "dev", "test")]


def test_projecting_on_all_principal_axes_changes_nothing(corpora):
    train, dev, _ = corpora
    whole, rotated = (
        m.probabilities(m.fit(train, Training()), dev) for m in (Kernel(), Kernel(rank=2048))
    )
    np.testing.assert_allclose(rotated, whole, atol=2e-3)


def test_a_low_rank_makes_the_support_narrow_and_survives_pretraining(corpora):
    train, dev, test = corpora
    model = Kernel(rank=32)
    pretrained = model.fit(test, Training())
    weights = model.fit(train, Training(start=pretrained))
    assert weights["features"].shape == (len(test.correct) + len(train.correct), 32)
    np.testing.assert_array_equal(weights["features_axes"], pretrained["features_axes"])
    assert model.probabilities(weights, dev)[dev.correct].mean() > 0.65
