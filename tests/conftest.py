import gc
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

os.environ["MPLBACKEND"] = "Agg"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Spare the garbage collector from going through pandas and matplotlib again and again."""
    # At its first run, Hypothesis warns unless the collector sees what holds its generator.
    given(st.none())(lambda _: None)()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Give the grader one cache for all of xdist's workers, in place of the user's."""
    with pytest.MonkeyPatch.context() as patch:
        base = tmp_path_factory.getbasetemp()
        is_worker = base.name.startswith("popen")
        home = base.parent if is_worker else base
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        yield


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # here, so that `make quick` need not import it

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
