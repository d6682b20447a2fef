"""The command line. It imports a command only to run it, so that --help is instant."""

import argparse
import importlib
import io
import sqlite3
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from competition.commands.papers import TABLES
from competition.data import limits
from competition.request import Request
from features.runtime import workers
from features.runtime.errors import UserError

Parser = argparse.ArgumentParser


class OneLineParser(Parser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see {self.prog} --help")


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
    add(
        "--ensemble",
        type=between(1, limits.MEMBERS),
        metavar="N",
        help=f"how many members (default: one for each --model, else {default})",
    )
    model = add(
        "--model",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="seeds of these in place of our best mix: %(names)s",
    )
    vars(model)["names"] = ModelNames()
    add("--train-on-dev", action="store_true", help="add dev to the training data")
    add_blend(parser)


def add_training(parser: Parser) -> None:
    add = parser.add_argument_group("data (default: download MCScript)").add_argument
    add("--data", metavar="DIR", help="a folder of train-, dev- and test-data.xml, or 'sample'")
    add("--train", nargs="+", action="extend", metavar="FILE", help="labelled questions to learn")
    add("--dev", metavar="FILE", help="labelled questions to report accuracy on")
    add("--test", metavar="FILE", help="the questions to answer")
    add("--pretrain", metavar="FILE", help="data to learn from first, such as RACE.tar.gz:middle")
    add = parser.add_argument_group("training").add_argument
    add("--seed", type=between(0, 10**6), metavar="S", help="default: 0")
    add(
        "--set",
        nargs="+",
        action="extend",
        metavar="[MODEL.]SETTING=VALUE",
        help="change a model's setting, such as trian.epochs=3",
    )
    add("--conceptnet", metavar="FILE", help="ConceptNet's dump, or triples, for the TriANs")
    for name in "glove", "word2vec":
        add(f"--{name}", metavar="FILE", help=f"a file or gensim-data name in place of our {name}")


def add_blend(parser: Parser) -> None:
    parser.add_argument(
        "--blend",
        nargs="+",
        action="extend",
        type=Path,
        metavar="FILE",
        help="other systems' probabilities.csv for the test questions; each votes like a member",
    )


def add_running(parser: Parser, writes: bool = True) -> None:
    add = parser.add_argument_group("running").add_argument
    if writes:
        add("--out", type=Path, metavar="DIR", help="default: a folder of its own under runs/")
        add("--overwrite", action="store_true", help="replace a run with other settings in --out")
    add("--jobs", type=between(1, 1000), metavar="J", help="members at once (default: what fits)")
    add("--scheduler", metavar="ADDRESS", help="run members on this Dask cluster")


def build_parser() -> Parser:
    parser = OneLineParser(prog="mcscript", description="Answer questions on everyday stories.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> Parser:
        unset = argparse.SUPPRESS  # defaults belong to the functions that do the work
        return commands.add_parser(name, help=purpose, description=purpose, argument_default=unset)

    submit = command("submit", "train an ensemble and write the CodaLab upload")
    cv = command("cv", "cross-validate models and their ensemble")
    cv.add_argument("--folds", type=between(2, limits.FOLDS), default=5, help="default: 5")
    for trainer, members in (submit, 9), (cv, 2):
        add_members(trainer, members)
        add_training(trainer)
        add_running(trainer)

    score = command("score", "print the accuracy of an answer.txt or its zip")
    score.add_argument("answers", type=Path, metavar="ANSWERS")
    score.add_argument("--gold", required=True, metavar="FILE", help="the labelled questions")

    predict = command("predict", "answer new questions with a finished run")
    predict.add_argument("folder", type=Path, metavar="RUN")
    predict.add_argument("file", metavar="FILE")
    add_blend(predict)
    add_running(predict)

    explain = command("explain", "show the probabilities, attention and graphs of one question")
    add = explain.add_argument
    add("folder", type=Path, metavar="RUN")
    add("ids", nargs="?", default=None, metavar="PASSAGE_ID,QUESTION_ID", help="one of the run's")
    add("--split", choices=["test", "dev", "oof"], help="where the ids are from (default: test)")
    add("--passage", metavar="TEXT", help="in place of ids, with --question and --answers")
    add("--question", metavar="TEXT")
    add("--answers", nargs="+", metavar="TEXT")
    add("--picture", type=Path, metavar="FILE", help="also draw it, as .png, .svg or .pdf")

    compare = command("compare", "test the difference between two runs")
    compare.add_argument("folders", type=Path, nargs=2, metavar="RUN")
    compare.add_argument("--split", choices=["oof", "dev", "test"], help="default: first shared")
    compare.add_argument("--show", type=between(0, 10**9), metavar="N", help="flips to list (20)")

    reproduce = command("reproduce", "run one of the papers' tables")
    reproduce.add_argument("table", choices=TABLES)
    reproduce.add_argument(
        "--model", nargs=1, choices=["trian", "trian-2018"], help="default: trian"
    )
    add_training(reproduce)
    add_running(reproduce, writes=False)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    workers.collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack some of the user's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = vars(build_parser().parse_args(arguments))
        name = options.pop("command")
        module = "train" if name in ("submit", "cv") else name
        run = importlib.import_module(f"competition.commands.{module}").run
        if module == "train":
            run(Request(**options))
        elif module == "reproduce":
            run(options.pop("table"), Request(**options))
        else:
            run(**options)
    except UserError as error:
        return complain(str(error), 2)
    except (OSError, sqlite3.OperationalError) as error:
        return complain(f"{error}; check --out and MCSCRIPT_CACHE for space and permission", 2)
    except KeyboardInterrupt:
        return complain("interrupted; run the same command to go on from here", 130)
    return 0


def complain(message: str, status: int) -> int:
    print("mcscript:", *message.split(), file=sys.stderr)
    return status
