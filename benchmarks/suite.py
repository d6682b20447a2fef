"""Times our paths and the baselines in one run. Use a quiet machine."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks import baselines
from competition.data import frames
from competition.data.readers import read
from competition.ensemble import load
from competition.members import configure
from competition.report.terminal import print_table
from features.corpus import Corpus
from features.featurise import featurise
from features.records import Passage
from features.runtime import cache, workers
from features.runtime.tasks import Advance
from models.contract import Model, Training

Rows = Iterator[list[str]]
THREADS = 4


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
    """Only `score` sees the test labels."""
    run, test, one = scratch / "run", scratch / "test.jsonl", scratch / "one.jsonl"
    passages = [passage.unlabelled() for passage in read(data / "test-data.xml")]
    write(passages, test)
    files = ["--data", data, "--test", test]
    submit = ["submit", "--ensemble", 9, *files, "--out", run]
    yield command("submit --ensemble 9, only downloads cached", *submit)
    size = sum(path.stat().st_size for path in run.rglob("*") if path.is_file())
    yield ["its run folder", "", f"{size / 1e6:.0f} MB on disk"]
    yield command("the same again", *submit)
    yield command("cv, features cached", "cv", *files, "--out", scratch / "cv")
    yield command("score", "score", run / "answer.txt", "--gold", data / "test-data.xml")
    yield command("--help", "--help")
    yield command("compare", "compare", run, scratch / "cv")
    yield command("explain, by id", "explain", run, "0,0")
    use_empty_cache(scratch / "unseen")
    write([replace(p, questions=p.questions[:1]) for p in passages[:1]], one)
    yield command("predict, one question", "predict", run, one, "--out", scratch / "one")
    yield command("predict, the test file", "predict", run, test, "--out", scratch / "new")
    yield from warm(run, passages)
    use_empty_cache(scratch / "demo")
    demo = ["submit", "--data", "sample", "--out", scratch / "demo-run"]
    yield command("submit --ensemble 9 --data sample, only downloads cached", *demo)


def sizes(data: Path, scratch: Path) -> Rows:
    """Smaller ensembles, a time limit and the audit, each with only the downloads cached."""
    test = scratch / "test.jsonl"
    write([passage.unlabelled() for passage in read(data / "test-data.xml")], test)
    for title in "submit --ensemble 1", "submit --ensemble 3", "submit --time-limit 60", "audit":
        folder = scratch / title.replace(" ", "")
        use_empty_cache(folder / "cache")
        options = ["--data", data, "--test", test, "--out", folder / "run"]
        yield command(f"{title}, only downloads cached", *title.split(), *options)


def warm(run: Path, passages: Sequence[Passage]) -> Rows:
    """Each call brings a passage that the loaded ensemble has not met."""

    def seconds(call: Callable[..., object], passage: Passage) -> float:
        question, started = passage.questions[0], time.perf_counter()
        call(passage.text, question.text, [answer.text for answer in question.answers])
        return time.perf_counter() - started

    with load(run) as ensemble:
        ask = partial(seconds, ensemble.ask)
        ask(passages[0])
        asking = [ask(passage) for passage in passages[1:101]]
        explaining = [seconds(ensemble.explain, passage) for passage in passages[101:121]]
        for name, times in ("ask", asking), ("explain", explaining):
            median, slow = 1000 * np.percentile(times, [50, 90])
            yield [f"{name}, warm", f"{median:.0f} ms; nine in ten {slow:.0f} ms", ""]

        with ThreadPoolExecutor(THREADS) as threads:
            list(threads.map(ask, passages[121:271]))  # further workers start
            started, timed = time.perf_counter(), passages[271:]
            list(threads.map(ask, timed))
            rate = len(timed) / (time.perf_counter() - started)
        speed_up = rate * np.mean(asking)
        yield [
            f"ask from {THREADS} threads",
            f"{rate:.0f} a second: {speed_up:.2f}× one thread",
            "",
        ]


def write(passages: Sequence[Passage], path: Path) -> None:
    frames.to_frame(passages).to_json(path, orient="records", lines=True)


def epoch(model: Model, corpus: Corpus, advance: Advance) -> float:
    """The seconds of a second epoch: the first also pays for imports and tracing."""
    ticks: list[float] = []
    model.fit(corpus, Training(advance=lambda _: ticks.append(time.perf_counter())))
    return ticks[-1] - ticks[len(ticks) // 2 - 1]


def training(data: Path, scratch: Path) -> Rows:
    jobs = workers.default_jobs()
    layers = ["glove", "word2vec", "overlap", "evidence", "entities"]
    corpus = featurise(read(data / "train-data.xml"), layers, jobs=jobs)
    rivals = {"trian": baselines.published_trian, "zmu-bilstm-attention": baselines.plain_zmu}
    for name, baseline in rivals.items():
        plain = workers.call(partial(baseline, corpus))
        with ThreadPoolExecutor(jobs) as pool:
            task = partial(epoch, configure(name, {"epochs": 2}), corpus)
            ours = max(pool.map(workers.call, [task] * jobs))
        yield [f"{name}'s baseline, an epoch on all cores", f"{plain:.0f} s", ""]
        yield [f"{name}, an epoch, {jobs} at once", f"{ours:.1f} s: {plain * jobs / ours:.0f}×", ""]


def scaling(data: Path, scratch: Path) -> Rows:
    passages = read(data / "train-data.xml")
    for step in 10, 1:
        train, test = scratch / "train.jsonl", scratch / "test.jsonl"
        write(passages[::step], train)
        write(read(data / "dev-data.xml")[::step], test)
        use_empty_cache(scratch / f"one-in-{step}")
        files = ["--train", train, "--test", test, "--out", scratch / f"run-{step}"]
        title = f"submit --ensemble 2 on {len(passages[::step]):,} passages, only downloads cached"
        yield command(title, "submit", "--ensemble", 2, *files)


def large(race: Path, scratch: Path) -> Rows:
    """RACE's middle-school part has five times MCScript's answers, and the whole eighteen times."""
    for title, part in ("RACE-middle", "/middle"), ("RACE", ""):
        use_empty_cache(scratch / title)
        files = ["--train", f"{race}:train{part}", "--test", f"{race}:dev{part}"]
        submit = ["submit", "--ensemble", 4, *files, "--out", scratch / f"{title}-run"]
        yield command(f"submit --ensemble 4 on {title}, only downloads cached", *submit)


def use_empty_cache(folder: Path) -> None:
    folder.mkdir(parents=True)
    os.environ["MCSCRIPT_DOWNLOADS"] = str(cache.folder("downloads"))
    os.environ["MCSCRIPT_CACHE"] = str(folder)


def main() -> None:
    parts = {"training": training, "commands": commands, "sizes": sizes, "scaling": scaling}
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the three MCScript files")
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--race", type=Path, metavar="FILE", help="also time runs on RACE.tar.gz")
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
            rows += large(options.race, scratch)
    print_table(["what", "time", "memory"], rows)
