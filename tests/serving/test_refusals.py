import json

from wenbench.serving import guard

MISTAKES = [
    (b"", 400, "not valid JSON"),
    (b'{"texts": ["a",]}', 400, "not valid JSON"),
    (b"'{texts:[a]}'", 400, "column 1"),
    (b'{"texts": [NaN]}', 400, "NaN, send null"),
    ('{"texts": ["央行降息"]}'.encode("gbk"), 400, "not UTF-8"),
    (b"[" * 200_000, 400, "nested too deeply"),
    (b'["a"]', 422, '{"texts"'),
    ({}, 422, '{"texts"'),
    ({"explain": True}, 422, "texts must be"),
    ({"text": ["a"]}, 422, "Unknown field 'text'"),
    ({"texts": ["a"], "": 1}, 422, "Unknown field ''"),
    ({"texts": ["a"], "\ud800" + "x" * 9_000: 1}, 422, "Unknown field"),
    ({"texts": "a" * 9_000}, 422, "a list of strings"),
    ({"texts": ["a", 1]}, 422, "texts[1]"),
    ({"texts": [{"text": "a"}]}, 422, "texts[0]"),
    ({"texts": ["a"], "explain": "no"}, 422, "true or false"),
    *(({"texts": ["a"], "threshold": p}, 422, "from 0 to 1") for p in (90, -1, True, "0.9")),
    ({"texts": ["a"] * 10_001}, 413, "limit of 10,000"),
]


def test_a_mistake_gets_its_cause_in_a_line_and_leaves_no_log(serve, run):
    def use(client):
        for body, expected, cause in MISTAKES:
            status, answer = client.post(body)
            assert (status, cause in answer["detail"]) == (expected, True), answer
            assert len(answer["detail"]) < 200
        status, answer = client.post({"texts": ["a"]}, path="/predict?threshold=0.9")
        assert (status, "JSON body" in answer["detail"]) == (422, True)
        client.begin(100).close()
        # Text that is new to the model, a file with a byte order mark, and curl's content type.
        body = json.dumps({"texts": ["機密檔案與客戶電話號碼" * 50]}).encode("utf-8-sig")
        assert client.post(body, {"Content-Type": "application/x-www-form-urlencoded"})[0] == 200

    finished = serve(use, run)
    assert (finished.err, len(finished.out.splitlines())) == ("", 1)


def test_a_body_past_the_limit_is_refused_however_it_comes(serve, run, monkeypatch):
    def use(client):
        full = b'{"texts": ["a"]}'.ljust(1_000)
        assert client.post(full)[0] == client.post(iter([full[:9], full[9:]]))[0] == 200
        for body in (full + b" ", iter([full, b" "]), full * 20_000):
            status, answer = client.post(body, {"Connection": "close"})
            assert (status, "limit of 1,000 bytes" in answer["detail"]) == (413, True)
        with client.begin(10**12) as unsent:
            assert unsent.recv(12) == b"HTTP/1.1 413"
        monkeypatch.setattr(guard, "_SILENCE_SECONDS", 0.01)
        with client.begin(100) as stalled:
            assert stalled.recv(12) == b"HTTP/1.1 408"

    serve(use, run, "--max-bytes", 1_000)


def test_pages_of_other_sites_are_refused(serve, run):
    def use(client):
        own = f"localhost:{client.port}"
        for headers, expected in (
            ({"Host": own, "Origin": f"http://{own}"}, 200),
            ({"Host": "[::1]:80"}, 200),
            ({"Host": "proxy.example"}, 200),
            ({"Origin": "https://proxy.example"}, 200),
            ({"Origin": "https://other.example"}, 403),
            ({"Host": own, "Origin": "http://localhost:1"}, 403),
            ({"Origin": "null"}, 403),
            ({"Host": "other.example", "Origin": "http://other.example"}, 403),
            ({"Host": "["}, 403),
        ):
            assert client.post({"texts": ["a"]}, headers)[0] == expected, headers
        status, answer = client.ask("GET", "/health", headers={"Host": "other.example"})
        assert (status, "--allow-host other.example" in answer["detail"]) == (403, True)

    serve(use, run, "--allow-host", "Proxy.example")
