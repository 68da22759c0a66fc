"""Reduce markdown, LaTeX, HTML and misspellings to the one spelling that the lexicon uses."""

import html
import re
import unicodedata
from functools import lru_cache
lazy from difflib import get_close_matches

from aiclab.rules.prose.lexicon import spelling

REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in spelling.REWRITES]


@lru_cache(maxsize=4096)
def _correct_word(word: str) -> str:
    if word.startswith(spelling.SIMILAR_WORD_PREFIXES) and "nt" not in word:
        return word
    return next(iter(get_close_matches(word, spelling.OFTEN_MISSPELT, n=1, cutoff=0.8)), word)


def _correct_match(match: re.Match[str]) -> str:
    prefix, word = match[1] or "", _correct_word(match[2])
    return f"non-{word}" if prefix and word.startswith("significan") else prefix + word


def _replace_latex_command(match: re.Match[str]) -> str:
    """Return the command's symbol or name, or nothing if it only formats text."""
    name = match[1]
    return (spelling.LATEX_COMMANDS[name] or name) if name in spelling.LATEX_COMMANDS else ""


@lru_cache(maxsize=1024)
def normalize_text(text: str) -> str:
    """Return `text` in lower case, without markup, and with one spelling for each concept."""
    # `sig` in backticks and STARS in capitals are columns. R Markdown's `r code` is a number.
    text = re.sub(r"`(?:sig|p|P)`(?! ?[<=])|`STARS`|(?<=[a-z] )STARS\b", "column", text)
    text = re.sub(r"`r [^`]{1,400}`", "0.123", text)
    text = unicodedata.normalize("NFKC", html.unescape(text).replace("0⁻", "0^-")).lower()
    text = re.sub(r"\\([a-z]+)", _replace_latex_command, text).translate(spelling.SYMBOLS)
    for pattern, replacement in REWRITES:
        text = pattern.sub(replacement, text)
    return re.sub(spelling.MISSPELLING_CANDIDATE, _correct_match, text).strip()
