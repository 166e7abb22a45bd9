"""YAML and JSON files, read and printed as kubectl does."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from k8slab.api.errors import Advice
from k8slab.api.yaml_dialect import Dumper, Loader, scalar
from k8slab.model.text import Text

MAX_BYTES, MAX_DEPTH, MAX_REPEATS = 256 * 2**20, 100, 1_000_000
TOO_BIG = Text(
    "k8slab reads at most 256 MiB, nested 100 deep, with a million values repeated through aliases.",
    "k8slab 最多读取 256 MiB、100 层嵌套，通过别名重复的值最多一百万个。",
)
ENCODING = Text("This is not UTF-8 text. Save the file as UTF-8.", "这不是 UTF-8 文本，请把文件另存为 UTF-8 编码。")
REPEATED = Text(
    "Line {line} repeats `{key}` from line {first}. Only the last one counts.",
    "第 {line} 行的 `{key}` 与第 {first} 行重复，只有最后一个生效。",
)
INDENTATION = Text(
    "Check the indentation, quotes and brackets at or just above line {line}. Fields of one object start in one column.",
    "请检查第 {line} 行及其上方的缩进、引号和括号。同一个对象的字段必须对齐。",
)
SLIPS = {
    r"^ *(- *)?\t": Text(
        "Line {line} has a tab. Indent YAML with spaces.", "第 {line} 行有制表符（Tab），YAML 只能用空格缩进。"
    ),
    r"^[ -]*[A-Za-z][\w./-]*?：": Text(
        "Line {line} has a full-width colon (：). Type an ASCII colon and a space.",
        "第 {line} 行用了全角冒号（：），请改成英文冒号加一个空格。",
    ),
    r"^[ -]*([A-Za-z0-9./-]+: *)?[\u3000\xa0]": Text(
        "Line {line} has a full-width or non-breaking space. Replace it with ordinary spaces.",
        "第 {line} 行有全角空格或不换行空格，请换成普通空格。",
    ),
    r"^[ -]*[A-Za-z0-9./-]+: +[“‘]": Text(
        "Line {line} has curly quotes. Type straight ones.", "第 {line} 行用了中文引号，请改成英文引号。"
    ),
    r"^ *[A-Za-z]+:[^\s/]\S*\s*$": Text(
        "Line {line} needs a space after the colon.", "第 {line} 行的冒号后面要加一个空格。"
    ),
    r"^metadata:\s*\n(?=(name|labels|namespace):)": Text(
        "The lines after line {line} have lost their indentation, perhaps in pasting.",
        "第 {line} 行之后的缩进丢失了，可能是粘贴时弄丢的。",
    ),
}
# libyaml and go-yaml share their wording, but for these.
GO_WORDING = {"found undefined alias": "unknown anchor referenced"}


class DocumentError(Exception):
    """`message` is what kubectl prints after `error parsing FILE: `. `documents` came before the broken one."""

    def __init__(self, message: str, advice: Sequence[Advice] = (), documents: Sequence["Document"] = ()) -> None:
        super().__init__(message)
        self.message, self.advice, self.documents = message, tuple(advice), tuple(documents)


class Document(NamedTuple):
    value: Any
    node: yaml.Node | None = None
    advice: tuple[Advice, ...] = ()  # what is legal but probably a slip, such as a repeated key

    def line_of(self, path: str) -> int | None:
        """The line of a field such as `spec.tolerations[0].key`, or of its nearest parent that the file has."""
        node, line = self.node, None
        rest = re.sub(r"\[([^]]*)\]", r".\1", path) + "."
        while isinstance(node, yaml.CollectionNode):
            if isinstance(node, yaml.MappingNode):
                children = [(str(key.value), key, value) for key, value in reversed(node.value)]
            else:
                children = [(str(index), item, item) for index, item in enumerate(node.value)]
            name, start, node = next((c for c in children if rest.startswith(c[0] + ".")), ("", None, None))
            if start:
                line, rest = start.start_mark.line + 1, rest[len(name) + 1 :]
        return line


def load(data: bytes | str) -> list[Document]:
    """Every document that is not empty."""
    if len(data) > MAX_BYTES:
        raise DocumentError("the file is too large", [Advice(TOO_BIG)])
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data))
        text.encode()
    except UnicodeError:
        raise DocumentError(_yaml_error("invalid leading UTF-8 octet"), [Advice(ENCODING)]) from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return (text.lstrip().startswith("{") and _json_stream(text)) or _yaml_stream(text)


def _json_stream(text: str) -> list[Document]:
    """Nothing if it is not JSON after all: YAML's flow style starts with a brace too."""
    documents, rest = [], text.strip()
    decoder = json.JSONDecoder(parse_constant=str, parse_float=scalar)
    try:
        while rest:
            value, end = decoder.raw_decode(rest)
            _check_depth(value, 0)
            documents.append(Document(value))
            rest = rest[end:].lstrip()
    except (ValueError, RecursionError):
        return []
    return documents


