"""What a script is made of. Words stay as they were typed, because their meaning depends on when they run."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass
class Redirect:
    stream: str  # "", "1" or "2"
    operator: str
    word: str
    body: str = ""  # a heredoc's, filled in when its line ends


class Simple(NamedTuple):
    words: list[str]


class Pipeline(NamedTuple):
    stages: list["Node"]
    negated: bool


class Either(NamedTuple):
    left: "Node"
    operator: str  # && or ||
    right: "Node"


class Block(NamedTuple):
    nodes: list["Node"]
    subshell: bool = False


class If(NamedTuple):
    condition: Block
    then: Block
    otherwise: "Node"


class While(NamedTuple):
    condition: Block
    body: Block
    until: bool


class For(NamedTuple):
    name: str
    words: list[str]
    body: Block


class Redirected(NamedTuple):
    node: "Node"
    redirects: list[Redirect]


Node = Simple | Pipeline | Either | Block | If | While | For | Redirected


class Part(NamedTuple):
    """A piece of a word."""

    kind: str  # text, parameter, command or arithmetic
    text: str
    quoted: bool
