"""Fitting and scoring either TriAN, on CUDA when present."""

import os
from collections.abc import Sequence

import numpy as np
import torch

from features.corpus import Corpus, Example, number_questions
from models.batching import run_epochs, score_all
from models.contract import Training, Weights
from models.trian import Trian, Trian2018, TrianFamily
from models.trian.layers import log_softmax_within
from models.trian.lexicon import Lexicon
from models.trian.published import PublishedNetwork
from models.trian.tuned import TunedNetwork

NETWORKS = {Trian: TunedNetwork, Trian2018: PublishedNetwork}


class Reader:
    """A network on its device, ready for the words of one corpus."""

    def __init__(self, model: TrianFamily, corpus: Corpus, weights: Weights | None) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if self.device.type == "cuda":  # so that a seed repeats there too
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        torch.set_flush_denormal(True)  # sharp softmaxes breed denormals, which crawl on a CPU
        if weights:
            self.tuned_words = weights["tuned_words"].tolist()
        else:
            forms = [word.text for word in corpus.vocabulary]
            self.tuned_words = corpus.commonest(model.tuned_words, forms)
        self.lexicon = Lexicon(model, corpus, self.tuned_words)
        self.network = NETWORKS[type(model)](model, self.lexicon.vectors.shape[1]).to(self.device)
        if weights:
            names = self.network.state_dict()
            self.network.load_state_dict({name: torch.tensor(weights[name]) for name in names})

    def inputs(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        batch = self.network.collate(examples, self.lexicon)
        return {name: torch.from_numpy(array).to(self.device) for name, array in batch.items()}

    def loss(self, examples: Sequence[Example]) -> torch.Tensor:
        questions = torch.from_numpy(number_questions(examples)).to(self.device)
        correct = torch.from_numpy(np.concatenate([example.correct for example in examples]))
        out = self.network(self.inputs(examples))
        if out.dim() == 2:
            return sum(w * -log_softmax_within(o, questions)[correct].sum() for w, o in zip([1,.5,.5,.5], out)) / (len(examples) * 6.6)
        return -log_softmax_within(out, questions)[correct].sum() / (len(examples) * 6.6)

    def weights(self) -> Weights:
        learned = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return {**learned, "tuned_words": np.array(self.tuned_words, str)}


def fit(model: TrianFamily, corpus: Corpus, training: Training) -> Weights:
    torch.manual_seed(training.seed)
    reader = Reader(model, corpus, training.start)
    parameters = list(reader.network.parameters())
    optimiser = torch.optim.AdamW(parameters, weight_decay=model.weight_decay, fused=True)

    def step(examples: list[Example], rate: float) -> float:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        loss = reader.loss(examples)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 2.0, foreach=True)
        optimiser.step()
        return loss.item()

    losses = run_epochs(model, corpus.examples, training, step)
    return {**reader.weights(), "losses": losses}


@torch.no_grad()
def scores(model: TrianFamily, weights: Weights, corpus: Corpus) -> np.ndarray:
    reader = Reader(model, corpus, weights)
    network = reader.network.eval()
    return score_all(corpus.examples, 8, lambda batch: network(reader.inputs(batch)).cpu().numpy())
