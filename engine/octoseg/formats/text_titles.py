"""A text file's header: which title stands over which column, and what it says of the axes."""

import re
from itertools import groupby

from octoseg.errors import ScanError
from octoseg.formats.text_cells import Cells
from octoseg.frames.frame import UNIT_LENGTHS, Units
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES

AXIS_NAMES = {
    "x": ("x", "easting", "east", "e", "longitude", "long", "lon", "lng"),
    "y": ("y", "northing", "north", "n", "latitude", "lat"),
    "z": ("z", "elevation", "elev", "height", "altitude", "alt", "h"),
}
UNIT_WORDS = {
    **dict.fromkeys(("metres", "meters", "metre", "meter"), "m"),
    **dict.fromkeys(("feet", "foot", "ift"), "ft"),
    **dict.fromkeys(("ftus", "usft", "sft"), "us-ft"),
    **dict.fromkeys(("centimetres", "centimeters"), "cm"),
    **dict.fromkeys(("millimetres", "millimeters"), "mm"),
    **dict.fromkeys(("inch", "inches"), "in"),
}
US_FEET = re.compile(r"\bus[\W_]*(survey[\W_]*)?(ft|feet|foot)\b|\bft[\W_]+us\b")
# Words that go with an axis's name and say nothing of which it is.
FILLER_WORDS = (
    "point", "pos", "position", "coord", "coordinate", "grid", "local", "global", "deg", "degrees",
    "ellipsoidal", "ellipsoid", "orthometric", "ortho",
)  # fmt: skip
NUMERIC_NAMES = (*CHANNELS, "r", "g", "b", "intensity")  # a word there is a fault, not a code
ID_WORDS = ("id", "no", "nr", "num", "number", "name", "index", "point", "pt", "pid", "fid")
# Each ends a title, as in "Point ID", "GPS Time" and "Number Of Returns".
LAST_WORDS = (*ID_WORDS[:6], "time", "angle", "rank", "of", "returns", "data", "source", "flag")


def axis_columns(titles: Cells) -> list[int] | None:
    names = [split_title(title)[0] for title in titles]
    found = [
        next((names.index(name) for name in choices if name in names), -1)
        for choices in AXIS_NAMES.values()
    ]
    return None if -1 in found else found


def split_title(title: str) -> tuple[str, str]:
    """ "Easting (ft)" and "easting_ft" both give ("easting", "ft")."""
    found = re.findall(r"[^\W_]+", US_FEET.sub("usft", title.lower().replace("_", " ")))
    words = [UNIT_WORDS.get(word, word) for word in found]
    unit = words.pop() if len(words) > 1 and words[-1] in UNIT_LENGTHS else ""
    if unit and len(words) > 1 and words[-1] == "in":  # "x in m"
        words.pop()
    return " ".join(word for word in words if word not in FILLER_WORDS), unit


def with_units(titles: Cells, units: Cells) -> Cells:
    """From a second header line, such as "m, m, m, -"."""
    padded = units + [""] * len(titles)
    columns = axis_columns(titles) or []
    return [
        f"{title} {unit}" if index in columns and split_title(f"x {unit}")[1] else title
        for index, (title, unit) in enumerate(zip(titles, padded, strict=False))
    ]


def joined_words(words: Cells, width: int) -> Cells:
    """Between spaces, a title of several words looks like several titles."""
    titles = _with_brackets_joined(words)
    for step in (1, 1, -1):  # as in "X m", "X in m" and "Point X"
        titles = _with_axis_words_joined(titles, width, step)
    if len(titles) <= width:
        return titles
    columns = axis_columns(titles) or []
    is_alone = [i in columns or title.lower() in NUMERIC_NAMES for i, title in enumerate(titles)]
    runs = [
        [titles[index] for index in indices]
        for _, indices in groupby(range(len(titles)), key=lambda i: i if is_alone[i] else -1)
    ]
    surplus = len(titles) - width
    long_runs = [run for run in runs if len(run) > 1]
    phrases = [_phrases(run) for run in runs]
    if sum(map(len, phrases)) == width:
        return [title for run in phrases for title in run]
    if sum(len(run) - 1 for run in long_runs) == surplus:
        return [" ".join(run) for run in runs]
    if len(long_runs) == 1 and len(long_runs[0]) > surplus:
        unnamed = [""] * (len(long_runs[0]) - surplus)
        return [title for run in runs for title in (unnamed if len(run) > 1 else run)]
    leading = max(columns, default=0) + 1
    if leading == len(AXES):  # the axes come first, so no doubt about the others can shift them
        return titles[:leading]
    raise ScanError(
        f"its header has {len(titles)} words over {width} columns; "
        "give each column a name without spaces"
    )


def field_names(titles: Cells) -> tuple[list[str], Units | None]:
    """Also the units, if the titles give them."""
    columns = axis_columns(titles) or []
    names: list[str] = []
    for index, title in enumerate(titles):
        name = AXES[columns.index(index)] if index in columns else title or f"column_{index + 1}"
        is_taken = name in names or (name in AXES and index not in columns)
        names.append(f"{name}_{index + 1}" if is_taken else name)
    east, plan_unit = split_title(titles[columns[0]])
    _, height_unit = split_title(titles[columns[2]])
    height = UNIT_LENGTHS[height_unit or plan_unit or "m"]
    if east.startswith("l") or re.search(r"(?i)deg|°", titles[columns[0]]):
        return names, Units(horizontal=None, vertical=height)
    if not (plan_unit or height_unit):
        return names, None
    return names, Units(UNIT_LENGTHS[plan_unit or height_unit], height)


def _with_brackets_joined(words: Cells) -> Cells:
    titles: Cells = []
    for word in words:
        is_open = bool(titles) and bool(re.search(r"[(\[][^)\]]*$", titles[-1]))
        if is_open or (titles and word.startswith(("(", "["))):
            titles[-1] += f" {word}"
        else:
            titles.append(word)
    return titles


def _with_axis_words_joined(titles: Cells, width: int, step: int) -> Cells:
    """Where the same word stands beside each of the three axes."""
    columns = axis_columns(titles) or []
    beside = [column + step for column in columns]
    is_possible = len(titles) - len(AXES) >= width and all(0 <= i < len(titles) for i in beside)
    if not (columns and is_possible and len({titles[index].lower() for index in beside}) == 1):
        return titles
    return [
        " ".join([title, titles[index + step]][::step]) if index in columns else title
        for index, title in enumerate(titles)
        if index not in beside
    ]


def _phrases(words: Cells) -> Cells:
    titles: Cells = []
    for word in words:
        if titles and word.lower().strip(".#") in (*LAST_WORDS, ""):
            titles[-1] += f" {word}"
        else:
            titles.append(word)
    return titles
