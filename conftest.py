"""Shared by the tests and by nbval."""

import os
import tempfile
from pathlib import Path

import pytest

collect_ignore_glob = ["solutions/*.py"]  # they need an exercise's cluster; tests/practice runs them
HOME = pytest.StashKey[tempfile.TemporaryDirectory]()


def pytest_configure(config):
    config.stash[HOME] = tempfile.TemporaryDirectory(prefix="k8slab-test-", ignore_cleanup_errors=True)
    config.add_cleanup(config.stash[HOME].cleanup)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Each file gets an empty course folder, so that no test or notebook meets a learner's answers, or another's."""
    name = item.nodeid.partition("::")[0].replace("/", "-")
    os.environ["K8SLAB_HOME"] = str(Path(item.config.stash[HOME].name, name))


def pytest_ignore_collect(collection_path, config):
    """The quick suite does not need Playwright installed."""
    return True if collection_path.name == "browser" and "not browser" in config.option.markexpr else None
