import numpy as np
import pytest

from pacenote.drivers.sim.track import Track
from pacenote.drivers.sim.track_file import read_track
from pacenote.drivers.table import read_table
from support.tracks import circle_points

POINTS = circle_points(count=40).round(4)
ROWS = [f"{x},{y},0.8,1.2" for x, y in POINTS]
HEADER = "x_m,y_m,w_tr_right_m,w_tr_left_m"
BODY = "\n".join(ROWS)
CLEAN = f"{HEADER}\n{BODY}\n"


@pytest.fixture
def save(tmp_path):
    def save(text):
        path = tmp_path / "track.csv"
        path.write_bytes(text.encode())
        return path

    return save


def with_row(index, row):
    return "\n".join([HEADER, *ROWS[:index], row, *ROWS[index + 1 :]])


SAME_TRACK = {
    "clean": CLEAN,
    "no header": BODY,
    "comment for a header": "# " + CLEAN.replace(",", ", "),
    "comments": f"# my track\n{BODY}\n# the end",
    "comment of four words": "# made on a Tuesday\n" + BODY.replace(",", " "),
    "titles": f"Club circuit\nSurveyed 2024, by hand\n\n{CLEAN}",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quotes": "\n".join('"' + row.replace(",", '","') + '"' for row in [HEADER, *ROWS]),
    "empty cells": CLEAN.replace("\n", ",,\n,,,,,\n\n"),
    "empty first column": "\n".join("," + row for row in [HEADER, *ROWS]),
    "other order": "Left (m),Y,Note,X,widthRight\n"
    + "\n".join(f"1.2,{y},kerb,{x},0.8" for x, y in POINTS),
    "repeats": "\n".join([HEADER, ROWS[0], *ROWS, ROWS[0]]),
}


@pytest.mark.parametrize("form", SAME_TRACK)
def test_a_file_as_people_save_it_gives_the_same_track(save, form):
    track = read_track(save(SAME_TRACK[form]))
    assert track.centreline == pytest.approx(Track(POINTS).centreline)
    assert (track.right[0], track.left[0]) == (0.8, 1.2)


def test_widths_are_optional(save):
    track = read_track(save(BODY.replace(",0.8,1.2", "")))
    assert (track.right[0], track.left[0]) == (1.1, 1.1)


BAD = {
    "no rows of numbers": HEADER,
    "line 5, column 'y_m': 'nan'": with_row(3, "1,nan,1,1"),
    "line 2, column 'x_m': 'a'": with_row(0, "a,b,1,1"),
    "line 2, column 'y_m': ''": with_row(0, "5,,n/a,n/a"),
    "line 5, column 'x_m': '#DIV/0!'": with_row(3, "#DIV/0!,1,1,1"),
    "line 5: 3 values": with_row(3, "1,1,1"),
    "line 5: a width": with_row(3, "4.4,2.2,0,1"),
    "doubles back": with_row(3, ROWS[20]),
    "not a closed loop": "\n".join(ROWS[:25]),
    "at least 8": "\n".join(ROWS[::10]),
    "in metres": CLEAN.replace("x_m", "x_mm"),
    "must name x and y": CLEAN.replace("x_m,y_m", "lat,lon"),
    "right or the left": CLEAN.replace("w_tr_left_m", "width"),
    "header has 3": "y,x,left\n" + BODY,
    "2 columns": BODY.replace(",1.2", ""),
    "m long": "\n".join(f"{x},{y}" for x, y in 1e4 * POINTS),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_refused_by_name(save, message):
    with pytest.raises(ValueError, match=f"track.csv.*{message}"):
        read_track(save(BAD[message]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1;1.234\n2;5", "thousands"),
        ("1\t2,000\n2\t5", "thousands"),
        ('1,"1,234"\n2,5', "thousands"),
        ("1,5;2\n2,5;2.5", "mark"),
    ],
)
def test_ambiguous_numbers_are_refused(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(text)).numbers([0, 1])


def test_a_table_keeps_text_columns_and_has_a_size_limit(save):
    path = save("when,mode,speed\n12:00,slow,0.5\n12:01,fast,2\n")
    table = read_table(path)
    assert (table.names, list(table.lines)) == (("when", "mode", "speed"), [2, 3])
    assert np.array_equal(table.numbers([2]), [[0.5], [2]])
    with pytest.raises(ValueError, match="limit"):
        read_table(path, max_bytes=10)
