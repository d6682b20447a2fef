"""Tags, dependencies and lemmas from spaCy's pipeline, without its repeated work.

The results are those of `nlp.pipe`. Two steps depend only on a token and not on its text, so they
are computed once for each distinct token: the input embedding, and the rules that give the lemma.
"""

import functools
import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from features import resources

MAX_CACHED = 50_000  # entries in each of the two caches; a full one is emptied
LONG_TEXT = 32  # tokens from which a text is encoded faster alone than in a batch
LAYER_NORM_EPSILON = 1e-8  # thinc's
DIGITS = dict(zip("0123456789", "zero one two three four five six seven eight nine".split()))
NUMBERS = DIGITS | {"10": "ten", "12": "twelve", "15": "fifteen", "20": "twenty", "30": "thirty"}
# Nearly all of the attribute ruler's patterns match one token. The others match two, of which the
# first is one of these words (as in "gon na") or has this dependency (as in "there is").
PAIR_OPENERS = ("ai", "gon", "got", "let", "c'm", "y", "y'")
PAIR_OPENING_DEPENDENCY = "expl"

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Spelling = tuple[int, int, int]  # spaCy's ids of a token's text and norm; whether a space follows
Tagged = tuple[int, int, int]  # spaCy's ids of a token's text, tag and dependency
Labels = tuple[str, str, str, str]  # the first four fields of a `Token`


class Token(NamedTuple):
    word: str
    lemma: str  # lower case
    tag: str  # Penn Treebank
    dependency: str
    head: int  # position in the text; a sentence's root is its own head
    sentence: int


def parse(texts: Sequence[str]) -> list[list[Token]]:
    """The tokens of each text. No text may be empty. None affects the parse of another."""
    nlp = resources.pipeline()
    documents = [nlp.make_doc(text) for text in texts]
    spellings = [
        list(map(tuple, d.to_array(["ORTH", "NORM", "SPACY"]).tolist())) for d in documents
    ]
    embeddings = _embeddings.look_up(chain.from_iterable(spellings))
    embedded = [np.array([embeddings[spelling] for spelling in text]) for text in spellings]
    for document, encoded in zip(documents, _encode(embedded)):
        document.tensor = encoded  # where the tagger and the parser read it
    for name in "tagger", "parser":
        component = nlp.get_pipe(name)
        component.set_annotations(documents, component.predict(documents))

    groups = [_rule_groups(document) for document in documents]
    labels = _labels.look_up(chain.from_iterable(groups))
    return [
        _tokens(document, chain.from_iterable(labels[group] for group in text))
        for document, text in zip(documents, groups)
    ]


def _tokens(document: Any, labels: Iterable[Labels]) -> list[Token]:
    head_offsets, sentence_starts = document.to_array(["HEAD", "SENT_START"]).astype(np.int64).T
    heads = np.arange(len(document)) + head_offsets
    sentences = [0, *np.cumsum(sentence_starts[1:] == 1).tolist()]
    return [
        Token(*token_labels, head, sentence)
        for token_labels, head, sentence in zip(labels, heads.tolist(), sentences)
    ]


class _BatchCache(Generic[Key, Value]):
    """Memoises a function that computes the values of many keys in one call."""

    def __init__(self, compute: Callable[[list[Key]], Iterable[Value]]) -> None:
        self._compute = compute
        self._values: dict[Key, Value] = {}

    def look_up(self, keys: Iterable[Key]) -> dict[Key, Value]:
        """A dictionary that has at least these keys."""
        if len(self._values) > MAX_CACHED:
            self._values = {}  # a new one, since another thread may be reading the old
        values = self._values
        if missing := [key for key in dict.fromkeys(keys) if key not in values]:
            values.update(zip(missing, self._compute(missing), strict=True))
        return values


def _embed(spellings: list[Spelling]) -> np.ndarray:
    """[spellings, width], from spaCy's hashed embeddings and static vectors."""
    from spacy.tokens import Doc

    nlp = resources.pipeline()
    words = [nlp.vocab.strings[text] for text, _, _ in spellings]
    document = Doc(nlp.vocab, words, [bool(space) for _, _, space in spellings])
    for token, (_, norm, _) in zip(document, spellings):
        token.norm_ = nlp.vocab.strings[norm]
    return nlp.get_pipe("tok2vec").model.get_ref("embed").predict([document])[0]


class _EncoderLayer(NamedTuple):
    weights: np.ndarray  # [pieces × width, 3 × width]
    bias: np.ndarray  # [pieces × width]
    gain: np.ndarray  # [width], of the layer norm
    shift: np.ndarray


