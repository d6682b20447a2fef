"""Give each column of a table its role: passage, question, answer, label and so on.

The user's `--columns` comes first, then a known layout, then the columns' usual names.
"""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any

from competition.data import choices, layouts
from competition.data.layouts import Layout
from competition.data.tables import Table, folded, is_unnamed, key, last_field, same
from features.runtime.errors import UserError

Given = Mapping[str, str]  # role -> names separated by commas, as in --columns

# The names that data sets use. Where a role takes one column, an earlier name wins.
NAMES = {
    "passage": "passage context article story paragraph passage_text text dialogue ctx",
    "question": "question prompt stem question_stem question_text query",
    "passage_id": "passage_id example_id story_id article_id context_id dialogue_id",
    "question_id": "question_id qid id",
    "type": "type",
    "scenario": "scenario",
    "group": "group",
    "fold": "fold",
    "answers": "answers options choices choice endings choices_text",
    "answer_ids": "answer_ids choices_label",
    "distractors": "distractors incorrect_answers wrong_answers",
    "label": "label labels answer answer_key key correct correct_answer correct_option "
    "correct_choice right_answer answer_idx answer_index answer_text gold gold_label target "
    "is_correct",
    "label_from_0": "label_from_0",
    "label_from_1": "label_from_1",
    "label_letter": "label_letter",
    "label_text": "label_text",
    "ignore": "",
}
SETTINGS = ["fixed_answers", "fill_down"]  # entries of --columns whose values are not columns
NO_COLUMN = ("", "none")  # as in question=none

LABELS = [role for role in NAMES if role.startswith("label")]
ANSWER_SOURCES = ["answers", "distractors", "fixed_answers"]
BY_NAME_SEVERAL = ["answers", "distractors", *LABELS]  # every column of a fitting name is taken
JOINED = ["passage", "question"]  # several columns are joined with spaces
NESTED = ["passage", "question", "answers", "label"]  # also found by a nested field's name
DISTRACTOR_COLUMN = re.compile(r"(distractor|incorrect|wrong)(answer|option|choice)?(\d\d?|[a-h])?")
ONE_ANSWER_NAMES = "answer answer_text candidate candidate_answer option ending response".split()
YES_OR_NO = ["no", "yes"]


class ColumnsError(UserError):
    """A fault that an entry of `--columns` would settle.

    `readers.from_table` collects these into one message, with one complete option.
    """

    def __init__(self, problem: str, fix: Given) -> None:
        super().__init__(problem)
        self.fix = fix


@dataclass
class Roles:
    """How to read one table."""

    table: Table
    layout: Layout | None
    columns: dict[str, list[str]] = field(default_factory=dict)  # by role; [] for `none`
    stated: set[str] = field(default_factory=set)  # the roles that the user settled
    fixed_answers: list[str] = field(default_factory=list)
    fill_down: bool = False
    row_per_answer: bool = False
    per_answer: list[str] = field(default_factory=list)  # unused columns that describe answers
    absent: list[str] = field(default_factory=list)  # given for group or fold, but not in the table

    def __getitem__(self, role: str) -> list[str]:
        return self.columns.get(role, [])

    def first(self, role: str) -> str | None:
        return next(iter(self[role]), None)

    @property
    def labels(self) -> list[tuple[str, str]]:
        """The role and the name of each label column."""
        return [(role, column) for role in LABELS for column in self[role]]

    @property
    def has_answers(self) -> bool:
        return bool(self["answers"] or self["distractors"] or self.fixed_answers)

    @property
    def unused(self) -> list[str]:
        used = {column for columns in self.columns.values() for column in columns}
        return [column for column in self.table.columns if column not in used]

    @property
    def others(self) -> list[str]:
        """The unused columns that users' own models may read: none that is named like a label."""
        labels = {folded(name) for role in LABELS for name in NAMES[role].split()}
        return [
            column
            for column in self.unused
            if folded(last_field(column)) not in labels
            and key(column) not in NAMES  # in a frame from `read`, it would take that role
            and column not in self.per_answer
            and not is_unnamed(column)
        ]

    def describe(self) -> str:
        filled = [role for role in NAMES if self[role] and role != "ignore"]
        assignments = [f"{role}={','.join(self[role])}" for role in filled]
        if self.fixed_answers:
            assignments.append(f"fixed_answers={','.join(self.fixed_answers)}")
        parts = [" ".join(assignments)]
        if self.layout and self.layout is not layouts.OUR_FRAME:
            parts.append(f"{self.layout.name}'s layout")
        if self.row_per_answer:
            parts.append("a row for each answer")
        parts += [f"no {role}s" for role in JOINED if not self[role]]
        parts += [f"no column {name}" for name in self.absent]
        if ignored := self["ignore"] + self.unused:
            parts.append(f"ignored {', '.join(ignored)}")
        return "; ".join(parts)


def as_given(columns: Mapping[str, Any] | None) -> dict[str, str]:
    """Python's `columns=` as the command line would give it. It may hold lists and numbers."""
    return {
        role: ",".join(map(str, names)) if isinstance(names, list | tuple | range) else str(names)
        for role, names in (columns or {}).items()
    }


