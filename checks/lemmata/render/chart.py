"""A chart as data, and its layout for `chart.html.jinja`, which draws it as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lemmata.arithmetic.floats import Array
from lemmata.render.boxes import Row

WIDTH, HEIGHT = 380, 240
LEFT, RIGHT, TOP, BOTTOM = 56, 366, 10, 198
_LEAST_SPAN = 1e-9  # relative: below it, a chart would show rounding errors
_HUGE = 1e150
_INVISIBLE = 0.15  # in the units of the drawing
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Series:
    """Its `kind` is curve, points, level, vertical, band (along x, wherever y is 1), or bars (of exponents of ten)."""

    kind: str
    label: str
    x: Array = ()
    y: Array = ()


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float
    end: float
    of_powers: bool = False  # its values are exponents of ten

    def __call__(self, value: Array) -> Array:
        share = (np.asarray(value, dtype=float) - self.low) / (self.high - self.low)
        return np.round(self.start + np.clip(share, -9, 10) * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = max(next(unit * k for k in (1, 2, 5, 10) if unit * k >= rough * 0.9), 1 if self.of_powers else 0)
        digits = max(4, math.ceil(math.log10(max(abs(self.low), abs(self.high)) / step)) + 1)
        values = [k * step for k in range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)]
        if self.of_powers:
            return [(float(self(value)), _power_of_ten(round(value))) for value in values]
        values = values[:: 1 + digits // 7]
        return [(float(self(value)), f"{value:.{digits}g}".replace("-", "−")) for value in values]


def _power_of_ten(exponent: int) -> str:
    return f"{10**exponent:,}" if 0 <= exponent <= 3 else f"10{str(exponent).translate(_RAISED)}"


def _finite(arrays: Sequence[Array]) -> Array:
    values = np.concatenate([np.ravel(np.asarray(array, dtype=float)) for array in [(), *arrays]])
    return values[np.abs(values) < _HUGE]


def _span(values: Array, margin: float) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    size = max(abs(low), abs(high))
    if high - low <= max(_LEAST_SPAN * size, 1 / _HUGE):
        room = size / 2 if size >= 1 / _HUGE else 0.5
        return low - room, high + room
    return low - margin * (high - low), high + margin * (high - low)


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    note: str = ""
    setting: Sequence[Row] = ()  # the values at which it is drawn
    y_range: Array = ()  # by default, what the series need

    @property
    def has_bars(self) -> bool:
        return any(series.kind == "bars" for series in self.series)

    @cached_property
    def x(self) -> Axis:
        values = _finite([series.x for series in self.series])
        low, high = (values.min() - 0.3, values.max() + 1.3) if self.has_bars else _span(values, 0)
        return Axis(low, high, LEFT, RIGHT, self.has_bars)

    @cached_property
    def y(self) -> Axis:
        if len(self.y_range):
            return Axis(*_span(_finite([self.y_range]), 0), BOTTOM, TOP)
        drawn = _finite([series.y for series in self.series if series.kind == "curve"])
        if drawn.size:  # a pole must not flatten the rest
            low, high = np.quantile(drawn, [0.05, 0.95])
            reach = 6 * (high - low) if high - low > 1e-3 * np.ptp(drawn) else np.inf
            drawn = drawn[(drawn >= low - reach) & (drawn <= high + reach)]
        marked = _finite([series.y for series in self.series if series.kind in ("points", "level", "bars")])
        if self.has_bars:
            return Axis(-0.3, marked.max() + 0.2, BOTTOM, TOP, of_powers=True)
        return Axis(*_span(np.concatenate([drawn, marked]), 0.06), BOTTOM, TOP)

    @property
    def left_margin(self) -> int:
        """The further room that long labels need."""
        return max(0, 8 * max((len(label) for _, label in self.y.ticks()), default=0) - 34)

    def styled(self) -> list[tuple[Series, int]]:
        """Each series with its number among those of its kind."""
        kinds = ["level" if series.kind == "vertical" else series.kind for series in self.series]
        return [(series, kinds[:index].count(kinds[index])) for index, series in enumerate(self.series)]

    def places(self, series: Series) -> list[tuple[float, float]]:
        x, y = np.broadcast_arrays(self.x(series.x), self.y(series.y))
        return [
            (a, b) for a, b in zip(x.tolist(), y.tolist(), strict=True) if LEFT <= a <= RIGHT and TOP <= b <= BOTTOM
        ]

    def path(self, series: Series) -> str:
        if series.kind == "level":
            return "".join(f"M{LEFT} {y:g}H{RIGHT}" for y in self.y(_finite([series.y])) if TOP <= y <= BOTTOM)
        if series.kind == "vertical":
            return "".join(f"M{x:g} {TOP}V{BOTTOM}" for x in self.x(_finite([series.x])))
        if series.kind == "bars":
            sides = zip(self.x(series.x + 0.06), self.x(series.x + 0.94), self.y(series.y), strict=True)
            return "".join(f"M{left:g} {BOTTOM}V{top:g}H{right:g}V{BOTTOM}z" for left, right, top in sides)
        return self._band(series) if series.kind == "band" else self._curve(series)

    def _band(self, series: Series) -> str:
        x = self.x(series.x)
        edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
        changes = edges[np.flatnonzero(np.diff(np.concatenate([[0], series.y, [0]])))]
        return "".join(f"M{a:.1f} {TOP}H{b:.1f}V{BOTTOM}H{a:.1f}z" for a, b in changes.reshape(-1, 2))

    def _curve(self, series: Series) -> str:
        x, y = self.x(series.x), self.y(series.y)
        drawn = np.flatnonzero((y >= TOP) & (y <= BOTTOM))
        stretches = [_corners(x[run], y[run]) for run in np.split(drawn, 1 + np.flatnonzero(np.diff(drawn) > 1))]
        # `h0` leaves a dot where a stretch is a single point.
        return "".join("M" + " ".join(f"{a:g} {b:g}" for a, b in points) + "h0" for points in stretches if points)


def _corners(x: Array, y: Array) -> list[tuple[float, float]]:
    """As few of the points as draw the same line."""
    kept = [0] if len(x) else []
    for end in range(2, len(x)):
        span = slice(kept[-1], end + 1)
        ends = [kept[-1], end]
        if np.abs(np.interp(x[span], x[ends], y[ends]) - y[span]).max() > _INVISIBLE:
            kept.append(end - 1)
    return [(x[index], y[index]) for index in dict.fromkeys([*kept, len(x) - 1] if kept else [])]
