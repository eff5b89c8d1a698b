"""How each family of models writes its reasoning and its tool calls."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from transformers.utils.chat_parsing import parse_response

from quantgate_runtime.generation.results import Call

NAME, KEY, IS_TEXT = "NAME", "KEY", "IS_TEXT"
_ANY_NAME = r"(?P<name>[\w.-]+)"


@dataclass(frozen=True)
class ReasoningSyntax:
    opens: str
    closes: str
    answer: str = ""
    """What comes between the reasoning and a plain answer."""


REASONING = (
    ReasoningSyntax("<|channel|>analysis<|message|>", "<|end|><|start|>assistant", "<|channel|>final<|message|>"),
    ReasoningSyntax("<|channel>thought", "<channel|>"),
    ReasoningSyntax("<seed:think>", "</seed:think>"),
    ReasoningSyntax("[THINK]", "[/THINK]"),
    ReasoningSyntax("<think>", "</think>"),
)


@dataclass(frozen=True)
class ToolSyntax:
    """Calls are written as `before`, then head, arguments and tail for each with `between` them, then `after`."""

    family: str
    marker: str
    """The start of all that, which ends the answer's text."""
    head: str
    tail: str
    before: str = ""
    between: str | None = "\n"
    """None if the family makes one call at a time."""
    after: str = ""
    parameter: tuple[str, str] | None = None
    """What surrounds each value, if the arguments are not one JSON object."""
    pythonic: bool = False
    only_first: bool = False
    """The marker could be ordinary text, so it counts only at the start of an answer."""
    also: str = ""
    """Other control tokens that a call may hold."""
    parser: dict[str, Any] = field(default_factory=dict)
    """Settings for transformers' response parser, where they do not follow from the rest."""

    @property
    def literals(self) -> str:
        return "".join([self.before, self.head, self.tail, self.after, *(self.parameter or ()), self.also])

    def appears_in(self, text: str, name: str) -> bool:
        patterns = [_loose(self.before + self.head).replace(NAME, name)]
        if _ANY_NAME in (own := self.parser.get("open_pattern", "")):
            patterns.append(own.replace(_ANY_NAME, name))
        return any(re.search(pattern, text) for pattern in patterns)

    def parse(self, text: str, tools: list[dict[str, Any]]) -> list[Call]:
        """Return no calls if the text is not well formed."""
        template = {"start_anchor": "\0", "fields": {"calls": self._field()}}
        try:
            found = parse_response(text, template, prefix="", tools=[*tools]).get("calls", [])
            entries = [entry for item in found for entry in (item if isinstance(item, list) else [item])]
            return [_call(entry.get("function", entry)) for entry in entries]
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            return []

    def _field(self) -> dict[str, Any]:
        if self.pythonic or '"name":' in self.head:  # The name is inside what is parsed.
            return {"content": "json", "repeats": True} | self.parser
        derived: dict[str, Any] = {
            "open_pattern": _loose(self.head).replace(NAME, _ANY_NAME),
            "close_pattern": _loose(self.tail) or f"(?={re.escape(self.marker)})",
            "content": "json",
            "repeats": True,
            "transform": {"function": {"name": "{name}", "arguments": "{content}"}},
        }
        if self.parameter:
            # Only the one line break is markup. More belong to the value.
            opens, closes = (re.escape(part).replace("\\\n", "\n?") for part in self.parameter)
            pattern = f"{opens.replace(KEY, '(?P<key>[^<>"]+)')}(?P<value>.*?){closes}"
            derived |= {"content": "xml-inline", "content_args": {"tag_pattern": pattern}}
        return derived | self.parser


def _loose(literal: str) -> str:
    return r"\s*".join(map(re.escape, re.split(r"\s+", literal)))


def _call(entry: dict[str, Any]) -> Call:
    arguments = entry["parameters"] if "parameters" in entry else entry["arguments"]
    arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    if not (isinstance(entry["name"], str) and isinstance(arguments, dict)):
        raise TypeError
    json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    return Call(entry["name"], arguments)