def assign(table: Table, given: Given) -> Roles:
    """The roles that are certain. `suggestions.check` refuses a table that leaves doubt."""
    roles = Roles(table, layouts.recognise(table), fill_down=table.is_sheet)
    _apply_given(roles, given)
    roles.stated = _settled(roles) | (given.keys() & {"fill_down"})
    if roles.layout:
        _apply_layout(roles, roles.layout)
    _apply_names(roles)
    if not roles.has_answers:
        _find_answers_by_shape(roles)
    roles.row_per_answer = _has_row_per_answer(roles)
    _place_question_id(roles)
    if table.is_frame and not roles.row_per_answer:
        _drop_clashing_ids(roles)
    return roles


def is_kept_whole(given: Given, column: str) -> bool:
    """Whether a column's objects are answers or ignored, and so no record of separate fields."""
    if choices.ending(column):
        return True
    names = NAMES["answers"].split()
    for columns in given, *(layout.columns for layout in layouts.LAYOUTS):
        if columns.get("answers") != columns.get("question"):
            names += columns.get("answers", "").split(",")
        names += columns.get("ignore", "").split(",")
    return any(same(name, column) or same(name, last_field(column)) for name in names)


# The three sources of roles


def _settled(roles: Roles) -> set[str]:
    """The roles to look no further for. One kind of label or of answers settles the others."""
    settled = roles.columns.keys() - {"ignore"}
    if roles.fixed_answers:
        settled.add("fixed_answers")
    for alternatives in LABELS, ANSWER_SOURCES:
        if settled.intersection(alternatives):
            settled.update(alternatives)
    return settled


def _apply_given(roles: Roles, given: Given) -> None:
    """--columns serves all of a run's files, so a file may lack what only training needs."""
    for role, value in given.items():
        if role in SETTINGS:
            _apply_setting(roles, role, value)
            continue
        if role not in NAMES:
            raise UserError(f"{role}={value}: no such role; use {', '.join([*NAMES, *SETTINGS])}")
        columns, missing = _resolve(roles.table, value)
        if missing and role in ("group", "fold"):
            roles.absent += missing
        elif missing and role not in (*LABELS, "ignore"):
            if columns or not with_usual_name(role, list(roles.table.columns)):
                raise UserError(
                    f"{role}={missing[0]}: no such column; it has {listed(roles.table)}"
                )
        elif columns or not missing:
            roles.columns[role] = columns
        if len(columns) > 1 and role not in (*BY_NAME_SEVERAL, *JOINED, "ignore"):
            raise UserError(f"{role}={value}: name one column")


def _apply_setting(roles: Roles, name: str, value: str) -> None:
    if name == "fixed_answers":
        roles.fixed_answers = [answer.strip() for answer in value.split(",") if answer.strip()]
        if len(roles.fixed_answers) < 2:
            raise UserError(f"{name}={value}: give at least two answers, as in {name}=no,yes")
    elif (truth := choices.truth(value)) is None:
        raise UserError(f"{name}={value}: write yes or no")
    else:
        roles.fill_down = truth


def _resolve(table: Table, value: str) -> tuple[list[str], list[str]]:
    """The columns that a list of names means, and the names that mean none.

    A name may itself hold commas, so the longest match is taken.
    """
    if value.lower() in NO_COLUMN and value not in table.columns:
        return [], []
    columns, missing, pieces = [], [], value.split(",")
    while pieces:
        joins = [",".join(pieces[:count]) for count in range(len(pieces), 1, -1)]
        name = next((join for join in joins if _is_heading(table, join)), pieces[0])
        del pieces[: name.count(",") + 1]
        if column := table.find(name):
            columns.append(column)
        else:
            missing.append(name)
    return columns, missing


def _is_heading(table: Table, name: str) -> bool:
    column = table.find(name)
    return column is not None and column.count(",") == name.count(",")


def _apply_layout(roles: Roles, layout: Layout) -> None:
    unused = roles.unused
    for role, value in layout.columns.items():
        if role in roles.stated:
            continue
        if role in JOINED and role in map(key, unused):  # as when the user has added passages
            continue
        if role in SETTINGS:
            _apply_setting(roles, role, value)
            continue
        columns, missing = _resolve(roles.table, value)
        if role == "ignore":
            roles.columns[role] = roles[role] + [c for c in columns if c in unused]
        elif not missing and set(columns) <= set(unused):
            if role == "label":  # with the labels from a file beside the data
                columns += [c for c in unused if c.startswith("label (") and c not in columns]
            roles.columns[role] = columns


