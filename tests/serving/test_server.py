"""Starting and stopping, requests side by side, and the page."""

import json
import shutil
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from wenbench.inference.classifier import Classifier
from wenbench.serving import worker

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


class SlowModel:
    """It holds the text "wait" until it is released, and fails on the text "secret"."""

    def __init__(self, monkeypatch):
        self.busy, self.released, self.batches = threading.Event(), threading.Event(), []
        scores = Classifier.scores

        def slow_scores(classifier, inputs):
            self.batches.append(inputs)
            if "wait" in inputs:
                self.busy.set()
                assert self.released.wait(30)
            if "secret" in inputs:
                raise KeyError(inputs)
            return scores(classifier, inputs)

        monkeypatch.setattr(Classifier, "scores", slow_scores)
        monkeypatch.setattr(worker, "_QUICK_SECONDS", 0)


@pytest.fixture
def slow(monkeypatch):
    return SlowModel(monkeypatch)


def test_it_says_why_it_cannot_start(wenbench, run, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        wenbench("serve", run, "--port", taken.getsockname()[1]).refused("in use", "--port")
    wenbench("serve", run, "--port", 70_000).refused("--port")
    wenbench("serve", run, "--host", "a..b").refused("--host")
    wenbench("serve", run, "--max-texts", 0).refused("--max-texts")
    wenbench("serve", run, "--port", 0, "--threshold", 90).refused("from 0 to 1")
    wenbench("serve", "nowhere", "--port", 0).refused("no folder")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    wenbench("serve", run).refused('pip install -e ".[serve]"')


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_the_request_in_flight_finish(serve, run, slow, number):
    def use(client):
        assert client.host == "127.0.0.1"
        with ThreadPoolExecutor(1) as pool, closing(client.connect()) as idle:
            answer = pool.submit(client.predict, ["wait"])
            assert slow.busy.wait(30)
            idle.request("GET", "/health")
            assert json.load(idle.getresponse())["status"] == "ok"
            signal.raise_signal(number)
            assert idle.sock.recv(1) == b""
            slow.released.set()
            assert answer.result()[0]["label"]

    before = signal.getsignal(number)
    assert serve(use, run).err == ""
    assert signal.getsignal(number) is before


@pytest.mark.parametrize("extra", ["harmless", "secret"])
def test_requests_that_wait_go_together_and_get_their_own_answers(serve, run, titles, slow, extra):
    bodies = [{"texts": titles[n : 2 * n], "explain": n % 2 == 0} for n in range(8)]
    bodies += [{"texts": titles[:9], "threshold": 1}, {"texts": [extra]}]

    def use(client):
        def send(body):
            connection = client.connect()
            connection.request("POST", "/predict", json.dumps(body))
            client.ask("GET", "/health")  # by its answer, the request above has been read
            return connection

        alone = [client.post(body) for body in bodies]
        first = send({"texts": ["wait"]})
        assert slow.busy.wait(30)
        send({"texts": ["given up"], "threshold": 0.1}).close()
        connections = list(map(send, bodies))
        slow.batches.clear()
        slow.released.set()
        responses = [connection.getresponse() for connection in connections]
        assert [(each.status, json.load(each)) for each in responses] == alone
        assert len(slow.batches[0]) == 2 + 4 + 6
        assert ["given up"] not in slow.batches
        assert alone[-1][0] == (500 if extra == "secret" else 200)
        for connection in (first, *connections):
            connection.close()

    log = serve(use, run).err
    assert ("KeyError" in log) == (extra == "secret")
    assert extra not in log


@pytest.mark.browser
@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
def test_the_page_works_offline(serve, run):
    playwright = pytest.importorskip("playwright.sync_api")

    def use(client):
        home, elsewhere, complaints = f"http://127.0.0.1:{client.port}/", [], []
        with playwright.sync_playwright() as driver:
            page = driver.chromium.launch(executable_path=CHROMIUM).new_page()
            page.route(
                lambda url: not url.startswith(home),
                lambda route: (elsewhere.append(route.request.url), route.abort()),
            )
            page.on("console", lambda message: complaints.append(message.text))
            page.goto(home)
            page.get_by_text("/predict", exact=True).click()
            page.get_by_role("button", name="Execute").click()
            shown = page.inner_text(".live-responses-table .highlight-code code")
        assert json.loads(shown)["predictions"] == client.predict(["央行宣布降息"])
        assert (elsewhere, complaints) == ([], [])

    serve(use, run)