def _check_depth(value: object, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise DocumentError("exceeded max depth", [Advice(TOO_BIG)])
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, depth + 1)


def _yaml_stream(text: str) -> list[Document]:
    """kubectl cuts the stream at each `---` first, so its line numbers count from the start of a document."""
    documents: list[Document] = []
    offset = 0
    for part in re.split(r"(?m)^---[ \t]*(?:#.*)?(?:\n|\Z)", text):
        try:
            builder = _Builder(part, offset)
            if (value := builder.read()) is not None:
                documents.append(Document(value, builder.root, (*builder.advice, *_slips(part, offset, builder.root))))
        except yaml.MarkedYAMLError as error:
            line = (error.problem_mark.line if error.problem_mark else offset) - offset
            hints = _slips(part, offset) or [Advice(INDENTATION.format(line=offset + line + 1))]
            line += isinstance(error, yaml.scanner.ScannerError) and line > 0
            problem = GO_WORDING.get(error.problem or "", error.problem)
            raise DocumentError(_yaml_error(f"line {line}: {problem}" if line else problem), hints, documents) from None
        except yaml.YAMLError:
            problem = "control characters are not allowed"
            raise DocumentError(_yaml_error(problem), [Advice(ENCODING)], documents) from None
        offset += part.count("\n") + 1
    return documents


def _yaml_error(problem: str | None) -> str:
    return f"error converting YAML to JSON: yaml: {problem}"


def _slips(text: str, offset: int, root: yaml.Node | None = None) -> list[Advice]:
    """Typing slips. In a document that parsed, those inside a quoted or block string are the author's business."""
    found = []
    for pattern, hint in SLIPS.items():
        for match in re.finditer(pattern, text, re.MULTILINE):
            line = offset + text.count("\n", 0, match.start())
            if not _in_string(root, line):
                found.append(Advice(hint.format(line=line + 1)))
                break
    return found


def _in_string(node: yaml.Node | None, line: int) -> bool:
    if node is None or not node.start_mark.line <= line <= node.end_mark.line:
        return False
    if isinstance(node, yaml.ScalarNode):
        return bool(node.style) and node.start_mark.line < line < node.end_mark.line + bool(node.end_mark.column)
    return any(_in_string(child[1] if isinstance(child, tuple) else child, line) for child in node.value)


class _Builder:
    """Turns one YAML document into JSON values."""

    def __init__(self, text: str, offset: int) -> None:
        self.text = "\n" * offset + text  # so that the marks hold lines of the whole file
        self.root: yaml.Node | None = None
        self.advice: list[Advice] = []
        self.budget = len(text) + MAX_REPEATS

    def read(self) -> Any:
        depth = 0
        for event in yaml.parse(self.text, Loader):  # composing recurses in C, so the depth must be known first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            _check_depth(None, depth)
            if isinstance(event, yaml.DocumentEndEvent):
                break
        self.root = next(yaml.compose_all(self.text, Loader), None)
        return self.root and self._value(self.root, 0)

    def _value(self, node: yaml.Node, depth: int) -> Any:
        self.budget -= 1
        if self.budget < 0 or depth > MAX_DEPTH:
            raise DocumentError(_yaml_error("document contains excessive aliasing"), [Advice(TOO_BIG)])
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        value = node.value if node.tag.endswith(":str") else scalar(node.value)
        if isinstance(value, float) and not math.isfinite(value):
            raise DocumentError(f"error converting YAML to JSON: json: unsupported value: {value}", [self._near(node)])
        return value

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        result: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for key_node, value_node in node.value:
            key, value = self._value(key_node, depth), self._value(value_node, depth)
            if key == "<<":
                for merged in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        problem = "map merge requires map or sequence of maps as the value"
                        raise DocumentError(_yaml_error(problem), [self._near(key_node)])
                    result |= merged
                continue
            if key is None or isinstance(key, dict | list):
                raise DocumentError(_yaml_error(f"invalid map key: {json.dumps(key)}"), [self._near(key_node)])
            key, line = key if isinstance(key, str) else json.dumps(key), key_node.start_mark.line + 1
            if key in lines and len(self.advice) < 3:
                self.advice.append(Advice(REPEATED.format(key=key, line=line, first=lines[key])))
            result[key], lines[key] = value, line
        return result

    def _near(self, node: yaml.Node) -> Advice:
        return Advice(INDENTATION.format(line=node.start_mark.line + 1))


def dump(value: object) -> str:
    """YAML as kubectl prints it."""
    text = yaml.dump(value, Dumper=Dumper, allow_unicode=True, default_flow_style=False, width=80)
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text
