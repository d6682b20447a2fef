"""Which task starts next, and which are cancelled because they cannot finish in time."""

import math
import time
from collections.abc import Callable, Container, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress

from competition.training.tasks import FitTask
from features.runtime.tasks import Advance, OutOfTime, TimeEstimate

POLL_SECONDS = 0.25

MemberTasks = Sequence[FitTask]  # a member's folds, which are of use only if all of them finish


def unfinished(tasks: Iterable[FitTask], done: Container[FitTask]) -> list[FitTask]:
    """The tasks that are not done, each after the pretraining that it waits for."""
    needed = (step for task in tasks if task not in done for step in (task.pretraining, task))
    return list(dict.fromkeys(task for task in needed if task and task not in done))


class Scheduler:
    """Without a deadline the longest tasks start first, so that all cores finish together.

    With one, groups start in the given order, except for those that would not finish.
    """

    def __init__(
        self, groups: Sequence[MemberTasks], done: Container[FitTask], slots: int, deadline: float
    ) -> None:
        self._groups, self._done = list(groups), done
        self._slots, self._deadline = slots, deadline
        self._estimates: dict[FitTask, TimeEstimate] = {}  # of every task that has started
        self._by_model: dict[str, TimeEstimate] = {}  # one task's, to predict its other seeds by
        self._wanted: set[FitTask] = set()

    def run(self, threads: Executor, execute: Callable[[FitTask, Advance], None]) -> None:
        """`execute` must add its task to `done`. Raises OutOfTime at the deadline."""
        running: set[Future] = set()
        try:
            while time.monotonic() < self._deadline:
                self._cancel_late_groups()
                while len(running) < self._slots and (task := self._next_task()):
                    self._estimates[task] = TimeEstimate()
                    self._by_model.setdefault(_timing_key(task), self._estimates[task])
                    running.add(threads.submit(self._execute_timed, execute, task))
                if not running:
                    return
                finished, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    future.result()
            raise OutOfTime
        finally:
            self._wanted = set()

    def _execute_timed(self, execute: Callable[[FitTask, Advance], None], task: FitTask) -> None:
        def advance(share: float) -> None:
            if task not in self._wanted:
                raise OutOfTime
            self._estimates[task].advance(share)

        with suppress(OutOfTime):
            execute(task, advance)
            self._estimates[task].finish()
            self._by_model[_timing_key(task)] = self._estimates[task]

    def _cancel_late_groups(self) -> None:
        """A group that has not started is kept, since a later estimate may be lower."""
        self._groups = [
            group
            for group in self._groups
            if self._can_finish(group) or self._estimates.keys().isdisjoint(self._left(group))
        ]
        self._wanted = {task for group in self._groups for task in self._left(group)}

    def _next_task(self) -> FitTask | None:
        ready = [
            task
            for group in filter(self._can_finish, self._groups)
            for task in self._left(group)
            if task not in self._estimates
            and (task.pretraining is None or task.pretraining in self._done)
        ]
        if self._deadline < math.inf:
            return next(iter(ready), None)
        return max(ready, key=self._priority, default=None)

    def _priority(self, task: FitTask) -> tuple[bool, bool, float]:
        """Networks take longest. One task of each model goes first, to time the rest by."""
        is_first = _timing_key(task) not in self._by_model
        return bool(task.fingerprint.framework), is_first, self._expected_seconds(task) or math.inf

    def _expected_seconds(self, task: FitTask) -> float | None:
        estimate = self._by_model.get(_timing_key(task))
        return estimate.total_seconds if estimate else None

    def _can_finish(self, group: MemberTasks) -> bool:
        seconds = [
            self._estimates[task].seconds_left
            if task in self._estimates
            else self._expected_seconds(task) or 0
            for task in self._left(group)
        ]
        return time.monotonic() + max([*seconds, sum(seconds) / self._slots]) <= self._deadline

    def _left(self, group: MemberTasks) -> list[FitTask]:
        return unfinished(group, self._done)


def _timing_key(task: FitTask) -> str:
    """Tasks with equal keys take about equally long. Pretraining is a task without targets."""
    return f"{task.fingerprint.key} {len(task.targets)}"
