import hashlib
import io
import random
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from features import downloads
from features.runtime.errors import UserError

CONTENT = random.Random(0).randbytes(2**20)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if self.path not in server.files:
            return self.send_error(404)
        if server.refusals:
            return self.send_error(server.refusals.pop(0))
        start = int(self.headers["Range"].strip("bytes=-")) if server.resumes else 0
        server.starts.append(start)
        if not (rest := server.files[self.path][start:]):
            return self.send_error(416)
        self.send_response(206 if server.resumes else 200)
        self.send_header("Content-Length", len(rest))
        self.end_headers()
        self.wfile.write(rest[: server.drops.pop(0)] if server.drops else rest)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, use_cache, tmp_path):
    """A mirror whose next answers break off after `drops` bytes, or are `refusals`."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.drops, server.starts, server.resumes = {"/a": CONTENT}, [], [], True
        server.refusals = []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(downloads, "RETRIES", 2)
        monkeypatch.setattr(downloads, "BACKOFF", 0)
        use_cache(tmp_path)
        monkeypatch.setenv("MCSCRIPT_MIRROR", f"{server.address}/conda-forge/")
        yield server
        server.shutdown()


@pytest.fixture
def download(server, tmp_path):
    sha256 = hashlib.sha256(CONTENT).hexdigest()
    return lambda: downloads.download(f"{server.address}/a", sha256, tmp_path / "a", "do this")


@pytest.mark.parametrize(("resumes", "starts"), [(True, [0, 2**18, 2**19]), (False, [0, 0, 0])])
def test_a_dropped_connection_is_taken_up_again(server, download, resumes, starts):
    server.resumes, server.drops = resumes, [2**18] * 2
    assert download().read_bytes() == CONTENT
    assert server.starts == starts


def test_the_next_run_goes_on_where_one_gave_up(server, download):
    server.drops = [2**18] * 3
    with pytest.raises(UserError, match=r"cannot download a .*; do this"):
        download()
    assert download().read_bytes() == CONTENT
    assert server.starts[-1] == 3 * 2**18


def test_a_busy_server_is_asked_again(server, download):
    server.refusals = [503] * 3
    with pytest.raises(UserError, match=r"cannot download a \(Service Unavailable\); do this"):
        download()
    server.refusals = [503, 429]
    assert download().read_bytes() == CONTENT


def test_a_file_that_is_there_needs_no_writable_folder(download, tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(CONTENT)
    monkeypatch.delattr(downloads, "FileLock")
    assert download() == tmp_path / "a"


def test_a_run_killed_after_the_last_byte_loses_nothing(server, download, tmp_path):
    (tmp_path / "a.part").write_bytes(CONTENT)
    assert download().read_bytes() == CONTENT
    assert server.starts == [len(CONTENT)]


def test_a_wrong_file_is_refused_and_does_not_spoil_the_next_try(server, download):
    server.files["/a"] = b"<html>Sign in to use this network</html>"
    with pytest.raises(UserError, match="wrong checksum"):
        download()
    server.files["/a"] = CONTENT
    assert download().read_bytes() == CONTENT


@pytest.fixture
def package(server):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:bz2") as tar:
        for name in "lib/keep/a", "lib/keep/B", "lib/other/b":
            entry = tarfile.TarInfo(name)
            entry.size = 4
            tar.addfile(entry, io.BytesIO(b"data"))
    server.files["/conda-forge/noarch/tiny.tar.bz2"] = archive.getvalue()
    sha256 = hashlib.sha256(archive.getvalue()).hexdigest()
    return downloads.Package("tiny", "noarch/tiny.tar.bz2", sha256, "lib/", ("keep/",))


def test_a_package_is_unpacked_in_part_and_fetched_again_if_damaged(server, package):
    folder = downloads.unpacked(package)
    assert [path.name for path in downloads.unpacked(package).iterdir()] == ["keep"]
    (folder / "keep" / "a").write_text("d")
    assert (downloads.unpacked(package) / "keep" / "a").read_text() == "data"
    assert len(server.starts) == 2


@pytest.mark.parametrize(
    "receipt", [None, b"keep\\a 4\r\nkeep\\B 4", b"keep/a 4\r\nkeep/B 4\r\n", b"keep/a 4\nkeep/B 4"]
)
def test_stray_files_and_another_systems_receipt_start_no_download(server, package, receipt):
    folder = downloads.unpacked(package)
    for stray in folder / ".DS_Store", folder / "keep" / "._a":
        stray.write_text("stray")
    if receipt:
        folder.with_suffix(".sizes").write_bytes(receipt)
    assert (downloads.unpacked(package) / ".DS_Store").exists()
    assert len(server.starts) == 1


def test_a_repair_deletes_nothing_before_it_succeeds_and_nothing_of_the_users(server, package):
    folder = downloads.unpacked(package)
    (folder / "keep" / "a").unlink()
    (folder / "notes.txt").write_text("mine")
    server.refusals = [403]
    with pytest.raises(UserError, match="Forbidden"):
        downloads.unpacked(package)
    assert (folder / "keep" / "B").read_text() == "data"
    assert (downloads.unpacked(package) / "keep" / "a").read_text() == "data"
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("mirror", ["{}/elsewhere", "no-scheme"])
def test_a_wrong_mirror_is_named(server, package, monkeypatch, mirror):
    monkeypatch.setenv("MCSCRIPT_MIRROR", mirror.format(server.address))
    with pytest.raises(UserError, match=r"cannot download tiny\.tar\.bz2 .*MCSCRIPT_MIRROR"):
        downloads.unpacked(package)
