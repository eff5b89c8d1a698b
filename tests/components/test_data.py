import pytest

from quantgate_components.data.rows import MAX_ROWS
from quantgate_components.data.sources import load_rows, probes, read_texts
from quantgate_runtime.errors import InputError

LINES = ["Où est le café de la gare, s'il vous plaît ?", "Die Größe ändert sich später.", "A plain line, naïve."]


def texts(rows):
    return [row.text for row in rows]


def test_the_probes_fill_both_halves_and_no_text_is_in_two_parts():
    split, _ = load_rows("", "")
    parts = [texts(part) for part in (split.calibration, split.selection, split.confirmation)]
    assert len(parts[0]) == 64
    assert min(len(parts[1]), len(parts[2])) >= 500
    assert len({text for part in parts for text in part}) == sum(map(len, parts)) == len(probes())


def test_the_split_ignores_order_and_repeats(tmp_path):
    lines = [f"text number {number}" for number in range(900)]
    (tmp_path / "a").write_text("\n".join(lines))
    (tmp_path / "b").write_text("\n".join(lines[::-1] + lines[:50]))
    assert load_rows(str(tmp_path / "a"), "")[0] == load_rows(str(tmp_path / "b"), "")[0]


def test_calibration_texts_are_not_judged(tmp_path):
    lines = [f"text number {number}" for number in range(300)]
    (tmp_path / "data").write_text("\n".join(lines))
    (tmp_path / "calibration").write_text("\n".join(lines[:20]))
    split, _ = load_rows(str(tmp_path / "data"), str(tmp_path / "calibration"))
    assert set(texts(split.calibration)) == set(lines[:20])
    assert set(texts(split.selection + split.confirmation)) == set(lines[20:])


def test_a_large_file_is_sampled_and_says_so(tmp_path):
    (tmp_path / "data").write_text("\n".join(map(str, range(10_000))))
    split, origin = load_rows(str(tmp_path / "data"), "")
    assert len(split.selection) + len(split.confirmation) == MAX_ROWS
    assert "10,000 distinct texts, of which 4,096 were sampled" in origin


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r"), ("utf-8", " \n\n")],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(encoding, ending, tmp_path):
    (tmp_path / "data").write_bytes((ending.join(LINES) + ending).encode(encoding))
    assert texts(read_texts(str(tmp_path / "data"))) == LINES


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b" \n\r\n", "is empty"), (bytes(range(256)) * 9, "is not text"), (b"one", "fewer than 2")],
)
def test_an_unusable_file_is_named_with_its_cause(content, cause, tmp_path):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=f"data .*{cause}"):
        load_rows(str(tmp_path / "data"), "")
