"""The folder that `--report` fills."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from lemmata.certificates import certificate, script, smtlib
from lemmata.checking.result import Report
from lemmata.claims.claim import Claim
from lemmata.claims.plots import declared_plots
from lemmata.language.errors import InputError
from lemmata.render import document
from lemmata.render.appendix import as_latex
from lemmata.render.files import write_atomically
from lemmata.render.html import as_html
from lemmata.render.markdown import as_markdown
from lemmata.render.outline import Entry, outline

_PAGES = {"report.md": as_markdown, "appendix.tex": as_latex, "report.html": as_html}


def prepare_report(folder: Path, claims: Sequence[Claim]) -> None:
    """Raises InputError now for whatever would stop the report from being written after the run."""
    for claim in {id(claim.origin.texts): claim for claim in claims}.values():  # one from each file
        declared_plots(claim)
    try:
        (folder / certificate.FOLDER).mkdir(parents=True, exist_ok=True)
        for place in (folder, folder / certificate.FOLDER):
            tempfile.TemporaryFile(dir=place).close()
    except OSError as error:
        raise InputError(f"the report cannot be written here: {error.strerror}", file=str(folder)) from None
    for name in (document.FILE_NAME, *_PAGES):
        if (folder / name).is_dir():
            raise InputError("this is a folder, where the report needs a file", file=str(folder / name))


def write_report(report: Report, folder: Path) -> None:
    arranged = outline(report)
    for entry in arranged.entries:
        _write_evidence(entry, folder / certificate.FOLDER)
    write_atomically(folder / document.FILE_NAME, document.as_json(report))
    for name, written in _PAGES.items():
        write_atomically(folder / name, written(arranged))


def _write_evidence(entry: Entry, folder: Path) -> None:
    """What an earlier run wrote for this claim, and this run does not bear out, is removed."""
    saved = certificate.certificate(entry.claim, entry.result.evidence)
    failure = entry.result.evidence.failure
    files = {
        "json": (certificate.MARK, certificate.as_json(saved) if saved else ""),
        "py": (script.MARK, script.witness_script(entry.claim, failure) if failure else ""),
        "smt2": (smtlib.MARK, smtlib.smtlib(entry.proof) if entry.proof else ""),
    }
    for suffix, (mark, text) in files.items():
        path = folder / f"{entry.anchor}.{suffix}"
        if text:
            write_atomically(path, text)
        elif path.is_file() and mark.encode() in path.read_bytes()[:100]:
            path.unlink()
