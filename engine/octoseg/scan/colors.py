"""A scan's colour, out of the many ways in which files store it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.scan.fields import Fields

CHANNELS = ("red", "green", "blue")
CHANNEL_NAMES = (
    CHANNELS,
    *([f"{prefix}{name}" for name in CHANNELS] for prefix in ("diffuse_", "ambient_", "color")),
    "rgb",
)
PACKED_NAMES = ("rgb", "rgba")  # PCL's: the three in one 32-bit word, often declared as a float
SPLAT_NAMES = ("f_dc_0", "f_dc_1", "f_dc_2")
FIRST_HARMONIC = 0.28209479

Find = Callable[[str], str | None]


def channel_fields(find: Find) -> tuple[str, ...]:
    for names in CHANNEL_NAMES:
        if len(found := tuple(filter(None, map(find, names)))) == 3:
            return found
    return ()


def display_colors(fields: Fields, find: Find) -> NDArray[np.uint8] | None:
    """(n, 3), or None where the file has no colour or only zeros."""
    channels = _channels(fields, find)
    if not channels or not all(
        channel.ndim == 1 and channel.dtype.kind in "iuf" for channel in channels
    ):
        return None
    is_float = any(channel.dtype.kind == "f" for channel in channels)
    if is_float:
        channels = [np.nan_to_num(channel, posinf=0).clip(0) for channel in channels]
    brightest = max(float(channel.max()) for channel in channels)
    if brightest <= 0:
        return None
    # Fractions from a renderer or a splat overshoot 1 a little.
    scale = 255 if is_float and brightest < 4 else 1 if brightest <= 255 else 1 / 256
    colors = np.empty((len(channels[0]), 3), np.uint8)
    for index, channel in enumerate(channels):
        if channel.dtype.kind == "u" and channel.itemsize <= 2:
            colors[:, index] = channel if scale == 1 else channel >> 8
        else:
            colors[:, index] = (channel * np.float32(scale)).clip(0, 255)
    return colors


def _channels(fields: Fields, find: Find) -> list[NDArray[Any]]:
    if names := channel_fields(find):
        return [fields[name] for name in names]
    for name in filter(None, map(find, PACKED_NAMES)):
        if (values := fields[name]).itemsize == 4:
            words = values.view(f"{values.dtype.byteorder}u4")
            return [(words >> shift).astype(np.uint8) for shift in (16, 8, 0)]
    if all(name in fields and fields[name].dtype.kind == "f" for name in SPLAT_NAMES):
        return [(0.5 + FIRST_HARMONIC * fields[name]).clip(0, 1) for name in SPLAT_NAMES]
    return []
