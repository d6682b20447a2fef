import io
import tarfile

from features import resources


def test_a_package_is_unpacked_in_part_and_fetched_again_if_damaged(monkeypatch, tmp_path):
    fetches = []

    def download(url, sha256, target, advice):
        fetches.append(url)
        with tarfile.open(target, "w:bz2") as tar:
            for name in "lib/keep/a", "lib/other/b":
                entry = tarfile.TarInfo(name)
                entry.size = 4
                tar.addfile(entry, io.BytesIO(b"data"))
        return target

    monkeypatch.setenv("MCSCRIPT_CACHE", str(tmp_path))
    monkeypatch.setattr(resources, "download", download)
    package = resources.Package("tiny", "noarch/tiny-1-0.tar.bz2", "", "lib/", ("keep/",))
    folder = resources.unpacked(package)
    assert [path.name for path in resources.unpacked(package).iterdir()] == ["keep"]
    (folder / "keep" / "a").write_text("d")
    assert (resources.unpacked(package) / "keep" / "a").read_text() == "data"
    assert len(fetches) == 2
