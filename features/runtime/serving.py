"""The inside of a worker process. `workers.Worker` is the other end."""

import errno
import gc
import io
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import IO, Any

from features.runtime.errors import UserError

PULSE = 0.25  # seconds
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)
# How Python and numpy, PyTorch, TensorFlow, C++ and the system say it.
NO_MEMORY = ("MemoryError", "allocate memory", "ResourceExhausted", "bad_alloc")
LESS_MEMORY = "lower --jobs or use smaller models, and run again (finished work is kept)"


def collect_garbage_rarely() -> None:
    """Libraries and tokens make millions of lasting objects, which Python would keep rescanning."""
    gc.set_threshold(200_000)


class Line(io.TextIOBase):
    """The way back to the caller. It stands in for stdout, so that a model's `print` is seen."""

    encoding = "utf-8"

    def __init__(self, pipe: IO[bytes]) -> None:
        self.pipe, self.lock, self.unfinished = pipe, threading.Lock(), ""
        self.busy = threading.Event()
        threading.Thread(target=self._pulse, daemon=True).start()

    def send(self, kind: str, content: object) -> None:
        message = pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL)
        try:
            with self.lock:
                self.pipe.write(message)
                self.pipe.flush()
        except OSError:  # the caller is gone, perhaps by kill -9
            os._exit(1)

    def advance(self, amount: float) -> None:
        self.send("advance", float(amount))

    def write(self, text: str) -> int:
        *lines, self.unfinished = (self.unfinished + text).split("\n")
        for line in lines:
            self.send("say", line)
        return len(text)

    def _pulse(self) -> None:
        """Even a silent task must notice that its caller is gone, and let it call the task off."""
        while self.busy.wait():
            time.sleep(PULSE)
            self.advance(0)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C ends is for the caller to decide
    collect_garbage_rarely()
    requests, line = os.fdopen(os.dup(0), "rb"), Line(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # libraries must keep off both pipes
    os.dup2(2, 1)
    sys.stdout = line
    kept: list[Callable[..., Any]] = []

    def answer(verb: str, parcel: bytes) -> object:
        content = pickle.loads(parcel)
        if verb == "keep":
            kept[:] = [content()]
            return None
        return kept[0](*content) if verb == "consult" else content(line.advance)

    while requests.peek(1):
        line.busy.set()
        try:
            line.send("result", answer(*pickle.load(requests)))
        except (Exception, SystemExit) as error:
            line.send("error", _for_the_caller(error))
        line.busy.clear()
        gc.collect()
        gc.freeze()  # what is left is the libraries', and needs no second look
    os._exit(0)


def _for_the_caller(error: BaseException) -> Exception:
    """Never the error itself: to unpickle that, the caller might have to import a framework."""
    if isinstance(error, UserError):
        return UserError(str(error))
    if any(sign in f"{type(error).__name__} {error}" for sign in NO_MEMORY):
        return UserError(f"out of memory; {LESS_MEMORY}")
    if isinstance(error, OSError) and error.errno in DISK_FAULTS:
        return OSError(error.errno, error.strerror, error.filename)
    return RuntimeError(f"in a worker process:\n{traceback.format_exc()}")
