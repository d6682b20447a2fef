"""The spaCy pipeline and NLTK's data: taken from where they are installed, or downloaded once."""

import functools
import hashlib
import importlib.metadata
import io
import sys
import threading
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from features.downloads import Files, Package, unpacked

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

    def head_start() -> None:
        with suppress(Exception):  # the call below meets it again, and reports it
            spacy_folder()

    threading.Thread(target=head_start, daemon=True).start()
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
def _without(*modules: str) -> Iterator[None]:
    """Hide modules that a library would import for parts of itself that we never use."""
    hidden = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


@functools.cache
def pipeline() -> Any:
    """Tagger, parser, lemmatiser, entity recogniser and GloVe vectors."""
    with _without("torch"):  # two seconds, and a clash with TensorFlow
        import spacy
    import srsly

    # Most of spaCy's loading time goes to the 400 MB of vectors and to their words' spellings.
    # Mapped, the vectors are read as needed and shared among processes; and they go by hash.
    folder = spacy_folder()
    nlp = spacy.load(folder, exclude=["senter", "vectors", "strings"])
    vectors: Any = nlp.vocab.vectors
    vectors.data = np.asarray(np.load(folder / "vocab" / "vectors", mmap_mode="c"))
    vectors.key2row = srsly.read_msgpack(folder / "vocab" / "key2row")
    for label in chain.from_iterable(nlp.pipe_labels.values()):
        nlp.vocab.strings.add(label)
    return nlp


def _nltk() -> Any:
    with _without("scipy.stats", "sklearn"):  # four fifths of the time
        import nltk
    return nltk


@functools.cache
def stop_words() -> frozenset[str]:
    return frozenset(STOP_WORDS.split())


@functools.cache
def stemmer() -> Callable[[str], str]:
    return functools.lru_cache(2**16)(_nltk().PorterStemmer().stem)


@functools.cache
def wordnet() -> Any:
    nltk, folder = _nltk(), nltk_folder() / WORDNET
    from nltk.corpus.reader import WordNetCorpusReader

    class English(WordNetCorpusReader):
        def open(self, file: str) -> IO[str]:
            """NLTK's own is slower, and refuses hard links and what a group may write to."""
            return (folder / file).open(encoding="utf-8")

        def map_wn(self, version: str = "") -> None:
            """Skip the slow map that only other languages need."""

    nltk.data.path.append(str(folder))  # a reader's folder must be on it
    with warnings.catch_warnings(action="ignore"):  # that there are no other languages
        return English(str(folder), None)


def word2vec_sample() -> Path:
    return nltk_folder() / WORD2VEC_FILE
