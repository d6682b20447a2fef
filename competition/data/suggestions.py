"""Refuse a table whose roles are in doubt, and suggest the `--columns` that would settle them.

The guesses here come from the cells. They are only ever shown to the user, never acted on.
"""

import difflib
import json
import re
import shlex
from collections.abc import Callable, Sequence

from competition.data import choices, layouts
from competition.data.headers import is_label_symbol, is_prose
from competition.data.roles import (
    LABELS,
    NAMES,
    ColumnsError,
    Given,
    Roles,
    listed,
    questions_repeat,
)
from competition.data.tables import Table, folded, is_unnamed, key, same, whole
from features.runtime.errors import UserError

# An unused column is in doubt if a word of its name is close to one of these ...
LIKE_ANSWER = "answer ans option opt choice alternative distractor wrong incorrect".split()
LIKE_LABEL = "label key correct right solution gold".split()
# ... unless another word shows that it only speaks of the question. Many such columns give the
# answer away, so none is ever suggested as the passage.
REMARKS = set(
    """explanation explanations explain exp expl feedback rationale reason reasoning justification
    analysis cot fact facts combinedfact comment comments note notes source type count meta
    metadata url link""".split()
)
MOST_PROBLEMS = 8  # in one message
SIMILARITY = 0.8  # of two words, for one to be a misspelling of the other


def check(roles: Roles) -> None:
    """Raise a `ColumnsError` for the first role that is missing or in doubt."""
    table = roles.table
    if table.is_frame and not roles["question"] and layouts.is_mmlu([list(table.columns)]):
        raise UserError("its column names are a question; read the file with header=None")
    if "question" not in roles.columns:
        _require_question(roles)
    if not roles.has_answers:
        problem = f"none of its columns ({listed(table)}) holds the answers to choose from"
        if not (columns := _guess_answers(roles)):
            raise UserError(
                f"{problem}; add answer_0, answer_1, ..., or give the answers that all questions "
                "share as fixed_answers, as docs/data.md shows"
            )
        raise ColumnsError("no column has a usual name for answers", {"answers": ",".join(columns)})
    _check_unused(roles)


def check_numbering(table: Table, given: Given) -> None:
    """Refuse positions that seem to count from 1, as they would shift every role."""
    names = {name for value in given.values() for name in value.split(",")}
    if "1" in names and "0" not in names and "0" in table.columns and _mean_words(table, "0") >= 2:
        raise UserError(
            "columns are numbered from 0, and column 0 holds text but has no role; "
            "lower each number by one, or add passage=0 or ignore=0"
        )


def missing_labels(roles: Roles) -> UserError:
    problem = f"it marks no right answers (read as {roles.describe()})"
    if not roles.labels and (column := _guess_label(roles)):
        return ColumnsError("no column has a usual name for labels", {"label": column})
    return UserError(f"{problem}; fill in a column called label")


def refusal(
    error: ColumnsError,
    given: Given,
    attempt: Callable[[Given], tuple[object, Roles, int]],
    in_python: bool,
) -> UserError:
    """One message with one complete option: apply each fix and read again until none is needed."""
    problems: list[str] = []
    while len(problems) < MOST_PROBLEMS and str(error) not in problems:
        problems.append(str(error))
        given = _merge(given, error.fix)
        try:
            _, roles, _ = attempt(given)
            if roles.labels or not isinstance(unnamed := missing_labels(roles), ColumnsError):
                break
            error = unnamed
        except ColumnsError as following:
            error = following
        except UserError as other:  # in the cells, or a sign that the guess is wrong
            problems.append(f"with the following option one fault remains ({other})")
            break
    return UserError(f"{'; '.join(problems)}; check and use {as_option(given, in_python)}")


def _merge(given: Given, fix: Given) -> dict[str, str]:
    """`given` with the fix applied. A new label role replaces any other."""
    replaced = LABELS if fix.keys() & LABELS else []
    merged = {role: names for role, names in given.items() if role not in replaced} | dict(fix)
    if "ignore" in given and "ignore" in fix:
        merged["ignore"] = f"{given['ignore']},{fix['ignore']}"
    return merged


def as_option(given: Given, in_python: bool) -> str:
    """The option as the user would type it."""
    if in_python:
        return f"mcscript.read(..., columns={json.dumps(dict(given), ensure_ascii=False)})"
    return " ".join(["--columns", *(_quoted(f"{role}={names}") for role, names in given.items())])


