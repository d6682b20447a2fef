"""Telling which runs answered the same questions."""

from collections.abc import Sequence

from competition.scoring.metrics import QuestionIndex
from competition.scoring.submission import answer_ids
from competition.storage.reading import StoredRun
from features.records import Passage, is_labelled, wording
from features.runtime import cache


class Exam:
    """The questions of one split."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.index = QuestionIndex(passages)
        self.labelled = is_labelled(passages)
        self.asks = cache.digest(answer_ids(passages), wording(passages))  # whatever the labels


class Exams:
    """Gives runs with the same questions and labels the same `Exam`, and parses it only once."""

    def __init__(self) -> None:
        self._by_file: dict[str, Exam] = {}
        self._by_content: dict[tuple[str, bytes], Exam] = {}

    def of(self, run: StoredRun, with_test: bool = True) -> dict[str, Exam]:
        """By split."""
        splits = (split for split in run.manifest.splits if with_test or split != "test")
        return {split: self._exam(run, split) for split in splits}

    def _exam(self, run: StoredRun, split: str) -> Exam:
        file = run.digest(run.manifest.splits[split].questions)
        if file not in self._by_file:
            exam = Exam(run.passages(split))
            content = exam.asks, exam.index.correct.tobytes()
            self._by_file[file] = self._by_content.setdefault(content, exam)
        return self._by_file[file]
