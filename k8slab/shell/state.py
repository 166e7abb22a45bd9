"""What the shell remembers between commands."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

HOME = "/root"


class Login(NamedTuple):
    host: str = ""  # empty for the machine that the learner starts on
    cwd: str = HOME


@dataclass
class State:
    variables: dict[str, str] = field(default_factory=lambda: {"HOME": HOME, "USER": "root"})
    exported: frozenset[str] = frozenset({"HOME", "USER"})
    aliases: dict[str, str] = field(default_factory=lambda: {"k": "kubectl"})
    options: frozenset[str] = frozenset()  # what `set` has turned on
    login: Login = field(default_factory=Login)
    outer_logins: tuple[Login, ...] = ()  # where `exit` returns to after `ssh` or `sudo -i`
    status: int = 0

    def fork(self) -> "State":
        return replace(self, variables=copy(self.variables), aliases=copy(self.aliases))

    def log_in(self, login: Login) -> None:
        self.outer_logins, self.login = (*self.outer_logins, self.login), login
