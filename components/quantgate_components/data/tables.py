"""Read a user's file into rows: plain lines, or a table whose columns are found by their usual names."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import chardet

from quantgate_components.data.rows import Row
from quantgate_components.store.inputs import local_file
from quantgate_runtime.errors import InputError

MAX_FILE_MIB = 256
_COLUMNS = {
    "text": ("query", "question", "anchor", "prompt", "text", "sentence", "sentence1", "input"),
    "reply": (
        *("positive", "passage", "context", "document", "answer"),
        *("reply", "response", "completion", "sentence2", "output"),
    ),
    "negative": ("negative",),
    "label": ("label", "category", "class", "intent"),
}
csv.field_size_limit(MAX_FILE_MIB << 20)

type Record = tuple[str, object]
"""Where it is in the file, for people, and its fields."""


def read_rows(reference: str) -> list[Row]:
    """The name's ending gives the format. Blank lines, and the space around a text, do not count."""
    try:
        with local_file(reference, MAX_FILE_MIB) as path:
            rows = list(_read(path))
    except OSError as error:
        raise InputError(f"{reference} cannot be read ({error.strerror}): check its permissions.") from None
    except ValueError as error:
        raise InputError(f"{reference} {error}.") from None
    if not rows:
        raise InputError(f"{reference} is empty: give it rows, or leave it out.")
    return rows


def _read(path: Path) -> Iterable[Row]:
    match path.suffix.lower():
        case ".parquet":
            return _rows(_parquet(path))
        case ".csv" | ".tsv":
            return _rows(_delimited(_decode(path)))
        case ".json" | ".jsonl" | ".ndjson":
            return _rows(_json(_decode(path)))
        case _:
            return (Row(text=text) for line in io.StringIO(_decode(path)) if (text := line.strip()))


def _decode(path: Path) -> str:
    content = path.read_bytes()
    encoding = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding or "").read()
    except UnicodeError, LookupError:
        raise ValueError("is not text: save it as UTF-8") from None


def _parquet(path: Path) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    try:
        records = parquet.read_table(path).to_pylist()
    except ArrowException:
        raise ValueError("is not a whole Parquet file: save it again") from None
    return ((f"row {number}", record) for number, record in enumerate(records, 1))


def _delimited(text: str) -> Iterator[Record]:
    heading = text.lstrip().partition("\n")[0]
    # Excel writes this line when the delimiter is not the usual one.
    stated = heading.strip('"').removeprefix("sep=") if heading.strip('"').startswith("sep=") else ""
    lines = io.StringIO(text.replace(heading, "", 1) if stated else text)
    reader = csv.reader(
        lines, delimiter=stated[:1] or max(",\t;", key=heading.count), skipinitialspace=True, strict=True
    )
    filled = (fields for fields in reader if any(field.strip() for field in fields))
    try:
        names = next(filled, [])
        if repeated := [name for name in names if name.strip() and names.count(name) > 1]:
            raise ValueError(f"has two columns named {repeated[0]!r}: keep one")
        for fields in filled:
            if any(field.strip() for field in fields[len(names) :]):
                raise csv.Error(f"it has {len(fields)} fields, and the header has {len(names)}")
            yield f"line {reader.line_num}", dict(zip(names, fields + [""] * len(names), strict=False))
    except csv.Error as error:
        raise ValueError(f"cannot be read at line {reader.line_num} ({error}): check the quotes there") from None


def _json(text: str) -> Iterator[Record]:
    """One list, or one value after another."""
    decoder, position, values = json.JSONDecoder(), 0, []
    try:
        while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            value, position = decoder.raw_decode(text, position)
            values += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        raise ValueError(f"is not JSON at line {error.lineno} ({error.msg}): correct it") from None
    except RecursionError:
        raise ValueError("is nested too deeply: give one flat object for each row") from None
    return ((f"row {n}", {"text": value} if isinstance(value, str) else value) for n, value in enumerate(values, 1))


def _rows(records: Iterable[Record]) -> Iterator[Row]:
    columns: dict[str, str] = {}
    for where, record in records:
        if not isinstance(record, Mapping):
            raise ValueError(f"has no named fields in {where}: give an object for each row")
        fields = {str(name).strip().lower(): value for name, value in record.items()}
        found = _find_columns(fields, where)
        columns = columns or found
        if found != columns:
            raise ValueError(f"has other columns in {where} than in its first row: give every row the same")
        yield Row(**{role: _cell(fields[name], name, where) for role, name in columns.items()})


def _find_columns(fields: Mapping[str, object], where: str) -> dict[str, str]:
    columns: dict[str, str] = {}
    for role, names in _COLUMNS.items():
        # Beside a query, a column named `text` is its passage.
        usual = (*names, "text") if role == "reply" and columns["text"] != "text" else names
        if name := next((name for name in usual if name in fields), None):
            columns[role] = name
        elif role == "text":
            seen = ", ".join(name[:30] for name in list(fields)[:8])
            raise ValueError(f"has no column of texts among {seen} in {where}: name one {', '.join(names[:4])} or text")
    if "reply" in columns and ("label" in columns or "score" in fields):
        raise ValueError("has pairs with a label or score: keep only the pairs that match, and remove that column")
    return columns


def _cell(value: object, name: str, where: str) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"has a {type(value).__name__} as the {name} in {where}: give one text")
    if value is None or value != value or not (text := str(value).strip()):
        raise ValueError(f"has no {name} in {where}: fill it in, or remove the row")
    try:
        text.encode()
    except UnicodeError:
        raise ValueError(f"has half a character in the {name} in {where}: correct it") from None
    return text
