"""Hold an answer to a JSON Schema or to well-formed tool calls, with an llguidance grammar."""

import json
import re
from collections.abc import Sequence
from typing import Any

from llguidance import LLMatcher, LLParserLimits

from quantgate_runtime.errors import InputError
from quantgate_runtime.generation.options import Function
from quantgate_runtime.generation.reply import Layout
from quantgate_runtime.generation.syntax import IS_TEXT, KEY, NAME, ToolSyntax
from quantgate_runtime.generation.vocabulary import Vocabulary

# Given free whitespace, a small model can write it until the length limit.
_JSON_STYLE = {"whitespace_flexible": False, "item_separator": ", ?", "key_separator": ": ?"}
_ANY_TEXT = "/(?s:.*)/"
_NO_PARAMETERS = {"type": "object", "properties": {}, "additionalProperties": False}


def constrain(
    vocabulary: Vocabulary, layout: Layout, schema: dict[str, Any] | None, tools: Sequence[Function], must_call: bool
) -> LLMatcher | None:
    """The grammar starts after any reasoning. With `auto`, calls are held to it only if a tool is strict."""
    if schema is None and not must_call and not any(tool.strict for tool in tools):
        return None
    lark = _Lark(vocabulary)
    try:
        grammar = lark.reply(layout, schema, tools, must_call)
    except AttributeError, TypeError:
        raise InputError("A tool's parameters are not a valid JSON Schema.") from None
    matcher = LLMatcher(vocabulary.guide, grammar, log_level=0, limits=LLParserLimits(verbose_errors=False))
    if matcher.is_error():
        problem = matcher.get_error().partition("\n")[0].rpartition("): ")[2][:300]
        raise InputError(f"The JSON Schema cannot be used ({problem}): correct or simplify it.")
    return matcher


class _Lark:
    """Each method returns an expression, and adds the rules that it needs."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._rules: list[str] = []

    def reply(self, layout: Layout, schema: dict[str, Any] | None, tools: Sequence[Function], must_call: bool) -> str:
        reasoning, syntax = layout.reasoning, layout.calls
        opening = self._literal(reasoning.answer if reasoning else "")
        answers = []
        if not must_call:
            free = "/(?s:[^{\\s].*)/" if syntax and syntax.only_first else _ANY_TEXT
            answers.append(f"{opening} {free if schema is None else self._json(schema)}")
        if syntax:
            calls = self._calls(syntax, tools, layout.many_calls)
            text_first = schema is None and not must_call and not syntax.only_first
            answers.append(f"{self._until(syntax.marker) if text_first else self._literal(syntax.marker)} {calls}")
        start = _any_of(answers)
        if reasoning:
            thought = f"{self._until(reasoning.closes)} /\\n{{1,2}}/?"
            opened = layout.starts_reasoning
            start = f"{thought} {start}" if opened else f"({self._literal(reasoning.opens)} {thought})? {start}"
        return "\n".join([f"start: {start}", *self._rules])

    def _calls(self, syntax: ToolSyntax, tools: Sequence[Function], many: bool) -> str:
        """All that follows the marker."""
        bodies = {
            tool.name: self._rule(f"{self._arguments(syntax, tool.parameters)} {self._literal(syntax.tail)}")
            for tool in tools
        }

        def one_call(head: str) -> str:
            return _any_of([f"{self._literal(head.replace(NAME, name))} {body}" for name, body in bodies.items()])

        calls = one_call((syntax.before + syntax.head).removeprefix(syntax.marker))
        if many and syntax.between is not None:
            calls += f" {one_call(syntax.between + syntax.head)}*"
        return f"{calls} {self._literal(syntax.after)}"

    def _arguments(self, syntax: ToolSyntax, parameters: dict[str, Any] | None) -> str:
        schema: dict[str, Any] = {"type": "object"} | (parameters or _NO_PARAMETERS)
        if not (syntax.parameter or syntax.pythonic):
            return self._json(schema)
        shared: dict[str, Any] = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
        # From the last parameter back: the rest when one has been written, and when none has.
        rest = first = '""'
        for key, own in reversed(schema.get("properties", {}).items()):
            own = {} if own is True else own
            if syntax.parameter:
                written, comma = self._tagged(syntax.parameter, key, own, shared), ""
            else:
                written, comma = f"{self._literal(f'{key}=')} {self._json(shared | own)}", '", "'
            required = key in schema.get("required", ())
            first = self._rule(f"{written} {rest}" if required else f"{written} {rest} | {first}")
            rest = self._rule(f"({comma} {written}){'' if required else '?'} {rest}")
        return first

    def _tagged(self, around: tuple[str, str], key: str, schema: dict[str, Any], shared: dict[str, Any]) -> str:
        """Between tags, a string is written bare, and any other value as JSON."""
        if "$ref" in schema:
            group, _, name = str(schema["$ref"]).removeprefix("#/").partition("/")
            schema = shared.get(group, {}).get(name, schema)
        options = schema.get("anyOf") or schema.get("oneOf")
        if isinstance(schema.get("type"), list):
            options = [schema | {"type": kind} for kind in schema["type"]]
        if options:
            return _any_of([self._tagged(around, key, option, shared) for option in options])
        choices = [schema["const"]] if "const" in schema else schema.get("enum", [])
        is_text = schema.get("type") == "string" or any(isinstance(choice, str) for choice in choices)
        opens = self._literal(around[0].replace(IS_TEXT, json.dumps(is_text)).replace(KEY, key))
        if is_text and not choices:
            return f"{opens} {self._until(around[1].lstrip())}"
        texts = [json.dumps(choice if isinstance(choice, str) else json.dumps(choice)) for choice in choices]
        return f"{opens} {_any_of(texts) if is_text else self._json(shared | schema)} {self._literal(around[1])}"

    def _json(self, schema: dict[str, Any]) -> str:
        return self._rule(f"%json {json.dumps(schema | {'x-guidance': _JSON_STYLE})}")

    def _literal(self, text: str) -> str:
        """Line breaks are optional, since one family's versions differ in them."""
        terms = []
        for part in self._vocabulary.marker_pattern.split(text):
            for piece in filter(None, re.split("(\n)", part)):
                optional = "?" if piece == "\n" else ""
                terms.append(self._token(piece) or json.dumps(piece, ensure_ascii=False) + optional)
        return " ".join(terms)

    def _until(self, text: str) -> str:
        """Any text, and then this."""
        first = next(filter(None, self._vocabulary.marker_pattern.split(text.rstrip())))
        if self._token(first):
            return f"{_ANY_TEXT} {self._literal(text)}"
        lazy = self._rule(f"{_ANY_TEXT} {json.dumps(first, ensure_ascii=False)}", "[lazy]")
        return f"{lazy} {self._literal(text.removeprefix(first))}"

    def _token(self, text: str) -> str | None:
        token = self._vocabulary.markers.get(text)
        return f"<[{token}]>" if token is not None and self._vocabulary.guide.is_special_token(token) else None

    def _rule(self, body: str, attribute: str = "") -> str:
        name = f"rule_{len(self._rules)}"
        self._rules.append(f"{name}{attribute}: {body}")
        return name


def _any_of(expressions: Sequence[str]) -> str:
    return f"({' | '.join(expressions)})"
