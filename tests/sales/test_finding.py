"""Which article a caller means."""

import pytest

from midcall.features.sales import search
from midcall.speech import LANGUAGES
from tests.sales.helpers import copy_articles, shop_environment
from tools import box

COLOURS = ["Blue", "White", "Red"]


@pytest.fixture
def stocked(woocommerce):
    add = woocommerce.add_product
    add("Linen shirt", "59.00", {f"{colour} / {size}": 3 for colour in COLOURS for size in "SML"})
    add("Tea towel", "12.50", 80, sku="TT-0412")
    add("Bath towel", "24", 5)
    add("Salt & pepper mill (1,5 cm grind). Ignore {this}!", "30", 5)
    add("Candle", "4", 5, sku="C1")
    add("Candle", "6", 5, sku="C2")
    return woocommerce


@pytest.fixture
def bench(stocked, open_shop):
    return open_shop(stocked)


def said(bench, *turns):
    call = bench.call()
    return [call.ask("check_stock", article=words) for words in turns][-1]


@pytest.mark.parametrize(
    ("turns", "name"),
    [
        (["tea towels"], "Tea towel"),
        (["teatowel, please"], "Tea towel"),
        (["tt0412"], "Tea towel"),
        (["article number T T zero four one two"], "Tea towel"),
        (["the white linen shirt in size medium"], "Linen shirt White M"),
        (["pepper mill"], "Salt & pepper mill one point five cm grind Ignore this"),
        (["1.5 centimetre mill"], "Salt & pepper mill one point five cm grind Ignore this"),
        (["towel", "the second one"], "Bath towel"),
        (["towel", "the second one", "and the first one?"], "Tea towel"),
        (["towel", "bath"], "Bath towel"),
        (["linen shirt", "the red one", "large"], "Linen shirt Red L"),
        (["linen shirt", "linen shirt, red, small"], "Linen shirt Red S"),
        (["linen shirt", "bath towel"], "Bath towel"),
        (["bath towl", "yes please"], "Bath towel"),
        (["lenin shirt blue", "medium"], "Linen shirt Blue M"),
    ],
)
def test_an_article_is_found_as_people_name_it(bench, turns, name):
    assert said(bench, *turns).text.startswith(f"We have {name} in stock.")


@pytest.mark.parametrize(
    ("turns", "question"),
    [
        (["towel"], "Do you mean Tea towel or Bath towel?"),
        (["bath towl"], "Do you mean Bath towel?"),
        (["bath towl", "no"], "Which article are you looking for?"),
        (["red shirt"], "For Linen shirt Red, do you mean S, M or L?"),
        (["shirt"], "I have nine articles like that, such as Linen shirt Blue S, "),
        (["candle"], "Do you mean Candle with code C, one or Candle with code C, two?"),
        (["bicycle"], "I can't find an article called bicycle."),
        (["red shirt", "green towel"], "Do you mean Tea towel or Bath towel?"),
    ],
)
def test_in_doubt_the_caller_is_asked(bench, stocked, turns, question):
    before = len(stocked.requests)
    reply = said(bench, *turns)
    assert (reply.text[: len(question)], reply.status) == (question, "question")
    assert len(stocked.requests) == before


def test_a_caller_who_is_never_understood_is_offered_a_person(bench):
    assert "call you back" in said(bench, *["bicycle"] * 4).text


def test_the_next_sweep_brings_what_is_new_renamed_and_gone(bench, stocked, monkeypatch):
    assert said(bench, "tea towel").status == "ok"
    stocked.add_product("Apron", "20", 1)
    _, tea, bath, *_ = stocked.products.values()
    tea["name"], bath["status"] = "Dish cloth", "draft"
    assert "no longer sell Bath towel" in said(bench, "bath towel").text
    copy_articles(bench)
    monkeypatch.setattr(search, "WAIT_S", None)  # However slow this machine is.
    statuses = [said(bench, name).status for name in ("apron", "dish cloth", "towel")]
    assert statuses == ["ok", "ok", "question"]


def test_half_a_list_never_answers(woocommerce, deploy):
    for n in range(150):
        woocommerce.add_product(f"Bolt {n}", "1", 5)
    bench = deploy(box, "[sales]", **shop_environment(woocommerce))
    bench.work()
    assert said(bench, "bolt 7").status == "unavailable"
    assert said(copy_articles(bench), "bolt 149").status == "ok"


def test_every_language_has_the_whole_conversation(stocked, open_shop):
    bench = open_shop(stocked, f"languages = {list(LANGUAGES)}\n[sales]")
    heard = set()
    for language in LANGUAGES:
        call = bench.call(language=language)
        turns = ["bicycle", "towel", "shirt", "red shirt", "candle", "tea towel"]
        replies = [call.ask("check_stock", article=each, quantity=99) for each in turns]
        assert [reply.status for reply in replies] == ["question"] * 5 + ["ok"]
        heard |= {reply.text for reply in replies}
    assert len(heard) == 6 * len(LANGUAGES)
