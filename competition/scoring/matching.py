"""Which question a submission's row is about, and what it calls each answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase

from competition.data import choices
from competition.data.table import Table
from competition.data.validation import tidy
from features.records import Passage, questions_of, rows_of
from features.runtime.errors import UserError


def questions(table: Table, id_columns: list[str], passages: Sequence[Passage]) -> list[int]:
    """For each row, the index of its question. Every question must have exactly one."""
    schemes = _id_schemes(passages, len(id_columns))
    if id_columns:
        found = [",".join(map(tidy, ids)) for ids in zip(*map(table.texts, id_columns))]
    elif len(table) == len(schemes[0]):
        found = [str(row) for row in range(len(table))]
    else:
        raise UserError(
            f"it has {len(table):,} rows for {len(schemes[0]):,} questions; give each one"
        )
    wanted = max(schemes, key=lambda ids: len(set(ids).intersection(found)))
    found = list(map(speller(wanted), found))
    index, counts = {name: i for i, name in enumerate(wanted)}, Counter(found)
    for row, name in enumerate(found):
        if name not in index:
            raise UserError(
                f"{table.place(row)}: no question has the id {name[:80]!r} (the first has "
                f"{wanted[0][:80]!r}); check that the two files belong together"
            )
        if counts[name] > 1:
            raise UserError(f"{table.place(row)}: the id {name} comes twice; keep one row")
    if missing := [name for name in wanted if name not in counts]:
        raise UserError(
            f"it lacks {len(missing):,} of the {len(wanted):,} questions, first {missing[0]}; "
            "check that the two files belong together"
        )
    return [index[name] for name in found]


def speller(ids: Iterable[str]) -> Callable[[str], str]:
    """A function that gives an id in other letter case the spelling that it has here."""
    exact = set(ids)
    counts = Counter(map(str.casefold, exact))
    folded = {name.casefold(): name for name in exact if counts[name.casefold()] == 1}
    return lambda name: name if name in exact else folded.get(name.casefold(), name)


def _id_schemes(passages: Sequence[Passage], columns: int) -> list[list[str]]:
    """The ways in which so many columns can tell the questions apart: an id for each question."""
    asked = questions_of(passages)
    passage_ids, question_ids = [p.id for p, _ in asked], [q.id for _, q in asked]
    from_0, from_1 = ([str(first + row) for row in rows_of(passages)] for first in (0, 1))
    if columns == 0:
        return [from_0]
    if columns == 2:
        return [[",".join(pair) for pair in zip(passage_ids, question_ids)]]
    if len(set(question_ids)) == len(asked):
        return [question_ids]
    if len(set(passage_ids)) == len(asked) and passage_ids != from_0:
        return [passage_ids]
    return [from_0, from_1]  # the questions have no ids of their own


def first_label(passages: Sequence[Passage]) -> int | None:
    numbers = {question.first_label for _, question in questions_of(passages)} - {None}
    return numbers.pop() if len(numbers) == 1 else None


def answer_names(examples: set[str], passages: Sequence[Passage], trained: int | None) -> list[str]:
    """Every answer's name, flat like probabilities, given some of the names that a file uses."""
    if not examples:
        raise UserError("it names no answers; fill in a row to show how they are named")
    ids = [[answer.id for answer in question.answers] for _, question in questions_of(passages)]
    every_id = [name for own in ids for name in own]
    first = 0 if "0" in every_id else 1
    counted = [str(first + p) for _, q in questions_of(passages) for p in q.positions]
    if examples <= set(every_id) and every_id != counted:
        return every_id
    slots = [slot for own in ids for slot in choices.slots(own, first) or range(len(own))]
    series = _series(
        examples, max(slots) + 1, first_label(passages) if trained is None else trained
    )
    return [series[slot] for slot in slots]


def _series(examples: set[str], count: int, first: int | None) -> Sequence[str]:
    """The letters or numbers, one for each of so many answers, that the examples are from."""
    letters = ascii_lowercase if all(map(str.islower, examples)) else ascii_uppercase
    numbers = [str(number) for number in range(count + 1)]
    candidates = [list(letters[:count]), numbers[:-1], numbers[1:]]
    folded = set(map(str.lower, examples))
    fitting = [c for c in candidates if len(c) == count and folded <= set(map(str.lower, c))]
    if not fitting:
        raise UserError(
            f"{', '.join(sorted(examples)):.80} are not names for {count} answers; use letters, "
            "numbers, ranked lists such as A B C, or a probability column for each answer"
        )
    if len(fitting) > 1 and first is not None:
        return fitting[first]
    if len(fitting) > 1:
        raise UserError(
            f"its answers could count from 0 or from 1; show which by a 0 or a {count} in any row"
        )
    return fitting[0]
