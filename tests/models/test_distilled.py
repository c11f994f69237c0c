import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from wenbench.models.classical import ClassicalModel
from wenbench.models.distilled import Distilled, _surest
from wenbench.results import read_result


@pytest.fixture
def labelled(small_corpus, tmp_path):
    """A quarter of the corpus in few.tsv, and all its texts in pool.csv."""
    rows = pd.read_csv(small_corpus, sep="\t", names=["label", "text"])
    rows[::4].to_csv(tmp_path / "few.tsv", sep="\t", index=False)
    rows[["text"]].to_csv(tmp_path / "pool.csv", index_label="id")
    return rows[::4]


def test_the_student_learns_the_teachers_answers_and_no_held_out_row(
    wenbench, labelled, tmp_path, monkeypatch
):
    long = labelled["text"][labelled["text"].str.len() > 15]
    with (tmp_path / "pool.csv").open("a", encoding="utf-8") as pool:
        pool.writelines(f'{1000 + n},"{text}(图)"\n' for n, text in enumerate(long))
    fit, scores, fits, tested = ClassicalModel.fit, Distilled.scores, [], {}

    def watched_fit(self, train, valid, context):
        fits.append((self, train, valid))
        fit(self, train, valid, context)

    def watched_scores(self, inputs):
        tested.setdefault(self.student, set()).update(inputs)
        return scores(self, inputs)

    monkeypatch.setattr(ClassicalModel, "fit", watched_fit)
    monkeypatch.setattr(Distilled, "scores", watched_scores)
    data = ("data.path=few.tsv", "data.unlabelled=pool.csv", "split.folds=3")
    wenbench("train", "model=distilled", "model.teacher=weighted_nb", *data).succeeded()

    assert len(fits) == 8
    for (teacher, known, _), (student, learnt, _) in zip(fits[:6:2], fits[1:6:2], strict=True):
        count, held_out = len(known.inputs), tested[student]
        assert count + len(held_out) == len(labelled)
        assert len(learnt.inputs) == len(set(learnt.inputs)) > count + 150
        assert not any(text.startswith(other) for text in learnt.inputs for other in held_out)
        answers = teacher.scores(learnt.inputs[count:]).argmax(axis=1)
        assert learnt.targets.tolist() == [*known.targets, *answers]


def test_each_class_loses_the_rows_that_the_teacher_is_least_sure_of():
    scores = np.array([[9, 0], [5, 0], [7, 0], [6, 0], [0, 1], [0, 2]])
    assert _surest(scores, 0.5).tolist() == [0, 2, 5]
    assert len(_surest(scores, 1)) == 6


def test_the_saved_student_needs_no_encoder(wenbench, labelled, tiny_encoder, tmp_path):
    data = ("data.path=few.tsv", "data.unlabelled=pool.csv", f"features.pretrained={tiny_encoder}")
    wenbench("train", "model=distilled", *data, "hydra.run.dir=run").succeeded()
    assert read_result(tmp_path / "run")["chosen"]["unlabelled_rows"] > 170
    assert not list((tmp_path / "run").rglob("encoder-*"))
    program = (
        "import sys, wenbench; assert wenbench.load('run').explain(['news'])is not None;"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_a_table_is_distilled_too(wenbench, tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["size", "weight"])
    rows.to_csv(tmp_path / "pool.csv", index=False)
    rows.assign(label=(rows["size"] > 0).map(str))[::5].to_csv(tmp_path / "few.csv", index=False)
    models = ("model=distilled", "model.teacher=logreg", "model.student=decision_tree")
    data = ("data.path=few.csv", "data.kind=table", "data.unlabelled=pool.csv", "hydra.run.dir=run")
    wenbench("train", *models, *data).succeeded()
    assert read_result(tmp_path / "run")["chosen"]["unlabelled_rows"] == 160


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ([], "data.unlabelled=FILE"),
        (["data.unlabelled=absent.txt"], "absent.txt"),
        (["data.unlabelled=empty.txt"], "is empty"),
        (["data.unlabelled=few.tsv"], "copy of a labelled one"),
        (["model.student=[svm,nb]"], "model.student"),
        (["model.student=svn"], "svn"),
    ],
)
def test_mistakes_are_explained(wenbench, labelled, tmp_path, overrides, words):
    (tmp_path / "empty.txt").write_text("\n")
    run = ("train", "model=distilled", "model.teacher=nb", "data.path=few.tsv")
    wenbench(*run, *overrides).refused(words)
