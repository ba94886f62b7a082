import pytest

from midcall.matching import NameIndex

PARTS = [
    "Brake pads, front", "Brake pads, rear", "Brake fluid", "Wiper blade", "Wiper blade XL",
    "Wiper blade XXL", "Bolt M8", "Bolt M10", "Plate 10 x 20", "Cable 1,5 mm", "Timing belt",
    "Grey primer", "Headlight",
]  # fmt: skip


@pytest.mark.parametrize(
    ("said", "names", "sure"),
    [
        ("the front brake pads, please", ["Brake pads, front"], True),
        ("brake pad", ["Brake pads, front", "Brake pads, rear"], True),
        ("the rear ones", ["Brake pads, rear"], True),
        ("brakefluid", ["Brake fluid"], True),
        ("a head light", ["Headlight"], True),
        ("wiper blades", ["Wiper blade"], True),
        ("wiper blade XL", ["Wiper blade XL"], True),
        ("m eight bolts", ["Bolt M8"], True),
        ("cable 1.5", ["Cable 1,5 mm"], True),
        ("timming beld", ["Timing belt"], False),
        ("bolt M12", ["Bolt M8", "Bolt M10"], False),
        ("plate 10 x 10", ["Plate 10 x 20"], False),
        ("white primer", ["Grey primer"], False),
        ("how much is a timing belt", ["Timing belt"], True),
        ("my car could do with a timing belt", ["Timing belt"], False),
        ("can you wipe and fit a timing belt", ["Timing belt"], False),
        ("light", ["Headlight"], False),
        ("exhaust pipe at the front", [], False),
        ("exhaust", [], False),
        ("?", [], False),
        ("bolt " * 200, [], False),
    ],
)
def test_a_spoken_name_finds_what_fits_and_says_whether_to_ask(said, names, sure):
    found = NameIndex(PARTS, "en").find(said)
    assert ([PARTS[at] for at in found.positions], found.sure) == (names, sure)


def test_words_are_heard_in_the_language_of_the_list():
    index = NameIndex(["Remblokken voor", "Remschijf", "Remblokken achter"], "nl")
    assert index.find("de rem blokken voor").positions == [0]
    assert index.find("remscheif").positions == [1]


def test_a_word_that_very_many_have_gives_their_count():
    found = NameIndex((f"Bolt {number}" for number in range(500)), "en").find("bolt")
    assert (len(found.positions), found.total, found.whole) == (50, 500, False)
