"""Fitting and scoring either TriAN, on CUDA when present."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from features.corpus import Corpus, Example, number_questions
from models.batching import LazyScorer, run_epochs, score_all
from models.contract import Training, Weights, as_probabilities
from models.trian import Trian, Trian2018, TrianFamily
from models.trian.inputs import Batch, Inputs, TunedInputs, inputs_maker, training_inputs
from models.trian.layers import log_softmax_within
from models.trian.muon import Muon
from models.trian.published import PublishedNetwork
from models.trian.tuned import TunedNetwork

# A loss on the reading score stops the network from relying on the named features alone.
AUXILIARY_LOSS = 0.5
MAX_GRADIENT = 2.0
SCORED_AT_ONCE = 16  # passages


def as_tensor(array: np.ndarray, device: torch.device) -> Tensor:
    """Signed integers become int64, which indices must be. On Windows, numpy 1 gives int32."""
    dtype = torch.int64 if array.dtype.kind == "i" else None
    return torch.from_numpy(array).to(device, dtype)


class Runner:
    """A network on its device, sized for the inputs. If `trained`, it loads the `weights`."""

    def __init__(self, model: TrianFamily, inputs: Inputs, weights: Weights, trained: bool) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        if self.device.type == "cuda":  # so that a seed repeats there too
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        build: Any = TunedNetwork if isinstance(model, Trian) else PublishedNetwork
        self.network = build(model, self.tensors(inputs.batch(inputs.examples[:1]))).to(self.device)
        if trained:
            names = self.network.state_dict()
            self.network.load_state_dict({name: torch.tensor(weights[name]) for name in names})

    def tensors(self, batch: Batch) -> Mapping[str, Tensor]:
        return {name: as_tensor(array, self.device) for name, array in batch.items()}

    def loss(self, batch: Batch, examples: Sequence[Example]) -> Tensor:
        """Cross-entropy under a softmax over each question's answers, summed over questions."""
        questions = as_tensor(number_questions(examples), self.device)
        correct = torch.tensor(np.concatenate([e.correct for e in examples]), device=self.device)
        outputs = self.network.train()(self.tensors(batch))
        main, *others = (
            -log_softmax_within(logits, questions)[correct].sum() for logits in outputs
        )
        return main + AUXILIARY_LOSS * sum(others)

    @torch.inference_mode()
    def logits(self, batch: Batch) -> np.ndarray:
        if self.network.training:  # switching visits every layer, which takes time
            self.network.eval()
        return self.network(self.tensors(batch))[0].cpu().numpy()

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
    weights, inputs = training_inputs(model, corpus, training)
    runner = Runner(model, inputs, weights, trained=bool(training.start))
    network = runner.network
    parameters, all_optimisers = list(network.parameters()), optimisers(model, network)
    # Not each batch's own count, so that every question weighs the same.
    questions_per_passage = np.mean([example.question_count for example in corpus.examples])

    def step(examples: list[Example], rate: float) -> float:
        network.zero_grad()
        loss = runner.loss(inputs.batch(examples), examples)
        loss = loss / (len(examples) * questions_per_passage)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT, foreach=True)
        for optimiser in all_optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate * (model.fine_tuning if training.start else 1)
            optimiser.step()
        return loss.item()

    def scores(other: Corpus) -> np.ndarray:
        return runner.scores(inputs_maker(model, weights)(other))

    with fast_matmul(large_products=isinstance(model, Trian2018) and runner.device.type == "cpu"):
        history = run_epochs(model, corpus, training, step, scores)
    learned = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    return {**weights, **learned, **history}


@contextmanager
def fast_matmul(large_products: bool) -> Iterator[None]:
    """Lower the CPU's floating-point precision while training, for speed."""
    if large_products:  # oneDNN then multiplies: up to twice as fast, at a cost for each new shape
        torch.set_float32_matmul_precision("medium")
    torch.set_flush_denormal(True)  # sharp softmaxes produce denormals, which are slow
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_float32_matmul_precision("highest")


class TrianScorer(LazyScorer[Inputs]):
    """A fitted TriAN, ready to score."""

    def __init__(self, model: TrianFamily, weights: Weights) -> None:
        super().__init__(
            inputs_maker(model, weights),
            lambda inputs: Runner(model, inputs, weights, True),
            model.scale(weights),
        )
        self.uses_named_features = isinstance(model, Trian) and model.overlap

    def ablations(self, corpus: Corpus) -> dict[str, np.ndarray]:
        """Run the encoder once, and the output layer once for each ablated group."""
        if not self.uses_named_features:
            return {}
        inputs = cast(TunedInputs, self.prepare(corpus))
        runner, features = self.runner(inputs), inputs.features

        def scores(examples: list[Example]) -> np.ndarray:
            ablated = features.ablated_inputs(inputs.rows(examples), number_questions(examples))
            return runner.logits({**inputs.batch(examples), "overlap": np.array(list(ablated))}).T

        by_group = score_all(corpus.examples, SCORED_AT_ONCE, scores).T  # [groups, answers]
        return {
            group: as_probabilities(self.scale * logits, corpus)
            for group, logits in zip(features.groups, by_group)
        }
