"""Systems that write their own sentences, and files of outputs."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from summarizers.budget import Budget
from summarizers.errors import BadInput
from summarizers.outside import endpoint
from summarizers.outside.chunks import chunks, condensed
from summarizers.outside.files import read_outputs, read_scores
from summarizers.summarize import learn, write
from summarizers.systems import parse_system
from summarizers.text.sources import single_file
from summarizers.types import Example
from tests.chat_server import HANG, chat_server
from tests.summarizers.exporting import source_files
from tests.support import CLOSES, DEMO, POLICY, contract_of

BUSY = (503, {}, "Busy")


def summary(name, text=POLICY, budget=(2, "sentences")):
    system = parse_system(name)
    return write(system, Example("acme", contract_of(text)), Budget(*budget), None, learn(system, ()), 0)


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(endpoint, "_sleep", lambda seconds, *_: asked.append(seconds))
    return asked


def test_chat_keeps_what_it_asked_and_heard_and_links_each_sentence(chat):
    output = summary("chat:model=mini:temperature=0.5:prompt=In {length}: {policy}", POLICY + "\nSee {length}.")
    (request,), (exchange,) = chat.requests, output.details["exchanges"]
    assert (request["path"], request["key"]) == ("/v1/chat/completions", f"Bearer {chat.key}")
    prompt = request["messages"][0]["content"]
    assert prompt.startswith("In 2 sentences: Acme") and prompt.endswith("See {length}.")
    assert (exchange["prompt"], exchange["model"]) == (prompt, "mini-0613")
    assert json.loads(exchange["reply"])["choices"][0]["message"]["content"] == chat.answer
    assert output.details["settings"] == {"url": chat.url, "model": "mini", "temperature": 0.5}
    assert output.lines == ["They can terminate your account without notice.", "Zebras yodel."]
    assert contract_of(POLICY).sentences[output.nearest[0]].text == CLOSES and output.nearest[1] is None


def test_a_reply_is_cached_for_the_same_request_alone(chat):
    assert summary("chat:model=mini") == summary("chat:model=mini:requests=0")
    summary("chat:model=maxi")
    assert [request["model"] for request in chat.requests] == ["mini", "maxi"]


def test_retries_wait_as_long_as_the_endpoint_asks_or_else_ever_longer(chat, waits):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=500), usegmt=True)
    chat.script = [(429, {"Retry-After": "7"}, ""), BUSY, BUSY, (429, {"Retry-After": date}, "")]
    assert summary("chat:model=mini").lines
    assert waits == [7, 2, 4, pytest.approx(450, abs=50)]


@pytest.mark.parametrize(
    ("options", "script", "message", "requests"),
    [
        ("", [BUSY] * 9, "After 5 tries, .* answered 503: Busy", 5),
        (":timeout=0.1", [HANG] * 9, "did not answer in 0.1 seconds", None),
        (":requests=2", [BUSY] * 9, "its cap of 2 requests", 2),
        ("", [(429, {"Retry-After": "86400"}, "")], "a wait of 86,400 seconds", 1),
        ("", [(404, {}, "No such model")], "answered 404: No such model. Check url= and model=", 1),
        ("", [(200, {}, "<html>")], "did not answer as a chat endpoint does", 1),
        ("", [(401, {}, "Bad key sk-only-for-tests")], r"Bad key \[key\]. Check PRIVSUM_CHAT_KEY", 1),
    ],
)
def test_chat_gives_up_with_the_cause(chat, waits, options, script, message, requests):
    chat.script = list(script)
    with pytest.raises(BadInput, match=message):
        summary(f"chat:model=mini{options}")
    assert requests in (None, len(chat.requests))


def test_the_key_goes_to_its_own_endpoint_alone_and_never_into_a_name(chat):
    with chat_server() as other:
        summary(f"chat:model=mini:url={other.url}")
    assert other.requests[0]["key"] is None
    with pytest.raises(BadInput, match="may hold no password or query"):
        parse_system(f"chat:model=mini:url={chat.url}?key=secret")


def test_a_long_policy_is_sent_in_parts_and_then_their_summaries(chat):
    lines = [f"The garden has {number} ducks in it." for number in range(70)]
    summary("chat:model=mini:window=200:prompt={policy}", "\n".join(lines))
    *parts, last = (request["messages"][0]["content"] for request in chat.requests)
    assert "\n".join(parts).split("\n") == lines and len(parts) == 3
    assert last.count("Zebras") == 3


@given(st.lists(st.text("ab ", min_size=1, max_size=80), min_size=1), st.integers(5, 40))
def test_chunks_fit_and_lose_nothing_and_a_wordy_model_still_ends(lines, limit):
    parts = list(chunks(lines, limit, len))
    assert all(len(part.replace("\n", "")) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join("".join(lines).split())
    assert len(condensed(lines, limit, len, lambda parts, words: [part * 2 for part in parts], 9)) <= 2 * limit


@pytest.mark.slow
def test_a_real_seq2seq_model_summarises_more_than_it_takes_at_once():
    text = "\n".join(path.read_text() for path in sorted(DEMO.glob("documents/[b-d]*/*.md")))
    output = summary("seq2seq:model=google-t5/t5-small:beams=1", text, (40, "words"))
    assert output.details["inputs"] >= 3 and 5 <= len(output.text.split()) <= 60
    assert output.sentences is None and output.nearest[0] is not None


@pytest.mark.parametrize(
    "content",
    [
        '{"service": "acme", "text": "One.\\nTwo."}\r\n\r\n{"Service": "7", "summary": ["Three."]}',
        '[{"id": "Acme Inc", "text": "One.\\nTwo."}, {"id": 7, "text": "Three."}]',
        'Outputs\nPolicy;Summary\nACME;"One.\r\nTwo."\n;\n7,0;Three.',
    ],
)
def test_outputs_read_alike_however_they_were_saved(tmp_path, content):
    (tmp_path / "outputs").write_text(content, encoding="utf-8-sig", newline="")
    texts = read_outputs(single_file(tmp_path / "outputs"), {"acme": "Acme Inc", "7": "Seven"})
    assert texts == {"acme": "One.\nTwo.", "7": "Three."}


def test_an_uploaded_source_text_is_not_taken_for_its_summary():
    (file,) = source_files({"a.csv": "service,text,summary\nacme,The whole policy.,In short.\n"})
    with pytest.raises(BadInput, match="row 2: there is both a text and another under 'summary'"):
        read_outputs(file, {"acme": "Acme"})


def test_an_uploaded_seed_is_never_rounded():
    (file,) = source_files({"a.csv": "service,system,seed,metric,score\nacme,random,1.5,mine,.5\n"})
    with pytest.raises(BadInput, match=r"no summary of acme with the seed 1\.5"):
        read_scores(file, [("acme", "random", "6 sentences", 1)], {"acme": "Acme"}, ())


def test_an_uploaded_score_in_thousands_is_not_read_as_a_decimal():
    (file,) = source_files({"a.csv": 'service,system,metric,score\nacme,lead,tokens,"1,200"\n'})
    with pytest.raises(BadInput, match="row 2: score is '1,200'"):
        read_scores(file, [("acme", "lead", "6 sentences", 0)], {"acme": "Acme"}, ())


def test_a_placeholder_key_leaves_the_summary_as_it_was_written(chat, monkeypatch):
    monkeypatch.setenv("PRIVSUM_CHAT_KEY", "none")
    chat.answer = "They delete none of your data."
    assert summary("chat:model=mini").text == chat.answer


@pytest.mark.slow
def test_a_models_own_generation_settings_are_part_of_its_signature(tiny_encoder, tmp_path):
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    from summarizers.neural.generating import Generator

    AutoTokenizer.from_pretrained(tiny_encoder).save_pretrained(tmp_path)
    model = T5ForConditionalGeneration(T5Config(vocab_size=99, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2))
    signatures = []
    for penalty in (2.0, 2.0, 5.0):
        model.generation_config.repetition_penalty = penalty
        model.save_pretrained(tmp_path)
        signatures.append(Generator(str(tmp_path)).signature)
    assert signatures[0] == signatures[1] != signatures[2]
