"""Fresh cases, played on real Kubernetes and on k8slab: `pytest -m real`. Missing binaries fail the tests."""

import os

import pytest

from tests.conformance import recordings
from tests.conformance.plane import VERSIONS

COUNTS = {"decisions": 100, "extras": 30, "sequences": 7}


@pytest.mark.real
@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("suite", COUNTS)
def test_k8slab_does_what_kubernetes_does(suite, version):
    seed, record = int(os.environ.get("K8SLAB_SEED", 2)), recordings.SUITES[suite].record
    cases = list(record(version, seed, range(COUNTS[suite])))
    differing = [case for case in cases if recordings.differences(case)]
    for _ in range(2):  # real controllers race each other, so a difference counts only if it comes back
        if differing:
            numbers = [case["case"] for case in differing]
            differing = [case for case in record(version, seed, numbers) if recordings.differences(case)]
    found = [each for case in differing for each in recordings.differences(case)]
    again = f"Again: python -m tests.conformance {suite} --version {version} --seed {seed} --count {len(cases)}"
    assert len(cases) == COUNTS[suite]
    assert not found, "\n".join([*found, again])
