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
from typing import IO

from features.runtime import garbage_collection
from features.runtime.errors import UserError

HEARTBEAT_SECONDS = 0.25
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)
# The words in which Python, numpy, PyTorch, CUDA, TensorFlow and C++ report a lack of memory.
NO_MEMORY = (
    "MemoryError",
    "allocate memory",
    "not enough memory",
    "out of memory",
    "ALLOC_FAILED",
    "ResourceExhausted",
    "bad_alloc",
)
LESS_MEMORY = "lower --jobs or use smaller models, and run again (finished work is kept)"


class ReplyPipe(io.TextIOBase):
    """Sends messages to the parent. It replaces stdout, so that a model's `print` is shown."""

    encoding = "utf-8"

    def __init__(self, pipe: IO[bytes]) -> None:
        self.pipe, self.lock, self.unfinished = pipe, threading.Lock(), ""
        self.busy = threading.Event()
        threading.Thread(target=self._heartbeat, daemon=True).start()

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

    def _heartbeat(self) -> None:
        """Lets the parent cancel a task that reports no progress, and notices a dead parent."""
        while self.busy.wait():
            time.sleep(HEARTBEAT_SECONDS)
            self.advance(0)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C ends is for the caller to decide
    garbage_collection.collect_rarely()
    requests, replies = os.fdopen(os.dup(0), "rb"), ReplyPipe(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # no library may read or write our pipes
    os.dup2(2, 1)
    sys.stdout = replies
    while requests.peek(1):
        replies.busy.set()
        try:
            task = pickle.loads(pickle.load(requests))
            replies.send("result", task(replies.advance))
            del task
        except (Exception, SystemExit) as error:
            replies.send("error", _picklable_error(error))
        replies.busy.clear()
        gc.collect()
        gc.freeze()  # what is left belongs to the libraries, and need not be scanned again
    os._exit(0)


def _picklable_error(error: BaseException) -> Exception:
    """A stand-in for the error, since unpickling the original might import a framework."""
    if isinstance(error, UserError):
        return UserError(str(error))
    if any(sign in f"{type(error).__name__} {error}" for sign in NO_MEMORY):
        return UserError(f"out of memory; {LESS_MEMORY}")
    if isinstance(error, OSError) and error.errno in DISK_FAULTS:
        return OSError(error.errno, error.strerror, error.filename)
    return RuntimeError(f"in a worker process:\n{traceback.format_exc()}")
