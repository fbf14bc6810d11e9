"""The language of a page's main text."""

import re
from locale import locale_alias

from turbohtml.detect import detect_language

from topiccrawl.pages.weighing import size

# The detector's three-letter codes, each followed by the two letters that `lang` attributes use.
_CODES = """afr af aka ak amh am ara ar aze az bel be ben bn bul bg cat ca ces cs cmn zh cym cy dan da deu de ell el
    eng en epo eo est et fin fi fra fr guj gu heb he hin hi hrv hr hun hu hye hy ind id ita it jav jv jpn ja kan kn
    kat ka khm km kor ko lat la lav lv lit lt mal ml mar mr mkd mk mya my nep ne nld nl nob no ori or pan pa pes fa
    pol pl por pt ron ro rus ru sin si slk sk slv sl sna sn spa es srp sr swe sv tam ta tel te tgl tl tha th tuk tk
    tur tr ukr uk urd ur uzb uz vie vi yid yi zul zu""".split()
_TWO_LETTERS = dict(zip(_CODES[::2], _CODES[1::2], strict=True))
_LANGUAGES = frozenset({*_TWO_LETTERS.values(), *(name.partition("_")[0] for name in locale_alias)})
# Codes that have been replaced, and those of countries that pages give for their languages.
_OTHER_CODES = {"in": "id", "iw": "he", "nb": "no", "cn": "zh", "jp": "ja", "cz": "cs", "ua": "uk"}
_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u4e00-\u9fff]+")
_KANA = re.compile("[\u3040-\u30ff]+")
# A word in lower case between spaces, or one in Korean or Cyrillic letters.
_PLAIN_WORD = re.compile(" [a-zа-я\uac00-\ud7af]{2,}(?= )")
_FEWEST_HAN, _HAN_FOR_A_WORD, _MOST_TEXT_FOR_HAN, _KANA_SHARE = 8, 1.5, 12, 0.25
_LOOKED_AT, _SHORT_TEXT = 1500, 300
_ENGLISH_WORDS = (" the ", " and ", " of ", " to ", " that ", " with ", " this ", " are ", " from ", " you ")
_SAMPLE = 400
# With less text than this, the detector guesses. Scripts other than Latin tell more with less.
_FEWEST_BYTES, _FEWEST_LATIN_WORDS = 60, 20
_SURE = 0.9


def language_of(text: str, locale: str, all_text: str = "") -> str:
    """The ISO 639-1 code of a main `text`, on a page that declares `locale`. Empty if nothing tells.

    Templates declare their author's language whatever is written in them, so a text that is clear decides.
    """
    declared = locale.partition("-")[0]
    declared = _OTHER_CODES.get(declared, declared)
    declared = declared if declared in _LANGUAGES else ""
    lines = text[:10_000].split("\n")
    if len(text) > _LOOKED_AT:  # A post may open with a long quotation.
        text = text[: _LOOKED_AT // 2] + text[len(text) // 2 :][: _LOOKED_AT // 2]
    is_short = len(text) < _SHORT_TEXT
    # The longest lines are the likeliest to be sentences, and not names.
    sample = " ".join(sorted(lines, key=len, reverse=True)[:8])[:_SAMPLE]
    is_english = sum(word in sample for word in _ENGLISH_WORDS) >= 3
    if is_english and not is_short and size(text) < 1.2 * len(text):
        return "en"
    # The titles and menus of a page with next to no text say more than that text.
    around = all_text[:_LOOKED_AT] if size(text) < _SHORT_TEXT else ""
    if found := _chinese_or_japanese(around) or _chinese_or_japanese(text):
        # A Japanese menu can be all in Chinese characters.
        return declared if declared == "ja" and is_short else found
    if is_english and (declared in ("", "en") or not is_short):
        return "en"
    # Few templates declare another language that their text is not in, and the detector is slow.
    if declared not in ("", "en") and (is_short or declared not in ("zh", "ja")):
        return declared
    words = sample.split()
    plain = sum(map(str.isalpha, filter(str.islower, words)))
    has_sentences = plain >= max(_FEWEST_LATIN_WORDS, 0.45 * len(words))
    if declared == "en" and sample.isascii() and not has_sentences:
        return declared
    guess = detect_language(sample)
    if guess.script == "Latin":
        is_enough = has_sentences or (guess.language == "eng" and (not declared or text.isascii()))
    else:
        is_enough = size(sample) >= _FEWEST_BYTES
    is_sure = is_enough and guess.confidence >= _SURE
    return _TWO_LETTERS.get(guess.language or "", declared) if is_sure else declared


def _chinese_or_japanese(text: str) -> str:
    """Their characters are weighed against plain words alone, as formulas, commands and titles are often Latin."""
    if size(text) - len(text) <= len(text) / _MOST_TEXT_FOR_HAN:
        return ""
    letters = "".join(_HAN_OR_KANA.findall(text))
    if len(letters) < max(_FEWEST_HAN, _HAN_FOR_A_WORD * len(_PLAIN_WORD.findall(text))):
        return ""
    return "ja" if len("".join(_KANA.findall(letters))) > _KANA_SHARE * len(letters) else "zh"
