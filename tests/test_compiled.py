"""Kernels run where neither the package nor HOME can be written to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import markergraph

pytestmark = pytest.mark.slow

PROGRAM = """
import markergraph.analysis.search
from markergraph.analysis.compiled import kernel
print(kernel(lambda number: number + 1)(41))
"""


@pytest.fixture
def run(tmp_path):
    """A file stands where each folder would go, which stops root as well."""
    package = Path(markergraph.__file__).parent
    copy = shutil.copytree(package, tmp_path / package.name, ignore=lambda *_: ["__pycache__"])
    for folder in (tmp_path, *(path.parent for path in copy.rglob("__init__.py"))):
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    (tmp_path / "program.py").write_text(PROGRAM)
    bare = {"HOME": str(tmp_path / "home"), "PATH": os.defpath}
    return lambda **variables: subprocess.run(
        [sys.executable, tmp_path / "program.py"],
        env=bare | variables,
        capture_output=True,
        text=True,
    )


def test_with_nowhere_to_cache_kernels_run_and_one_note_says_what_to_set(run):
    done = run()
    assert done.stdout == "42\n", done.stderr
    assert done.stderr.count("NUMBA_CACHE_DIR") == 1


def test_the_cache_of_downloads_takes_the_compiled_code_too(run, tmp_path):
    done = run(MARKERGRAPH_CACHE=str(tmp_path / "cache"))
    assert (done.stdout, done.stderr) == ("42\n", "")
    assert list((tmp_path / "cache").rglob("*.nbc"))
