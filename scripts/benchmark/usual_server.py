"""The usual script's model behind a plain FastAPI endpoint, on a free port of loopback.

Takes a folder with train.txt. It gives labels only, since LinearSVC has no probabilities.
"""

import socket
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from usual_script import fit, read, segmented

app = FastAPI()
model = fit(*read(Path(sys.argv[1]) / "train.txt"))


class Query(BaseModel):
    texts: list[str]


# `async` is the faster choice here: without it, FastAPI hands each request to a thread.
@app.post("/predict")
async def predict(query: Query) -> dict[str, list[dict[str, str]]]:
    labels = model.predict(list(map(segmented, query.texts))).tolist()
    return {"predictions": [{"label": label} for label in labels]}


with socket.socket(proto=socket.IPPROTO_TCP) as listener:
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
