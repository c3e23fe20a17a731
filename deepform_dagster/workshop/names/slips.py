"""What typists, traffic systems and OCR do to a name, for generated examples."""

from random import Random

_MISREADINGS = [("m", "rn"), ("l", "i"), ("o", "0"), ("e", "c"), ("I", "l"), ("O", "0"), ("B", "8")]


def mistyped(text: str, random: Random) -> str:
    """With one slip of the fingers, or of OCR."""
    at, letter = random.randrange(len(text)), random.choice("aeiounrstl")
    slips = [
        text[:at] + text[at + 1 :],
        text[:at] + text[at] + text[at:],
        text[:at] + letter + text[at + 1 :],
        text[:at] + text[at + 1 : at + 2] + text[at] + text[at + 2 :],
        text.replace(*random.choice(_MISREADINGS), 1),
    ]
    return random.choice(slips)


def as_printed(text: str, random: Random) -> str:
    draw = random.random()
    if draw < 0.05:
        text = mistyped(text, random)
    elif draw < 0.15:
        text = text[: random.randint(24, 40)]
    elif draw < 0.17:
        text = text.replace(" ", "")
    elif draw < 0.175:
        text = text[2:]
    elif draw < 0.25:
        text = f"{text} ({random.randint(1000, 200000)})"
    return text.upper() if random.random() < 0.2 else text
