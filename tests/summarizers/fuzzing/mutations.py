"""Seeded damage to a file. Most of it keeps the file's syntax, or it would never get past the first check."""

import csv
import io
import json
import re
import zipfile

from summarizers.exports.writers import write_zip

PIECES = [
    *("\0", "\x01", "\x1a", "\x1b[0m", "\x7f", "\x85", "\r", "\n", "\r\n", "\n\n", "\t", "\f", " ", "\u2028", "\u00a0"),
    *("\ufeff", "\u200b", "\u00ad", "\u0301", "\ud83d", "\udc80", "🔒", "İ", "ß", "ﬁ", "²", "٣", "。", "â€™", "Ã"),
    *('"', "'", ",", ";", "|", "|||", ":", "=", "=A1", ".", "..", "/", "\\", "~", "_", "-", "•", "#", "1.", "(a) "),
    *("<", ">", "<td>", "</tr>", "<li>", "<ol start=0>", "<h2>", "<pre>", "<br>", "<!--", "&#0;", "&#xd800;", "&shy;"),
    *("[", "{", '["', "[" * 2000, "\\u0000", "\\ud800", "9" * 5000, "x" * 300),
]
WORDS = [
    *("", " ", "0", "1", "-1", "2", "7", "40", "1.5", "4,0", "1e3", "1e999", "99999999999", "nan", "inf", "NA", "true"),
    *("good", "bad", "none", "test", "predicted", "adjudicated", "published", "Other", "Data Retention", "[]", "[1]"),
]
VALUES = [None, True, 0, 1, -1, 7, 40, 1.5, 10**30, float("nan"), float("inf"), [], [None], [[]], [0, 1], {}, {"a": 1}]


def mutate(data, name, draw):
    if data.startswith(b"PK\x03\x04") and draw.random() < 0.85:
        return _in_archive(data, name, draw)
    if draw.random() < 0.7:
        try:
            if name.endswith((".json", ".jsonl")):
                return _in_json(data, name, draw)
            if name.endswith(".csv"):
                return _in_table(data, draw)
        except (ValueError, RecursionError, IndexError, csv.Error):  # An earlier mutation broke its syntax.
            pass
    return _in_bytes(data, draw)


def archive_of(members):
    """With no dates, so that a seed always does the same to it."""
    return b"".join(write_zip((name, [as_bytes(data)]) for name, data in members.items()))


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode(errors="surrogatepass")


def _in_bytes(data, draw):
    at = draw.randint(0, len(data))
    end = at + draw.choice([1, 1, 2, 8, 60])
    words = list(re.finditer(rb"[\w.]+", data[:20_000]))
    match draw.randrange(10):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[end:]
        case 2:
            return data[:at] + draw.randbytes(len(data[at:end])) + data[end:]
        case 3:
            return data[:end] + data[draw.randint(0, at) :]
        case 4:
            return data.decode(errors="replace").encode(draw.choice(["utf-16", "utf-16-be", "cp1252"]), "replace")
        case 5 | 6 if words:
            word = draw.choice(words)
            return data[: word.start()] + as_bytes(draw.choice(WORDS + PIECES)) + data[word.end() :]
    return data[:at] + as_bytes(draw.choice(PIECES)) + data[at:]


def _other_text(text, draw):
    at = draw.choice([0, len(text), draw.randint(0, len(text))])
    return draw.choice([draw.choice(WORDS), draw.choice(PIECES), text[:at] + draw.choice(PIECES) + text[at:]])


def _in_table(data, draw):
    rows = list(csv.reader(io.StringIO(data.decode(), newline="")))
    row = draw.choice(rows)
    at = draw.randrange(len(row))
    match draw.randrange(8):
        case 0:
            rows = [one[:at] + one[at + 1 :] for one in rows]
        case 1:
            rows.insert(draw.randint(0, len(rows)), row)
        case 2:
            rows.remove(row)
        case 3:
            row[at] = draw.choice(rows)[at]
        case _:
            row[at] = _other_text(row[at], draw)
    csv.writer(text := io.StringIO()).writerows(rows)
    return as_bytes(text.getvalue())


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _in_json(data, name, draw):
    records = [json.loads(part) for part in (data.splitlines() if name.endswith(".jsonl") else [data])]
    places = list(_places(records))
    (holder, key), (other, its_key) = draw.choice(places), draw.choice(places)
    match draw.randrange(8), holder[key]:
        case 0, _:
            del holder[key]
        case 1, _:
            holder[key] = json.loads(json.dumps(other[its_key]))
        case 2, _ if isinstance(key, str):
            holder[_other_text(key, draw)] = holder.pop(key)
        case 3 | 4 | 5, str(text):
            holder[key] = _other_text(text, draw)
        case 3 | 4 | 5, int(number):
            holder[key] = number + draw.choice([-20, -1, 1, 20])
        case _:
            holder[key] = draw.choice(VALUES + WORDS[:8])
    return "\n".join(map(json.dumps, records)).encode()


def _in_archive(data, name, draw):
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {member: archive.read(member) for member in archive.namelist()}
        member = draw.choice([one for one in members if re.search(r"document|worksheets/|Strings", one)] or [*members])
    except Exception:  # An earlier mutation broke it, and zipfile has many ways to say so.
        return _in_bytes(data, draw)
    if name.endswith(".zip") and draw.random() < 0.4:
        members[_other_text(member, draw).encode(errors="replace").decode() or "."] = members.pop(member)
    else:
        members[member] = mutate(members[member], member, draw)
    return archive_of(members)
