"""Rows are named by what differs between them."""

import json


def untyped(folder, **settings):
    """Settings that the run has from its config."""
    result = json.loads((folder / "result.json").read_text("utf-8"))
    result["provenance"]["settings"] |= {k.replace("_", "."): v for k, v in settings.items()}
    (folder / "result.json").write_text(json.dumps(result), "utf-8")


def test_every_typed_difference_is_named_and_nothing_that_follows_from_it(make_run, report):
    untyped(make_run(settings={"model.C": 1, "model.tol": 1}), model_a=1)
    untyped(make_run(settings={"model.C": 2, "model.tol": 2}), model_a=2)
    assert set(report()[0].index) == {"svm model.C=1 model.tol=1", "svm model.C=2 model.tol=2"}


def test_what_was_typed_for_one_model_does_not_name_another(make_run, report):
    make_run("svm", settings={"model.C": 10})
    untyped(make_run("logreg"), model_C=1)
    assert set(report()[0].index) == {"svm model.C=10", "logreg"}


def test_the_config_that_led_to_a_file_names_no_row(make_run, report):
    untyped(make_run("svm"), data_name="sample", data_sample="headlines.tsv", data_note="A sample.")
    untyped(make_run("nb"), data_name=None, data_sample=None, data_note=None)
    assert set(report()[0].index) == {"svm", "nb"}


def test_a_network_is_not_named_twice(make_run, report):
    make_run("cnn", settings={"model.network": "cnn"})
    untyped(make_run("bilstm"), model_network="bilstm")
    assert set(report()[0].index) == {"cnn", "bilstm"}
