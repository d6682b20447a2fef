"""WordNet 3.0, read in place from its database files.

The files are made for this: an index is sorted, and a synset's id is its byte offset. NLTK's reader
gives the same results, but takes over a second and 100 MB to start, and ten times as long per word.
The formats are described in WordNet's manual pages wndb(5WN) and morphy(7WN).
"""

import functools
import mmap
import re
from bisect import bisect_left
from typing import NamedTuple

from features import resources

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}  # with their files' names
# The endings of regular inflections, each with the ending of its base form. These are NLTK's.
INFLECTIONS = {
    "n": [
        *[("s", ""), ("ses", "s"), ("ves", "f"), ("xes", "x"), ("zes", "z")],
        *[("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y")],
    ],
    "v": [
        *[("s", ""), ("ies", "y"), ("es", "e"), ("es", "")],
        *[("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    ],
    "a": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "r": [],
}
HYPERNYM, ANTONYM, DERIVATION = "@", "!", "+"  # pointer symbols
WHOLE_SYNSET = 0  # the source of a pointer that belongs to no single word
INDEX_BLOCK = 4096  # bytes of an index that are searched line by line
CACHED_SYNSETS = 2**15


class Synset(NamedTuple):
    part_of_speech: str
    offset: int


def synsets(word: str, part_of_speech: str | None = None) -> list[Synset]:
    """The senses of a word, which may be inflected. Each base form's commonest comes first."""
    return [
        Synset(part, offset)
        for part in part_of_speech or PARTS_OF_SPEECH
        for offsets in _base_forms(word.lower(), part).values()
        for offset in offsets
    ]


def base_form(word: str, part_of_speech: str) -> str | None:
    """The first dictionary form of a word, such as "freeze" for "frozen"."""
    return next(iter(_base_forms(word, part_of_speech)), None)


def definition(synset: Synset) -> str:
    """The gloss without its quoted examples."""
    gloss = _data_line(synset).partition("|")[2]
    return re.sub(r'".*?"', "", gloss).strip().strip("; ")


@functools.lru_cache(CACHED_SYNSETS)
def hypernyms(synset: Synset) -> tuple[Synset, ...]:
    _, pointers = _words_and_pointers(synset, HYPERNYM)
    return tuple(target for _, source, target in pointers if source == WHOLE_SYNSET)


def derivations_and_antonyms(synset: Synset, word: str) -> tuple[list[Synset], list[Synset]]:
    """The synsets of the word's derived forms, and of its opposites, in this one of its senses."""
    words, pointers = _words_and_pointers(synset, DERIVATION, ANTONYM)
    targets: dict[str, list[Synset]] = {DERIVATION: [], ANTONYM: []}
    for symbol, source, target in pointers:
        if source != WHOLE_SYNSET and words[source - 1] == word:
            targets[symbol].append(target)
    return targets[DERIVATION], targets[ANTONYM]


def _words_and_pointers(
    synset: Synset, *symbols: str
) -> tuple[list[str], list[tuple[str, int, Synset]]]:
    """A synset's words, and its pointers with these symbols: symbol, source word from 1, target."""
    # offset lex_file pos word_count (word lex_id)* pointer_count (symbol offset pos source/target)*
    fields = _data_line(synset).partition("|")[0].split()
    words_end = 4 + 2 * int(fields[3], 16)
    words = [word.partition("(")[0] for word in fields[4:words_end:2]]  # as in "galore(ip)"
    pointers_end = words_end + 1 + 4 * int(fields[words_end])
    return words, [
        (fields[at], int(fields[at + 3][:2], 16), Synset(fields[at + 2], int(fields[at + 1])))
        for at in range(words_end + 1, pointers_end, 4)
        if fields[at] in symbols
    ]


def _base_forms(word: str, part_of_speech: str) -> dict[str, list[int]]:
    """The word's base forms that WordNet has, each with the offsets of its synsets."""
    candidates = _irregular_forms(part_of_speech).get(word) or [
        word.removesuffix(ending) + base_ending
        for ending, base_ending in INFLECTIONS[part_of_speech]
        if word.endswith(ending)
    ]
    offsets = {form: _offsets(form, part_of_speech) for form in (word, *candidates)}
    return {form: offsets[form] for form in offsets if offsets[form]}


def _offsets(lemma: str, part_of_speech: str) -> list[int]:
    if not lemma or " " in lemma or not lemma.isascii():
        return []
    index, block_starts, first_lines = _index(part_of_speech)
    line_start = f"\n{lemma} ".encode()
    block = bisect_left(first_lines, line_start)  # the first to start at or after the lemma
    search_end = block_starts[block] + len(line_start)
    start = index.find(line_start, block_starts[max(block - 1, 0)], search_end)
    if start < 0:
        return []
    # lemma pos synset_count ... offset*
    fields = index[start : index.find(b"\n", start + 1)].split()
    return [int(offset) for offset in fields[-int(fields[2]) :]]


@functools.cache
def _index(part_of_speech: str) -> tuple[mmap.mmap, list[int], list[bytes]]:
    """An index file, where its blocks start (and it ends), and the first line of each block."""
    index = _mapped(f"index.{PARTS_OF_SPEECH[part_of_speech]}")
    starts = [index.rfind(b"\n", 0, end) for end in range(INDEX_BLOCK, len(index), INDEX_BLOCK)]
    starts.insert(0, index.find(b"\n"))  # the file opens with its licence
    first_lines = [index[start : index.find(b"\n", start + 1)] for start in starts]
    return index, [*starts, len(index)], first_lines


@functools.cache
def _irregular_forms(part_of_speech: str) -> dict[str, list[str]]:
    path = resources.wordnet_folder() / f"{PARTS_OF_SPEECH[part_of_speech]}.exc"
    lines = path.read_text(encoding="utf-8").splitlines()
    return {inflected: bases for inflected, *bases in map(str.split, lines)}


def _data_line(synset: Synset) -> str:
    data = _mapped(f"data.{PARTS_OF_SPEECH[synset.part_of_speech]}")
    return data[synset.offset : data.find(b"\n", synset.offset)].decode()


@functools.cache
def _mapped(name: str) -> mmap.mmap:
    with (resources.wordnet_folder() / name).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
