"""Turn a chat into prompt tokens with the model's own template, in transformers' sandbox."""

import functools
import inspect
from collections.abc import Iterator
from typing import Any

from transformers.tokenization_utils_base import PreTrainedTokenizerBase
from transformers.utils.chat_template_utils import render_jinja_template

from quantgate_runtime.errors import InputError
from quantgate_runtime.generation.options import Chat
from quantgate_runtime.generation.syntax import REASONING, TOOL_SYNTAXES, ToolSyntax
from quantgate_runtime.generation.vocabulary import Vocabulary

# As keyword arguments these would steer transformers, up to replacing the template.
_RESERVED = {
    "messages",
    *inspect.signature(PreTrainedTokenizerBase.apply_chat_template).parameters,
    *inspect.signature(render_jinja_template).parameters,
} - {"documents"}

_PROBE_NAME = "find_tide"
_PROBE_PARAMETERS = {"type": "object", "properties": {"port": {"type": "string", "description": "A port."}}}
_PROBE_TOOLS = [
    {"type": "function", "function": {"name": _PROBE_NAME, "description": "Tides.", "parameters": _PROBE_PARAMETERS}}
]
_PROBE_CALL = {"id": "abcdefghi", "type": "function", "function": {"name": _PROBE_NAME, "arguments": {"port": "Oban"}}}
_PROBE_CHAT: list[dict[str, Any]] = [
    {"role": "user", "content": "When is high water?"},
    {"role": "assistant", "content": "", "tool_calls": [_PROBE_CALL]},
]


class ChatTemplate:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        templates = vocabulary.tokenizer.chat_template or ""
        self._source = "".join(templates.values()) if isinstance(templates, dict) else templates
        self.reasoning = next(
            (
                s
                for s in REASONING
                if s.opens in self._source or s.closes in self._source or s.opens in vocabulary.markers
            ),
            None,
        )

    def encode(self, chat: Chat) -> list[int]:
        """Text in the chat that looks like a control token stays text."""
        if not self._source:
            raise InputError("This model has no chat template: use the completions route.")
        messages = [message.model_dump(exclude_none=True) for message in chat.messages]
        for message in messages:
            if message["role"] == "developer" and "developer" not in self._source:
                message["role"] = "system"
            if message.get("tool_calls") == []:
                del message["tool_calls"]
        if chat.tools or any("tool_calls" in message for message in messages):
            self.tool_syntax()
        tools = [tool.model_dump(exclude_none=True) for tool in chat.tools if chat.tool_choice != "none"]
        variables = self._variables(chat)
        for key in _keys([messages, tools, variables]):
            if found := self._vocabulary.marker_pattern.search(key):
                raise InputError(f"A key in a tool or a call holds the control token {found[0]}: rename it.")
        try:
            tokens: list[int] = self._apply(
                messages,
                tools=tools or None,
                add_generation_prompt=True,
                sanitize_control_tokens=True,
                return_dict=False,
                tokenizer_kwargs={"verbose": False},
                **variables,
            )
        except Exception as error:  # A template is a program, and can raise anything.
            raise InputError(f"The model's chat template failed on these messages: {str(error)[:300]}") from None
        return tokens

    def tool_syntax(self) -> ToolSyntax:
        if isinstance(found := self._tool_syntax, str):
            raise InputError(f"This model's chat template {found}: leave tools out, or serve another model.")
        return found

    @functools.cached_property
    def _tool_syntax(self) -> ToolSyntax | str:
        """Have the template write a call, and see whose syntax that is. Otherwise, say why not."""
        prompt, written = (self._probe(_PROBE_CHAT[:turns]) for turns in (1, 2))
        if _PROBE_NAME not in prompt:
            return "has no place for tools"
        answer = written.rpartition(_PROBE_CHAT[0]["content"])[2]
        writes = (syntax for syntax in TOOL_SYNTAXES if syntax.appears_in(answer, _PROBE_NAME))
        # Some templates leave past calls out, and show only the marker.
        unwritten = [syntax for syntax in TOOL_SYNTAXES if _PROBE_NAME not in answer and not syntax.only_first]
        mentions = (s for s in unwritten if s.marker in prompt or s.marker in self._vocabulary.markers)
        return next(writes, None) or next(mentions, "writes tool calls in a syntax that quantgate cannot read")

    def _probe(self, messages: list[dict[str, Any]]) -> str:
        try:
            return str(self._apply(messages, tools=_PROBE_TOOLS, tokenize=False))
        except Exception:  # A template that cannot write the probe cannot write a user's calls either.
            return ""

    def _apply(self, messages: list[dict[str, Any]], **options: Any) -> Any:
        return self._vocabulary.tokenizer.apply_chat_template(messages, **options)

    def _variables(self, chat: Chat) -> dict[str, Any]:
        if reserved := _RESERVED & chat.chat_template_kwargs.keys():
            raise InputError(f"chat_template_kwargs cannot set {min(reserved)}: leave it out.")
        if chat.reasoning_effort is None:
            return chat.chat_template_kwargs
        if "reasoning_effort" in self._source:
            return {"reasoning_effort": chat.reasoning_effort} | chat.chat_template_kwargs
        if chat.reasoning_effort == "none" and ("enable_thinking" in self._source or not self.reasoning):
            return {"enable_thinking": False} | chat.chat_template_kwargs
        raise InputError("This model's chat template has no reasoning_effort: leave it out.")


def _keys(value: object) -> Iterator[str]:
    """transformers protects values, and not keys."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _keys(item)
