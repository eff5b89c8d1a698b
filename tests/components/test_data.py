import json

import pyarrow
import pytest
from pyarrow import parquet

from quantgate_components.data.rows import MAX_ROWS, Row
from quantgate_components.data.sources import load_data, probes
from quantgate_components.data.tables import read_rows
from quantgate_runtime.errors import InputError

LINES = ["Où est le café de la gare, s'il vous plaît ?", "Die Größe ändert sich später.", "A plain line, naïve."]


def texts(rows):
    return [row.text for row in rows]


def test_the_probes_fill_both_halves_and_no_text_is_in_two_parts():
    split = load_data().split
    parts = [texts(part) for part in (split.calibration, split.selection, split.confirmation)]
    assert len(parts[0]) == 64
    assert min(len(parts[1]), len(parts[2])) >= 500
    assert len({text for part in parts for text in part}) == sum(map(len, parts)) == len(probes())


def test_the_split_ignores_order_and_repeats(tmp_path):
    lines = [f"text number {number}" for number in range(900)]
    (tmp_path / "a").write_text("\n".join(lines))
    (tmp_path / "b").write_text("\n".join(lines[::-1] + lines[:50]))
    assert load_data(str(tmp_path / "a")).split == load_data(str(tmp_path / "b")).split


def test_calibration_texts_are_not_judged(tmp_path):
    lines = [f"text number {number}" for number in range(300)]
    (tmp_path / "data").write_text("\n".join(lines))
    (tmp_path / "calibration").write_text("\n".join(lines[:20]))
    split = load_data(str(tmp_path / "data"), str(tmp_path / "calibration")).split
    assert set(texts(split.calibration)) == set(lines[:20])
    assert set(texts(split.selection + split.confirmation)) == set(lines[20:])


def test_a_large_file_is_sampled_and_says_so(tmp_path):
    (tmp_path / "data").write_text("\n".join(map(str, range(10_000))))
    data = load_data(str(tmp_path / "data"))
    assert len(data.split.selection) + len(data.split.confirmation) == MAX_ROWS
    assert "10,000 distinct rows, of which 4,096 were sampled" in data.origin


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r"), ("utf-8", " \n\n")],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(encoding, ending, tmp_path):
    (tmp_path / "data").write_bytes((ending.join(LINES) + ending).encode(encoding))
    assert texts(read_rows(str(tmp_path / "data"))) == LINES


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b" \n\r\n", "is empty"), (bytes(range(256)) * 9, "is not text"), (b"one", "fewer than 2")],
)
def test_an_unusable_file_is_named_with_its_cause(content, cause, tmp_path):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(InputError, match=f"data .*{cause}"):
        load_data(str(tmp_path / "data"))


PAIRS = [Row(text="Où, exactement ?", reply='He said "here".\nThen left.'), Row(text="007", reply="NA")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'query,passage\r\n"Où, exactement ?","He said ""here"".\nThen left."\r\n007,NA\r\n,\r\n'),
        ("a.CSV", 'sep=;\nid; Question ;Text\n1;Où, exactement ?;"He said ""here"".\nThen left."\n2;007;NA'),
        ("a.tsv", 'anchor\tpositive\nOù, exactement ?\t"He said ""here"".\nThen left."\n007\tNA\n'),
        ("a.jsonl", "\n".join(json.dumps({"Prompt": row.text, "completion": row.reply}) for row in PAIRS)),
        ("a.json", json.dumps([{"query": row.text, "context": row.reply} for row in PAIRS], indent=2)),
    ],
)
def test_pairs_are_found_by_their_usual_column_names(name, content, tmp_path):
    (tmp_path / name).write_bytes(content.encode("utf-8-sig"))
    assert read_rows(str(tmp_path / name)) == PAIRS


def test_labels_may_be_numbers_in_parquet(tmp_path):
    parquet.write_table(pyarrow.table({"text": ["a", "b"], "label": [0, 1]}), tmp_path / "a.parquet")
    assert read_rows(str(tmp_path / "a.parquet")) == [Row(text="a", label="0"), Row(text="b", label="1")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "a,b\n1,2", "no column of texts among a, b"),
        ("a.csv", "text,label\nfine,1\nwell, no,2", "line 3 .it has 3 fields"),
        ("a.csv", 'text,label\n"never closed,1\nmore,2', "check the quotes"),
        ("a.csv", "text,label\nfine,1\nlacking", "no label in line 3"),
        ("a.csv", "sentence1,sentence2,score\na,b,0", "keep only the pairs that match"),
        ("a.jsonl", '{"text": "a", "label": 1}\n{"text": "b"}', "other columns in row 2"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "not JSON at line 2"),
        ("a.jsonl", '{"text": ["a"]}', "a list as the text in row 1"),
        ("a.parquet", "PAR1", "not a whole Parquet file"),
    ],
)
def test_a_table_that_could_be_misread_names_the_row(name, content, cause, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        read_rows(str(tmp_path / name))


def write_pairs(path, numbers):
    path.write_text("\n".join(json.dumps({"query": f"query {n}", "passage": f"passage {n}"}) for n in numbers))
    return str(path)


def test_the_gates_rows_are_never_trained_on_even_by_an_earlier_release(tmp_path):
    earlier = load_data(train=write_pairs(tmp_path / "earlier.jsonl", range(300)))
    later = load_data(train=write_pairs(tmp_path / "later.jsonl", range(600)))
    judged = set(texts([*later.labelled, *later.split.selection, *later.split.confirmation]))

    assert len(later.labelled) + len(later.training) == 600
    assert 90 < len(later.labelled) < 150
    assert not judged & set(texts(earlier.training + later.training))

    given = load_data(write_pairs(tmp_path / "data.jsonl", range(100)), train=str(tmp_path / "earlier.jsonl"))
    assert set(texts(given.training)) == {f"query {n}" for n in range(100, 300)}


def test_training_needs_pairs_that_are_not_the_gates(tmp_path):
    with pytest.raises(InputError, match="has only texts"):
        load_data(train=__file__)
    with pytest.raises(InputError, match="leaves 0 rows to train on"):
        load_data(pairs := write_pairs(tmp_path / "a.jsonl", range(50)), train=pairs)