def _quoted(argument: str) -> str:
    """Double quotes work in Windows' shells too, but let a POSIX shell expand some characters."""
    if shlex.quote(argument) == argument or re.search(r'["$`\\!]', argument):
        return shlex.quote(argument)
    return f'"{argument}"'


# Missing roles


def _require_question(roles: Roles) -> None:
    """A table may lack questions only if it has passages and no column could be the question."""
    table = roles.table
    answers = [] if roles.has_answers else _answer_series(roles)
    candidates = [c for c in _candidates(roles) if c not in answers and _is_text(table, c)]
    if roles["passage"] and not candidates:
        return
    problem = f"none of its columns ({listed(table)}) is the question"
    if next(iter(table.columns)) == "0":
        problem = "it has no header row, so its columns are numbered from 0 and need roles"
    sentences = [column for column in candidates if _mean_words(table, column) >= 2]
    asking = [c for c in candidates if any(cell.endswith("?") for cell in table.examples(c))]
    if asking:
        column = max(asking, key=lambda c: sum(cell.endswith("?") for cell in table.examples(c)))
    elif len(series := _last_series(sentences)) > 1 and not roles["passage"]:
        raise ColumnsError(problem, {"passage": ",".join(series), "question": "none"})
    elif len(sentences) > 1 and (answers or roles.has_answers) and not roles["passage"]:
        column = sorted(sentences, key=lambda c: _mean_words(table, c))[-2]  # after the passage
    elif candidates:
        varied = [c for c in candidates if len(set(table.examples(c))) > len(table.examples(c)) / 2]
        column = [*sentences, *varied, "none" if roles["passage"] else candidates[0]][0]
    else:
        raise UserError(
            f"{problem}; use a file with the questions and their answers, "
            "and add any labels to it as a column"
        )
    raise ColumnsError(problem, {"question": column})


def _guess_answers(roles: Roles) -> list[str]:
    if series := _answer_series(roles):
        return series
    order, candidates = list(roles.table.columns), _candidates(roles)
    start = max(map(order.index, roles["question"] + roles["passage"]), default=-1)
    after_question = [column for column in candidates if order.index(column) > start]
    if len(after_question) > 1 or (after_question and questions_repeat(roles)):
        return after_question
    return candidates if len(candidates) > 1 else []


def _answer_series(roles: Roles) -> list[str]:
    """A column of lists, or else columns that are numbered or lettered like sol1 and sol2."""
    candidates = _candidates(roles)
    for column in candidates:
        if choices.from_cell(roles.table.columns[column][0]):
            return [column]
    return _last_series(candidates)


def _last_series(columns: Sequence[str]) -> list[str]:
    by_stem: dict[str, list[str]] = {}
    for column in columns:
        by_stem.setdefault(_stem(column), []).append(column)
    return next((c for stem, c in reversed(by_stem.items()) if stem and len(c) > 1), [])


def _stem(column: str) -> str:
    """A name without its last number or letter."""
    return re.sub(r"(\d+|\w)$", "", folded(column))


def _guess_label(roles: Roles) -> str | None:
    """The last unused column that holds only letters, small numbers or answers' texts."""
    table = roles.table
    answers = [set(table.examples(column)) for column in roles["answers"]]

    def holds_labels(column: str) -> bool:
        cells = {whole(cell) for cell in table.examples(column)}
        are_symbols = all(map(is_label_symbol, cells))
        return bool(cells) and (are_symbols or cells <= set().union(*answers))

    columns = [c for c in roles.unused if holds_labels(c) and not _is_id(roles, c)]
    columns = [c for c in columns if c not in _last_series(roles.unused)]
    return next(reversed([c for c in columns if _resembles(c, LIKE_LABEL)] or columns), None)


def _candidates(roles: Roles) -> list[str]:
    """The unused columns that could be a question or an answer."""
    label = None if roles.labels else _guess_label(roles)
    return [
        column
        for column in roles.unused
        if column != label
        and roles.table.examples(column, 1)
        and not _is_id(roles, column)
        and not REMARKS.intersection(_words(column))
    ]


# Unused columns


