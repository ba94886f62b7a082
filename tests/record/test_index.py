from midcall import Toolbox
from midcall.record.indexer import Indexer
from midcall.record.terms import Terms
from midcall.store import index
from tests.record.shop import call, hang_up, listed


def calls_with(shop, word):
    return [each["call_id"] for each in listed(shop, "calls", "list", "--by-call", "-q", word)]


def delete(shop, call_id):
    for table in ("invocations", "calls", "events"):
        shop.deployment.store.database.change(f"DELETE FROM {table} WHERE call_id = ?", [call_id])


def on_disk(shop):
    return b"".join(file.read_bytes() for file in shop.home.glob("midcall.db*"))


def test_spoken_words_are_searchable_but_not_in_the_file(shop):
    hang_up(call(shop, "one"), "My postcode is zuluyankee", summary="About xylophones.")
    shop.work()
    assert shop.deployment.store.database.value("SELECT indexed FROM calls")
    assert calls_with(shop, "zuluyankee xylophones") == ["one"]
    assert b"zuluyankee" not in on_disk(shop) and b"xylophones" not in on_disk(shop)


def test_deleted_rows_leave_the_index_and_the_file_but_stay_counted(shop):
    talk, database = call(shop, "one"), shop.deployment.store.database
    talk.ask("stock", item="rye")
    hang_up(talk, "zuluyankee")
    shop.work()
    digests = [Terms(shop.deployment.store).digests([w]).encode() for w in ("rye", "zuluyankee")]
    assert all(digest in on_disk(shop) for digest in digests)
    delete(shop, "one")
    database.close()
    connection = database.connect()
    for table in ("invocation_terms", "call_terms"):
        connection.execute(f"INSERT INTO {table}({table}) VALUES ('optimize')")
    connection.execute("VACUUM")
    connection.close()
    assert not any(digest in on_disk(shop) for digest in digests)
    assert listed(shop, "report")["invocations"] == 1


def test_a_row_that_gets_a_deleted_rows_id_is_counted_and_found_as_itself(shop, settle):
    for call_id, word in (("old", "rye"), ("new", "spelt")):
        delete(shop, "old")
        call(shop, call_id).ask("stock", item=word)
        hang_up(call(shop, call_id), f"said{word}")
        shop.work() if call_id == "old" else settle()
    assert [row["id"] for row in listed(shop, "calls", "list")] == [1]
    assert calls_with(shop, "rye") == calls_with(shop, "saidrye") == []
    assert calls_with(shop, "spelt") == calls_with(shop, "saidspelt") == ["new"]
    assert listed(shop, "report")["invocations"] == 2


def test_a_person_forgotten_during_a_step_is_not_indexed(shop, monkeypatch):
    call(shop, "one").ask("stock", item="rye")
    hang_up(call(shop, "one"), "zuluyankee")
    shop.wait()
    database = shop.deployment.store.database
    read = {"next_invocations": index.next_invocations(database, 9)}
    read["next_calls"] = index.next_calls(database, 9)
    delete(shop, "one")
    for name, stale in read.items():
        monkeypatch.setattr(index, name, lambda *_, stale=stale: stale)
    Indexer(shop.deployment).catch_up(within_s=0)
    for table in ("invocation_terms", "call_terms"):
        assert database.value(f"SELECT count(*) FROM {table}") == 0


def test_a_longer_transcript_is_indexed_again(shop, settle):
    hang_up(call(shop, "one"), "hello")
    shop.work()
    hang_up(call(shop, "one"), "hello", "and one more thing about a parcel that never came")
    settle()
    assert calls_with(shop, "parcel") == ["one"]


def test_a_clock_that_was_set_back_hides_nothing(shop, clock):
    for item, jump_s in (("first", 0), ("past", -3 * 86400), ("last", 3 * 86400)):
        clock.jump(jump_s)
        call(shop, item).ask("stock", item=item)
    shop.work()
    assert [r["call_id"] for r in listed(shop, "calls", "list", "--until", "2d")] == ["past"]
    assert [r["call_id"] for r in listed(shop, "calls", "list", "--since", "1h")] == [
        "last",
        "first",
    ]


def test_an_enormous_number_stops_neither_the_index_nor_a_listing(deploy):
    box = Toolbox()

    @box.read()
    def count(number: int) -> str:
        """Count."""
        return "Counted."

    bench = deploy(box)
    call(bench, "one").ask("count", number="9" * 400)
    bench.work()
    assert bench.deployment.store.database.value("SELECT through FROM progress") == 1
    assert listed(bench, "calls", "list")[0]["arguments"] == {"number": int("9" * 400)}
