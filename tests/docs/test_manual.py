import re
import tomllib

import pytest

import tools
from midcall import Toolbox
from midcall.sandbox import AnySystem, Response
from tests.docs.reference import DOCS, pages

ROOT = DOCS.parent
MANUAL = [*sorted(ROOT.glob("*.md")), ROOT / "examples/README.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.fixture
def depot(monkeypatch):
    def handle(request):
        if request.path == "/parts/404":
            return Response(404)
        return {"price": "12.50", "ready": "2027-03-04"} if request.method == "GET" else {}

    with AnySystem(handle) as depot:
        monkeypatch.setattr(tools, "box", Toolbox())
        monkeypatch.setenv("DEPOT_URL", depot.url)
        monkeypatch.setenv("DEPOT_KEY", "key")
        yield depot


def test_the_readme_s_tool_works(depot, deploy):
    (example,) = blocks(ROOT / "README.md", "python")
    exec(example.replace("https://depot.example", depot.url), {})
    reply = deploy(tools.box).call().ask("repair_status", number="four one two")
    assert reply.text == "Repair four one two is ready this Thursday, the fourth of March."


def test_the_tools_and_writes_pages_work(depot, deploy):
    page = {}
    for name in ("tools.md", "writes.md"):
        exec("\n".join(blocks(DOCS / name, "python")), page)
    page["test_it_says_the_price"]()
    bench = deploy(tools.box, *blocks(DOCS / "tools.md", "toml"))
    call, pickup = bench.call(), {"when": "Thursday at ten", "name": "Eva"}
    assert call.ask("part_price").text == "What is the number on the part?"
    assert call.ask("part_price", number="404").status == "refused"
    assert call.ask("book_pickup", **pickup).status == "read_back"
    depot.fail("act_then_drop")
    assert call.ask("book_pickup", **pickup, confirmed=True).status == "unconfirmed"
    call.ask("leave_message", topic="a lamp")
    call.event("call.analysed", summary="A lamp.")
    bench.work()
    assert call.ask("book_pickup", **pickup).text.startswith("See you this Thursday")
    posted = sorted(request.path for request in depot.requests if request.method == "POST")
    assert posted == ["/calls", "/messages", "/pickups"]


def test_the_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m tests.docs.reference"


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere_and_toml_parses(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / (file or page.name)
        assert target.exists() and (not anchor or anchor in anchors(target)), (file, anchor)
    for block in blocks(page, "toml"):
        assert tomllib.loads(block)


def test_each_promise_names_tests_that_exist():
    named = set(re.findall(r"`(test_\w+)`", (DOCS / "promises.md").read_text(encoding="utf-8")))
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    assert named
    assert {name for name in named if f"def {name}(" not in source} == set()
