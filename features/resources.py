"""The spaCy pipeline and NLTK's data: used where installed, otherwise downloaded once."""

import functools
import importlib.metadata
import shutil
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from features.runtime import cache, progress
from features.runtime.errors import UserError


@dataclass(frozen=True)
class Package:
    """A conda-forge package of pure data. It needs no conda and suits every platform."""

    name: str
    file: str
    sha256: str
    prefix: str  # the folder inside the archive that holds the data
    keep: tuple[str, ...] = ("",)


SPACY_MODEL, SPACY_VERSION = "en_core_web_lg", "3.8.0"
SPACY = Package(
    SPACY_MODEL,
    "noarch/spacy-model-en_core_web_lg-3.8.0-pyhd8ed1ab_0.conda",
    "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5",
    "site-packages/en_core_web_lg/en_core_web_lg-3.8.0/",
)
NLTK = Package(
    "nltk_data",
    "linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2",
    "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e",
    "lib/nltk_data/",
    ("corpora/wordnet/", "corpora/stopwords/english", "models/word2vec_sample/"),
)


def download(url: str, sha256: str, target: Path, advice: str) -> Path:
    """Fetch `url` unless `target` already has the right checksum."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    fetch = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=(4, 60), chunk_size=2**16)
    try:
        pooch.retrieve(url, sha256, target.name, target.parent, downloader=fetch)
    except (OSError, ValueError) as error:
        cause = "wrong checksum" if type(error) is ValueError else error.args[-1]
        cause = cause if isinstance(cause, str) and len(cause) < 60 else type(error).__name__
        raise UserError(f"cannot download {target.name} ({cause}); {advice}") from error
    return target


def unpacked(package: Package) -> Path:
    """The folder with the package's data, fetched first if any of it is missing or cut short."""
    target = cache.folder("downloads") / package.name
    with FileLock(target.with_suffix(".lock")):
        receipt = target.with_suffix(".sizes")
        if not (receipt.exists() and receipt.read_text() == _sizes(target)):
            with progress.task(f"Fetching {package.name}, once"):
                _fetch(package, target)
            receipt.write_text(_sizes(target))
    return target


def _sizes(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return "\n".join(f"{path.relative_to(folder)} {path.stat().st_size}" for path in files)


def _fetch(package: Package, target: Path) -> None:
    from conda_package_streaming.package_streaming import stream_conda_component
    from rattler import Channel

    archive = download(
        Channel("conda-forge").base_url + package.file,
        package.sha256,
        target.with_name(Path(package.file).name),
        f"check the network, or install {package.name} yourself",
    )
    wanted = tuple(package.prefix + part for part in package.keep)
    shutil.rmtree(target, ignore_errors=True)
    with cache.atomically(target) as draft:
        for tar, member in stream_conda_component(archive):
            if member.isfile() and member.name.startswith(wanted):
                member.name = member.name.removeprefix(package.prefix)
                tar.extract(member, draft, filter="data")
    archive.unlink()


def spacy_folder() -> Path:
    for installed in importlib.metadata.distributions(name=SPACY_MODEL):
        if installed.version == SPACY_VERSION:
            return Path(str(installed.locate_file(f"{SPACY_MODEL}/{SPACY_MODEL}-{SPACY_VERSION}")))
    return unpacked(SPACY)


@functools.cache
def pipeline() -> Any:
    """Tagger, parser, lemmatiser, entity recogniser and GloVe vectors."""
    # spaCy would import PyTorch unasked: two seconds, and a clash with TensorFlow. None bars it.
    loaded = sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    try:
        import spacy
    finally:
        if loaded is None:
            del sys.modules["torch"]
    return spacy.load(spacy_folder(), exclude=["senter"])


def nltk_resource(name: str) -> Any:
    """NLTK's pointer to `name`, such as "corpora/wordnet"."""
    import nltk

    try:
        return nltk.data.find(name)
    except LookupError:
        nltk.data.path.append(str(unpacked(NLTK)))
        return nltk.data.find(name)


@functools.cache
def stop_words() -> frozenset[str]:
    with nltk_resource("corpora/stopwords/english").open() as file:
        return frozenset(file.read().decode().split())


@functools.cache
def wordnet() -> Any:
    from nltk.corpus.reader import WordNetCorpusReader

    class English(WordNetCorpusReader):
        def map_wn(self, version: str = "") -> None:
            """Skip the slow map that only other languages need."""

    with warnings.catch_warnings(action="ignore"):  # that there are no other languages
        return English(nltk_resource("corpora/wordnet/"), None)
