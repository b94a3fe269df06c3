"""Ways to damage each kind of file. Each takes the content and a random generator, and gives other content."""

import csv
import io
import json
import re
import tomllib
import zipfile

import numpy as np
import onnx
import polars as pl

from faceval_gui.core.policy_format import checksum

VALUES = (None, True, 0, -1, 1, 2, 0.5, 1e308, -1e308, 10**30, 10**400, float("nan"), float("inf"), "", "x", "\0")
VALUES += ("\udcff", "9" * 5000, [], {}, [[]], [None], [1, "a"], {"a": 1}, "../..")
CELLS = ("", " ", "x", "nan", "inf", "-inf", "1e999", "1e300", "-1", "0", "1", "2", "1,5", "\0", '"', "'", "\n", ";")
CELLS += ("\t", "9" * 5000, "\u0663", "\ufeff", "#", "label", "score", "0000-00-00", "9999-12-31", "0001-01-01", "/")
MARKUP = (
    "&x;",
    "&#0;",
    "<a>" * 5000,
    "A0",
    "XFD1048576",
    "ZZZZZZZ9",
    "A4294967295",
    "B2:A1",
    "s",
    "b",
    "e",
    "d",
    "str",
)


def bytes_changed(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 8))):
        # Headers and a zip's directory are at the ends, and matter most.
        reach = rng.randrange(min(len(data), 2000) + 1)
        at, size = rng.choice((rng.randrange(len(data) + 1), reach, len(data) - reach)), rng.choice((1, 1, 2, 4, 200))
        match rng.randrange(6):
            case 0:
                data[at : at + 1] = [byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1]]
            case 1:
                data[at : at + size] = rng.randbytes(size)
            case 2:
                data[at : at + size] = rng.choice((b"\0", b"\xff")) * size
            case 3:
                del data[at : at + size]
            case 4:
                data[at:at] = data[at : at + size] * rng.choice((1, 50))
            case 5:
                del data[at:]
    return bytes(data)


def value_changed(value, rng, top=True):
    """One place in nested lists and dictionaries is replaced, dropped or doubled."""
    if not (isinstance(value, dict | list) and value) or rng.random() < (0.02 if top else 0.15):
        return rng.choice(VALUES)
    value, chance = value.copy(), rng.random()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance < 0.1:
        del value[key]
    elif chance < 0.15:
        value.append(value[key]) if isinstance(value, list) else value.update(extra=value[key])
    else:
        value[key] = value_changed(value[key], rng, False)
    return value


def json_changed(data, rng):
    return b"[" * 100_000 if rng.random() < 0.01 else json.dumps(value_changed(json.loads(data), rng)).encode()


def policy_changed(data, rng):
    """With a checksum to match, or nothing past that check would be tried."""
    values = json.loads(data)
    for key in rng.sample(sorted(values), 1) if rng.random() < 0.5 else [rng.choice(("gate", "baseline", "quality"))]:
        values[key] = value_changed(values[key], rng, False)
    if rng.random() < 0.05:
        del values[rng.choice(sorted(values))]
    return json.dumps(values | {"checksum": checksum(values)}).encode()


def toml_changed(data, rng):
    values = {key: json.dumps(value) for key, value in tomllib.loads(data.decode()).items()}
    odd = (*map(json.dumps, VALUES), "nan", "inf", "1979-05-27", "9" * 5000, "0x" + "f" * 5000, "[" * 5000, '"1e-400%"')
    values[rng.choice([*values, "FMR", "extra"])] = rng.choice(odd)
    return "\n".join(f"{key} = {value}" for key, value in values.items() if rng.random() < 0.9).encode()


def array_changed(array, rng):
    if array.dtype.kind == "S" and not array.ndim and rng.random() < 0.85:
        return np.array(json_changed(array.item(), rng))
    if array.size and array.dtype.kind in "fU" and rng.random() < 0.3:
        odd = (np.nan, np.inf, 0, -1, 6e4, 1e38, 1e-38) if array.dtype.kind == "f" else ("", "/", ".", "1", "\udcff")
        array = array.copy()
        array.flat[rng.choice((rng.randrange(array.size), slice(None)))] = rng.choice(odd)
        return array
    kinds = (bool, "i1", "u8", ">f8", "f2", complex, "U3", "S3", "M8[s]", "V4", "i4,f4", object)
    flat = np.atleast_1d(array)
    shapes = (flat[:0], flat[:1], flat[1:], flat[..., :0], flat[..., 1:], flat.T, flat[None], flat.ravel(), np.array(1))
    return rng.choice(shapes) if rng.random() < 0.6 else np.ones(array.shape, rng.choice(kinds))


def archive_changed(data, rng):
    """One member is changed within a sound zip, whose checksums would otherwise catch nearly all."""
    members = unzipped(data)
    records = [name for name in members if name.endswith(("project.npy", "faceval.npy", "pairs.npy", "groups.npy"))]
    name, chance = rng.choice(records if rng.random() < 0.4 else list(members)), rng.random()
    if chance < 0.05:
        del members[name]
    elif chance < 0.2:
        members[name] = bytes_changed(members[name][:128], rng) + members[name][128:]
    else:
        members[name] = npy_changed(members[name], rng)
    return zipped(members)


