"""How often `explain` puts first the one sentence that quotes the right answer.

docs/analysis.md says which questions count.
"""

import argparse
import re
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from competition.data.readers import read
from competition.ensemble import Ensemble, load
from competition.explain import occlusion
from competition.report.analysis import question_word
from competition.scoring.metrics import QuestionIndex
from features.records import Passage, Question


def quotes(text: str, question: Question) -> bool:
    """Whether the text has the right answer's words in a row."""
    (answer,) = (answer.text for answer in question.answers if answer.correct)
    part, whole = (" ".join(re.findall(r"\w+", each.lower())) for each in (answer, text))
    return f" {part} " in f" {whole} "


def chosen(ensemble: Ensemble, passages: Sequence[Passage]) -> Iterator[tuple[Passage, Question]]:
    for passage in passages:
        sentences = ensemble.predictor.in_feature_worker(occlusion.sentences, passage.text)
        both = [passage, replace(passage, text="")]
        reading, guessing = (
            QuestionIndex(both).is_correct(ensemble.predictor.predict(both).ensemble).reshape(2, -1)
        )
        for question, by_reading in zip(passage.questions, reading > guessing):
            quoting = sum(quotes(sentence, question) for sentence in sentences)
            if by_reading and quoting == 1 and question_word(question) != "yes/no":
                yield passage, question


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("file", metavar="DEV_FILE")
    parser.add_argument("--most", type=int, metavar="N", help="stop after the file's first N")
    options = parser.parse_args()
    passages, is_first, seconds = read(options.file, labelled=True), [], []
    with load(options.run) as ensemble:
        for passage, question in islice(chosen(ensemble, passages), options.most):
            started, number = time.perf_counter(), passage.questions.index(question)
            why = occlusion.explain(ensemble.predictor.predict, ensemble.predictor, passage, number)
            seconds.append(time.perf_counter() - started)
            is_first.append(any(quotes(first.text, question) for first in why.evidence[:1]))
    if not is_first:
        parser.error("no question of the file counts")
    share = statistics.mean(is_first)
    print(f"First evidence: {sum(is_first)} of {len(is_first)} questions, {share:.1%}")
    print(f"Median time, with all of a passage's questions: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
