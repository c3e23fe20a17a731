"""Has the careful network read the words that the quick one doubted, and lets them vote."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from deepform_dagster.reading.ocr.deskew import Image
from deepform_dagster.reading.ocr.english import is_listed
from deepform_dagster.reading.ocr.recognizer import CAREFUL, Crop, Phrase, Word, recognize
from deepform_dagster.reading.ocr.strip import HEIGHT

SURE = 0.9
SURE_IN_HEADER = 0.95  # where no arithmetic will check it later
SURE_OF_NAME = 0.99  # likewise
SURE_OF_REPEAT = 0.8  # of a word that the page has shown twice already
HEADER = 0.4  # of the page's height
PROSE_WORDS = 8  # a phrase with so many is a sentence, whose small words do not matter
QUICK_WEIGHT = 0.5  # of its vote, against one of the careful network
ROOM = 600.0  # for a page's doubtful words, in capitals' heights: about 700 characters
# Room above the capitals and below the baseline, in capitals, and pixels for each character.
FRAMINGS = [(0.18, 0.3, 12.0), (0.3, 0.42, 10.0)]
_LETTERS = re.compile(r"[A-Za-z]{4}")


class _DoubtedRun(NamedTuple):
    """A run of doubtful words, and each opinion on them so far."""

    phrase: int
    words: slice
    x0: int
    x1: int
    opinions: list[Phrase]


def resolve_doubts(ink: Image, crops: list[Crop], phrases: list[Phrase]) -> None:
    """Mends `phrases`. The top of the page comes first, because the header is there."""
    passages, room = [], ROOM
    seen: Counter[str] = Counter()
    for index in sorted(range(len(crops)), key=lambda index: crops[index].top):
        for passage in _passages(ink, index, crops[index], phrases[index], seen):
            length = (passage.x1 - passage.x0) / _cap(phrases[index]) + 1
            if length < room:
                passages.append(passage)
                room -= length
    unsettled = passages
    for framing in FRAMINGS:
        opinions = recognize(ink, [_framed(each, *framing) for each in unsettled], CAREFUL)
        for passage, opinion in zip(unsettled, opinions, strict=True):
            passage.opinions.append(opinion)
        unsettled = [each for each in unsettled if not _is_settled(*each.opinions[-2:])]
    for passage in reversed(passages):  # so that the slices before each still hold
        phrase, voted = phrases[passage.phrase], _vote(passage.opinions)
        if passage.words == slice(0, len(phrase.words)):
            phrases[passage.phrase] = voted
        else:
            phrase.words[passage.words] = voted.words


def _cap(phrase: Phrase) -> float:
    return phrase.baseline - phrase.cap_top


def _doubts(phrase: Phrase, is_in_header: bool, seen: Counter[str]) -> Iterator[bool]:
    """Whether each word needs another opinion."""
    for text, _, _, confidence in phrase.words:
        seen[text] += 1
        if confidence >= SURE_OF_NAME or (len(phrase.words) >= PROSE_WORDS and text.islower()):
            yield False
        elif seen[text] > 2:
            yield confidence < SURE_OF_REPEAT
        elif is_in_header:
            yield confidence < SURE_IN_HEADER or (
                bool(_LETTERS.search(text)) and not is_listed(text)
            )
        else:
            yield confidence < SURE


def _passages(
    ink: Image, index: int, crop: Crop, phrase: Phrase, seen: Counter[str]
) -> Iterator[_DoubtedRun]:
    words, start = phrase.words, 0
    for is_doubtful, run in groupby(_doubts(phrase, crop.top < HEADER * len(ink), seen)):
        end = start + len(list(run))
        if is_doubtful:
            x0 = _space_between(ink, phrase, start)[1] if start else crop.x0
            x1 = _space_between(ink, phrase, end)[0] if end < len(words) else crop.x1
            if x0 < x1:
                opinion = phrase._replace(words=words[start:end])
                yield _DoubtedRun(index, slice(start, end), x0, x1, [opinion])
        start = end


def _space_between(ink: Image, phrase: Phrase, word: int) -> tuple[int, int]:
    """The clearest columns before that word, which the network places only roughly."""
    cap, middle = _cap(phrase), (phrase.words[word - 1].x1 + phrase.words[word].x0) / 2
    left, width = max(round(middle - 0.7 * cap), 0), max(round(0.3 * cap), 1)
    rows = slice(max(round(phrase.cap_top), 0), round(phrase.baseline))
    darkness = ink[rows, left : round(middle + 0.7 * cap) + width].sum(axis=0)
    if len(darkness) >= width:
        left += int(np.convolve(darkness, np.ones(width), "valid").argmin())
    return left, left + width


def _framed(passage: _DoubtedRun, above: float, below: float, pitch: float) -> Crop:
    """Around the line that the quick network saw."""
    seen = passage.opinions[0]
    top, bottom = (
        round(seen.cap_top - above * _cap(seen)),
        round(seen.baseline + below * _cap(seen)),
    )
    stretch = pitch * len(seen.text) * (bottom - top) / HEIGHT / (passage.x1 - passage.x0)
    return Crop(passage.x0, top, passage.x1, bottom, min(max(stretch, 0.75), 1.35))


def _is_settled(earlier: Phrase, later: Phrase) -> bool:
    return later.confidence > (0.6 if later.text == earlier.text else 0.95) and bool(later.words)


def _vote(opinions: list[Phrase]) -> Phrase:
    """The surest opinion, each word replaced by the spelling that the opinions favor there."""
    surest = max(opinions, key=lambda phrase: (bool(phrase.words), phrase.confidence))
    slack = 0.7 * _cap(surest)
    return surest._replace(words=[_elected(word, opinions, slack) for word in surest.words])


def _elected(word: Word, opinions: list[Phrase], slack: float) -> Word:
    """As sure as its surest voter, less the share of the votes that went elsewhere."""
    votes: defaultdict[str, float] = defaultdict(float)
    surest: defaultdict[str, float] = defaultdict(float)
    total = 1e-9
    for index, opinion in enumerate(opinions):
        weight = 1.0 if index else QUICK_WEIGHT
        rivals = [each for each in opinion.words if each.x0 < word.x1 and each.x1 > word.x0]
        for rival in rivals:
            if max(abs(rival.x0 - word.x0), abs(rival.x1 - word.x1)) < slack:
                votes[rival.text] += weight * _odds(rival)
                surest[rival.text] = max(surest[rival.text], rival.confidence)
                total += weight * _odds(rival)
                break
        else:  # it parts the words differently
            total += weight * min(map(_odds, rivals), default=0.0)
    text = max(votes, key=votes.__getitem__)
    return Word(text, word.x0, word.x1, surest[text] * votes[text] / total)


def _odds(word: Word) -> float:
    """Bounded, since a network can be certain and wrong."""
    return word.confidence / (1.1 - word.confidence)
