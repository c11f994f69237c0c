"""A light HTTP client for load on loopback, so that the cores go to the server.

Takes a port, a file of texts, and the numbers of texts a request, of requests and of connections.
Each connection sends its next request once it has an answer. Prints the latencies as JSON.
"""

import json
import re
import selectors
import socket
import sys
import time
from itertools import cycle, islice
from pathlib import Path

_HEAD = (
    b"POST /predict HTTP/1.1\r\nHost: localhost\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
)
_PATIENCE_SECONDS = 30


def request(texts: list[str]) -> bytes:
    body = json.dumps({"texts": texts}, ensure_ascii=False).encode()
    return _HEAD % len(body) + body


def is_whole(response: bytes, batch: int) -> bool:
    head, gap, body = response.partition(b"\r\n\r\n")
    if not gap or len(body) < int(re.search(rb"content-length: (\d+)", head)[1]):
        return False
    if body.count(b'"label"') != batch:
        raise SystemExit(f"Not an answer: {response[:500]}")
    return True


def load(port: int, texts: list[str], batch: int, count: int, connections: int) -> dict:
    starts = islice(range(0, len(texts) - batch + 1, batch), count)
    waiting = islice(cycle([request(texts[start : start + batch]) for start in starts]), count)
    selector, in_flight, latencies = selectors.DefaultSelector(), {}, []

    def send_next(connection: socket.socket) -> None:
        if message := next(waiting, None):
            in_flight[connection] = time.perf_counter(), b""
            connection.sendall(message)

    start = time.perf_counter()
    for _ in range(connections):
        connection = socket.create_connection(("127.0.0.1", port), _PATIENCE_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        selector.register(connection, selectors.EVENT_READ)
        send_next(connection)
    while in_flight:
        for key, _ in selector.select(_PATIENCE_SECONDS) or sys.exit("The server is silent."):
            sent, response = in_flight.pop(key.fileobj)
            response += key.fileobj.recv(1 << 20) or sys.exit("The server hung up.")
            if is_whole(response, batch):
                latencies.append(time.perf_counter() - sent)
                send_next(key.fileobj)
            else:
                in_flight[key.fileobj] = sent, response
    return {"seconds": time.perf_counter() - start, "latencies": latencies}


if __name__ == "__main__":
    lines = Path(sys.argv[2]).read_text("utf-8").split("\n")
    print(json.dumps(load(int(sys.argv[1]), lines, *map(int, sys.argv[3:]))))
