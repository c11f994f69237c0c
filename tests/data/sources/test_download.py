import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wenbench.core.errors import UserError
from wenbench.data.load import load_dataset
from wenbench.data.spec import DataSpec

FILES = {"train.txt": "a\tfirst headline\nb\tsecond headline\n", "test.txt": "a\tthird headline\n"}
# From `git hash-object`.
BLOB_IDS = {
    "train.txt": "7b4cb0ed8fa4c4502a8b2aeb83e6305f8f849275",
    "test.txt": "d7ffff5cd0437a5f7b5e9d8f17a11a36fbe0ae54",
}


@pytest.fixture
def mirror(write, tmp_path, monkeypatch):
    """A named corpus on a loopback server, and the paths that the server was asked for."""
    monkeypatch.setenv("WENBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WENBENCH_CORPORA", raising=False)
    for name, content in FILES.items():
        write(f"served/{name}", content)
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            asked.append(self.path)

        def log_error(self, *arguments):
            pass

    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        yield DataSpec(name="news", local="served", url=url, files=BLOB_IDS, note="Terms."), asked
        server.shutdown()


def test_files_are_fetched_once_and_again_only_if_damaged(mirror, write):
    spec, asked = mirror
    first = load_dataset(spec)
    assert (first.name, len(first), first.notes[0]) == ("news", 3, "Terms.")
    assert load_dataset(spec).fingerprint == first.fingerprint
    assert asked == ["/train.txt", "/test.txt"]
    write("cache/corpora/news/test.txt", "a\tthird")
    assert load_dataset(spec).fingerprint == first.fingerprint
    assert asked[2:] == ["/test.txt"]


def test_a_wrong_file_is_never_kept(mirror, write, tmp_path):
    write("served/test.txt", "<html>Please sign in</html>")
    with pytest.raises(UserError, match="checksum"):
        load_dataset(mirror[0])
    kept = {path.name for path in (tmp_path / "cache/corpora/news").iterdir()}
    assert kept - {".lock"} == {"train.txt"}


def test_offline_it_says_which_files_to_put_where(mirror, write, tmp_path):
    for name in FILES:
        (tmp_path / "served" / name).unlink()
    with pytest.raises(UserError) as refusal:
        load_dataset(mirror[0])
    assert f"Put train.txt, test.txt in {tmp_path / 'cache/corpora/news'}" in str(refusal.value)
    for name, content in FILES.items():
        write(f"cache/corpora/news/{name}", content)
    assert len(load_dataset(mirror[0])) == 3


def test_a_local_copy_spares_the_download(mirror, tmp_path, monkeypatch):
    spec, asked = mirror
    monkeypatch.setenv("WENBENCH_CORPORA", str(tmp_path))
    assert (len(load_dataset(spec)), asked) == (3, [])
