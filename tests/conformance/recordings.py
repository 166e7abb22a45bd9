"""Recorded cases on disk: one JSON object a line, gzipped if the name ends in `.gz`."""

import gzip
import json
import re

from tests.conformance import decisions, extras, sequences

SUITES = {"decisions": decisions, "extras": extras, "sequences": sequences}


def open_text(path, mode):
    return (gzip.open if path.suffix == ".gz" else open)(path, mode + "t", encoding="utf-8")


def read(path):
    """A case that does not name its version takes it from the file's name."""
    named = {"version": found[0]} if (found := re.search(r"1\.\d\d", path.name)) else {}
    with open_text(path, "r") as lines:
        return [named | json.loads(line) for line in lines]


def append(path, case):
    with open_text(path, "a") as file:
        print(json.dumps(case, separators=(",", ":")), file=file)


def differences(case):
    title = f"{case['version']} seed {case.get('seed', '-')} case {case['case']}"
    try:
        found = (sequences if "steps" in case else decisions).differences(case)
    except Exception as error:  # the other cases are still worth comparing
        found = [f"raised {error!r}"]
    return [f"{title}: {each}" for each in found]
