"""The server's answers, against those of `wenbench predict`."""

import json
from importlib import resources

import pandas as pd

SAMPLES = resources.files("wenbench.data") / "samples"


def by_command(wenbench, *arguments):
    wenbench("predict", *arguments, "--top", 1, "--output", "out.csv").succeeded()
    table = pd.read_csv("out.csv", skip_blank_lines=False)
    table = table.drop(columns="suggested", errors="ignore")  # only a file has it
    ours = table.loc[:, "predicted":].rename(
        columns={"predicted": "label", "predicted_score": "score"}
    )
    return json.loads(ours.to_json(orient="records"))


def with_reasons_in_a_line(found):
    for each in found:
        line = "; ".join("{term} {weight:+.3g}".format(**reason) for reason in each["explanation"])
        yield each | {"explanation": line or None}


def test_options_work_in_a_request_and_as_the_servers_defaults(wenbench, serve, run, titles):
    texts = [*titles, "", " ", "ＡＢＣ\n😀"]
    plain = by_command(wenbench, run, *texts)
    middle = sorted(each["probability"] or 0 for each in plain)[len(plain) // 2]
    options = ["--explain", "--threshold", middle]
    full = by_command(wenbench, run, *texts, *options)
    assert 5 < sum(each["label"] is None for each in full) < len(texts) - 5

    def in_a_request(client):
        assert client.predict(texts) == plain
        found = client.predict(texts, explain=True, threshold=middle)
        assert list(with_reasons_in_a_line(found)) == full
        assert client.predict([]) == []
        assert client.predict([None]) == [{"label": None, "probability": None}]
        assert client.predict([titles[0] + "\ud83d"]) == plain[:1]

    def as_defaults(client):
        assert list(with_reasons_in_a_line(client.predict(texts, threshold=None))) == full
        assert client.predict(texts, explain=False, threshold=0) == plain
        status, health = client.ask("GET", "/health")
        assert (status, health["status"], health["threshold"]) == (200, "ok", middle)
        assert set(health["labels"]) == {each["label"] for each in plain} - {None}

    serve(in_a_request, run)
    serve(as_defaults, run / "model", *options)


def test_a_table_model_takes_rows_and_merges_those_of_one_id(wenbench, serve):
    wenbench("train", "model=svm", "data=grants", "hydra.run.dir=run").succeeded()
    table = pd.read_csv(SAMPLES / "grants.csv").head(12)
    table.loc[0, "创新性"] = None
    table.to_csv("in.csv", index=False)
    expected = by_command(wenbench, "run", "--input", "in.csv")
    rows = json.loads(table.to_json(orient="records"))

    def use(client):
        assert client.predict(rows) == expected
        assert "创新性" in client.ask("GET", "/health")[1]["columns"]
        misspelt = {key.replace("创新性", "创新"): cell for key, cell in rows[1].items()}
        for second, cause in (
            (misspelt, "row 1: The model needs the columns 创新性,"),
            (rows[1] | {"创新性": "Z"}, "row 1: 'Z' in 创新性"),
            (rows[1] | {"创新性": ["A"]}, "texts[1]"),
            ("一段文字", "list of objects"),
        ):
            status, answer = client.post({"texts": [rows[0], second]})
            assert status == 422
            assert cause in answer["detail"]

    serve(use, "run")


def test_a_model_of_two_text_columns_takes_rows_or_texts_and_gives_scores(wenbench, serve):
    wenbench("train", "model=nb", "data=assessments", "hydra.run.dir=run").succeeded()
    table = pd.read_csv(SAMPLES / "assessments.csv").head(8)
    table.to_csv("in.csv", index=False)
    expected = by_command(wenbench, "run", "--input", "in.csv")
    assert "score" in expected[0]

    def use(client):
        assert client.predict(table.to_dict("records")) == expected
        assert client.predict((table["测评项"] + " " + table["结果记录"]).tolist()) == expected

    serve(use, "run")


def test_a_model_without_probabilities_gives_distances(wenbench, serve, small_corpus, titles):
    data = f"data.path={small_corpus}"
    wenbench("train", "model=svm", data, "split.valid=0", "hydra.run.dir=run").succeeded()
    expected = [each | {"probability": None} for each in by_command(wenbench, "run", *titles)]

    def use(client):
        assert client.predict(titles) == expected
        status, answer = client.post({"texts": titles, "threshold": 0.5})
        assert status == 422
        assert "not probabilities" in answer["detail"]

    serve(use, "run")
    wenbench("serve", "run", "--port", 0, "--threshold", 0.5).refused("not probabilities")
