"""4lang support as arrays: word against word, and each answer against passage and sentences."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from features.annotation import Text
from features.corpus import Corpus
from features.fourlang.definitions import Definitions, define, expand
from features.fourlang.graphs import Graph, support
from features.fourlang.merging import merge
from features.fourlang.rules import build, sentence_graphs
from features.indexing import incidence
from features.matching import FULL, best_match
from features.records import Passage

# The columns of an example's "graph_support", [answers, measures].
MEASURES = ("support", "unexpanded", "overlap", "sentence", "sentence_unexpanded", "answer_alone")


def support_arrays(
    passages: Sequence[Passage], parsed: Mapping[str, Text], corpus: Corpus, jobs: int
) -> list[dict[str, np.ndarray]]:
    graphs = {text: sentence_graphs(tokens) for text, tokens in parsed.items()}
    entries = [(word.lemma, word.tag[:1]) for word in corpus.vocabulary]
    in_graphs = (entry for parts in graphs.values() for part in parts for entry in part.words)
    definitions = define([*entries, *in_graphs], jobs)

    edges = incidence([definitions.get(entry, ()) for entry in entries])  # [vocabulary, edges]
    arrays = []
    for passage, example in zip(passages, corpus.examples):
        words, local = np.unique(example.words, return_inverse=True)
        own = edges[words]
        shared = (own @ own.T).toarray()
        pairs = FULL * shared // np.maximum(1, shared.diagonal())[:, None]  # row j: S(·, j)
        arrays.append(
            {
                "support": best_match(example, local, pairs),
                "graph_support": _answer_support(passage, graphs, parsed, definitions),
            }
        )
    return arrays


def _answer_support(
    passage: Passage,
    graphs: Mapping[str, list[Graph]],
    parsed: Mapping[str, Text],
    definitions: Definitions,
) -> np.ndarray:
    parts = graphs[passage.text]
    whole = functools.reduce(Graph.__or__, parts)
    expanded_parts = [expand(part, definitions) for part in parts]
    expanded_whole = expand(whole, definitions)
    lemmas = {lemma for lemma, _ in whole.words}
    rows = []
    for question in passage.questions:
        for answer in question.answers:
            claim = merge(parsed[question.text], parsed[answer.text])
            expanded = expand(claim, definitions)
            claimed = {lemma for lemma, _ in claim.words}
            rows.append(
                [
                    support(expanded_whole, expanded),
                    support(whole, claim),
                    len(claimed & lemmas) / max(1, len(claimed)),
                    max(support(part, expanded) for part in expanded_parts),
                    max(support(part, claim) for part in parts),
                    support(expanded_whole, expand(build(parsed[answer.text]), definitions)),
                ]
            )
    return np.array(rows, np.float32)