@functools.cache
def _encoder_layers() -> list[_EncoderLayer]:
    encoder = resources.pipeline().get_pipe("tok2vec").model.get_ref("encode")
    nodes = list(encoder.walk(order="dfs_pre"))
    maxouts = [node for node in nodes if node.name == "maxout"]
    norms = [node for node in nodes if node.name == "layernorm"]
    # thinc keeps [width, pieces, ...]. With the pieces first, their maximum is over whole rows.
    return [
        _EncoderLayer(
            np.concatenate(maxout.get_param("W").swapaxes(0, 1)),
            maxout.get_param("b").T.ravel(),
            norm.get_param("G"),
            norm.get_param("b"),
        )
        for maxout, norm in zip(maxouts, norms, strict=True)
    ]


def _encode(texts: list[np.ndarray]) -> list[np.ndarray]:
    """spaCy's MaxoutWindowEncoder, for inference only. Each text is [tokens, width].

    numpy's matrix product is about three times as fast as thinc's (BLIS), but the last digits of a
    row depend on the other rows, which could flip a close decision. So a long text is encoded
    alone with numpy's, and the short ones together with thinc's, whose rows are independent.
    """
    ops = resources.pipeline().get_pipe("tok2vec").model.ops
    short = [text for text in texts if len(text) < LONG_TEXT]
    encoded_short = iter(
        _convolve(short, functools.partial(ops.gemm, trans2=True)) if short else []
    )
    return [
        next(encoded_short) if len(text) < LONG_TEXT else _convolve([text], np.inner)[0]
        for text in texts
    ]


def _convolve(
    texts: list[np.ndarray], project: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> list[np.ndarray]:
    """x += layer_norm(maxout(window(x))) for each layer. `project(x, w)` is `x @ w.T`."""
    layers, width = _encoder_layers(), texts[0].shape[1]
    # Each layer sees one token further, so this many rows of padding keep the texts apart.
    padding = np.zeros((len(layers), width), np.float32)
    states = np.concatenate([padding, *chain.from_iterable((text, padding) for text in texts)])
    inner = states[1:-1]  # the outermost rows are only read
    for layer in layers:
        windows = np.concatenate([states[:-2], inner, states[2:]], axis=1)
        pieces = project(windows, layer.weights)
        pieces += layer.bias
        hidden = functools.reduce(np.maximum, np.hsplit(pieces, pieces.shape[1] // width))
        hidden -= hidden.mean(axis=1, keepdims=True)
        variance = np.square(hidden).mean(axis=1, keepdims=True)
        hidden *= (variance + LAYER_NORM_EPSILON) ** -0.5
        hidden *= layer.gain
        hidden += layer.shift
        inner += hidden
    ends = np.cumsum([len(padding) + len(text) for text in texts])
    return [states[end - len(text) : end] for text, end in zip(texts, ends)]


def _rule_groups(document: Any) -> list[tuple[Tagged, ...]]:
    """The tokens in groups that no rule reaches across. Most groups are a single token."""
    strings = document.vocab.strings
    openers, opening_dependency = _opener_ids(), strings[PAIR_OPENING_DEPENDENCY]
    groups: list[tuple[Tagged, ...]] = []
    group: tuple[Tagged, ...] = ()
    for text, tag, dependency, lower in document.to_array(["ORTH", "TAG", "DEP", "LOWER"]).tolist():
        group += ((text, tag, dependency),)
        if lower not in openers and dependency != opening_dependency:
            groups.append(group)
            group = ()
    if group:  # close it, so that it pairs with nothing; `_tokens` drops the extra token
        groups.append((*group, (strings.add("."), strings.add("."), strings.add("punct"))))
    return groups


@functools.cache
def _opener_ids() -> frozenset[int]:
    return frozenset(map(resources.pipeline().vocab.strings.add, PAIR_OPENERS))


def _apply_rules(groups: list[tuple[Tagged, ...]]) -> list[list[Labels]]:
    """The labels of each group's tokens, after spaCy's attribute ruler and lemmatiser."""
    from spacy.tokens import Doc

    nlp = resources.pipeline()
    tagged = list(chain.from_iterable(groups))
    document = Doc(nlp.vocab, [nlp.vocab.strings[text] for text, _, _ in tagged])
    for token, (_, tag, dependency) in zip(document, tagged):
        token.tag, token.dep = tag, dependency
    tokens = iter(nlp.get_pipe("lemmatizer")(nlp.get_pipe("attribute_ruler")(document)))
    return [[_labels_of(next(tokens)) for _ in group] for group in groups]


def _labels_of(token: Any) -> Labels:
    text = token.text
    word, lemma = DIGITS.get(text, text), NUMBERS.get(text, token.lemma_.lower())
    return sys.intern(word), sys.intern(lemma), sys.intern(token.tag_), sys.intern(token.dep_)


_embeddings = _BatchCache(_embed)
_labels = _BatchCache(_apply_rules)
