"""k8slab against what real Kubernetes answered, from the files in recordings/. No Kubernetes is needed."""

from pathlib import Path

import pytest

from tests.conformance import cases, moves, recordings, transcripts

FOLDER = Path(__file__).parent / "recordings"


def files(pattern):
    found = sorted(FOLDER.glob(pattern))
    assert found, f"no recording matches {pattern}"
    return pytest.mark.parametrize("path", found, ids=lambda path: path.relative_to(FOLDER).as_posix())


@files("transcripts/**/*.txt")
def test_transcript(path):
    found = transcripts.differences(path)
    assert not found, "\n".join(found)


@files("*/*.jsonl.gz")
def test_cases(path):
    found = [each for case in recordings.read(path) for each in recordings.differences(case)]
    assert not found, "\n".join(found)


def test_every_feature_and_theme_has_a_recording():
    recorded = [case for path in FOLDER.glob("*/*.jsonl.gz") for case in recordings.read(path)]
    assert {name for case in recorded for name in case.get("features", [])} >= {*cases.FEATURES, "volumes", "profile"}
    assert {case.get("theme") for case in recorded} >= set(moves.THEMES)


def test_a_wrong_answer_is_noticed(tmp_path):
    decision = recordings.read(FOLDER / "decisions/basic-1.34.jsonl.gz")[0]
    decision["expected"]["scores"]["n0"]["NodeResourcesFit"] += 1
    assert "scores" in recordings.differences(decision)[0]

    sequence = recordings.read(FOLDER / "sequences/random-1.34.jsonl.gz")[0]
    sequence["steps"][0]["state"].pop()
    assert "step 1 " in recordings.differences(sequence)[0]

    path = tmp_path / "wrong.txt"
    path.write_text("# nodes: a b\n$ kubectl cordon b\nnode/b drained\n", encoding="utf-8")
    assert "+node/b cordoned" in transcripts.differences(path)[0]
