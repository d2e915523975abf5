import subprocess
import sys
from dataclasses import replace

import pytest

from summarizers.documents.languages import language_of, languages_of
from summarizers.systems.risk.negations import has_negation
from summarizers.systems.risk.readability import Unreadable, foreign_warning
from summarizers.systems.risk.shipped.questions import unanswered
from summarizers.systems.risk.trained import default
from tests.languages import BILINGUAL, ENGLISH_CALM, ENGLISH_CLOSES, GERMAN, GERMAN_COOKIES, GERMAN_PROMISE
from tests.summarizers.toy import invented_examples, trained
from tests.support import POLICY, contract_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (POLICY, "en"),
        (GERMAN, "de"),
        (GERMAN.upper(), "de"),
        ("Wir verkaufen Daten.", "de"),
        ("Vendiamo i tuoi dati.", "it"),
        ("Nous vendons vos données.", "fr"),
        ("Vendemos tus datos a terceros.", "es"),
        ("Jest to umowa, by chronić dane, które to przetwarzamy w naszym serwisie internetowym.", "pl"),
        ("Me sel ikkje personopplysningane dine til andre.", "no"),
        ("Мы продаём ваши данные.", "ru"),
        ("私たちはデータを売ります。", "ja"),
        *((odd, None) for odd in ("", "Cookies", "12 345 678", "word " * 100, "Acme GmbH, Hauptstraße 5, data")),
    ],
)
def test_a_text_has_its_language_or_none(text, language):
    assert language_of(text) == language


def test_a_second_language_counts_only_if_there_is_much_of_it():
    assert languages_of(BILINGUAL).keys() == {"en", "de"}
    assert languages_of(f"{ENGLISH_CALM * 8} {GERMAN}").keys() == {"en"}
    assert languages_of(f"{GERMAN * 20} {ENGLISH_CLOSES}").keys() == {"de"}


@pytest.mark.parametrize(
    "rows",
    [
        "_ga | Google Analytics | 2 years\n_gid | Google | 24 hours\n_fbp | Meta | 3 months\n"
        "li_sugr | LinkedIn | 90 days\n_hjid | Hotjar | 1 year\nJSESSIONID | Session\nbcookie | 1 year\n",
        "Bydgoszcz, Częstochowa, Gorzów Wielkopolski, Jelenia Góra, Piotrków Trybunalski, Świętochłowice, Wałbrzych\n",
        "Deutsch Français Español Italiano Português Nederlands Polski Русский 日本語 Türkçe Svenska Čeština Română\n",
    ],
    ids=["cookies", "towns", "menu"],
)
def test_an_english_policy_with_a_long_table_or_list_of_names_is_english(rows):
    text = f"{ENGLISH_CLOSES}\n\n{rows * 15}"
    assert languages_of(text) == {"en": 1.0}
    assert default().read(contract_of(text)).risk[0] > default().card.threshold


def test_of_a_page_with_many_translations_only_the_english_is_judged():
    translations = [
        GERMAN_COOKIES,
        "Nous ne plaçons sur ce site aucun cookie publicitaire, ni balise web, ni pixel de Google Analytics.",
        "Non usiamo su questo sito nessun cookie di tracciamento, né web beacon, né pixel di Google Analytics.",
        "No usamos en este sitio ninguna cookie de seguimiento, ni balizas web, ni píxeles de Google Analytics.",
        "Wij plaatsen op deze website geen tracking cookies, webbakens of pixels van Google Analytics.",
        "Nie używamy na tej stronie żadnych śledzących plików cookie ani pikseli Google Analytics.",
        "Vi använder inte några spårningskakor, webbfyrar eller pixlar från Google Analytics på den här sidan.",
    ]
    text = "\n\n".join(f"{one} " * (1200 // len(one)) for one in [ENGLISH_CLOSES, *translations])
    contract = contract_of(text)
    judged = {one.text for one, risk in zip(contract.sentences, default().read(contract).risk, strict=True) if risk}
    assert judged == {ENGLISH_CLOSES} and "German" in foreign_warning(default().card, text)


def test_an_english_policy_does_not_load_the_identifier():
    code = "from summarizers.documents import languages\n"
    code += f"languages.language_of({POLICY!r}); print(languages.identifier.cache_info())"
    assert "currsize=0" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_a_model_refuses_a_language_that_it_cannot_read_and_names_one_that_can():
    with pytest.raises(Unreadable, match=r"is in German.*The model multilingual reads German"):
        default().read(contract_of(GERMAN))
    assert len(default().read(contract_of("Cookies")).risk) == 1


@pytest.mark.parametrize("texts", [[BILINGUAL], [ENGLISH_CLOSES, f"{GERMAN} {GERMAN_COOKIES}"]])
def test_of_a_mixed_contract_only_the_english_is_judged(texts):
    contract = contract_of(*texts)
    at = {one.text: number for number, one in enumerate(contract.sentences)}
    guessed, risk = default().assess(contract).risk, default().read(contract).risk
    assert guessed[at[GERMAN_COOKIES]] > 0 == risk[at[GERMAN_COOKIES]] == risk[at[GERMAN_PROMISE]]
    assert risk[at[ENGLISH_CLOSES]] == guessed[at[ENGLISH_CLOSES]] > default().card.threshold


def test_no_question_is_called_unanswered_where_another_language_may_answer_it():
    assert "Do they sell your data?" in unanswered(contract_of(ENGLISH_CALM))
    assert unanswered(contract_of(GERMAN)) == unanswered(contract_of(BILINGUAL)) == []


def test_a_model_reads_the_languages_that_it_was_trained_on():
    examples = [
        replace(one, contract=contract_of("\n".join(f"{GERMAN_PROMISE[:-1]} in Haus {at}." for at in range(20))))
        for one in invented_examples(6, 0)
    ]
    german = trained("tfidf", examples)
    assert german.card.languages == ["de"] and len(german.read(contract_of(GERMAN)).risk) == 5
    with pytest.raises(Unreadable, match="is in English"):
        german.read(contract_of(POLICY))
    # Release 0.1.0 named no language for such a model.
    assert len(replace(german, card=replace(german.card, language="")).read(contract_of(ENGLISH_CLOSES)).risk) == 1


def test_a_negation_is_one_only_in_its_own_language():
    assert has_negation("Non vendiamo i dati.", ["it"]) and has_negation("Nous n’utilisons aucun traceur.", ["fr"])
    assert not has_negation("Vendemos os dados no Brasil.", ["pt"])
    assert has_negation("Keinerlei Verkauf.", [])


def test_a_promise_in_a_short_passage_of_another_language_is_a_negation():
    assert has_negation("We do not sell your personal data.", ["de"]) and has_negation(GERMAN_PROMISE, ["en"])
