"""The command line. It imports a command only to run it, so that --help is instant."""

import argparse
import errno
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from competition import __version__
from competition.cli import options
from competition.cli.options import Parser, between
from competition.data import readers
from competition.papers import TABLES
from features.runtime import garbage_collection
from features.runtime.errors import UserError, in_use, printable

DESCRIPTION = (
    "Multiple-choice reading without a pretrained transformer: train an ensemble on your "
    "questions, cross-validate it, audit the data, and write a competition's upload."
)
MODULES = {  # by command, the module of this package that has its function
    "submit": "train",
    "cv": "train",
    "audit": "audit",
    "predict": "answer",
    "explain": "answer",
    "compare": "results",
    "leaderboard": "results",
    "blend": "results",
    "score": "score",
    "reproduce": "reproduce",
}


class OneLineParser(Parser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see {self.prog} --help")


def build_parser() -> Parser:
    parser = OneLineParser(prog="mcscript", description=DESCRIPTION)
    parser.add_argument("--version", action="version", version=f"mcscript-kit {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> Parser:
        unset = argparse.SUPPRESS  # defaults belong to the functions that do the work
        return commands.add_parser(name, help=purpose, description=purpose, argument_default=unset)

    submit = command("submit", "train an ensemble and write the upload")
    cv = command("cv", "cross-validate models and their ensemble, or search their settings")
    options.add_folds(cv)
    options.add_show_test(cv)
    for trainer, members in (submit, 9), (cv, 2):
        options.add_members(trainer, members)
        options.add_data(trainer, whole_run=True)
        options.add_training(trainer, whole_run=True)
        options.add_output(trainer)
        options.add_machine(trainer)

    audit = command("audit", "find shortcuts, leaks, wrong labels and a test set unlike training")
    options.add_folds(audit)
    options.add_reader(audit)
    options.add_data(audit, whole_run=True)
    options.add_training(audit)
    options.add_output(audit, uploads=False)
    options.add_machine(audit)

    score = command("score", "print the accuracy of an upload or of a probabilities.csv")
    score.add_argument("answers", type=Path, metavar="ANSWERS")
    gold = "the questions, with their answers and labels"
    score.add_argument("--gold", required=True, metavar="FILE", help=gold)
    options.add_columns(score)

    predict = command("predict", "answer new questions with a finished run")
    predict.add_argument("folder", type=Path, metavar="RUN")
    predict.add_argument("file", metavar="FILE")
    options.add_columns(predict)
    options.add_own_models(predict)
    options.add_blend(predict)
    options.add_output(predict)
    options.add_machine(predict, trains=False)

    explain = command("explain", "show the sentences, features and members behind one answer")
    add = explain.add_argument
    add("folder", type=Path, metavar="RUN")
    add("ids", nargs="?", default=None, metavar="[PASSAGE_ID,]QUESTION_ID", help="of the run")
    add("--split", choices=["test", "dev", "oof"], help="default: the first that has the ids")
    add("--passage", metavar="TEXT", help="in place of ids, with --question and --answers")
    add("--question", metavar="TEXT")
    add("--answers", nargs="+", metavar="TEXT")
    add("--picture", type=Path, metavar="FILE", help="also draw it, as .png, .svg or .pdf")
    options.add_own_models(explain)

    compare = command("compare", "test the difference between two runs")
    compare.add_argument("folders", type=Path, nargs=2, metavar="RUN")
    compare.add_argument("--split", choices=["oof", "dev", "test"], help="default: first shared")
    compare.add_argument("--show", type=between(0, 10**9), metavar="N", help="flips to list (20)")

    leaderboard = command("leaderboard", "rank every run in a folder")
    add = leaderboard.add_argument
    add("folder", type=Path, nargs="?", default=Path("runs"), metavar="DIR", help="default: runs")
    add("--csv", type=Path, metavar="FILE", help="also write the table to this file")
    options.add_show_test(leaderboard)

    blend = command("blend", "weigh runs by their out-of-fold predictions, and make a run of them")
    outside = "a run, or a folder with oof.csv and probabilities.csv"
    blend.add_argument("folders", type=Path, nargs="+", metavar="RUN", help=outside)
    given = "one for each RUN, in place of fitted ones"
    blend.add_argument("--weights", type=float, nargs="+", metavar="W", help=given)
    options.add_show_test(blend)
    options.add_output(blend)

    reproduce = command("reproduce", "run one of the papers' tables")
    add = reproduce.add_argument
    add("name", choices=TABLES)
    add("--rows", type=between(1, 100), nargs="+", metavar="N", help="only these (default: all)")
    networks = ["trian", "trian-2018"]
    add("--model", dest="models", nargs=1, choices=networks, help="in place of the table's TriAN")
    options.add_data(reproduce)
    options.add_training(reproduce)
    options.add_machine(reproduce)
    return parser


def parse(arguments: Sequence[str] | None) -> dict[str, Any]:
    given, unknown = build_parser().parse_known_args(arguments)
    if unknown:  # argparse would point to the main help, which lists no command's options
        raise UserError(
            f"unrecognized arguments: {' '.join(unknown)}; see mcscript {given.command} --help"
        )
    return vars(given)


def run(command: str, **given: Any) -> None:
    """Call the function that is named like the command, with the options as its arguments."""
    if MODULES[command] in ("train", "audit", "reproduce"):
        given["files"] = {name: given.pop(name) for name in options.DATA if name in given}
    getattr(importlib.import_module(f"competition.cli.{MODULES[command]}"), command)(**given)


def main(arguments: Sequence[str] | None = None) -> int:
    garbage_collection.collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack some of the user's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with readers.on_command_line():
            run(**parse(arguments))
        sys.stdout.flush()
    except UserError as error:
        return complain(str(error), 2)
    except OSError as error:
        # The output's reader has left, as after `| head`. Windows calls that an invalid argument.
        if error.errno in (errno.EPIPE, errno.EINVAL) and error.filename is None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains
            return 141
        path = error.filename2 or error.filename  # of a move, the target
        if os.name == "nt" and error.errno == errno.EACCES and path and os.path.isfile(path):
            return complain(str(in_use(path)), 2)
        return complain(f"{error}; check --out and MCSCRIPT_CACHE for space and permission", 2)
    except MemoryError:
        return complain("out of memory; lower --jobs or use less data (finished work is kept)", 2)
    except KeyboardInterrupt:
        return complain("interrupted; run the same command to go on from here", 130)
    return 0


def complain(message: str, status: int) -> int:
    print("mcscript:", printable(message), file=sys.stderr)
    return status
