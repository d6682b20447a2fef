"""Fitting and scoring either TriAN, on CUDA when present."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from features.corpus import Corpus, Example, number_questions
from models.batching import run_epochs, score_all
from models.contract import Training, Weights
from models.trian import Trian, Trian2018, TrianFamily
from models.trian.inputs import Inputs
from models.trian.layers import log_softmax_within
from models.trian.published import PublishedNetwork
from models.trian.tuned import TunedNetwork

NETWORKS: dict[type, Any] = {
    Trian: (TunedNetwork, Inputs.tuned),
    Trian2018: (PublishedNetwork, Inputs.published),
}
SIDE_LOSS = 0.5  # on further outputs: it keeps a network reading when features would do
MAX_GRADIENT = 2.0


class Reader:
    """A network on its device, ready for the words of one corpus."""

    def __init__(self, model: TrianFamily, corpus: Corpus, weights: Weights | None) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if self.device.type == "cuda":  # so that a seed repeats there too
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        if weights:
            self.tuned_words = weights["tuned_words"].tolist()
        else:
            forms = [word.text for word in corpus.vocabulary]
            self.tuned_words = corpus.commonest(model.tuned_words, forms)
        self.inputs = Inputs(model, corpus, self.tuned_words)
        build, self.collate = NETWORKS[type(model)]
        self.network = build(model, self.batch(corpus.examples[:1])).to(self.device)
        if weights:
            names = self.network.state_dict()
            self.network.load_state_dict({name: torch.tensor(weights[name]) for name in names})

    def batch(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        arrays = self.collate(self.inputs, examples)
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """Cross-entropy under a softmax over each question's answers, summed over questions."""
        questions = torch.tensor(number_questions(examples), device=self.device)
        correct = torch.tensor(np.concatenate([e.correct for e in examples]), device=self.device)
        outputs = self.network(self.batch(examples))
        main, *others = (
            -log_softmax_within(logits, questions)[correct].sum() for logits in outputs
        )
        return main + SIDE_LOSS * sum(others)

    @torch.no_grad()
    def scores(self, examples: Sequence[Example]) -> np.ndarray:
        return self.network.eval()(self.batch(examples))[0].cpu().numpy()

    def weights(self) -> Weights:
        learned = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return {**learned, "tuned_words": np.array(self.tuned_words, str)}


def fit(model: TrianFamily, corpus: Corpus, training: Training) -> Weights:
    torch.manual_seed(training.seed)
    reader = Reader(model, corpus, training.start)
    parameters = list(reader.network.parameters())
    optimiser = torch.optim.AdamW(parameters, weight_decay=model.weight_decay, fused=True)
    # Not each batch's own count, so that every question weighs the same.
    questions_per_passage = np.mean([example.question_count for example in corpus.examples])

    def step(examples: list[Example], rate: float) -> float:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        loss = reader.loss(examples) / (len(examples) * questions_per_passage)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT, foreach=True)
        optimiser.step()
        return loss.item()

    torch.set_flush_denormal(True)  # sharp softmaxes breed denormals, which crawl on a CPU
    losses = run_epochs(model, corpus.examples, training, step)
    torch.set_flush_denormal(False)
    return {**reader.weights(), "losses": losses}


def scores(model: TrianFamily, weights: Weights, corpus: Corpus) -> np.ndarray:
    return score_all(corpus.examples, 8, Reader(model, corpus, weights).scores)


def attention(model: TrianFamily, weights: Weights, corpus: Corpus) -> np.ndarray:
    reader, seen = Reader(model, corpus, weights), []
    reader.network.focus.register_forward_hook(lambda _, __, output: seen.append(output))
    reader.scores(corpus.examples[:1])
    return seen[0].flatten(1).cpu().numpy()
