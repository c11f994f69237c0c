import pytest


@pytest.fixture
def snapshot():
    """Every file under a folder, with its content and time."""

    def take(folder):
        files = [path for path in folder.rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    return take
