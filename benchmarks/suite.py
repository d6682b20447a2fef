"""Times our paths and the baselines in one run. Use a quiet machine."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import baselines
from competition.data.quizzes import to_json_lines
from competition.data.readers import read
from competition.report.terminal import print_table
from competition.training.members import configure
from features.corpus import Corpus
from features.featurise import featurise
from features.runtime import cache, workers
from features.runtime.tasks import Advance
from models.contract import Model, Training

Rows = Iterator[list[str]]


def command(title: str, *arguments: object) -> list[str]:
    """Wall time, and the peak of the resident memory of all its processes together."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "competition", *map(str, arguments)])
    while True:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            if process.wait(min(0.25, 0.01 + (time.perf_counter() - started) / 10)):
                raise subprocess.SubprocessError(f"{title} failed")
            return [title, f"{time.perf_counter() - started:.1f} s", f"{peak / 1e9:.2f} GB"]


def commands(data: Path, scratch: Path) -> Rows:
    run, test = scratch / "run", data / "test-data.xml"
    submit = ["submit", "--ensemble", 9, "--data", data, "--out", run]
    yield command("submit --ensemble 9, only downloads cached", *submit)
    yield command("the same again", *submit)
    folds = ["cv", "--model", "lexical", "--data", data, "--out", scratch / "cv"]
    yield command("cv --folds 5 --model lexical", *folds)
    yield command("score", "score", run / "answer.txt", "--gold", test)
    yield command("--help", "--help")
    yield command("compare", "compare", run, scratch / "cv")
    yield command("explain, by id", "explain", run, "0,0")
    typed = ["--passage", "Ann boiled an egg.", "--question", "Who cooked?"]
    yield command("explain, typed in", "explain", run, *typed, "--answers", "Ann", "Bob")
    use_empty_cache(scratch / "unseen")
    yield command("predict, only downloads cached", "predict", run, test, "--out", scratch / "new")
    use_empty_cache(scratch / "demo")
    demo = ["submit", "--data", "sample", "--out", scratch / "demo-run"]
    yield command("submit --ensemble 9 --data sample, only downloads cached", *demo)


def epoch(model: Model, corpus: Corpus, advance: Advance) -> float:
    """The seconds of a second epoch: the first also pays for imports and tracing."""
    ticks: list[float] = []
    model.fit(corpus, Training(advance=lambda _: ticks.append(time.perf_counter())))
    return ticks[-1] - ticks[len(ticks) // 2 - 1]


def training(data: Path, scratch: Path) -> Rows:
    jobs = workers.default_jobs()
    layers = ["glove", "word2vec", "traits", "matches", "4lang", "entities"]
    corpus = featurise(read(data / "train-data.xml"), layers, jobs=jobs)
    rivals = {"trian": baselines.published_trian, "zmu-bilstm-attention": baselines.plain_zmu}
    for name, baseline in rivals.items():
        plain = workers.call(partial(baseline, corpus))
        with workers.pool(jobs) as pool:
            task = partial(epoch, configure(name, {"epochs": 2}), corpus)
            ours = max(pool.map(workers.call, [task] * jobs))
        yield [f"{name}'s baseline, an epoch on all cores", f"{plain:.0f} s", ""]
        yield [f"{name}, an epoch, {jobs} at once", f"{ours:.1f} s: {plain * jobs / ours:.0f}×", ""]


def scaling(data: Path, scratch: Path) -> Rows:
    passages = read(data / "train-data.xml")
    for step in 10, 1:
        train, test = scratch / "train.jsonl", scratch / "test.jsonl"
        train.write_text(to_json_lines(passages[::step]))
        test.write_text(to_json_lines(read(data / "dev-data.xml")[::step]))
        use_empty_cache(scratch / f"one-in-{step}")
        files = ["--train", train, "--test", test, "--out", scratch / f"run-{step}"]
        title = f"submit --ensemble 2 on {len(passages[::step]):,} passages, only downloads cached"
        yield command(title, "submit", "--ensemble", 2, *files)


def large(race: Path, scratch: Path) -> Rows:
    """Data that nothing was tuned on, with five times MCScript's answers and longer passages."""
    files = ["--train", f"{race}:train/middle", "--test", f"{race}:dev/middle"]
    title = "submit --ensemble 2 on RACE's middle-school part, only downloads cached"
    yield command(title, "submit", "--ensemble", 2, *files, "--out", scratch / "race-run")


def use_empty_cache(folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "downloads").symlink_to(cache.folder("downloads").resolve())
    os.environ["MCSCRIPT_CACHE"] = str(folder)


def main() -> None:
    parts = {"training": training, "commands": commands, "scaling": scaling}
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the three MCScript files")
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--race", type=Path, metavar="FILE", help="also time a run on RACE.tar.gz")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="a new folder to leave the runs in"
    )
    options = parser.parse_args()
    rows: list[list[str]] = []
    with TemporaryDirectory() as temporary:
        scratch = options.keep or Path(temporary)
        for name in options.only:
            use_empty_cache(scratch / name)
            rows += parts[name](options.data, scratch)
        if options.race:
            use_empty_cache(scratch / "race")
            rows += large(options.race, scratch)
    print_table(["what", "time", "memory"], rows)
