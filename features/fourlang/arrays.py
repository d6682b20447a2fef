"""4lang support as arrays: word against word, and each answer against passage and sentences."""

import functools
from collections.abc import Mapping

import numpy as np

from features.annotation import Text, annotate
from features.columns import in_group, pack
from features.corpus import Corpus, Example, Layer
from features.fourlang.definitions import Definitions, define, expand
from features.fourlang.graphs import Graph, support
from features.fourlang.merging import merge
from features.fourlang.rules import build, sentence_graphs
from features.indexing import incidence
from features.matching import FULL, best_match

MEASURES = ("support", "unexpanded", "overlap", "sentence", "sentence_unexpanded", "answer_alone")


def supports(corpus: Corpus) -> Layer:
    parsed = annotate(text for example in corpus.examples for text in example.texts)
    graphs = {text: sentence_graphs(tokens) for text, tokens in parsed.items()}
    entries = [(word.lemma, word.tag[:1]) for word in corpus.vocabulary]
    in_graphs = (entry for parts in graphs.values() for part in parts for entry in part.words)
    definitions = define([*entries, *in_graphs])

    edges = incidence([definitions.get(entry, ()) for entry in entries])  # [vocabulary, edges]
    arrays = []
    for example in corpus.examples:
        words, local = np.unique(example.words, return_inverse=True)
        word_edges = edges[words]
        shared = (word_edges @ word_edges.T).toarray()
        pairs = FULL * shared // np.maximum(1, shared.diagonal())[:, None]  # row j: S(·, j)
        arrays.append(
            {
                "support": best_match(example.starts, local, pairs),
                "4lang": _answer_support(example, graphs, parsed, definitions),
            }
        )
    return Layer(arrays)


def _answer_support(
    example: Example,
    graphs: Mapping[str, list[Graph]],
    parsed: Mapping[str, Text],
    definitions: Definitions,
) -> np.ndarray:
    parts = graphs[example.texts[0]]
    whole = functools.reduce(Graph.__or__, parts)
    expanded_parts = [expand(part, definitions) for part in parts]
    expanded_whole = expand(whole, definitions)
    lemmas = {lemma for lemma, _ in whole.words}
    rows = []
    for pair in zip(example.question_rows, example.answer_rows):
        question, answer = (example.texts[row] for row in pair)
        claim = merge(parsed[question], parsed[answer])
        expanded = expand(claim, definitions)
        claimed = {lemma for lemma, _ in claim.words}
        rows.append(
            [
                support(expanded_whole, expanded),
                support(whole, claim),
                len(claimed & lemmas) / max(1, len(claimed)),
                max(support(part, expanded) for part in expanded_parts),
                max(support(part, claim) for part in parts),
                support(expanded_whole, expand(build(parsed[answer]), definitions)),
            ]
        )
    return pack(in_group("4lang", dict(zip(MEASURES, np.transpose(rows)))))
