"""Whatever a platform's API answers, `push` ends with a sentence and shows no secret."""

import pytest

from tests.fuzz.spoiling import spoiling
from tests.platforms.conftest import *  # noqa: F403
from tests.platforms.shop import SECRETS
from tests.platforms.test_push import settings
from tests.platforms.vendors import KEY, VENDORS


@pytest.mark.parametrize("name", VENDORS)
def test_any_answer(fuzz, account, name):
    mine = account(name, settings(name))
    assert mine.push("--yes").exit_code == 0

    def holds(_):
        with spoiling(fuzz, mine.vendor, lambda _: fuzz.random() < 0.6):
            result = mine.push("--check")
            if not isinstance(result.exception, SystemExit | None):
                raise result.exception
            assert SECRETS[name].ours not in result.output and KEY not in result.output

    fuzz.check(holds, lambda: None, 3)
