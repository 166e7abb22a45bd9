"""Fresh cases, played on real Kubernetes and on k8slab: `pytest -m real`. Missing binaries fail the tests."""

import os
import random

import pytest

from tests.conformance import recordings
from tests.conformance.plane import VERSIONS

COUNTS = {"decisions": 150, "sequences": 7}


@pytest.mark.real
@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("suite", COUNTS)
def test_k8slab_does_what_kubernetes_does(suite, version):
    seed = int(os.environ.get("K8SLAB_SEED") or random.randrange(10**6))
    cases = list(recordings.SUITES[suite].record(version, seed, range(COUNTS[suite])))
    found = [each for case in cases for each in recordings.differences(case)]
    again = f"Again: python -m tests.conformance {suite} --version {version} --seed {seed} --count {len(cases)}"
    assert len(cases) == COUNTS[suite]
    assert not found, "\n".join([*found, again])
