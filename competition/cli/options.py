"""The options that commands share. Each is stored under the name of the parameter that it fills."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from competition.data import limits

Parser = argparse.ArgumentParser
MANY: dict[str, Any] = {"nargs": "+", "action": "extend"}
DATA = ("data", "train", "dev", "test", "train_on_dev", "columns")  # those for `splits.load`


class Assignments(argparse.Action):
    """Gathers NAME=VALUE into a dict. If a name is given twice, its last value counts."""

    def __call__(
        self, parser: Parser, namespace: Any, values: Any, flag: str | None = None
    ) -> None:
        gathered = vars(namespace).setdefault(self.dest, {})
        for assignment in values:
            name, equals, value = assignment.partition("=")
            if not equals:
                parser.error(f"{flag} {assignment}: write {self.metavar}")
            gathered.pop(name.strip(), None)
            gathered[name.strip()] = value


class ModelNames:
    """Spelled out only when help is printed, so that `score` never waits for the models."""

    def __str__(self) -> str:
        from models import MODELS

        return ", ".join(MODELS)


def between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is outside the limits, {low} to {high:,}")
        return int(text)

    return whole_number


def add_members(parser: Parser, default: int) -> None:
    add = parser.add_argument_group("members").add_argument
    _add_size_and_models(add, default, "the default mix")
    add("--retrain", type=Path, metavar="RUN", help="that run's or blend's members and weights")
    add_blend(parser)


def add_reader(parser: Parser) -> None:
    _add_size_and_models(parser.add_argument_group("reader").add_argument, 1, "kernel")


def _add_size_and_models(
    add: Callable[..., argparse.Action], default_size: int, default_models: str
) -> None:
    size = f"how many members (default: one for each --model, else {default_size})"
    add("--ensemble", dest="size", type=int, metavar="N", help=size)
    names = f"models to train in place of {default_models}: %(names)s, or your my_file:MyModel"
    model = add("--model", dest="models", **MANY, metavar="NAME", help=names)
    vars(model)["names"] = ModelNames()


def add_folds(parser: Parser) -> None:
    default = "default: those of the data's fold column, or else 5"
    parser.add_argument("--folds", type=between(2, limits.FOLDS), metavar="K", help=default)


def add_own_models(parser: Parser) -> None:
    help_text = "the run's models of your own, which are never imported unasked"
    parser.add_argument("--model", dest="models", **MANY, metavar="FILE:CLASS", help=help_text)


def add_blend(parser: Parser) -> None:
    outside = "other systems' probabilities.csv for the test questions; each counts as a member"
    parser.add_argument("--blend", **MANY, type=Path, metavar="FILE", help=outside)


def add_data(parser: Parser, whole_run: bool = False) -> None:
    add = parser.add_argument_group("data (default: download MCScript)").add_argument
    add("--data", metavar="DIR", help="a folder of train-, dev- and test-data.xml, or 'sample'")
    add("--train", **MANY, metavar="FILE", help="labelled questions to learn")
    add("--dev", metavar="FILE", help="labelled questions to report accuracy on")
    add("--test", metavar="FILE", help="the questions to answer")
    add("--pretrain", metavar="FILE", help="data to learn from first, such as RACE.tar.gz:middle")
    if whole_run:
        add("--train-on-dev", action="store_true", help="add dev to the training data")
        overlap = "keep training passages that also occur in dev or test, and mark those scores"
        add("--keep-overlap", action="store_true", help=overlap)
    add_columns(parser)


def add_columns(parser: Parser) -> None:
    roles = "what a table's columns hold, such as passage=context answers=A,B,C; see docs/data.md"
    parser.add_argument("--columns", nargs="+", action=Assignments, metavar="ROLE=NAME", help=roles)


def add_training(parser: Parser, whole_run: bool = False) -> None:
    add = parser.add_argument_group("training").add_argument
    add("--seed", type=int, metavar="S", help="default: 0")
    add(
        "--set",
        dest="settings",
        nargs="+",
        action=Assignments,
        metavar="[MODEL.]SETTING=VALUE",
        help="change a setting, such as trian.epochs=3; only cv takes lists, as in leaves=4,8",
    )
    add("--conceptnet", metavar="FILE", help="ConceptNet's dump, or triples, for the TriANs")
    for name in "glove", "word2vec":
        add(f"--{name}", metavar="FILE", help=f"a file or gensim-data name in place of our {name}")
    if whole_run:
        add(
            "--hide", choices=["passage", "question"], help="train without it, to measure shortcuts"
        )
        add("--time-limit", type=float, metavar="SECONDS", help="keep the members that fit in it")


def add_show_test(parser: Parser) -> None:
    parser.add_argument(
        "--show-test", action="store_true", help="also score test, if it has labels"
    )


def add_output(parser: Parser, uploads: bool = True) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, metavar="DIR", help="default: a folder of its own under runs/")
    add("--overwrite", action="store_true", help="replace a run with other settings in --out")
    if uploads:
        like = "also write a submission.csv like it"
        add("--sample-submission", type=Path, metavar="FILE", help=like)


def add_machine(parser: Parser, trains: bool = True) -> None:
    add = parser.add_argument_group("machine").add_argument
    add("--jobs", type=between(1, 1000), metavar="J", help="members at once (default: what fits)")
    add("--device", choices=["cpu", "cuda"], help="default: a GPU if there is one")
    if trains:
        add("--scheduler", metavar="ADDRESS", help="run members on this Dask cluster")
