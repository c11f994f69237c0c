import gc
import http.client
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import pytest
import uvicorn

from wenbench.cli.main import main


@dataclass
class Client:
    host: str
    port: int

    def connect(self):
        return http.client.HTTPConnection(self.host, self.port, timeout=30)

    def ask(self, method, path, body=None, headers=None):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def post(self, body, headers=None, path="/predict"):
        return self.ask("POST", path, json.dumps(body) if isinstance(body, dict) else body, headers)

    def predict(self, texts, **options):
        status, answer = self.post({"texts": texts, **options})
        assert status == 200, answer
        return answer["predictions"]

    def begin(self, length):
        """A socket that has sent only the headers of a request."""
        raw = socket.create_connection((self.host, self.port), timeout=30)
        raw.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\n")
        raw.sendall(b"Content-Length: %d\r\n\r\n" % length)
        return raw


@pytest.fixture
def serve(wenbench, monkeypatch):
    """Run the command in this process, on a free port, for as long as `use(client)` takes."""
    listen = uvicorn.Server.run

    def run(use, *arguments):
        used = []

        def listen_and_use(server, sockets):
            used.append(pool.submit(use, Client(*sockets[0].getsockname())))
            used[0].add_done_callback(lambda _: setattr(server, "should_exit", True))
            listen(server, sockets)

        monkeypatch.setattr(uvicorn.Server, "run", listen_and_use)
        with ThreadPoolExecutor(1) as pool:
            finished = wenbench("serve", *arguments, "--port", 0).succeeded()
        gc.unfreeze()
        used[0].result()
        return finished

    return run


@pytest.fixture(scope="session")
def run(tmp_path_factory, small_corpus):
    folder = tmp_path_factory.mktemp("served")
    assert main(["train", "model=svm", f"data.path={small_corpus}", f"hydra.run.dir={folder}"]) == 0
    return folder


@pytest.fixture(scope="session")
def titles(small_corpus):
    return [line.split("\t")[1][:6] for line in small_corpus.read_text("utf-8").splitlines()[::8]]
