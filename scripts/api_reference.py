"""Prints docs/api.md, from the signatures and docstrings behind `bro.api`."""

import ast
import importlib
import inspect
import re
import textwrap
from dataclasses import dataclass, field
from functools import cache

INTRODUCTION = """\
# API reference

<!-- Written by `make docs` from the docstrings. -->

[Writing a handler](handlers.md) shows how these fit together.
"""
# What a `Context` hands out, and a feature never needs to import.
REACHED = {
    "bro.control.results": ["EmbeddingStatus", "ModelStatus", "Queues", "Undelivered"],
    "bro.features.ports": ["Bus", "Holding", "Members", "Nostr", "Prompts"],
    "bro.models.embeddings": ["Embeddings"],
    "bro.models.llm": ["LanguageModel"],
}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass
class Item:
    """A public name. `arguments` and `raises` are what its code has, for `doc` to account for."""

    name: str
    code: str
    doc: str
    arguments: list[str] = field(default_factory=list)
    raises: list[str] = field(default_factory=list)
    members: list["Item"] = field(default_factory=list)


def chapters():
    reached = [item(module, name) for module, names in REACHED.items() for name in names]
    return {
        "`bro.api`": exported("bro.api"),
        "Reached through `Context`": sorted(reached, key=lambda each: each.name),
        "`bro.testing`": exported("bro.testing"),
    }


def reference():
    lines = [INTRODUCTION]
    for title, items in chapters().items():
        lines += [
            f"## {title}\n",
            " · ".join(f"[{each.name}](#{each.name.lower()})" for each in items) + "\n",
        ]
        lines += [block for each in items for block in _blocks(each, each.name, "###")]
    return "\n".join(lines)


def exported(module):
    names = getattr(importlib.import_module(module), "__all__", None)
    if names is None:
        names = [
            node.name for node in _tree(module).body if isinstance(node, (*FUNCTIONS, ast.ClassDef))
        ]
    return [item(module, name) for name in sorted(names, key=str.lower) if not name.startswith("_")]


def item(module, name):
    """Follow the imports from `module` to where `name` is defined."""
    value = getattr(importlib.import_module(module), name)
    if inspect.ismodule(value):
        return Item(name, "", inspect.getdoc(value) or "", members=exported(value.__name__))
    for node in _tree(module).body:
        if isinstance(node, FUNCTIONS) and node.name == name:
            return _function(node)
        if isinstance(node, ast.ClassDef) and node.name == name:
            return _class(node)
        if _assigned(node) == name:
            return Item(name, ast.unparse(node), _comment_above(module, node))
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.ImportFrom) and name in [alias.name for alias in node.names]:
            return item(node.module, name)
    raise LookupError(f"{module} does not define {name}")


def _function(node):
    parameters = [each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)]
    is_property = any(ast.unparse(each).endswith("property") for each in node.decorator_list)
    returns = ast.unparse(node.returns).strip("'")
    prefix = "async " if isinstance(node, ast.AsyncFunctionDef) else ""
    code = (
        f"{node.name}: {returns}"
        if is_property
        else _call(prefix + node.name, node, f" -> {returns}")
    )
    arguments = [name for name in parameters if name not in ("self", "cls", "ctx")]
    return Item(node.name, code, ast.get_docstring(node) or "", arguments, _raised(node))


def _class(node):
    bases = ", ".join(map(ast.unparse, node.bases))
    lines = [f"class {node.name}({bases})" if bases else f"class {node.name}"]
    found = Item(node.name, "", ast.get_docstring(node) or "")
    methods = {
        each.name: each for each in node.body if isinstance(each, FUNCTIONS)
    }  # the last overload stays
    if "__init__" in methods:
        lines = [_call(node.name, methods["__init__"], "")]
    fields = [each for each in node.body if not (_assigned(each) or "_").startswith("_")]
    found.code = "\n".join(lines + [f"    {ast.unparse(each)}" for each in fields])
    found.members = [_function(each) for name, each in methods.items() if not name.startswith("_")]
    return found


def _call(name, node, ending):
    parameters = re.sub(r"^(self|cls)\b(, /)?(, )?", "", ast.unparse(node.args))
    line = f"{name}({parameters}){ending}"
    return "\n".join(textwrap.wrap(line, 100, subsequent_indent="    ", break_long_words=False))


def _raised(node):
    """The exceptions named in its own `raise` statements, but for those that a block may catch."""
    if isinstance(node, ast.With | ast.Try):
        return [name for each in getattr(node, "handlers", ()) for name in _raised(each)]
    if isinstance(node, ast.Raise) and node.exc:
        name = ast.unparse(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)
        return [name] if name[0].isupper() else []
    return [name for child in ast.iter_child_nodes(node) for name in _raised(child)]


def _assigned(node):
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    return ast.unparse(node.target) if isinstance(node, ast.AnnAssign) else None


def _comment_above(module, node):
    above = _source(module).splitlines()[: node.lineno - 1]
    comment = []
    while above and above[-1].startswith("#"):
        comment.insert(0, above.pop().removeprefix("#").strip())
    return "\n".join(comment)


def _blocks(item, title, level):
    code = [f"```python\n{item.code}\n```\n"] if item.code else []
    blocks = [f"{level} {title}\n", *code, _markdown(item.doc) + "\n"]
    for member in item.members:
        blocks += _blocks(member, f"{title}.{member.name}", "####")
    return blocks


def _markdown(doc):
    """A docstring's `Args:`, `Returns:` and `Raises:` sections become lists."""
    doc = re.sub(r"\n {8}", " ", doc)
    doc = re.sub(r"^Args:$", "Arguments:", doc, flags=re.MULTILINE)
    doc = re.sub(r"^(Arguments|Raises):$", r"\1:\n", doc, flags=re.MULTILINE)
    doc = re.sub(r"^ {4}([\w.]+): ", r"- `\1`: ", doc, flags=re.MULTILINE)
    return re.sub(r"^ {4}", "", doc, flags=re.MULTILINE)


@cache
def _source(module):
    return inspect.getsource(importlib.import_module(module))


@cache
def _tree(module):
    return ast.parse(_source(module))


if __name__ == "__main__":
    print(reference(), end="")
