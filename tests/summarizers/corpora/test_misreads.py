"""Files that are valid, and could be read as saying something else."""

import json

import pytest

from summarizers.corpora.hints import Hints
from summarizers.corpora.layouts import read_corpus
from summarizers.errors import BadInput
from tests.summarizers.exporting import source_files, stored
from tests.support import CLOSES, TRACKS


def read(files, hints=None):
    return read_corpus(source_files(files), hints=hints)


def resolved(corpus):
    documents = [stored(some) for service in corpus.services.values() for some in service.marked.values()]
    return {one.text[mark.start : mark.end]: mark.label for one, marks in documents for mark in marks if mark.resolves}


@pytest.mark.parametrize(
    "files",
    [
        {"r.csv": "service,text,label,case,categories,group\nNA,We sell it.,bad,NA,NA,NA\n"},
        {"pandas.jsonl": '{"service": "NA", "text": "We sell it.", "label": "bad", "case": NaN, "categories": NaN}'},
        {
            "points.csv": "service,quote,classification,case\nNA,We sell it.,bad,NA\n",
            "services.csv": "service,split_group,fold\nNA,NA,NA\n",
        },
    ],
)
def test_a_missing_value_of_r_or_pandas_names_nothing(files):
    corpus = read(files)
    assert (corpus.points_only_cases, corpus.scheme, corpus.services["na"].split_group) == ({}, None, "")


@pytest.mark.parametrize(
    ("name", "table"),
    [("services", "service,fold\nacme,1\nacme,1\nAcme,2"), ("cases", "case,classification\nA,bad\nA,bad\nA,good")],
)
def test_rows_that_disagree_about_a_service_or_a_case_are_refused(name, table):
    with pytest.raises(BadInput, match=f"{name}.csv, row 4: row 2 says something else"):
        read({"points.csv": "service,quote,classification\nacme,We sell it.,bad\n", f"{name}.csv": table})


@pytest.mark.parametrize(
    ("labels", "kept"), [("bad blocker", "blocker"), ("blocker bad", "blocker"), ("good neutral", "good")]
)
def test_a_quote_that_keymanesh_repeats_keeps_its_worst_risk(labels, kept):
    table = "Service,QouteText,Point\n" + "".join(f"acme,We sell it.,{label}\n" for label in labels.split())
    (point,) = read({"quotes.csv": table}).services["acme"].points.values()
    assert point.classification == kept


def test_json_min_answers_under_a_name_of_their_own_are_not_lost():
    tasks = [{"text": CLOSES, "risk": "bad", "annotation_id": 1}, {"text": TRACKS, "annotation_id": 2}]
    files = {"tasks.json": json.dumps(tasks)}
    with pytest.raises(BadInput, match=r"no labels were found.*Its fields: text, risk"):
        read(files)
    assert resolved(read(files, Hints({"label": "risk"}))) == {CLOSES: "bad"}
    assert resolved(read(files, Hints({"label": ""}))) == {}


def test_a_class_for_the_whole_policy_does_not_bury_those_on_its_spans():
    example = {"text": f"{CLOSES} {TRACKS}", "entities": [[0, len(CLOSES), "good"]], "cats": ["bad"]}
    corpus = read({"all.jsonl": json.dumps(example)})
    assert resolved(corpus) == {CLOSES: "good"}
    assert corpus.notes[0].startswith("Classes of whole texts that also have classes on spans were skipped (1)")


def test_an_annotator_is_one_person_however_the_rows_spell_them():
    corpus = read({"a.csv": f"service,text,label,rater\nacme,{TRACKS},bad,Ann\nacme,We sell it.,bad,ann\n"})
    ((marked,),) = corpus.services["acme"].marked.values()
    assert {mark.author for mark in marked.marks} == {"Ann"}
    assert corpus.notes == ["The annotator 'ann' was read as 'Ann'."]


def test_an_endless_segment_number_is_named():
    row = f"1,b,7,1,{'9' * 5000},Data Retention,{{}},,"
    with pytest.raises(BadInput, match="row 1: the segment is"):
        read({"sanitized_policies/a.html": TRACKS, "annotations/a.csv": row})
