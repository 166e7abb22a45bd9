"""Values as Go prints them in the API server's messages."""

import json


def go_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def go_print(value: object) -> str:
    """As `%v` does.

    >>> go_print({"b": [1, True], "a": None})
    'map[a:<nil> b:[1 true]]'
    """
    if isinstance(value, dict):
        return f"map[{' '.join(f'{key}:{go_print(value[key])}' for key in sorted(value))}]"
    if isinstance(value, list):
        return f"[{' '.join(map(go_print, value))}]"
    return "<nil>" if value is None else value if isinstance(value, str) else json.dumps(value)
