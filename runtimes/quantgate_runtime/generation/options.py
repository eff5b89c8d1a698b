"""What a generation request may ask for, in every protocol."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, FailFast, Field, model_validator

# These cannot change an answer.
_IGNORED = {"user", "metadata", "store", "service_tier", "safety_identifier", "prediction", "cache_prompt"}
_IGNORED |= {"prompt_cache_key", "prompt_cache_retention"}
# These are not supported, and some clients always send the value that turns them off.
_OFF: dict[str, object] = {"best_of": 1, "suffix": "", "modalities": ["text"], "use_beam_search": False}


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_text(content: object) -> object:
    if not isinstance(content, list):
        return content or ""
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in content):
        raise ValueError("only text is supported, so leave out images, audio and files")
    return "\n".join(part["text"] for part in content)


def _as_object(arguments: object) -> object:
    """OpenAI sends a call's arguments as JSON text, and templates expect them parsed."""
    return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments


type ToolName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,128}$")]
type Stop = Annotated[str, Field(min_length=1, max_length=1000)]


class Schema(BaseModel):
    schema_: dict[str, Any] = Field(alias="schema")


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: Schema | None = None

    @model_validator(mode="after")
    def _has_schema(self) -> Self:
        if self.type == "json_schema" and not self.json_schema:
            raise ValueError("the type json_schema needs json_schema.schema")
        return self


class GenerationOptions(BaseModel):
    """A sampling option that is left out takes the model's own default."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    max_tokens: int | None = Field(None, ge=0)
    temperature: float | None = Field(None, ge=0, le=100)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1)
    min_p: float | None = Field(None, ge=0, le=1)
    repetition_penalty: float | None = Field(None, ge=0.01, le=100)
    frequency_penalty: float = Field(0, ge=-2, le=2)
    presence_penalty: float = Field(0, ge=-2, le=2)
    logit_bias: dict[int, Annotated[float, Field(ge=-100, le=100)]] = {}
    seed: int | None = None
    stop: Annotated[list[Stop], Field(max_length=32), BeforeValidator(_as_list)] = []
    n: int = Field(1, ge=1)
    ignore_eos: bool = False
    response_format: ResponseFormat | None = None

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, fields: object) -> object:
        return {key: value for key, value in fields.items() if value is not None} if type(fields) is dict else fields

    @model_validator(mode="after")
    def _nothing_unsupported(self) -> Self:
        for name, value in (self.model_extra or {}).items():
            if name not in _IGNORED and _OFF.get(name) != value:
                raise ValueError(f"{name[:60]} is not supported, and could change the answer: leave it out")
        return self

    @property
    def answer_schema(self) -> dict[str, Any] | None:
        wanted = self.response_format
        if not wanted or wanted.type == "text":
            return None
        return wanted.json_schema.schema_ if wanted.type == "json_schema" and wanted.json_schema else {"type": "object"}


class Called(BaseModel):
    name: ToolName
    arguments: Annotated[dict[str, Any], BeforeValidator(_as_object)]


class PastCall(BaseModel):
    id: str | None = None
    type: Literal["function"] = "function"
    function: Called


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Annotated[str, BeforeValidator(_as_text)] = ""
    name: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[PastCall] | None = None
    tool_call_id: str | None = None


class Function(BaseModel):
    name: ToolName
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = Field(None, exclude=True)


class Tool(BaseModel):
    type: Literal["function"]
    function: Function


class Chat(BaseModel):
    messages: Annotated[list[Message], FailFast(), Field(min_length=1)]
    tools: Annotated[list[Tool], FailFast(), Field(max_length=128)] = []
    tool_choice: Literal["none", "auto", "required"] | Tool = "auto"
    parallel_tool_calls: bool = True
    reasoning_effort: str | None = None
    chat_template_kwargs: dict[str, Any] = {}

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(messages=[Message(role="user", content=text)])

    @model_validator(mode="after")
    def _choice_is_offered(self) -> Self:
        if self.must_call and not self.callable:
            raise ValueError("tool_choice asks for a tool that is not in tools")
        return self

    @property
    def must_call(self) -> bool:
        return self.tool_choice not in ("none", "auto")

    @property
    def callable(self) -> list[Function]:
        choice = self.tool_choice
        offered = [] if choice == "none" else [tool.function for tool in self.tools]
        return [f for f in offered if f.name == choice.function.name] if isinstance(choice, Tool) else offered

    @property
    def many_calls(self) -> bool:
        return self.parallel_tool_calls and not isinstance(self.tool_choice, Tool)