def _json_list(family: str, marker: str) -> ToolSyntax:
    head = '{"name": "NAME", "arguments": '
    return ToolSyntax(family, marker, head, "}", f"{marker}[", ", ", "]", parser={"open": marker})


def _function_tags(family: str, tag: str, space: str) -> ToolSyntax:
    parameter = (f"<parameter=KEY>{space}", f"{space}</parameter>\n")
    return ToolSyntax(family, f"<{tag}>", f"<{tag}>\n<function=NAME>\n", f"</function>\n</{tag}>", parameter=parameter)


def _invoke_tags(family: str, tag: str, prefix: str = "", attribute: str = "", **parser: Any) -> ToolSyntax:
    return ToolSyntax(
        family,
        f"<{tag}>",
        f'<{prefix}invoke name="NAME">\n',
        f"</{prefix}invoke>",
        before=f"<{tag}>\n",
        after=f"\n</{tag}>",
        parameter=(f'<{prefix}parameter name="KEY"{attribute}>', f"</{prefix}parameter>\n"),
        parser=parser,
    )


def _deepseek(family: str, tag: str) -> ToolSyntax:
    dsml = "\uff5cDSML\uff5c"
    pattern = f'<{dsml}parameter name="(?P<key>[^"]+)"[^>]*>(?P<value>.*?)</{dsml}parameter>'
    return _invoke_tags(family, dsml + tag, dsml, ' string="IS_TEXT"', content_args={"tag_pattern": pattern})


TOOL_SYNTAXES = (
    ToolSyntax(
        "LFM2",
        "<|tool_call_start|>",
        "NAME(",
        ")",
        before="<|tool_call_start|>[",
        between=", ",
        after="]<|tool_call_end|>",
        pythonic=True,
        parser={"open": "<|tool_call_start|>", "close": "<|tool_call_end|>", "content": "python-call-list"},
    ),
    _json_list("Granite 3", "<|tool_call|>"),
    ToolSyntax(
        "Hermes",
        "<tool_call>",
        '<tool_call>\n{"name": "NAME", "arguments": ',
        "}\n</tool_call>",
        parser={"open": "<tool_call>", "close": "</tool_call>"},
    ),
    _function_tags("Qwen3-Coder", "tool_call", "\n"),
    _function_tags("Seed", "seed:tool_call", ""),
    ToolSyntax(
        "GLM",
        "<tool_call>",
        "<tool_call>NAME\n",
        "</tool_call>",
        parameter=("<arg_key>KEY</arg_key>\n<arg_value>", "</arg_value>\n"),
    ),
    _invoke_tags("MiniMax", "minimax:tool_call"),
    _deepseek("DeepSeek V3.2", "function_calls"),
    _deepseek("DeepSeek V4", "tool_calls"),
    ToolSyntax(
        "Mistral",
        "[TOOL_CALLS]",
        "[TOOL_CALLS]NAME[ARGS]",
        "",
        between="",
        also="[CALL_ID]",
        parser={"open_pattern": rf"\[TOOL_CALLS\]{_ANY_NAME}(?:\[CALL_ID\]\w*)?\[ARGS\]"},
    ),
    _json_list("Mistral Nemo", "[TOOL_CALLS]"),
    ToolSyntax(
        "Gemma 4",
        "<|tool_call>",
        "<|tool_call>call:NAME",
        "<tool_call|>",
        between="",
        also='<|"|>',
        parser={"content_args": {"unquoted_keys": True, "string_delims": [['<|"|>', '<|"|>']]}},
    ),
    ToolSyntax(
        "gpt-oss",
        "<|channel|>commentary to=",
        "<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>",
        "",
        between=None,
        parser={"open_pattern": rf"to=functions\.{_ANY_NAME}[^{{]*<\|message\|>"},
    ),
    ToolSyntax(
        "Llama 3",
        "{",
        '{"name": "NAME", "parameters": ',
        "}",
        between=None,
        only_first=True,
        parser={"open_pattern": r"\A(?=\{)"},
    ),
)
