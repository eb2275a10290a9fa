"""From a table to groups. Rows are kept as machine numbers, since ten million of them may all differ."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from lemmata.audit.group import Group
from lemmata.audit.outcomes import OutcomeColumn
from lemmata.audit.request import AuditError, Request
from lemmata.tables.errors import quoted
from lemmata.tables.numbers import NumberColumn
from lemmata.tables.reader import BLANK, NO_VALUE, Table, open_table

_LISTED = 10
_MANY_GROUPS = 1000
_LARGEST_WEIGHT = 1e15  # floats count exactly up to here


@dataclass(frozen=True)
class RowCounts:
    used: int
    missing: int
    other_groups: int
    first_missing_lines: tuple[int, ...]


@dataclass(frozen=True)
class Sample:
    groups: tuple[Group, ...]  # largest first
    rows: RowCounts
    whole_weights: bool


class _Rows:
    """The complete rows of a table, column by column."""

    def __init__(self, table: Table, request: Request) -> None:
        self.spellings: dict[str, int] = defaultdict(count().__next__)
        self.groups = array("i")
        self.scores = array("d")
        self.outcomes = bytearray()
        self.weights = array("d")
        self.missing_lines = array("q")

        scores = NumberColumn(request.score, table.notation)
        weights = NumberColumn(request.weight or "", table.notation, counts=True)
        outcomes = OutcomeColumn(request, table.source.origin)
        missing = [BLANK, NO_VALUE, NO_VALUE - {*request.positive, *request.negative}, NO_VALUE]
        for batch in table.batches(missing[: len(request.columns)]):
            self.missing_lines.extend(batch.incomplete)
            self.groups.fromlist(list(map(self.spellings.__getitem__, batch.columns[0])))
            self.scores.fromlist(scores.floats(batch.columns[1], batch.lines))
            self.outcomes.extend(outcomes.read(batch.columns[2], batch.lines))
            if request.weight is not None and batch.lines:
                sizes = weights.floats(batch.columns[3], batch.lines)
                if min(sizes) < 0 or max(sizes) > _LARGEST_WEIGHT:
                    at = next(index for index, size in enumerate(sizes) if not 0 <= size <= _LARGEST_WEIGHT)
                    problem = f"the weight {quoted(batch.columns[3][at])} is not a number of people."
                    raise table.source.origin.error(batch.lines[at], problem)
                self.weights.fromlist(sizes)
        for column in (scores, weights, outcomes):
            column.finish()

    def by_group(self) -> Iterator[tuple[Group, int]]:
        """Each group, and how many rows it has."""
        spelled = [_name(spelling) for spelling in self.spellings]
        names = {name: code for code, name in enumerate(dict.fromkeys(spelled))}
        codes = np.array([names[name] for name in spelled], np.min_scalar_type(len(names)))[np.asarray(self.groups)]
        members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        scores, outcomes = np.asarray(self.scores), np.frombuffer(self.outcomes, np.bool_)
        weights = np.asarray(self.weights) if self.weights else np.broadcast_to(1.0, len(scores))
        for name, rows in zip(names, members, strict=True):
            people = rows[weights[rows] > 0] if self.weights else rows
            yield Group.from_rows(name, scores[people], outcomes[people], weights[people]), len(rows)


def read_sample(request: Request) -> Sample:
    with open_table(request.table, request.columns, request.form) as table:
        rows = _Rows(table, request)
    missing = len(rows.missing_lines)
    if not rows.groups:
        reason = f"each of its {missing} rows has a missing cell" if missing else "it has no rows below its header"
        raise AuditError(f"There is nothing to audit in {request.table}: {reason}.")
    if len(rows.spellings) > max(_MANY_GROUPS, len(rows.groups) / 2):
        raise AuditError(
            f"Column {quoted(request.group)} has {len(rows.spellings):,} values in {len(rows.groups):,} rows, "
            "so it seems to name people, not groups."
        )

    found = {group.name: (group, size) for group, size in rows.by_group()}
    wanted = dict.fromkeys(map(_name, request.only)) or found
    for name in wanted:
        if name not in found:
            known = ", ".join(map(quoted, sorted(found)[:_LISTED])) + (", ..." if len(found) > _LISTED else "")
            raise AuditError(f"--only names {quoted(name)}, which is not a group. The groups are: {known}.")
    groups = sorted((found[name][0] for name in wanted), key=lambda group: (-group.size, group.name))
    if groups[0].size == 0:
        raise AuditError(f"There is nothing to audit in {request.table}: every weight is 0.")

    used = sum(found[name][1] for name in wanted)
    counts = RowCounts(used, missing, len(rows.groups) - used, tuple(rows.missing_lines[:_LISTED]))
    return Sample(tuple(groups), counts, whole_weights=not np.any(np.asarray(rows.weights) % 1))


def _name(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())
