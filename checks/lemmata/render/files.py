"""Writing reports to disk."""

import uuid
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    """Writes UTF-8, making folders as needed. A failure leaves the old file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not tempfile, whose files only their owner can read.
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
