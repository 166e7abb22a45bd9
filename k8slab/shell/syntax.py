"""Reads a script into a tree."""

import re
from collections.abc import Iterator

from k8slab.shell.errors import BadSyntax, Incomplete, Unsupported
from k8slab.shell.patterns import unescape
from k8slab.shell.tree import Block, Either, For, If, Node, Part, Pipeline, Redirect, Redirected, Simple, While

WORD_END = " \t\n;&|<>()"
BLANKS = r"(?:[ \t]|\\\n(?!\Z))*(?:#.*)?"
KEYWORD = r"(?:if|then|elif|else|fi|for|while|until|do|done|case|function|select|\[\[|[{}!])(?=[\s;&|<>()]|\Z)"
PROMPT = r"[ \t]*(?:\$|\[[\w.-]+@[^\]\n]+\][#$]|[\w.-]+@[\w.-]+:\S*[#$])(?:[ \t]+|(?=\n))"


class Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self._heredocs: list[Redirect] = []

    def lines(self) -> Iterator[Block]:
        """One line's commands at a time: as in bash, a mistake does not stop the lines above it from running."""
        while self.at < len(self.text):
            if self._take(PROMPT):
                self._drop_continuation_prompts()
            nodes = []
            while not self._newline() and self.at < len(self.text):
                nodes.append(self._statement())
            yield Block(nodes)

    def parts(self, until: str, quoted: bool = False, escapable: str = '$`"\\') -> list[Part]:
        """Read up to one of the characters in `until`, or to the end."""
        parts: list[Part] = []
        while (char := self.text[self.at : self.at + 1]) and char not in until:
            if self._take(r"\\\n\Z") and until:
                raise Incomplete("syntax error: unexpected end of file")
            if escape := self._take(r"\\[\s\S]"):
                if escape[1] != "\n":
                    parts.append(Part("text", escape if quoted and escape[1] not in escapable else escape[1], True))
            elif not quoted and self._take("'"):
                parts.append(Part("text", self._take("[^']*"), True))
                self._close("'")
            elif not quoted and self._take(r"\$'"):
                parts.append(Part("text", unescape(self._take(r"(?:[^'\\]|\\[\s\S])*").replace("\\'", "'")), True))
                self._close("'")
            elif not quoted and self._take('"'):
                parts += [Part("text", "", True), *self.parts('"', quoted=True)]
                self._close('"')
            elif expansion := self._expansion():
                parts.append(Part(*expansion, quoted))
            else:
                parts.append(Part("text", self._take(r"[\s\S][\w.=/:-]*"), quoted))
        return parts

    def _expansion(self) -> tuple[str, str] | None:
        start = self.at
        if self._take(r"\$\(\("):
            depth = 2
            while depth:
                self._take("[^()]*")
                depth += 1 if self._take(r"\(") else -len(self._close(")"))
            return "arithmetic", self.text[start + 3 : self.at - 2]
        if self._take(r"\$\("):
            self._block(")", may_be_empty=True)
            self._close(")")
            return "command", self.text[start + 2 : self.at - 1]
        if self._take(r"\$\{"):
            self.parts("}")
            self._close("}")
            return "parameter", self.text[start + 2 : self.at - 1]
        if self._take("`"):
            script = self._take(r"(?:[^`\\]|\\[\s\S])*")
            self._close("`")
            return "command", re.sub(r"\\([$`\\])", r"\1", script)
        name = self._take(r"\$(?:[A-Za-z_][A-Za-z0-9_]*|[0-9?#@*$!])")
        return ("parameter", name[1:]) if name else None

    def _statement(self) -> Node:
        node = self._pipeline()
        while operator := self._token(r"&&|\|\|"):
            self._newlines()
            node = Either(node, operator, self._pipeline())
        if self._token("&"):
            raise Unsupported("& (background jobs)")
        if not self._token(";(?!;)") and not self._sees(r"\n|\)|" + KEYWORD) and self.at < len(self.text):
            raise self._unexpected()
        return node

    def _pipeline(self) -> Node:
        negated = bool(self._token(r"!(?=\s)"))
        stages = [self._command()]
        while pipe := self._token(r"\|(?!\|)&?"):
            if pipe == "|&":
                stages[-1] = Redirected(stages[-1], [Redirect("2", ">&", "1")])
            self._newlines()
            stages.append(self._command())
        return Pipeline(stages, negated)

    def _command(self) -> Node:
        if construct := self._token(r"(?:for\s*)?\(\(|[\w-]+\s*\(\)|\w+=\("):
            raise Unsupported(construct)
        node = self._compound()
        words: list[str] = []
        redirects: list[Redirect] = []
        while True:
            if redirect := self._redirect():
                redirects.append(redirect)
            elif node is None and (word := self._word()):
                words.append(word)
            else:
                break
        if node is None and not words and not redirects:
            raise self._unexpected()
        return Redirected(node or Simple(words), redirects) if redirects else node or Simple(words)

    def _compound(self) -> Node | None:
        start = self.at
        match keyword := self._token(KEYWORD + r"|\("):
            case "":
                return None
            case "{" | "(":
                return self._through("}" if keyword == "{" else ")")._replace(subshell=keyword == "(")
            case "if":
                return self._if()
            case "while" | "until":
                return While(self._through("do"), self._through("done"), keyword == "until")
            case "for":
                name = self._token(r"[A-Za-z_]\w*")
                if not name or not self._token(r"in(?=[\s;])"):
                    raise self._unexpected()
                words = list(iter(self._word, ""))
                self._token(";")
                self._newlines()
                if not self._token(r"do(?=\s)"):
                    raise self._unexpected()
                return For(name, words, self._through("done"))
            case "case" | "function" | "select" | "[[":
                raise Unsupported(keyword)
        self.at = start
        raise self._unexpected()

    def _if(self) -> If:
        condition, then = self._through("then"), self._block("elif", "else", "fi")
        keyword = self._token(KEYWORD)
        return If(
            condition,
            then,
            self._if() if keyword == "elif" else self._through("fi") if keyword == "else" else Block([]),
        )

    def _block(self, *closers: str, may_be_empty: bool = False) -> Block:
        nodes: list[Node] = []
        self._newlines()
        while self._sees(KEYWORD + r"|\)") not in closers or not (nodes or may_be_empty):
            nodes.append(self._statement())
            self._newlines()
        return Block(nodes)

    def _through(self, closer: str) -> Block:
        block = self._block(closer)
        self._token(re.escape(closer))
        return block

    def _redirect(self) -> Redirect | None:
        if construct := self._token(r"[<>]\(|<>|\d?<&|(?:[3-9]|\d\d+)[<>]"):
            raise Unsupported(construct)
        if not (token := self._token(r"0?(?:<<<|<<-?|<)|&>>?|[12]?(?:>>|>&|>\|?)")):
            return None
        if not (word := self._word()):
            raise self._unexpected()
        redirect = Redirect(token.rstrip("<>&|-"), token.strip("012|"), word)
        if redirect.operator in ("<<", "<<-"):
            self._heredocs.append(redirect)
        return redirect

    def _word(self) -> str:
        self._take(BLANKS)
        start = self.at
        self.parts(WORD_END)
        return self.text[start : self.at]

    def _newline(self) -> bool:
        if not self._token("\n"):
            return False
        while self._heredocs:
            heredoc = self._heredocs.pop(0)
            delimiter, lines = re.sub(r"""['"\\]""", "", heredoc.word), []
            while line := self._take(".*\n?"):
                line = line.lstrip("\t") if heredoc.operator == "<<-" else line
                if line.removesuffix("\n") == delimiter:
                    break
                lines.append(line)
            else:
                raise Incomplete(f"here-document delimited by end-of-file (wanted `{delimiter}')", delimiter)
            heredoc.body = "".join(lines)
        return True

    def _newlines(self) -> None:
        while self._newline():
            pass

    def _drop_continuation_prompts(self) -> None:
        start = self.at
        pasted = re.sub(r"\n> ?", "\n", self._take(r".*(?:\n>(?: .*|(?=\n)))*"))
        self.text, self.at = self.text[:start] + pasted + self.text[self.at :], start

    def _unexpected(self) -> BadSyntax:
        token = self._sees(r"\n|&&|\|\||;;|>>|[;&|<>()]|[^\s;&|<>()]+")
        if not token:
            return Incomplete("syntax error: unexpected end of file")
        return BadSyntax(f"syntax error near unexpected token `{token.strip() or 'newline'}'")

    def _close(self, closer: str) -> str:
        if not self._take(re.escape(closer)):
            raise Incomplete(f"unexpected EOF while looking for matching `{closer}'")
        return closer

    def _take(self, pattern: str) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _token(self, pattern: str) -> str:
        self._take(BLANKS)
        return self._take(pattern)

    def _sees(self, pattern: str) -> str:
        token = self._token(pattern)
        self.at -= len(token)
        return token
