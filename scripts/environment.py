"""Set up .venv with the tested versions. `python scripts/environment.py dev` adds that extra.

This needs nothing but Python itself, and does nothing when .venv is up to date.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "Scripts" / "python.exe" if os.name == "nt" else VENV / "bin" / "python"


def set_up(extra: str = "") -> None:
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit(f"wenbench needs Python 3.11 to 3.14, and this is {sys.version.split()[0]}.")
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(recipe + bytes(ROOT)).hexdigest()[:12]
    installed = VENV / f"wenbench-{extra or 'base'}-{digest}.installed"
    if installed.exists():
        return
    print(f"Setting up {VENV}. The first time, this takes a few minutes.", flush=True)
    # Without pip, an earlier set-up was interrupted.
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    project = f".[{extra}]" if extra else "."
    if run("-m", "pip", "install", "-c", "constraints.txt", "-e", project, cwd=ROOT):
        sys.exit("The installation failed. See pip's message above, and docs/install.md.")
    installed.touch()


def run(*arguments: object, cwd: "Path | None" = None) -> int:
    """Run the environment's Python, and return its exit status."""
    with subprocess.Popen([str(part) for part in (PYTHON, *arguments)], cwd=cwd) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:  # it got Ctrl-C too, and has something to say
            return process.wait()


if __name__ == "__main__":
    set_up(*sys.argv[1:2])
