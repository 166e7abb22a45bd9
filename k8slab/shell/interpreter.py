"""Runs a script's tree. The stages of a pipeline run one after another, each on the whole output of the one before."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from io import StringIO

from k8slab.shell.advice import not_found
from k8slab.shell.context import CLUSTER_STEPS, Context, Write
from k8slab.shell.errors import Exit, Failure, LeaveLoop, Unsupported
from k8slab.shell.expansion import ASSIGNMENT, Expander
from k8slab.shell.files import text_of
from k8slab.shell.syntax import Parser
from k8slab.shell.tree import Block, Either, For, If, Node, Pipeline, Redirect, Redirected, Simple, While

BUILT_IN = {"[", "alias", "cd", "exit", "export", "printf", "read", "set", "source", "test", "unalias", "unset"}


def run_script(context: Context, script: str) -> int:
    context, status = replace(context, name="bash"), 0
    try:
        for line in Parser(script + "\n" * (not script.endswith("\n"))).lines():
            status = execute(context, line) if line.nodes else status
    except Failure as failure:
        status = context.report(failure)
    return status


def to_the_end(action: Callable[[], int]) -> int:
    """Run a whole shell's work: `exit` goes no further."""
    try:
        return action()
    except Exit as leaving:
        return leaving.status
    except LeaveLoop:
        return 0


def execute(context: Context, node: Node) -> int:
    status = 0
    match node:
        case Block(nodes, subshell=True):
            status = _in_subshell(context, Block(nodes))
        case Block(nodes):
            for child in nodes:
                status = execute(context, child)
        case Either(left, operator, right):
            status = execute(replace(context, tested=True), left)
            if (status == 0) == (operator == "&&"):
                status = execute(context, right)
        case If(condition, then, otherwise):
            status = execute(context, otherwise if execute(replace(context, tested=True), condition) else then)
        case While() | For():
            status = _loop(context, node)
        case Pipeline(stages, negated=True):
            status = int(not _pipeline(replace(context, tested=True), stages))
        case Pipeline(stages):
            status = _pipeline(context, stages)
            # A failure within a loop or an `if` has had its own chance to end the script.
            inner = stages[0].node if isinstance(stages[0], Redirected) else stages[0]
            judged = len(stages) > 1 or isinstance(inner, Simple) or (isinstance(inner, Block) and inner.subshell)
            if status and judged and "errexit" in context.state.options and not context.tested:
                raise Exit(status)
        case Simple() | Redirected():
            try:
                status = _command(context, *(node if isinstance(node, Redirected) else (node, [])))
            except Failure as failure:
                status = context.report(failure)
    context.state.status = status
    return status


def call(context: Context, arguments: list[str]) -> int:
    """Run one command whose arguments are final."""
    context.run.spend(1)
    name, *args = arguments
    if name.startswith(("./", "/", "../")):
        name, args = ("bash", arguments) if "/bin/" not in name else (name.rpartition("/")[2], args)
    if name not in context.run.commands:
        return replace(context, name="bash").report(not_found(name, context.run.commands))
    context = replace(context, name=f"bash: {name}" if name in BUILT_IN else name, args=args, failed=False)
    try:
        return context.run.commands[name](context) or int(context.failed)
    except Failure as failure:
        return context.report(failure)
    except OSError as error:
        return context.report(Failure(error.strerror or str(error)))
    except (re.error, OverflowError) as error:
        return context.report(Failure(str(error), 2))


def _in_subshell(context: Context, node: Node) -> int:
    return to_the_end(lambda: execute(context.subshell(), node))


def _capture(context: Context, script: str) -> tuple[str, int]:
    output, script = StringIO(), re.sub(r"^\s*<(?![<(])", "cat <", script)  # $(< FILE)
    inner = replace(context.subshell(), out=context.run.metered(output.write))
    inner.state.options -= {"errexit"}
    status = to_the_end(lambda: run_script(inner, script))
    return output.getvalue(), status


def _pipeline(context: Context, stages: list[Node]) -> int:
    if len(stages) == 1:
        return execute(context, stages[0])
    stdin, statuses = context.stdin, []
    for stage in stages:
        pipe = StringIO()
        out = context.out if stage is stages[-1] else context.run.metered(pipe.write)
        statuses.append(_in_subshell(replace(context, stdin=stdin, out=out), stage))
        stdin = StringIO(pipe.getvalue())
    return next(filter(None, reversed(statuses)), 0) if "pipefail" in context.state.options else statuses[-1]