def npy_changed(data, rng):
    np.save(file := io.BytesIO(), array_changed(np.load(io.BytesIO(data)), rng))
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def table_changed(data, rng):
    separator = next((each for each in ",\t" if each.encode() in data), " ")
    rows = list(csv.reader(io.StringIO(data.decode()), delimiter=separator))
    for _ in range(rng.choice((1, 1, 3))):
        row = rng.choice((rows[0], rng.choice(rows)))
        at, cell = rng.randrange(max(len(row), 1)), rng.choice(CELLS)
        match rng.randrange(7):
            case 0 | 1:
                row[at : at + 1] = [cell]
            case 2:
                row[at : at + 1] = rng.choice(([], [cell, cell]))
            case 3:
                for each in rows[1:]:
                    each[at : at + 1] = [cell]
            case 4:
                del rows[rng.choice((1, 2, 3, 25)) :]
            case 5:
                rows.insert(rng.randrange(len(rows)), list(row))
            case 6:
                rows = [each + each[at : at + 1] for each in rows]
    text = rng.choice(("\n", "\n", "\r\n", "\r")).join(map(separator.join, rows))
    return text.encode(rng.choice(("utf-8",) * 6 + ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")), "replace")


def xml_changed(data, rng):
    """A text or an attribute is replaced, or an element is dropped or doubled."""
    for _ in range(rng.choice((1, 1, 3))):
        values = rng.random() < 0.7
        pattern = rb"(?<=>)[^<]+|(?<==['\"])[^'\"]*" if values else rb"<(\w+)[^<>]*/>|<(\w+)\b[^<>]*>.*?</\2>"
        if not (places := list(re.compile(pattern).finditer(data, rng.randrange(len(data) + 1) * (not values)))):
            continue
        place = rng.choice(places)
        odd = [each.encode() for each in (*CELLS, *MARKUP)] if values else [b"", place[0] * 2, place[0] * 300]
        data = data[: place.start()] + rng.choice(odd) + data[place.end() :]
    return data


def workbook_changed(data, rng):
    members = unzipped(data)
    name = rng.choice([*members, *[name for name in members if "worksheets" in name] * 6])
    members[name] = (xml_changed if rng.random() < 0.8 else bytes_changed)(members[name], rng)
    return zipped({key: content for key, content in members.items() if rng.random() < 0.98})


def parquet_changed(data, rng):
    """A sound file, with a column of another type or with gaps."""
    table = pl.read_parquet(data)
    column, size = table[rng.choice(table.columns)], len(table)
    cells = (None, b"\xff", True, "", "[1", 1e300, float("nan"), 2**63, [], [None], ["a"], [[1.0]], [1.0], {"a": 1})
    kinds = (pl.Date, pl.Time, pl.Duration, pl.Datetime("ms", "UTC"), pl.Decimal(38, 2), pl.Int128, pl.Float16)
    changed = rng.choice(
        [pl.Series([cell] * size) for cell in cells]
        + [pl.Series([rng.choice((1, -(2**62), 2**31 - 1))] * size).cast(kind, strict=False) for kind in kinds]
        + [pl.Series(["a", "b"] * size, dtype=pl.Categorical)[:size], pl.Series(np.ones((size, 2)))]
        + [column.shift(rng.choice((1, -1, size)))] * 3
    )
    table = table.with_columns(changed.alias(rng.choice((column.name,) * 5 + ("#", "", "*", "^.*$", "extra"))))
    table.head(rng.choice((size,) * 8 + (0, 1))).write_parquet(file := io.BytesIO())
    return file.getvalue()


def onnx_changed(data, rng):
    """One field somewhere in the graph is replaced, dropped or doubled."""
    model = onnx.load_from_string(data)
    message = model.graph if rng.random() < 0.9 else model
    while fields := message.ListFields():
        field, value = rng.choice(fields)
        numbers, words = (0, 1, 2, 3, 7, 10, 16, 113), ("", "x", "flat", "y", "Conv", "Gemm", "Relu", "Shape")
        if field.message_type and rng.random() < 0.85:
            message = rng.choice(value) if field.is_repeated else value
            continue
        if field.message_type and field.is_repeated and rng.random() < 0.5:
            value.append(rng.choice(value))
        elif field.message_type or field.enum_type or rng.random() < 0.2:
            message.ClearField(field.name)
        else:
            old = value[0] if field.is_repeated else value
            new = rng.choice({int: (*numbers, -1, 2**31 - 1), str: words, bytes: (b"", b"\xff" * 16)}[type(old)])
            value.__setitem__(rng.randrange(len(value)), new) if field.is_repeated else setattr(
                message, field.name, new
            )
        break
    return model.SerializeToString()
