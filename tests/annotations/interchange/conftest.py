import json

import pytest

from tests.annotations.interchange.support import AWKWARD, FORMULA, LOCK, QUOTED
from tests.support import CALM, CLOSES, POLICY, TRACKS, write_corpus


@pytest.fixture
def awkward(import_folder, tmp_path):
    """Three services, as the dataset `terms`."""
    documents = {
        "acme/privacy.md": AWKWARD,
        "acme/terms.txt": POLICY,
        "b & co/terms.txt": CALM,
        "zed/terms.txt": TRACKS,
    }
    points = [
        ("acme", LOCK, "blocker", "Your data is sold"),
        ("acme", "We sell your data", "bad", "=Brokers; and others"),
        ("acme", FORMULA, "neutral", ""),
        ("acme", QUOTED, "bad", "Logs are kept"),
        ("acme", CLOSES, "bad", "Accounts can be closed"),
        ("b & co", "The ducks like lettuce.", "good", "Ducks are fed"),
        ("zed", TRACKS, "bad", "You are tracked"),
    ]
    job = import_folder(write_corpus(tmp_path / "awkward", documents, points), credit="Model-labelled.", licence="CC0")
    assert job.error == ""


@pytest.fixture
def categorised(import_folder, tmp_path):
    """Two policies in OPP-115's layout, as the dataset `opp`. Annotators 7 and 8 outvote 9."""
    votes = [(7, 0, "Data Retention"), (8, 0, "Data Retention"), (9, 0, "Data Security"), (7, 1, "Policy Change")]
    votes += [
        (annotator, 2, name) for annotator in (7, 8) for name in ("User Access, Edit and Deletion", "Do Not Track")
    ]
    for name in ("1_acme.com", "2_zed.org"):
        texts = [
            f"We keep logs at {name}. We keep them long. 🔒",
            "We like ducks.",
            "You may:<li>edit</li><li>leave</li>",
        ]
        rows = (f"1,b,{who},1,{at},{json.dumps(category)},{{}},today,url" for who, at, category in votes)
        for path, text in {
            f"sanitized_policies/{name}.html": "|||".join(texts),
            f"annotations/{name}.csv": "\n".join(rows),
        }.items():
            (tmp_path / "opp" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "opp" / path).write_text(text, encoding="utf-8")
    assert import_folder(tmp_path / "opp", "opp").error == ""