def _check_unused(roles: Roles) -> None:
    """Refuse unused columns that may hold answers, labels or the missing passage."""
    table = roles.table
    usual = {folded(name) for names in NAMES.values() for name in names.split()}
    unused = [
        column
        for column in roles.unused
        if folded(column) not in usual
        and table.examples(column, 1)
        and not REMARKS.intersection(_words(column))
    ]
    stems = set(map(_stem, roles["answers"])) - {""} if len(roles["answers"]) > 1 else set()
    continuing = [column for column in unused if _stem(column) in stems]
    if roles.layout:  # it accounts for the other columns
        unused = continuing

    if "label" not in roles.stated:
        like_labels = [column for column in unused if _resembles(column, LIKE_LABEL)]
        if like_labels := [c for c in like_labels if not _resembles(c, ["incorrect"], 0.9)]:
            guess = None if roles.labels else _guess_label(roles)
            fix = {"label": guess} if guess in like_labels else {"ignore": ",".join(like_labels)}
            raise ColumnsError(_may_hold(like_labels, "the right answers"), fix)

    if "answers" not in roles.stated:
        has_singles = len(roles["answers"]) > 1 or any(map(choices.ending, roles["answers"]))
        like_answers = [
            column
            for column in unused
            if column in continuing
            or _resembles(column, LIKE_ANSWER)
            or (has_singles and _is_nameless(column) and not _is_id(roles, column))
        ]
        if like_answers:
            raise ColumnsError(
                _may_hold(like_answers, "answers"), _answers_fix(roles, like_answers)
            )

    like_passages = [column for column in unused if _may_be_passage(roles, column)]
    if like_passages and "passage" not in roles.columns:
        longest = max(like_passages, key=lambda column: _mean_words(table, column))
        parts = [column for column in unused if _stem(column) == _stem(longest) != ""]
        fix = {"passage": ",".join(parts or [longest])}
        raise ColumnsError(_may_hold(like_passages, "the passages"), fix)


def _may_hold(columns: Sequence[str], what: str) -> str:
    return f"{', '.join(columns)} may hold {what} (if not, give it the role ignore)"


def _answers_fix(roles: Roles, columns: list[str]) -> Given:
    table = roles.table
    if not roles.labels and [_guess_label(roles)] == columns:
        return {"label": columns[0]}
    are_texts = any(_is_text(table, column) for column in roles["answers"])
    fitting = [column for column in columns if _is_text(table, column) or not are_texts]
    has_singles = len(roles["answers"]) > 1 or any(map(choices.ending, roles["answers"]))
    if fitting and has_singles:
        return {"answers": ",".join(c for c in table.columns if c in roles["answers"] + fitting)}
    return {"ignore": ",".join(columns)}


def _may_be_passage(roles: Roles, column: str) -> bool:
    cells = roles.table.examples(column, 20)
    if not any(map(is_prose, cells)):
        return _resembles(column, NAMES["passage"].split())
    # Some data sets repeat the question, with its answers, in one more column.
    questions = roles.table.examples(roles["question"][0], 20) if roles["question"] else []
    repeats = bool(questions) and all(cell.startswith(q) for cell, q in zip(cells, questions))
    reveals = any(re.search(r"\b(answer|option) is\b", cell, re.IGNORECASE) for cell in cells)
    return not repeats and not reveals and not _resembles(column, LIKE_LABEL + LIKE_ANSWER)


# What a column looks like


def _words(column: str) -> list[str]:
    return re.findall("[a-z]+", key(re.sub("(?<=[a-z])(?=[A-Z])", " ", column)))


def _resembles(column: str, names: list[str], similarity: float = SIMILARITY) -> bool:
    return any(difflib.get_close_matches(word, names, cutoff=similarity) for word in _words(column))


def _is_nameless(column: str) -> bool:
    return len(key(column)) == 1 or is_unnamed(column)


def _is_id(roles: Roles, column: str) -> bool:
    """Whether it is named like an id, or leads the table with codes, as a saved index does."""
    if _words(column)[-1:] in (["id"], ["idx"], ["index"]) and not _resembles(column, LIKE_LABEL):
        return not any(same(word, "answer") for word in _words(column))
    order, cells = list(roles.table.columns), roles.table.examples(column)
    first_text = min(map(order.index, roles["question"] + roles["passage"]), default=1)
    are_codes = all(re.fullmatch(r"\S*\d", cell) for cell in cells)
    return order.index(column) < first_text and are_codes


def _is_text(table: Table, column: str) -> bool:
    return any(re.search(r"[^\W\d]", cell) for cell in table.examples(column))


def _mean_words(table: Table, column: str) -> float:
    cells = table.examples(column)
    return sum(len(cell.split()) for cell in cells) / max(len(cells), 1)
