"""The rules that an object must keep."""


def validate(api: object, item: object, old: object) -> None:
    pass
