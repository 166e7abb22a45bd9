"""Commands that change a cluster, held against what kubectl 1.34.3 answered."""

from pathlib import Path

import pytest

from tests.conformance.transcripts import differences


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("write").glob("*.txt")), ids=lambda path: path.stem)
def test_answers_as_real_kubectl_does(path):
    assert "\n".join(differences(path)) == ""
