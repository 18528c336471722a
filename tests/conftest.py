import gc
import os
import shutil
import signal

import pytest
from hypothesis import settings

from tests.support.memory_folder import find_memory_folder
from tests.support.process import Running
from tests.support.shared_setup import make_empty_record, share_certificates, share_compiled_templates
from tests.support.world import TOKEN, World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# These have the longest tests. One that started last would keep the other workers waiting.
FIRST_FOLDERS = ("faults", "stored", "agent")


def pytest_addoption(parser):
    parser.addoption(
        "--in-memory", action="store_true", help="keep the tests' files in memory if there is room"
    )


def pytest_configure(config):
    if config.getoption("--in-memory") and (folder := find_memory_folder()):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", folder)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in FIRST_FOLDERS)


@pytest.fixture(scope="session", autouse=True)
def shared_setup():
    # All that is imported by now stays, so the collector need not go through it again and again.
    gc.freeze()
    gc.set_threshold(20_000)
    with pytest.MonkeyPatch.context() as monkeypatch:
        share_compiled_templates(monkeypatch)
        share_certificates(monkeypatch)
        yield


def logged_crashes(caplog):
    records = (record for when in ("setup", "call") for record in caplog.get_records(when))
    return [record for record in records if record.exc_info and record.name.startswith("gatebot")]


@pytest.fixture
async def stopped_world(tmp_path, caplog):
    """For a test that arranges things before the bot's first start."""
    world = World(tmp_path)
    await world.server.start()
    yield world
    await world.stop()
    await world.server.stop()
    world.check_chat()
    assert not logged_crashes(caplog)


@pytest.fixture(scope="session")
def empty_record(tmp_path_factory):
    return make_empty_record(tmp_path_factory.mktemp("record"))


@pytest.fixture
async def world(stopped_world, empty_record):
    shutil.copy(empty_record, stopped_world.home)
    await stopped_world.start()
    return stopped_world


@pytest.fixture
async def running(tmp_path, caplog):
    """The test calls `start`."""
    running = Running(tmp_path)
    running.log.touch()
    await running.server.start()
    yield running
    await running.stop(signal.SIGKILL)
    await running.server.stop()
    running.check_chat()
    assert TOKEN.partition(":")[2].lower() not in running.output.lower()
    assert "Traceback" not in running.output
    assert not logged_crashes(caplog)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so a skip there is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
