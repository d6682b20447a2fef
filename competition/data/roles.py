"""Which column of a table is the passage, the question, an answer or the key."""

import difflib
import itertools
import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase

from competition.data.table import Table, key, same
from features.runtime.errors import UserError

Given = Mapping[str, str]  # role -> name, as in --columns
Roles = dict[str, list[str]]  # role -> columns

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
    "answers": "answers options choices choice endings",
    "answer_ids": "answer_ids",
    "label": "label labels answer answer_key key correct correct_answer correct_option "
    "correct_choice right_answer answer_idx answer_index answer_text gold gold_label target",
    "label_from_0": "label_from_0",
    "label_from_1": "label_from_1",
    "label_letter": "label_letter",
    "label_text": "label_text",
    "ignore": "",
}
LABELS = [role for role in NAMES if role.startswith("label")]
SEVERAL = ["answers", "ignore", *LABELS]  # the roles that take any number of columns
ANSWER_COLUMN = re.compile(r"(?:answer|option|choice|ending)_?(\d\d?|[a-r]|(?<=_)[a-z])|([a-z])")

# A column that is left over is refused if a word of its name is close to one of these ...
LIKE_ANSWER = "answer ans option opt choice alternative distractor wrong incorrect".split()
LIKE_LABEL = "label key correct right solution gold".split()
# ... unless another word shows that it only speaks of them.
REMARKS = set("explanation feedback rationale comment note notes source type count".split())
PROSE = 5  # words to a cell


def is_header(given: Given, keys: list[str]) -> bool:
    names = [*NAMES["question"].split(), given.get("question", "question")]
    return any(same(name, found) for name in names for found in keys)


def ending(column: str) -> str | None:
    """The id of the answers in a column such as answer_2, "Option B" or C."""
    match = ANSWER_COLUMN.fullmatch(key(column))
    return match[1] or match[2] if match else None


def holds_lists(column: str, answer_columns: Sequence[str]) -> bool:
    """Whether each cell of an answer column has all of its row's answers."""
    plural = any(same(column, name) for name in NAMES["answers"].split())
    return not ending(column) and (plural or len(answer_columns) == 1)


def assign(table: Table, given: Given) -> Roles:
    """Every column's role: as the user says, or else by its name. Doubt is refused."""
    stated = _stated(table, given)
    roles = dict(stated)
    settled = {*stated, *(LABELS if stated.keys() & LABELS else ())} - {"ignore"}
    for role in NAMES:
        if role not in settled and (found := _usual(role, _unused(table, roles))):
            roles[role] = found if role in SEVERAL else found[:1]
    for role, name in given.items():
        if role not in (*roles, *LABELS, "ignore"):  # a test file rightly lacks its label column
            raise UserError(f"--columns {role}={name}: no such column; it has {_listed(table)}")
    if "question" not in roles:
        raise UserError(
            f"none of its columns ({_listed(table)}) is the question; "
            "start with a header row, or name the column with --columns question=NAME"
        )
    _place_plain_id(table, roles, settled)
    is_from_read = {"passage_id", "question_id", "passage", "answers"} <= table.columns.keys()
    for column in [] if is_from_read else _unused(table, roles):
        _refuse_if_doubtful(table, column, roles, settled)
    if "answers" not in roles:
        raise UserError(
            f"none of its columns ({_listed(table)}) holds the answers to choose from; "
            "add answer_0, answer_1, ... or name them with --columns answers=NAME,NAME"
        )
    unused = _unused(table, roles)
    labels = {column for role in LABELS for column in _usual(role, unused)}
    roles["other"] = [c for c in unused if c not in labels and not c.startswith("Unnamed: ")]
    roles["ignore"] = [*roles.get("ignore", ()), *unused]
    return roles


def describe(roles: Roles) -> str:
    filled = [role for role in NAMES if role in roles and role != "ignore"]
    used = [f"{role}={','.join(roles[role])}" for role in filled]
    absent = [] if "passage" in roles else ["no passages"]
    ignored = [f"ignored {', '.join(roles['ignore'])}"] if roles["ignore"] else []
    return "; ".join([" ".join(used), *absent, *ignored])


def _stated(table: Table, given: Given) -> Roles:
    """What --columns says of this table. It serves all of a run's files, which may differ."""
    stated = {}
    for role, names in given.items():
        if role not in NAMES:
            raise UserError(f"--columns {role}={names}: no such role; use {', '.join(NAMES)}")
        wanted = [names] if table.find(names) else names.split(",")
        found = [column for name in wanted if (column := table.find(name))]
        if found and (role == "ignore" or len(found) == len(wanted)):
            stated[role] = found
        elif found:
            raise UserError(f"--columns {role}={names}: it has only {', '.join(found)} of these")
        if len(found) > 1 and role not in SEVERAL:
            raise UserError(f"--columns {role}={names}: name one column")
    return stated


def _usual(role: str, columns: list[str]) -> list[str]:
    named = [column for name in NAMES[role].split() for column in columns if same(column, name)]
    if role != "answers":
        return named
    prefixed = [column for column in columns if ending(column) and len(key(column)) > 1]
    letters = {key(column): column for column in columns}
    alphabet = itertools.takewhile(letters.__contains__, ascii_lowercase)
    return list(dict.fromkeys([*(prefixed or map(letters.__getitem__, alphabet)), *named]))


def _unused(table: Table, roles: Roles) -> list[str]:
    used = {column for columns in roles.values() for column in columns}
    return [column for column in table.columns if column not in used]


def _listed(table: Table) -> str:
    return ", ".join(f"{column:.30}" for column in list(table.columns)[:20])


def _place_plain_id(table: Table, roles: Roles, settled: set[str]) -> None:
    """A column called just id is the passage's if a passage's questions share it."""
    (column,) = roles.get("question_id", [""])
    if key(column) == "id" and "question_id" not in settled:
        passages = roles.get("passage_id") or roles.get("passage")
        pairs = set(zip(table.texts(passages[0] if passages else None), table.texts(column)))
        if passages and len(pairs) < len(table):
            roles.setdefault("passage_id", roles.pop("question_id"))


def _refuse_if_doubtful(table: Table, column: str, roles: Roles, settled: set[str]) -> None:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower())
    cells = [cell for cell in table.columns[column] if cell is not None]
    outranked = any(same(column, name) for names in NAMES.values() for name in names.split())
    if outranked or not cells or REMARKS.intersection(words):
        return

    def resembles(names: list[str]) -> bool:
        return any(difflib.get_close_matches(word, names, cutoff=0.8) for word in words)

    nameless = len(key(column)) == 1 or words == ["unnamed"]
    leading = itertools.takewhile(lambda name: name not in roles["question"], table.columns)
    is_index = column in leading and str(cells[0]).isdigit()  # as pandas and R save one
    is_prose = any(len(str(cell).split()) >= PROSE for cell in cells[:20])
    if resembles(LIKE_LABEL) and "label" not in settled:
        what, fix = "the right answers", f"label={column}"
    elif (resembles(LIKE_ANSWER) or (nameless and not is_index)) and "answers" not in settled:
        what, fix = "answers", "answers=NAME,NAME,..."
    elif "passage" not in roles and (is_prose or resembles(NAMES["passage"].split())):
        what, fix = "the passages", f"passage={column}"
    else:
        return
    raise UserError(
        f"the column {column} may hold {what}; "
        f"rename it, or pass --columns {fix} or --columns ignore={column}"
    )
