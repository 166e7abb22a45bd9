"""YAML and JSON files, read and printed as kubectl does."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

from k8slab.api.errors import Advice
from k8slab.api.yaml_dialect import Dumper, Loader, scalar
from k8slab.api.yaml_slips import slips
from k8slab.model.text import Text

MAX_BYTES, MAX_DEPTH, MAX_REPEATS = 256 * 2**20, 100, 1_000_000
TOO_BIG = Text(
    "k8slab reads at most 256 MiB, nested 100 deep, with a million values repeated through aliases.",
    "k8slab 最多读取 256 MiB、100 层嵌套，通过别名重复的值最多一百万个。",
)
NOT_TEXT = Text("This is not plain text. Save the file as UTF-8.", "这不是纯文本，请把文件另存为 UTF-8 编码。")
REPEATED = Text(
    "Line {line} repeats `{key}` from line {first}. Only the last one counts.",
    "第 {line} 行的 `{key}` 与第 {first} 行重复，只有最后一个生效。",
)
INDENTATION = Text(
    "Check the indentation, quotes and brackets at or just above line {line}. Sibling fields must line up.",
    "请检查第 {line} 行及其上方的缩进、引号和括号。同一个对象的字段必须对齐。",
)
STAR = Text("Put quotes around a value that starts with `*`.", "以 `*` 开头的值要加引号。")
SEPARATOR = Text("Line {line} must have nothing after `---`.", "第 {line} 行的 `---` 后面不能有其他内容。")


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
    # Like kubectl, read bytes that are not UTF-8 as U+FFFD, so that comments saved in GBK do no harm.
    data = data.encode(errors="replace") if isinstance(data, str) else data
    text = data.decode(json.detect_encoding(data), errors="replace")
    text = text.replace("\r\n", "\n")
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
        if stray := re.search(r"(?m)^---(.+)", part):
            advice = Advice(SEPARATOR.format(line=offset + part.count("\n", 0, stray.start()) + 1))
            raise DocumentError(f"invalid Yaml document separator: {stray[1].strip()}", [advice], documents)
        try:
            builder = _Builder(part, offset)
            if (value := builder.read()) is not None:
                documents.append(Document(value, builder.root, (*builder.advice, *slips(part, offset, builder.root))))
        except yaml.MarkedYAMLError as error:
            line = (error.problem_mark.line if error.problem_mark else offset) - offset
            hints = slips(part, offset) or [Advice(INDENTATION.format(line=offset + line + 1))]
            line += isinstance(error, yaml.scanner.ScannerError) and line > 0
            problem = f"line {line}: {error.problem}" if line else error.problem
            raise DocumentError(_yaml_error(problem), hints, documents) from None
        except DocumentError as error:
            raise DocumentError(error.message, error.advice, documents) from None
        except yaml.YAMLError:
            problem = "control characters are not allowed"
            raise DocumentError(_yaml_error(problem), [Advice(NOT_TEXT)], documents) from None
        offset += part.count("\n") + 1
    return documents


def _yaml_error(problem: str | None) -> str:
    return f"error converting YAML to JSON: yaml: {problem}"


class _Builder:
    """Turns one YAML document into JSON values."""

    def __init__(self, text: str, offset: int) -> None:
        self.text = "\n" * offset + text  # so that the marks hold lines of the whole file
        self.root: yaml.Node | None = None
        self.advice: list[Advice] = []
        self.budget = len(text) + MAX_REPEATS

    def read(self) -> Any:
        depth, anchors = 0, set[str | None]()
        for event in yaml.parse(self.text, Loader):  # composing recurses in C, so the depth must be known first
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            _check_depth(None, depth)
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                raise DocumentError(_yaml_error(f"unknown anchor '{event.anchor}' referenced"), [Advice(STAR)])
            anchors.add(getattr(event, "anchor", None))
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
            raise DocumentError("error converting YAML to JSON: json: unsupported value: +Inf", [self._near(node)])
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
