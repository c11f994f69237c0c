import pandas as pd
import pytest

from wenbench.reporting.report import write_report


@pytest.fixture
def report(tmp_path, capsys):
    """The sweep's leaderboard.csv by name, with what was printed."""

    def write(**options):
        write_report([tmp_path / "sweep"], tmp_path, **options)
        table = pd.read_csv(tmp_path / "leaderboard.csv", index_col="name")
        return table, capsys.readouterr().out

    return write


@pytest.fixture(autouse=True)
def no_page(monkeypatch):
    """Its charts are slow, and it has its own tests."""
    monkeypatch.setattr("wenbench.reporting.report.as_html", lambda *_: "")
