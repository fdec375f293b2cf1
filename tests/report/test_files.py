"""Outputs replace markergraph's own unchanged files, and no others."""

import os
import shutil
from pathlib import Path

import pytest

from markergraph.model.errors import InputError
from markergraph.report.files import LEDGER, output_file, output_folder, write_text

RELEASED_TABLES = sorted((Path(__file__).parents[1] / "formats" / "format1").glob("*.tsv"))
SECTIONS = ("markers", "classification", "modules", "subtypes", "survival")
WRITTEN = 1_700_000_000


def write(folder, texts, overwrite=False):
    with output_folder(folder, overwrite=overwrite, renew="figures") as drafts:
        for name, text in texts.items():
            write_text(drafts / name, text)


def texts_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_own_files_are_replaced_also_once_the_folder_has_moved(tmp_path):
    write(tmp_path / "out", {"a.tsv": "1", "figures/étude 1.svg": "1"})
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    write(moved, {"a.tsv": "2", "figures/étude 1.svg": "2"})
    assert texts_in(moved) == {"a.tsv": "2", "figures/étude 1.svg": "2"}


@pytest.mark.parametrize("name", ["edited.tsv", "mine.tsv", "figures/mine.svg"])
def test_one_file_of_the_users_stops_all_writing_until_overwrite(tmp_path, name):
    write(tmp_path, {"a.tsv": "1", "edited.tsv": "1"})
    write_text(tmp_path / name, "my work")
    before = texts_in(tmp_path)
    with pytest.raises(InputError, match=f"{name}.*--overwrite"):
        write(tmp_path, {"a.tsv": "2", name: "2"})
    assert texts_in(tmp_path) == before
    write(tmp_path, {"a.tsv": "2", name: "2"}, overwrite=True)
    write(tmp_path, {name: "3"})
    assert texts_in(tmp_path) == before | {"a.tsv": "2", name: "3"}


def test_earlier_figures_go_unless_they_are_the_users(tmp_path):
    write(tmp_path, {"a.tsv": "1", "figures/old.svg": "1", "figures/edited.svg": "1"})
    write_text(tmp_path / "figures" / "edited.svg", "my work")
    write_text(tmp_path / "figures" / "copy.svg", "1")
    with output_file(tmp_path / "figures" / "plot.svg", overwrite=False) as draft:
        draft.write_text("1")
    write(tmp_path, {"figures/new.svg": "2"}, overwrite=True)
    left = {Path(name).stem for name in texts_in(tmp_path)}
    assert left == {"a", "edited", "copy", "plot", "new"}


def test_a_single_file_is_refused_before_the_work(tmp_path):
    (tmp_path / "clinical.tsv").write_text("my work")
    with (
        pytest.raises(InputError, match="--overwrite"),
        output_file(tmp_path / "clinical.tsv", overwrite=False),
    ):
        pytest.fail("the work began")


def test_not_even_overwrite_replaces_a_folder(tmp_path):
    (tmp_path / "a.tsv").mkdir()
    with pytest.raises(InputError, match="not a file"):
        write(tmp_path, {"a.tsv": "1"}, overwrite=True)


def test_a_command_cut_short_leaves_only_files_that_the_next_may_replace(tmp_path, monkeypatch):
    def copy_the_first(source, target):
        if source.name != "a.tsv":
            raise KeyboardInterrupt
        target.write_bytes(source.read_bytes())

    write(tmp_path, {"a.tsv": "1", "b.tsv": "1"})
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", copy_the_first)
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path, {"a.tsv": "2", "b.tsv": "2"})
    assert texts_in(tmp_path) == {"a.tsv": "2", "b.tsv": "1"}
    write(tmp_path, {"a.tsv": "3", "b.tsv": "3"})
    assert texts_in(tmp_path) == {"a.tsv": "3", "b.tsv": "3"}


def as_released(folder, sections=SECTIONS):
    """The tables that release 0.1 wrote, and the outline of its page. Returns their names."""
    page = '<p class="kicker">markergraph report</p>'
    page += "".join(f'<section id="{section}">' for section in sections)
    page += '<figure data-figure id="roc" class=""><svg>ROC</svg></figure>'
    texts = {path.name: path.read_text() for path in RELEASED_TABLES}
    texts |= {"figures/roc.svg": "<svg>ROC</svg>", "report.html": page}
    for name, text in texts.items():
        write_text(folder / name, text)
        os.utime(folder / name, (WRITTEN, WRITTEN))
    return list(texts)


def test_a_folder_of_the_first_release_is_taken_over_whole(tmp_path):
    names = as_released(tmp_path)
    write(tmp_path, {"report.html": "2", "markers.tsv": "2"})
    assert not (tmp_path / "figures" / "roc.svg").exists()
    write(tmp_path, dict.fromkeys(names, "3"))
    assert texts_in(tmp_path) == dict.fromkeys(names, "3")


@pytest.mark.parametrize("name", ["markers.tsv", "report.html", "figures/roc.svg"])
def test_what_was_edited_in_a_folder_of_the_first_release_is_kept(tmp_path, name):
    as_released(tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write("my note")
    with pytest.raises(InputError, match=name):
        write(tmp_path, {name: "2"})


def test_older_tables_of_the_users_in_a_folder_of_the_first_release_are_kept(tmp_path):
    as_released(tmp_path, ["markers"])
    (tmp_path / "markers.tsv").write_text("gene\tantibody\n")
    os.utime(tmp_path / "markers.tsv", (WRITTEN - 60, WRITTEN - 60))
    with pytest.raises(InputError, match=r"markers.tsv, \S+survival.tsv, which"):
        write(tmp_path, dict.fromkeys(["markers.tsv", "survival.tsv", "report.html"], "2"))
