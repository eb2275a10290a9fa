"""The folder that `--report` fills."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lemmata.certificates import certificate, script, smtlib
from lemmata.checking.result import Report
from lemmata.claims.claim import Claim
from lemmata.claims.plots import declared_plots
from lemmata.language.errors import InputError
from lemmata.render import appendix, document
from lemmata.render.files import write_atomically
from lemmata.render.html import as_html
from lemmata.render.markdown import as_markdown
from lemmata.render.outline import Outline, outline

_PAGES = {"report.md": as_markdown, appendix.FILE_NAME: appendix.as_latex, "report.html": as_html}
# The certificate is last, since it tells whose the others are.
_MARKS = {".py": script.MARK, ".smt2": smtlib.MARK, ".json": certificate.MARK}


def prepare_report(folder: Path, claims: Sequence[Claim]) -> None:
    """Raises InputError now for whatever would stop the report from being written after the run."""
    for claim in claims:
        if not claim.origin.key:
            raise InputError("a claim needs a name to be in a report", file=claim.origin.file, key="show")
    for claim in {id(claim.origin.texts): claim for claim in claims}.values():  # one from each file
        declared_plots(claim)
    for name in (document.FILE_NAME, *_PAGES):
        if (folder / name).is_dir():
            raise InputError("this is a folder, where the report needs a file", file=str(folder / name))
    latex = folder / appendix.FILE_NAME  # many a paper has its own
    if latex.exists() and not _has_mark(latex, appendix.MARK):
        problem = "Lemmata did not write this file, and will not replace it; give the report a folder of its own"
        raise InputError(problem, file=str(latex))
    try:
        (folder / certificate.FOLDER).mkdir(parents=True, exist_ok=True)
        for place in (folder, folder / certificate.FOLDER):
            tempfile.TemporaryFile(dir=place).close()
    except OSError as error:
        raise InputError(f"the report cannot be written here: {error.strerror}", file=str(folder)) from None


def write_report(report: Report, folder: Path) -> None:
    """Everything is rendered before anything is written, so a failure there leaves the old report whole."""
    arranged = outline(report)
    texts = {**dict(_evidence(arranged)), document.FILE_NAME: document.as_json(report)}
    texts |= {name: written(arranged) for name, written in _PAGES.items()}
    current = {folder / name: text for name, text in texts.items()}
    for path, text in current.items():
        write_atomically(path, text)
    for path in list(_stale(folder / certificate.FOLDER, current)):
        path.unlink()


def _evidence(arranged: Outline) -> Iterator[tuple[str, str]]:
    for entry in arranged.entries:
        for kind, path in entry.files.items():
            evidence = entry.result.evidence
            if kind == "certificate":
                yield path, certificate.as_json(certificate.certificate(entry.claim, evidence))
            elif evidence.failure is not None:
                yield path, script.witness_script(entry.claim, evidence.failure)
            elif entry.proof is not None:
                yield path, smtlib.smtlib(entry.proof, entry.proved_in_report)


def _has_mark(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(100)


def _stale(folder: Path, current: Collection[Path]) -> Iterator[Path]:
    """Evidence from an earlier run. A copy that somebody keeps under another name is theirs."""
    for saved in sorted(folder.glob("*.json")):
        if saved in current or _is_named_by_us(saved):
            for suffix, mark in _MARKS.items():
                path = saved.with_suffix(suffix)
                if path not in current and _has_mark(path, mark):
                    yield path


def _is_named_by_us(saved: Path) -> bool:
    with suppress(InputError):
        return saved.stem == certificate.file_stem(certificate.read_certificate(saved).id)
    return False