def _loop(context: Context, loop: While | For) -> int:
    def rounds() -> Iterator[None]:
        if isinstance(loop, For):
            for value in Expander(context, _capture).arguments(loop.words):
                context.state.variables[loop.name] = value
                yield
        else:
            while bool(execute(replace(context, tested=True), loop.condition)) == loop.until:
                yield

    status = 0
    for _ in rounds():
        try:
            status = execute(replace(context, in_loop=True), loop.body)
        except LeaveLoop as leaving:
            status = 0
            if leaving.for_good:
                break
    return status


def _command(context: Context, node: Node, redirects: list[Redirect]) -> int:
    context.run.spend(0.5)
    expander = Expander(context, _capture)
    if not isinstance(node, Simple):
        with _redirected(context, redirects, expander) as inner:
            return execute(inner, node)
    count = next((i for i, word in enumerate(node.words) if not ASSIGNMENT.match(word)), len(node.words))
    assignments, words = node.words[:count], node.words[count:]
    if words and words[0] in context.state.aliases and words[0] not in context.in_aliases:
        line = " ".join([*assignments, context.state.aliases[words[0]], *words[1:]])
        # The alias is off for its own first word only, not within a `$(...)` among the arguments.
        first = context.state.aliases[words[0]].split()[:1]
        active = (*context.in_aliases, words[0]) if set(first) & set(context.state.aliases) else context.in_aliases
        with _redirected(context, redirects, expander) as inner:
            return run_script(replace(inner, in_aliases=active, tested=True), line)
    arguments = []
    for word in words:
        whole = words[0] == "export" and ASSIGNMENT.match(word)
        arguments += [f"{whole[1]}={expander.text(whole[3])}"] if whole else expander.arguments([word])
    with _redirected(context, redirects, expander) as inner, ExitStack() as restore:
        for found in filter(None, map(ASSIGNMENT.match, assignments)):
            if arguments:
                restore.enter_context(_temporary(context, found[1]))
            variables = context.state.variables
            variables[found[1]] = (variables.get(found[1], "") if found[2] else "") + expander.text(found[3])
        return call(inner, arguments) if arguments else expander.status


@contextmanager
def _temporary(context: Context, name: str) -> Iterator[None]:
    state = context.state
    value, exported = state.variables.get(name), state.exported
    state.exported |= {name}
    try:
        yield
    finally:
        state.exported = exported
        state.variables.pop(name, None)
        state.variables.update({} if value is None else {name: value})


@contextmanager
def _redirected(context: Context, redirects: list[Redirect], expander: Expander) -> Iterator[Context]:
    stdin, streams = context.stdin, {"1": context.out, "2": context.err}
    with ExitStack() as open_files:
        for redirect in redirects:
            operator, word = redirect.operator, redirect.word
            if operator == "<<<":
                stdin = StringIO(expander.text(word) + "\n")
            elif operator.startswith("<<"):
                stdin = StringIO(redirect.body if set(word) & set("'\"\\") else expander.heredoc(redirect.body))
            elif len(paths := expander.arguments([word])) != 1:
                raise Failure(f"{word}: ambiguous redirect")
            elif operator == "<":
                with _naming(paths[0]):
                    stdin = StringIO(text_of(context.files.read(paths[0])))
            elif operator == ">&" or paths[0] in ("/dev/stdout", "/dev/stderr"):
                if not (stream := streams.get({"/dev/stdout": "1", "/dev/stderr": "2"}.get(paths[0], paths[0]))):
                    raise Unsupported(operator + word)
                streams[redirect.stream or "1"] = stream
            else:
                write = open_files.enter_context(_output_file(context, paths[0], append=operator.endswith(">>")))
                streams.update(dict.fromkeys("12" if operator[0] == "&" else redirect.stream or "1", write))
        yield replace(context, stdin=stdin, out=streams["1"], err=streams["2"])


@contextmanager
def _output_file(context: Context, path: str, append: bool) -> Iterator[Write]:
    """The file is written when the command ends, so that writing the same text again needs no backup."""
    files, output = context.files, StringIO()
    with _naming(path):
        files.check_writable(path)
    context.run.spend(CLUSTER_STEPS if files.on_node(path) else 0)
    emptied = [] if append else [files.identity(path)]
    files.folder.emptied += emptied
    try:
        yield context.run.metered(output.write)
    finally:
        for name in emptied:
            files.folder.emptied.remove(name)
        with _naming(path):
            files.write(path, output.getvalue().encode(), append)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure(f"{path}: {error.strerror}") from None
