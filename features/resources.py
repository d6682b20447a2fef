"""The spaCy pipeline and NLTK's data: taken from where they are installed, or downloaded once."""

import functools
import hashlib
import importlib.metadata
import io
import re
import sys
import threading
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from features.downloads import Files, Package, unpacked
from features.runtime import cache, garbage_collection

SPACY_MODEL, SPACY_VERSION = "en_core_web_lg", "3.8.0"
SPACY = Package(
    SPACY_MODEL,
    "noarch/spacy-model-en_core_web_lg-3.8.0-pyhd8ed1ab_0.conda",
    "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5",
    "site-packages/en_core_web_lg/en_core_web_lg-3.8.0/",
)
WORDNET, WORD2VEC = "corpora/wordnet/", "models/word2vec_sample/"
WORD2VEC_FILE = WORD2VEC + "pruned.word2vec.txt"
NLTK = Package(
    "nltk_data",
    "linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2",
    "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e",
    "lib/nltk_data/",
    keep=(WORDNET, WORD2VEC),
    last=WORD2VEC_FILE,
)
# Of the files that we keep of it, joined in the order of their names.
KEPT_SHA256 = "505d4854a388f193b3427b4a1be776772956e55df9b4485e19960aa66bd63fdc"

# spaCy's tokeniser takes quadratic time in a run of characters without a space, such as a row of
# emoji. A run that is longer than any word or usual web address is tokenised in short pieces.
LONG_RUN = re.compile(r"(?<!\S)\S{300,}")
RUN_PIECE = 40  # characters
CACHED_WORDS = 2**15  # in each cache of what is known about a word

# NLTK's English list of 2022. It differs from one edition of the data to the next.
STOP_WORDS = """
i me my myself we our ours ourselves you you're you've you'll you'd your yours yourself yourselves
he him his himself she she's her hers herself it it's its itself they them their theirs themselves
what which who whom this that that'll these those am is are was were be been being have has had
having do does did doing a an the and but if or because as until while of at by for with about
against between into through during before after above below to from up down in out on off over
under again further then once here there when where why how all any both each few more most other
some such no nor not only own same so than too very s t can will just don don't should should've now
d ll m o re ve y ain aren aren't couldn couldn't didn didn't doesn doesn't hadn hadn't hasn hasn't
haven haven't isn isn't ma mightn mightn't mustn mustn't needn needn't shan shan't shouldn shouldn't
wasn wasn't weren weren't won won't wouldn wouldn't
"""


def fetch_all() -> None:
    """Get whatever is missing, both packages at once."""

    def fetch_spacy() -> None:
        with suppress(Exception):  # the call below fails in the same way, and reports it
            spacy_folder()

    threading.Thread(target=fetch_spacy, daemon=True).start()
    nltk_folder()
    spacy_folder()


def spacy_folder() -> Path:
    for installed in importlib.metadata.distributions(name=SPACY_MODEL):
        if installed.version == SPACY_VERSION:
            return Path(str(installed.locate_file(f"{SPACY_MODEL}/{SPACY_MODEL}-{SPACY_VERSION}")))
    return unpacked(SPACY)


def nltk_folder() -> Path:
    return unpacked(NLTK, _installed_nltk_data)


def _installed_nltk_data() -> Files:
    """The user's own NLTK data, if that has the very files which we would download."""
    try:
        files = {part + f.name: f.read_bytes() for part in NLTK.keep for f in _installed(part)}
    except (OSError, zipfile.BadZipFile, zlib.error):
        return []
    if hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest() != KEPT_SHA256:
        return []
    return [(name, io.BytesIO(content)) for name, content in files.items()]


def _installed(part: str) -> list[Any]:
    """The files of a corpus or model on NLTK's search path, in a folder or still in their zip."""
    import nltk

    for root in nltk.data.path:
        folder = Path(str(root), part)
        if folder.is_dir():
            return list(folder.iterdir())
        if folder.with_suffix(".zip").is_file():
            return list(zipfile.Path(folder.with_suffix(".zip"), f"{folder.name}/").iterdir())
    return []


