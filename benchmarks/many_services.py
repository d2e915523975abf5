"""This writes ToS;DR many times over, in the folder layout. Each copy respells other words, so it shares no text with
the rest.
"""

import csv
import re
import shutil
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from random import Random

WORD = re.compile(r"\b[a-z]{4,}\b")


def write_copies(source: Path, folder: Path, copies: int, *, same_words: bool = False) -> None:
    """The first copy is the corpus itself. With `same_words`, the others shuffle each line's words instead, which suits
    only quotes that are whole lines.
    """
    respellers = list(map(_shuffler if same_words else _respeller, range(copies)))
    for copy, respell in enumerate(respellers):
        for path in source.glob("documents/*/*.txt"):
            target = folder / "documents" / _named(path.parent.name, copy) / path.name
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(respell(path.read_text(encoding="utf-8")), encoding="utf-8")
    for name in ("points.csv", "services.csv"):
        rows = _read(source / name)
        _write(folder / name, [_copied(row, copy, respell) for copy, respell in enumerate(respellers) for row in rows])
    shutil.copyfile(source / "cases.csv", folder / "cases.csv")


def write_part(source: Path, folder: Path, services: int, *, whole: bool) -> None:
    """Write some of the services. Unless they are `whole`, each has one policy, made of the passages that it quotes."""
    points = _read(source / "points.csv")
    chosen = set(sorted({row["service"] for row in points}, key=lambda key: zlib.crc32(key.encode()))[:services])
    points = [row if whole else row | {"document": "passages"} for row in points if row["service"] in chosen]
    for service in chosen:
        target = folder / "documents" / service
        if whole:
            shutil.copytree(source / "documents" / service, target)
        else:
            target.mkdir(parents=True)
            quotes = dict.fromkeys(row["quote"] for row in points if row["service"] == service)
            (target / "passages.txt").write_text("\n\n".join(quotes), encoding="utf-8")
    _write(folder / "points.csv", points)
    _write(folder / "services.csv", [row for row in _read(source / "services.csv") if row["service"] in chosen])
    shutil.copyfile(source / "cases.csv", folder / "cases.csv")


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _write(path: Path, rows: list[dict[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _respeller(copy: int) -> Callable[[str], str]:
    @cache
    def respelt(word: str) -> str:
        return word[:-1] + "aeiouxyzq"[copy % 9] if copy and zlib.crc32(word.encode()) >> copy & 1 else word

    return partial(WORD.sub, lambda found: respelt(found[0]))


def _shuffler(copy: int) -> Callable[[str], str]:
    def shuffled(line: re.Match[str]) -> str:
        words = WORD.findall(line[0])
        Random(f"{copy}:{words}").shuffle(words)
        return WORD.sub(lambda _: words.pop(), line[0])

    return partial(re.sub, r".+", shuffled) if copy else str


def _named(name: str, copy: int) -> str:
    return f"{name}-{copy}" if copy and name else name


def _copied(row: dict[str, str], copy: int, respell: Callable[[str], str]) -> dict[str, str]:
    names = {column: _named(row[column], copy) for column in ("service", "name", "split_group") if column in row}
    return row | names | ({"quote": respell(row["quote"])} if "quote" in row else {})
