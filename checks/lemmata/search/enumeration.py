"""The whole of a finite domain."""

import numpy as np

from lemmata.arithmetic import floats
from lemmata.arithmetic.floats import Array
from lemmata.search.batches import room_for
from lemmata.search.plan import Plan


def every_point(plan: Plan, most: int) -> tuple[dict[str, Array], int] | None:
    """Each knob's values, and their number. None unless the domain is finite and has at most so many points."""
    if plan.template.values or any(solved.formula is None or solved.formula.free for solved in plan.solved):
        return None
    columns: dict[str, Array] = {}
    size, fixed = 1, {solved.knob.name: solved.formula for solved in plan.solved if solved.formula is not None}
    for knob in plan.knobs:
        frame = floats.batch(columns)
        room = room_for(plan, knob, frame)
        if knob.name in fixed:
            columns[knob.name] = np.broadcast_to(frame.value(fixed[knob.name]), size)
            continue
        if not knob.domain.integer and not np.all(room.low == room.high):
            return None
        counts = np.broadcast_to(np.maximum(room.high - room.low + 1, 0), size)
        if not counts.sum() <= most:
            return None
        owners = np.repeat(np.arange(size), counts.astype(int))
        offsets = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        columns = {name: values[owners] for name, values in columns.items()}
        columns[knob.name], size = np.broadcast_to(room.low, size)[owners] + offsets, len(owners)
    return columns, size