@contextmanager
def _loading(*unused_modules: str) -> Iterator[None]:
    """Load a library quickly, without the modules that it imports for parts that we never use."""
    hidden = [name for name in unused_modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        with garbage_collection.paused():
            yield
    finally:
        for name in hidden:
            del sys.modules[name]


@functools.cache
def pipeline() -> Any:
    """spaCy's tagger, parser, lemmatiser and GloVe vectors."""
    folder = spacy_folder()
    # Most of spaCy's loading time goes to the 400 MB of vectors and to their words' spellings.
    # Mapped, the vectors are read as needed and shared among processes; and they go by hash.
    nlp = _load_spacy(exclude=["senter", "ner", "vectors", "strings"])
    vectors = nlp.vocab.vectors
    vectors.data = np.asarray(np.load(folder / "vocab" / "vectors", mmap_mode="c"))
    key = cache.digest(SPACY.sha256, "sorted keys and their rows")
    vectors.key2row = _SortedTable(*cache.cached("vectors", key, lambda: _vector_rows(folder)))
    # The lemmatiser only asks whether a form is among these, and they come as long lists.
    known_lemmas = nlp.get_pipe("lemmatizer").lookups.get_table("lemma_index")
    for word_class, lemmas in list(known_lemmas.items()):
        known_lemmas[word_class] = frozenset(lemmas)
    nlp.tokenizer = functools.partial(_tokenise, nlp.tokenizer)
    return nlp


@functools.cache
def entity_recogniser() -> Any:
    """spaCy's named entity recogniser, for documents from `pipeline().make_doc`."""
    others = [*pipeline().pipe_names, "senter", "tokenizer", "vocab"]
    return _load_spacy(exclude=others, vocab=pipeline().vocab).get_pipe("ner")


def _load_spacy(**options: Any) -> Any:
    folder = spacy_folder()
    with _loading("torch"):  # two seconds, and a clash with TensorFlow
        import spacy
        from spacy.tokenizer import Tokenizer

        # spaCy would build its default tokeniser, only to overwrite it with the model's.
        name = "mcscript.EmptyTokenizer.v1"
        spacy.registry.tokenizers.register(name, func=lambda: lambda nlp: Tokenizer(nlp.vocab))
        nlp = spacy.load(folder, config={"nlp": {"tokenizer": {"@tokenizers": name}}}, **options)
    for label in chain.from_iterable(nlp.pipe_labels.values()):
        nlp.vocab.strings.add(label)
    return nlp


def _tokenise(tokeniser: Callable[[str], Any], text: str) -> Any:
    from spacy.tokens import Doc

    runs = (run.span() for run in LONG_RUN.finditer(text))
    cuts = [cut for start, end in runs for cut in range(start + RUN_PIECE, end, RUN_PIECE)]
    if not cuts:
        return tokeniser(text)
    pieces = [tokeniser(text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
    return Doc.from_docs(pieces, ensure_whitespace=False, attrs=["NORM"])


def _vector_rows(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """The hashes of the words that have a vector, sorted, and the row of each one's vector."""
    import srsly

    row_of: Any = srsly.read_msgpack(folder / "vocab" / "key2row")
    keys, rows = np.fromiter(row_of, np.uint64), np.fromiter(row_of.values(), np.int32)
    order = keys.argsort()
    return keys[order], rows[order]


class _SortedTable(Mapping[int, int]):
    """A mapping held in two arrays. It takes 8 MB for spaCy's words, and a dictionary 60 MB."""

    def __init__(self, sorted_keys: np.ndarray, values: np.ndarray) -> None:
        self._keys, self._values = sorted_keys.data, values.data  # these give Python's integers

    def __getitem__(self, key: int) -> int:
        position = bisect_left(self._keys, key)
        if position == len(self._keys) or self._keys[position] != key:
            raise KeyError(key)
        return self._values[position]

    def __iter__(self) -> Iterator[int]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


@functools.cache
def stop_words() -> frozenset[str]:
    return frozenset(STOP_WORDS.split())


@functools.cache
def stemmer() -> Callable[[str], str]:
    with _loading("scipy.stats", "sklearn"):  # four fifths of the time
        from nltk import PorterStemmer
    return functools.lru_cache(CACHED_WORDS)(PorterStemmer().stem)


@functools.cache
def zipf_frequency() -> Callable[[str], float]:
    """A function that gives log10 of a word's count in a billion words of English."""
    with _loading():
        import wordfreq

        wordfreq.zipf_frequency("the", "en")  # loads the list
    return functools.lru_cache(CACHED_WORDS)(functools.partial(wordfreq.zipf_frequency, lang="en"))


def wordnet_folder() -> Path:
    return nltk_folder() / WORDNET


def word2vec_sample() -> Path:
    return nltk_folder() / WORD2VEC_FILE
