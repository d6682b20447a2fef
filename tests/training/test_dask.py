"""A cluster at the far end of a slow link."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
from distributed import LocalCluster
from own_models import Longest

from competition.run import Member
from competition.training.tasks import Split
from competition.training.trainer import Trainer

MEGABYTE = 2**20
BYTES_PER_SECOND = 20 * MEGABYTE  # so that a transfer outlasts several polls


@contextmanager
def slow_link(port):
    """A loopback address that forwards to the port, and the sizes of the pieces each way."""
    sent, received = [], []

    def forward(source, target, sizes):
        with suppress(OSError):
            while piece := source.recv(MEGABYTE):
                time.sleep(len(piece) / BYTES_PER_SECOND)
                sizes.append(len(piece))
                target.sendall(piece)
            target.shutdown(socket.SHUT_WR)

    class Forwarder(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far_end:
                back = far_end, self.request, received
                threading.Thread(target=forward, args=back, daemon=True).start()
                forward(self.request, far_end, sent)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarder) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"tcp://127.0.0.1:{server.server_address[1]}", sent, received
        server.shutdown()


def test_a_large_task_and_its_result_each_cross_a_slow_link_once(sample):
    payload = np.random.default_rng(0).integers(256, size=20 * MEGABYTE, dtype=np.uint8)

    class Heavy(Longest):
        def fit(self, corpus, training):
            return {"payload": payload[::-1].copy()}

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster,
        slow_link(cluster.scheduler.port) as (address, sent, received),
    ):
        trainer = Trainer(scheduler=address)
        task = trainer.task(Member.of("heavy", Heavy(), 0), Split("train", sample["dev"]))
        result = trainer.run([[task]], deadline=time.monotonic() + 120)[task]
    np.testing.assert_array_equal(result.fit.weights["payload"], payload[::-1])
    assert sum(sent) // payload.size == sum(received) // payload.size == 1
