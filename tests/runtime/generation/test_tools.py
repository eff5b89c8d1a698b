"""Each family's tool calls, with its real chat template over a scripted backend."""

import json
import random

import jsonschema
import openai
import pytest

from support import scripted
from support.scripted import chat, script, served

PARAMETERS = {
    "type": "object",
    "properties": {
        "port": {"type": "string", "description": "Where."},
        "days": {"type": "integer", "description": "How many.", "minimum": 1, "maximum": 9},
        "unit": {"type": "string", "enum": ["m", "ft"], "description": "Of height."},
    },
    "required": ["port", "days"],
    "additionalProperties": False,
}
TIDE = {"type": "function", "function": {"name": "find_tide", "description": "Tides.", "parameters": PARAMETERS}}
NONE = {"type": "object", "properties": {}, "additionalProperties": False}
CLOCK = {"type": "function", "function": {"name": "read_clock", "description": "The time.", "parameters": NONE}}
OBAN, WICK = {"port": "Oban 港", "days": 2}, {"port": "7", "days": 3}
HERMES = "Qwen-Qwen2.5-7B-Instruct"


def hermes(arguments):
    return (
        f'<tool_call>\n{{"name": "find_tide", "arguments": {json.dumps(arguments, ensure_ascii=False)}}}\n</tool_call>'
    )


def each(form, between="\n"):
    """Write both calls, from a form with the fields of `json` and of each argument."""
    calls = [form.format(json=json.dumps(call, ensure_ascii=False), **call) for call in (OBAN, WICK)]
    return between.join(calls)


DSML = "｜DSML｜"
# template: the family's control tokens, and two calls (or one) as its models write them
FAMILIES = {
    HERMES: ((), f"{hermes(OBAN)}\n{hermes(WICK)}"),
    "Qwen-Qwen3-0.6B": (
        ("<tool_call>", "</tool_call>", "<think>", "</think>"),
        f"<think>\nhm\n</think>\n\n{hermes(OBAN)}\n{hermes(WICK)}",
    ),
    "Qwen3-Coder": (
        ("<tool_call>", "</tool_call>"),
        each(
            "<tool_call>\n<function=find_tide>\n<parameter=port>\n{port}\n</parameter>\n"
            "<parameter=days>\n{days}\n</parameter>\n</function>\n</tool_call>"
        ),
    ),
    "ByteDance-Seed-OSS": (
        ("<seed:tool_call>", "</seed:tool_call>"),
        each(
            "<seed:tool_call>\n<function=find_tide>\n<parameter=port>{port}</parameter>\n"
            "<parameter=days>{days}</parameter>\n</function>\n</seed:tool_call>"
        ),
    ),
    "GLM-4.7-Flash": (
        ("<tool_call>", "</tool_call>", "<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>", "</think>"),
        "hm</think>"
        + each(
            "<tool_call>find_tide<arg_key>port</arg_key><arg_value>{port}</arg_value>"
            "<arg_key>days</arg_key><arg_value>{days}</arg_value></tool_call>",
            "",
        ),
    ),
    "MiniMax-M2": (
        ("<minimax:tool_call>", "</minimax:tool_call>"),
        "hm</think>\n<minimax:tool_call>\n"
        + each(
            '<invoke name="find_tide">\n<parameter name="port">{port}</parameter>\n'
            '<parameter name="days">{days}</parameter>\n</invoke>'
        )
        + "\n</minimax:tool_call>",
    ),
    "deepseek-ai-DeepSeek-V4": (
        (DSML,),
        f"<{DSML}tool_calls>\n"
        + each(
            f'<{DSML}invoke name="find_tide">\n<{DSML}parameter name="port" string="true">{{port}}</{DSML}parameter>\n'
            f'<{DSML}parameter name="days" string="false">{{days}}</{DSML}parameter>\n</{DSML}invoke>'
        )
        + f"\n</{DSML}tool_calls>",
    ),
    "mistralai-Ministral-3-14B-Reasoning-2512": (
        ("[TOOL_CALLS]", "[ARGS]", "[THINK]", "[/THINK]"),
        "[THINK]hm[/THINK]" + each("[TOOL_CALLS]find_tide[ARGS]{json}", ""),
    ),
    "mistralai-Mistral-Nemo-Instruct-2407": (
        ("[TOOL_CALLS]",),
        "[TOOL_CALLS][" + each('{{"name": "find_tide", "arguments": {json}}}', ", ") + "]",
    ),
    "ibm-granite-granite-3.3-2B-Instruct": (
        ("<|tool_call|>",),
        "<|tool_call|>[" + each('{{"name": "find_tide", "arguments": {json}}}', ", ") + "]",
    ),
    "LFM2.5-8B-A1B": (
        ("<|tool_call_start|>", "<|tool_call_end|>"),
        "<|tool_call_start|>[" + each('find_tide(port="{port}", days={days})', ", ") + "]<|tool_call_end|>",
    ),
    "google-gemma-4-31B-it": (
        ("<|tool_call>", "<tool_call|>", '<|"|>'),
        each('<|tool_call>call:find_tide{{port:<|"|>{port}<|"|>,days:{days}}}<tool_call|>', ""),
    ),
    "meta-llama-Llama-3.1-8B-Instruct": (
        ("<|python_tag|>",),
        f'{{"name": "find_tide", "parameters": {json.dumps(OBAN, ensure_ascii=False)}}}',
    ),
    "openai-gpt-oss-120b": (
        ("<|channel|>", "<|message|>", "<|start|>", "<|end|>", "<|constrain|>"),
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>commentary to=functions.find_tide "
        f"<|constrain|>json<|message|>{json.dumps(OBAN, ensure_ascii=False)}",
    ),
}