def _apply_names(roles: Roles) -> None:
    settled = _settled(roles)
    for role in NAMES:
        # A question's cell may also hold its answers.
        free = roles.unused + (roles["answers"] if role == "question" else [])
        if role in settled or (role == "distractors" and roles["answers"]):
            continue
        columns = with_usual_name(role, free)
        if role == "passage":
            columns = [column for column in columns if not _is_topic(roles.table, column)]
        if columns:
            roles.columns[role] = columns if role in BY_NAME_SEVERAL else columns[:1]
    for role in NESTED:
        if role not in _settled(roles):
            fields = {last_field(c): c for c in roles.unused if last_field(c) not in (c, "text")}
            if columns := [fields[name] for name in with_usual_name(role, list(fields))]:
                roles.columns[role] = columns if role in BY_NAME_SEVERAL else columns[:1]


def with_usual_name(role: str, columns: list[str]) -> list[str]:
    """The columns that have one of a role's usual names."""
    named = [column for name in NAMES[role].split() for column in columns if same(column, name)]
    if role == "distractors":
        return [column for column in columns if DISTRACTOR_COLUMN.fullmatch(folded(column))] + named
    if role != "answers":
        return named
    prefixed = [column for column in columns if choices.ending(column) and len(key(column)) > 1]
    by_letter = {key(column): column for column in columns}
    letters = itertools.takewhile(by_letter.__contains__, ascii_lowercase)
    return list(dict.fromkeys([*(prefixed or (by_letter[letter] for letter in letters)), *named]))


def _is_topic(table: Table, column: str) -> bool:
    """`ctx` is a passage in some data sets, and a word or two for the topic in others."""
    return key(column) == "ctx" and all(len(cell.split()) < 3 for cell in table.examples(column))


def listed(table: Table) -> str:
    return ", ".join(list(table.columns)[:30])


# Roles that follow from the cells


def _find_answers_by_shape(roles: Roles) -> None:
    """Answers inside the question, in a row each, or implied by labels that are yes or no."""
    table = roles.table
    questions = table.examples(roles["question"][0]) if len(roles["question"]) == 1 else []
    if (
        sum(choices.split_inline(question) is not None for question in questions)
        > len(questions) / 2
    ):
        roles.columns["answers"] = roles["question"]
        return
    free = roles.unused + ([] if "label" in roles.stated else roles["label"])
    candidates = [column for name in ONE_ANSWER_NAMES for column in free if same(column, name)]
    yes_or_no = [column for column in roles["label"] if _is_yes_or_no(table, column)]
    if yes_or_no == roles["label"]:  # no other column could mark such answers as right or wrong
        candidates = [column for column in candidates if column not in yes_or_no]
    if candidates and questions_repeat(roles):
        roles.columns["answers"] = candidates[:1]
        roles.columns["label"] = [column for column in roles["label"] if column != candidates[0]]
    elif yes_or_no and not candidates:
        roles.fixed_answers = YES_OR_NO


def _is_yes_or_no(table: Table, column: str) -> bool:
    cells = table.examples(column)
    return bool(cells) and all(cell.lower() in choices.TRUTH_WORDS for cell in cells)


def _question_keys(roles: Roles) -> list[tuple[str, ...]]:
    columns = roles["question"] or roles["passage"]
    return list(zip(*map(roles.table.texts, columns)))


def questions_repeat(roles: Roles) -> bool:
    """Whether there are about two rows or more for each distinct question."""
    keys = _question_keys(roles)
    return bool(keys) and len(keys) >= 1.5 * len(set(keys))


def _has_row_per_answer(roles: Roles) -> bool:
    if len(roles["answers"]) != 1 or roles["answers"] == roles["question"]:
        return False
    cells = roles.table.columns[roles["answers"][0]][:20]
    if any(choices.from_cell(cell) for cell in cells) or any(map(choices.is_nested, cells)):
        return False
    return questions_repeat(roles)


def _place_question_id(roles: Roles) -> None:
    """A column called just `id` is the passage's if a passage's questions share it.

    A layout's id column is dropped if they do, as it then tells no questions apart.
    """
    column, passage = (
        roles.first("question_id"),
        roles.first("passage_id") or roles.first("passage"),
    )
    if not column or not passage or "question_id" in roles.stated:
        return
    is_layouts = roles.layout is not None and "question_id" in roles.layout.columns
    if key(column) != "id" and not is_layouts:
        return
    pairs = list(zip(roles.table.texts(passage), roles.table.texts(column)))
    count = len(set(zip(pairs, _question_keys(roles)))) if roles.row_per_answer else len(pairs)
    if len(set(pairs)) < count:
        del roles.columns["question_id"]
        if not is_layouts:
            roles.columns.setdefault("passage_id", [column])


def _drop_clashing_ids(roles: Roles) -> None:
    """Frames that were concatenated or resampled repeat their ids, which then mean nothing."""
    columns = [roles.first(role) for role in ("passage_id", "question_id", "passage")]
    if None in columns:
        return
    passage_ids, question_ids, texts = map(roles.table.texts, columns)
    stories = {(name, text) for name, text in zip(passage_ids, texts) if text}
    are_distinct = len(set(zip(passage_ids, question_ids))) == len(roles.table)
    if not are_distinct or len(dict(stories)) < len(stories):
        ids = roles.columns.pop("passage_id") + roles.columns.pop("question_id")
        roles.columns["ignore"] = roles["ignore"] + ids
