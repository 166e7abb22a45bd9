"""k8slab answers every request in requests.txt as real API servers did."""

import json
import re
from functools import cache

import pytest

from k8slab.api.errors import ApiError
from tests.api import script

REQUESTS = list(script.requests())
# Where k8slab's 1.29 behaves as 1.34 does. It checks a StatefulSet's template, so that its pods are safe to read.
AS_IN_1_34 = re.compile(r"try StatefulSet .*(tolerations|volumeMounts)|Sometimes|ownerReferences|Pod x .*resources")
GO_DUMP = re.compile(r"value: (\[\])?(core|apps|policy|resource)\.(?!Toleration|Taint)|value: \[\]string.*allocate")


@cache
def real(version):
    lines = (script.HERE / f"answers-{version}.jsonl").read_text(encoding="utf-8").splitlines()
    return list(map(json.loads, lines))


@cache
def ours(version):
    return list(script.play(version))


def without_unset(value):
    """1.29 prints unset times as null, and does not time the SchedulingGated condition."""
    if isinstance(value, dict):
        kept = {k: without_unset(v) for k, v in value.items() if k not in ("creationTimestamp", "lastTransitionTime")}
        return {k: v for k, v in kept.items() if (k, v) != ("metadata", {})}
    return list(map(without_unset, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("index", range(len(REQUESTS)), ids=[request.line[:80] for request in REQUESTS])
def test_same_answer(index):
    assert ours("1.34")[index] == real("1.34")[index]


def test_same_answers_in_1_29():
    for request, mine, theirs, newer in zip(REQUESTS, ours("1.29"), real("1.29"), real("1.34"), strict=True):
        if AS_IN_1_34.search(request.line):
            assert mine.get("message") == newer.get("message"), request.line
        elif GO_DUMP.search(theirs.get("message", "")):  # k8slab shows such a value as JSON
            assert mine["message"].partition("value: ")[0] == theirs["message"].partition("value: ")[0], request.line
        else:
            assert without_unset(mine) == without_unset(theirs), request.line


def test_a_refusal_changes_nothing_and_an_invalid_object_gets_advice():
    api = script.new_server()
    for request in REQUESTS:
        before = api.store.everything()
        try:
            script.send(api, request)
        except ApiError as error:
            assert api.store.everything() == before, request.line
            if error.reason in ("Invalid", "BadRequest"):
                assert error.advice, request.line
            for advice in error.advice:
                assert re.search("[\u4e00-\u9fff]", advice.text.zh), request.line
                assert not re.search(r"\{[a-z]+\}", advice.text.en), request.line
