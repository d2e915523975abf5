"""A corpus that is kept on disk reads as one that is held whole."""

import random

import pytest

from summarizers.corpora.layouts import read_corpus
from summarizers.errors import BadInput
from summarizers.io.decoding import SAMPLE_BYTES
from summarizers.io.sources import open_source
from tests.support import write_corpus


def test_rows_in_any_order_reach_their_services(tmp_path):
    points = [(f"shop-{shop}", f"Rule {rule}.", "bad", "") for shop in range(300) for rule in (0, 1, 2, 2)]
    random.Random(0).shuffle(points)
    write_corpus(tmp_path, {f"shop-{shop}/terms.txt": str(shop) for shop in range(300)}, points)
    (tmp_path / "services.csv").write_text("service,name\n" + "".join(f"shop-{n},No {n}\n" for n in range(300)) * 2)
    with open_source(tmp_path) as files:
        corpus = read_corpus(files)
        assert {
            key: (one.name, one.documents["terms"].read(), sorted(point.quote for point in one.points.values()))
            for key, one in corpus.services.items()
        } == {f"shop-{n}": (f"No {n}", b"%d" % n, ["Rule 0.", "Rule 1.", "Rule 2."]) for n in range(300)}
    assert corpus.notes == ["points.csv: rows that repeat a service, quote and case were counted once (300)."]
    write_corpus(tmp_path, {}, [*points, (*points[0][:2], "good", "")])
    with open_source(tmp_path) as files, pytest.raises(BadInput, match="row 1202: this is the point of row 2 again"):
        read_corpus(files)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_counts_however_late_in_a_table_it_comes(tmp_path, encoding):
    quotes = [*["We keep it. " * 1000] * (SAMPLE_BYTES // 12_000 + 1), "We don’t sell the café’s “menu”."]
    rows = "".join(f"acme,{quote},bad\n" for quote in quotes)
    (tmp_path / "points.csv").write_text(f"service,quote,classification\n{rows}", encoding=encoding)
    with open_source(tmp_path) as files:
        assert list(read_corpus(files).services["acme"].points.values())[-1].quote == quotes[-1]