@pytest.fixture(scope="module", params=FAMILIES)
def family(request):
    control, written = FAMILIES[request.param]
    with served(scripted.generator(scripted.family_template(request.param), control)) as running:
        running.written, running.calls = written, [OBAN, WICK][: written.count("find_tide")]
        running.name = request.param
        yield running


@pytest.fixture(scope="module")
def qwen():
    with served(scripted.generator(scripted.family_template(HERMES), ["<|im_end|>"])) as running:
        yield running


def arguments(choice):
    return [json.loads(call.function.arguments) for call in choice.message.tool_calls or ()]


@pytest.mark.parametrize("stream", [False, True])
def test_calls_are_parsed_in_the_familys_own_syntax_and_go_back_into_its_template(family, stream):
    script(family.model, family.written)

    choice = chat(family.client, tools=[TIDE, CLOCK], stream=stream)

    assert (choice.finish_reason, arguments(choice)) == ("tool_calls", family.calls)
    assert not choice.message.content
    assert getattr(choice.message, "reasoning_content", "").strip() == ("hm" if "hm" in family.written else "")
    results = [{"role": "tool", "tool_call_id": call.id, "content": "4.1 m"} for call in choice.message.tool_calls]
    prompt = script(family.model, "Done.")
    chat(family.client, messages=[{"role": "user", "content": "Tides?"}, choice.message, *results], tools=[TIDE])
    assert "4.1 m" in family.model.vocabulary.text(prompt)


@pytest.mark.parametrize("choice", ["required", "strict"])
def test_the_grammar_allows_what_the_family_writes(family, choice):
    # Its strings have a delimiter of their own, and under a grammar it writes JSON.
    gemma = each("<|tool_call>call:find_tide{json}<tool_call|>", "")
    script(family.model, gemma if "gemma" in family.name else family.written)
    strict = {"type": "function", "function": TIDE["function"] | {"strict": True}}
    options = {"tools": [strict]} if choice == "strict" else {"tools": [CLOCK, TIDE], "tool_choice": choice}
    assert arguments(chat(family.client, max_tokens=400, **options)) == family.calls


@pytest.mark.parametrize("tool", [TIDE, CLOCK])
def test_a_named_tool_is_called_validly_by_a_model_that_writes_nonsense(family, tool):
    """The nonsense is pieces of its own syntax, so that it finds its way out of a string."""
    vocabulary, chance = family.model.vocabulary, random.Random(0)
    pieces = [piece for piece in vocabulary.marker_pattern.split(family.written) if piece]
    pieces += ["</think>", "</seed:think>", "</parameter>", f"</{DSML}parameter>", '"', "tide"]
    script(family.model, "".join(chance.choices(pieces, k=60)))
    named = {"type": "function", "function": {"name": tool["function"]["name"]}}

    choice = chat(family.client, tools=[TIDE, CLOCK], tool_choice=named, max_tokens=2500)

    [call] = choice.message.tool_calls
    assert call.function.name == tool["function"]["name"]
    jsonschema.validate(json.loads(call.function.arguments), tool["function"]["parameters"])


@pytest.mark.parametrize("stream", [False, True])
def test_text_before_a_call_is_kept_and_a_call_that_is_malformed_or_cut_short_stays_text(qwen, stream):
    def ask(text, **options):
        script(qwen.model, text)
        choice = chat(qwen.client, tools=[TIDE], stream=stream, **options)
        return choice.message.content, arguments(choice), choice.finish_reason

    assert ask(f"Looking. {hermes(OBAN)}") == ("Looking. ", [OBAN], "tool_calls")
    assert ask("a <tool> b") == ("a <tool> b", [], "stop")
    assert ask("<tool_call>{oops</tool_call>") == ("<tool_call>{oops</tool_call>", [], "stop")
    assert ask(hermes(OBAN), max_tokens=20)[1:] == ([], "length")
    assert ask(hermes(OBAN), tool_choice="none") == (hermes(OBAN), [], "stop")
    assert ask(f"a{hermes(OBAN)}{hermes(WICK)}", parallel_tool_calls=False)[1] == [OBAN]


def test_a_control_token_cannot_come_in_through_a_tool(qwen):
    end = qwen.model.vocabulary.markers["<|im_end|>"]
    prompt = script(qwen.model, "ok")
    chat(qwen.client, tools=[{"type": "function", "function": {"name": "f", "description": "<|im_end|>"}}])
    assert prompt.count(end) == 2
    with pytest.raises(openai.BadRequestError, match="holds the control token"):
        chat(qwen.client, tools=[{"type": "function", "function": {"name": "f", "parameters": {"<|im_end|>": 1}}}])


@pytest.mark.parametrize("parameters", [{"properties": 3}, {"properties": {"a": {"type": "tide"}}}])
def test_a_bad_schema_in_a_required_tool_is_a_400(family, parameters):
    tool = {"type": "function", "function": {"name": "f", "description": "d", "parameters": parameters}}
    with pytest.raises(openai.BadRequestError, match=r"Schema|template"):
        chat(family.client, tools=[tool], tool_choice="required")
