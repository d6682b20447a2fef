"""Fitting and scoring either TriAN, on CUDA when present."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from features.columns import groups
from features.corpus import Corpus, Example, muted, number_questions
from models.batching import run_epochs, score_all
from models.contract import Scorer, Training, Weights, as_probabilities
from models.neighbours.memory import Neighbours, tamed
from models.trian import Trian, Trian2018, TrianFamily
from models.trian.inputs import Batch, Inputs, TunedInputs, inputs_maker, training_inputs
from models.trian.layers import log_softmax_within
from models.trian.muon import Muon
from models.trian.published import PublishedNetwork
from models.trian.tuned import TunedNetwork

SIDE_LOSS = 0.5  # on further outputs: it keeps a network reading when features would do
MAX_GRADIENT = 2.0
SCORED_AT_ONCE = 16  # passages


class Reader:
    """A network on its device, built to fit the inputs. `known` has its weights, if `trained`."""

    def __init__(self, model: TrianFamily, inputs: Inputs, known: Weights, trained: bool) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if self.device.type == "cuda":  # so that a seed repeats there too
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        build: Any = TunedNetwork if isinstance(model, Trian) else PublishedNetwork
        self.network = build(model, self.tensors(inputs.batch(inputs.examples[:1]))).to(self.device)
        if trained:
            names = self.network.state_dict()
            self.network.load_state_dict({name: torch.tensor(known[name]) for name in names})

    def tensors(self, batch: Batch) -> Mapping[str, Tensor]:
        return {name: torch.from_numpy(array).to(self.device) for name, array in batch.items()}

    def loss(self, batch: Batch, examples: Sequence[Example]) -> Tensor:
        """Cross-entropy under a softmax over each question's answers, summed over questions."""
        questions = torch.tensor(number_questions(examples), device=self.device)
        correct = torch.tensor(np.concatenate([e.correct for e in examples]), device=self.device)
        outputs = self.network.train()(self.tensors(batch))
        main, *others = (
            -log_softmax_within(logits, questions)[correct].sum() for logits in outputs
        )
        return main + SIDE_LOSS * sum(others)

    @torch.inference_mode()
    def logits(self, batch: Batch) -> np.ndarray:
        return self.network.eval()(self.tensors(batch))[0].cpu().numpy()

    def scores(self, inputs: Inputs) -> np.ndarray:
        def score(examples: list[Example]) -> np.ndarray:
            return np.concatenate([self.logits(piece) for piece in inputs.in_pieces(examples)])

        return score_all(inputs.examples, SCORED_AT_ONCE, score)


def optimisers(model: TrianFamily, network: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon takes the layers' matrices, if it is chosen, and AdamW all the rest."""
    gates: list[Tensor] = []
    matrices: list[Tensor] = []
    rest: list[Tensor] = []
    for layer in network.modules():
        for weight in layer.parameters(recurse=False):
            is_matrix = weight.dim() == 2 and min(weight.shape) > 1
            if model.optimiser == "adamw" or not is_matrix or isinstance(layer, nn.Embedding):
                rest.append(weight)
            else:
                (gates if isinstance(layer, nn.LSTM) else matrices).append(weight)
    adamw = torch.optim.AdamW(rest, weight_decay=model.weight_decay, fused=True)
    if model.optimiser == "adamw":
        return [adamw]
    return [adamw, Muon(matrices, model.weight_decay), Muon(gates, model.weight_decay, blocks=4)]


def fit(model: TrianFamily, corpus: Corpus, training: Training) -> Weights:
    torch.manual_seed(training.seed)
    known, inputs = training_inputs(model, corpus, training)
    reader = Reader(model, inputs, known, trained=bool(training.start))
    network = reader.network
    parameters, steppers = list(network.parameters()), optimisers(model, network)
    # Not each batch's own count, so that every question weighs the same.
    questions_per_passage = np.mean([example.question_count for example in corpus.examples])

    def step(examples: list[Example], rate: float) -> float:
        network.zero_grad()
        loss = reader.loss(inputs.batch(examples), examples)
        loss = loss / (len(examples) * questions_per_passage)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT, foreach=True)
        for optimiser in steppers:
            for group in optimiser.param_groups:
                group["lr"] = rate * (model.fine_tuning if training.start else 1)
            optimiser.step()
        return loss.item()

    def scores(other: Corpus) -> np.ndarray:
        return reader.scores(inputs_maker(model, known)(other))

    with _hurried(large_products=isinstance(model, Trian2018) and reader.device.type == "cpu"):
        losses = run_epochs(model, corpus.examples, training, step, scores)
    learned = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    return {**known, **learned, "losses": losses}


@contextmanager
def _hurried(large_products: bool) -> Iterator[None]:
    """Let the CPU trade digits that training can spare for speed."""
    if large_products:  # oneDNN then multiplies: up to twice as fast, at a cost for each new shape
        torch.set_float32_matmul_precision("medium")
    torch.set_flush_denormal(True)  # sharp softmaxes breed denormals, which crawl
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_float32_matmul_precision("highest")


def scorer(model: TrianFamily, weights: Weights) -> Scorer:
    """The network is built at the first call, as its sizes come from the inputs."""
    inputs_for, reader = inputs_maker(model, weights), None

    def scores(corpus: Corpus) -> np.ndarray:
        nonlocal reader
        inputs = inputs_for(corpus)
        reader = reader or Reader(model, inputs, weights, trained=True)
        return reader.scores(inputs)

    return scores


def ablations(model: Trian, weights: Weights, corpus: Corpus) -> dict[str, np.ndarray]:
    """The network reads once; only its judge hears the features again for each group."""
    columns = model.features(corpus) | tamed(Neighbours(model, weights).consult(corpus))
    inputs = TunedInputs(model, corpus, weights, columns)
    owned, reader = groups(weights["columns"].tolist()), Reader(model, inputs, weights, True)

    def scores(examples: list[Example]) -> np.ndarray:
        rows, questions = inputs.rows(examples), number_questions(examples)
        versions = [
            inputs.overlap(muted(rows, own, questions), questions) for own in owned.values()
        ]
        return reader.logits({**inputs.batch(examples), "overlap": np.array(versions)}).T

    found = score_all(corpus.examples, SCORED_AT_ONCE, scores)  # [answers, groups]
    return {group: as_probabilities(own, corpus) for group, own in zip(owned, found.T)}
