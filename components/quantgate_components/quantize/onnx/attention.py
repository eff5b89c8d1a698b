"""Replace attention placeholders with ONNX's Attention operator, in bounded memory.

The operator holds a score for every pair of tokens: 3 GB at 8,192 tokens. Long texts therefore go
through it a block of queries at a time, each with only the keys that its window can reach.
"""

import onnx_ir as ir
from onnx_ir.passes import common

DOMAIN = "quantgate"
OPSET = 24
UNLIMITED = 1 << 30

_WHOLE_UP_TO = 512
_BLOCK = 256


def lower_attention(model: ir.Model, max_tokens: int) -> None:
    names: dict[str, str] = {}
    for node in model.graph:
        if node.domain == DOMAIN:
            body = _body(max_tokens, **{name: attribute.value for name, attribute in node.attributes.items()})
            if body not in names:
                names[body] = f"Attend{len(names)}"
                function = _function(names[body], body)
                model.functions[function.identifier()] = function
            node.op_type = names[body]
            node.attributes.clear()
    common.InlinePass()(model)


def _function(name: str, body: str) -> ir.Function:
    text = f"""
    <ir_version: 10, opset_import: ["": {OPSET}]> holder (float x) => (float y) {{ y = Identity(x) }}
    <domain: "{DOMAIN}", opset_import: ["": {OPSET}]> {name} (q, k, v, lengths) => (attended) {{ {body} }}
    """
    return ir.from_onnx_text(text).functions[DOMAIN, name, ""]


def _body(max_tokens: int, heads: int, kv_heads: int, value_width: int, scale: float, back: int, ahead: int) -> str:
    shape = f"q_num_heads = {heads}, kv_num_heads = {kv_heads}, scale = {scale:.9e}"
    # Padding is on the right, where a causal query never looks.
    whole = (
        f"Attention<{shape}, is_causal = 1>(q, k, v)"
        if ahead == 0
        else f'Attention<{shape}>(q, k, v, "", "", "", lengths)'
    )
    short = min(_WHOLE_UP_TO, back + 1)
    if max_tokens <= short:
        return f"attended = {whole}"
    return f"""
    tokens = Shape<start = 1, end = 2>(q)
    short = Constant<value_ints = [{short}]>()
    is_short = LessOrEqual(tokens, short)
    attended = If(is_short) <
        then_branch = at_once () => (float[?, ?, ?] whole) {{ whole = {whole} }},
        else_branch = in_blocks () => (float[?, ?, ?] joined) {{ {_blocks(shape, value_width, back, ahead)} }}
    >
    """


def _blocks(shape: str, value_width: int, back: int, ahead: int) -> str:
    return f"""
    zero = Constant<value_int = 0>()
    one = Constant<value_int = 1>()
    block = Constant<value_int = {_BLOCK}>()
    back = Constant<value_int = {back}>()
    ahead = Constant<value_int = {ahead}>()
    axis0 = Constant<value_ints = [0]>()
    axis1 = Constant<value_ints = [1]>()
    last_axes = Constant<value_ints = [1, 2, 3]>()
    no_rows = Constant<value_ints = [0, {value_width}]>()

    count = Squeeze(tokens)
    last = Sub(count, one)
    last_block = Div(last, block)
    blocks = Add(last_block, one)
    real = Unsqueeze(lengths, last_axes)
    batch = Shape<end = 1>(q)
    empty_shape = Concat<axis = 0>(batch, no_rows)
    empty = ConstantOfShape(empty_shape)

    joined = Loop(blocks, "", empty) <body = each_block (int64 turn, bool go, float[?, ?, ?] so_far)
                                                     => (bool go_on, float[?, ?, ?] longer) {{
        go_on = Identity(go)
        q_start = Mul(turn, block)
        q_reach = Add(q_start, block)
        q_end = Min(q_reach, count)
        k_from = Sub(q_start, back)
        k_start = Max(k_from, zero)
        k_reach = Add(q_end, ahead)
        k_end = Min(k_reach, count)

        q_starts = Unsqueeze(q_start, axis0)
        q_ends = Unsqueeze(q_end, axis0)
        k_starts = Unsqueeze(k_start, axis0)
        k_ends = Unsqueeze(k_end, axis0)
        q_part = Slice(q, q_starts, q_ends, axis1)
        k_part = Slice(k, k_starts, k_ends, axis1)
        v_part = Slice(v, k_starts, k_ends, axis1)

        q_range = Range(q_start, q_end, one)
        asking = Unsqueeze(q_range, axis1)
        asked = Range(k_start, k_end, one)
        earliest = Sub(asking, back)
        latest = Add(asking, ahead)
        not_early = GreaterOrEqual(asked, earliest)
        not_late = LessOrEqual(asked, latest)
        in_window = And(not_early, not_late)
        is_real = Less(asked, real)
        # A padding token may see padding, or its row could be empty and give NaN.
        is_padding = GreaterOrEqual(asking, real)
        visible = Or(is_real, is_padding)
        mask = And(in_window, visible)

        part = Attention<{shape}>(q_part, k_part, v_part, mask)
        longer = Concat<axis = 1>(so_far, part)
    }}>
    """
