"""Which files are markergraph's in an output folder that has no ledger, as release 0.1 left it.

The page is the witness. It holds each figure word for word, and was written just after the figures
and tables, so a file that is newer than the page has been changed. A doubt counts as a change.
"""

import hashlib
import re
from pathlib import Path

PAGE_MARK = b'<p class="kicker">markergraph report</p>'
DEMO_STUDY_SHA256 = "7e5d74c24a4f5f7c7ba2eef93166fb59be5e0becdb215944a752387f4c4e3141"
# Each table's section of the page, and its first columns.
TABLES = {
    "markers": ("markers", "ranking rank genes extended support density score q name title"),
    "enrichment": ("markers", "marker term name namespace hits size p p_corrected"),
    "enrichment_pooled": ("markers", "ranking term name namespace hits size p p_corrected"),
    "classification": ("classification", "method cohort k auc accuracy sensitivity specificity"),
    "comparisons": ("classification", "cohort scheme baseline ks primary auc baseline_auc"),
    "modules": ("modules", "module process component size p view"),
    "subtypes": ("subtypes", "sample consensus"),
    "assignment": ("subtypes", "sample consensus"),
    "partitions": ("subtypes", "partition kind name features k separation"),
    "survival": ("survival", "partition p p_corrected cohort kind name"),
    "survival_rates": ("survival", "cohort partition subtype patients events median"),
    "cox": ("survival", "model term covariate hazard_ratio low high"),
}
# Seconds between files that one command wrote together, and between those of one plain copy.
WRITING_SECONDS = 5
COPYING_SECONDS = 0.1


def unlisted_outputs(folder: Path) -> list[str]:
    report = folder / "report.html"
    page = _content(report)
    if PAGE_MARK not in page:
        return []
    drawn = re.findall(rb'<figure data-figure id="([\w-]+)"', page)
    figures = [folder / "figures" / f"{name.decode()}.svg" for name in drawn]
    figures = [path for path in figures if (svg := _content(path)) and svg in page]
    written = _time(report)
    if figures:
        written = min(written, max(map(_time, figures)) + WRITING_SECONDS)
    tables = [
        path
        for name, (section, columns) in TABLES.items()
        if f'<section id="{section}">'.encode() in page
        and _content(path := folder / f"{name}.tsv").startswith(columns.replace(" ", "\t").encode())
    ]
    others = [report, *tables, *_demo_inputs(folder / "inputs")]
    unchanged = [path for path in others if _time(path) <= written + COPYING_SECONDS]
    return [path.relative_to(folder).as_posix() for path in (*figures, *unchanged)]


def _demo_inputs(folder: Path) -> list[Path]:
    study = folder / "demo.toml"
    if hashlib.sha256(_content(study)).hexdigest() != DEMO_STUDY_SHA256:
        return []
    files = filter(Path.is_file, folder.iterdir())
    return [path for path in files if abs(_time(path) - _time(study)) <= WRITING_SECONDS]


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _time(path: Path) -> float:
    return path.stat().st_mtime
