"""kubectl's refusals: how it prints them, and the help that k8slab puts beneath."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from k8slab.api.errors import ApiError, Invalid
from k8slab.model.text import Text

DID_YOU_MEAN = Text("Did you mean `{name}`?", "你是不是想输入 `{name}`？")
SEE_HELP = Text("`{command} -h` shows what it takes, with examples.", "运行 `{command} -h` 可以查看用法和示例。")
UNSUPPORTED = Text(
    "Real kubectl has {what}, but k8slab does not model it, so nothing was done.",
    "真实的 kubectl 有 {what}，但 k8slab 没有模拟它，所以这条命令没有执行。",
)


class Failure(Exception):
    """An error of kubectl's own. `message` is in kubectl's words; `hint` is ours."""

    def __init__(self, message: str, hint: Text | None = None, *, prefix: str = "error: ") -> None:
        super().__init__(message)
        self.message, self.hint, self.prefix = message, hint, prefix


Error = Failure | ApiError


def unsupported(what: str, instead: Text | None = None) -> Failure:
    return Failure(f"k8slab does not support {what}", instead or UNSUPPORTED.format(what=f"`{what}`"))


def did_you_mean(word: str, known: Iterable[str]) -> Text | None:
    by_lower = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), list(by_lower), n=1, cutoff=0.7)
    return DID_YOU_MEAN.format(name=by_lower[nearest[0]]) if nearest else None


def listed(messages: Sequence[str]) -> str:
    """Several errors as one, the way Go aggregates them."""
    unique = list(dict.fromkeys(messages))
    return unique[0] if len(unique) == 1 else f"[{', '.join(unique)}]"


def report(errors: Sequence[Error]) -> str:
    """What kubectl prints as it exits. An error that stands alone is worded differently from one of several."""
    match errors:
        case [Invalid() as error]:
            causes = [str(cause) for cause in error.causes]
            listing = causes[0] if len(causes) == 1 else "".join(f"\n* {cause}" for cause in causes)
            return f'The {error.kind} "{error.name}" is invalid: {listing}'
        case [ApiError(reason="Invalid") as error]:
            return f"The request is invalid: {error.message}"
        case [Failure() as failure]:
            return failure.prefix + failure.message
    return "\n".join(map(one_of_several, errors))


def one_of_several(error: Error) -> str:
    if isinstance(error, Failure):
        return error.message
    return f"Error from server{f' ({error.reason})' if error.reason else ''}: {error.message}"
