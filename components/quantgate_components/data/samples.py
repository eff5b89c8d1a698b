"""Fixed, model-written texts for the checks that do not depend on a user's data."""

import itertools

from quantgate_components.data.sources import probes

# These are copied into every artifact, which is why they never come from the user's file.
KNOWN_TEXTS = (
    "How long does a lighthouse lamp last?",
    "Refund",
    "The ferry left at dawn with forty passengers, two goats and a piano that nobody claimed.",
    "Der Zug nach Basel hat zwölf Minuten Verspätung. 列车晚点十二分钟。",
    "for row in rows:\n    total += row.price * 1.2  # tax",
    "Tide tables predict the height of the sea from the positions of the moon and the sun. They cannot "
    "allow for weather: low pressure and an onshore wind can add half a metre, and arrive an hour early. "
    "Harbour masters therefore publish a margin, and deep ships wait for it before they cross the bar.",
)

_AWKWARD = (
    "  Leading and trailing space\t\n",
    "ALL CAPITALS, MiXeD CaSe and İstanbul",
    "cafe\u0301 café ﬁnal ① 👩‍👩‍👧 🎉",
    "[CLS] [SEP] [PAD] </s> <|endoftext|> as plain text",
    "x" * 300,
    "?",
)
# Past the usual sliding windows, without minutes of FP32 on a model that takes 32,000 tokens.
_LONGEST_RUN = 1600


def awkward_texts() -> list[str]:
    """Texts on which tokenizers, positions and windows go wrong."""
    return [*_AWKWARD, long_text(_LONGEST_RUN)]


def long_text(words: int) -> str:
    supply = " ".join(sorted(row.text for row in probes() if row.kind == "long")).split()
    return " ".join(itertools.islice(itertools.cycle(supply), words))
