"""Every script in scripts.txt (where ⏎ is a line break) gives what real bash gave. See record_bash.py."""

import json
from pathlib import Path

import pytest

FILES, *CASES = map(json.loads, Path(__file__).with_name("bash.jsonl").read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize(("script", "stdout", "stderr", "status"), CASES, ids=[case[0][:50] for case in CASES])
def test_answers_as_bash_does(sh, folder, script, stdout, stderr, status):
    for name, text in FILES.items():
        (folder / name).write_bytes(text.encode())
    outcome = sh(script)
    assert (outcome.stdout, outcome.stderr, outcome.returncode) == (stdout, stderr, status)
