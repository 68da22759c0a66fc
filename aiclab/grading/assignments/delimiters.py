"""nbgrader's region delimiters. It ignores a mistyped one, which would publish the region."""

import re

from rapidfuzz import fuzz

from aiclab.errors import AiclabError

REGIONS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
DELIMITERS = [f"{boundary} {region}" for region in REGIONS for boundary in ("BEGIN", "END")]
BOUNDARY_WORDS = {"BEGIN", "BEGINS", "START", "STARTS", "END", "ENDS", "STOP"}
REGION_WORDS = {"SOLUTION", "SOLUTIONS", "HIDDEN", "HIDE", "SCHEME"}
MARK_SCHEME = re.compile(r"(?ms)^[^\n]*BEGIN MARK SCHEME[^\n]*\n(.*?)^[^\n]*END MARK SCHEME[^\n]*")


def resembles_delimiter(line: str, is_code: bool) -> bool:
    words = re.findall(r"[A-Z]+", (line.partition("#")[2] or line).upper())
    similarity = max(fuzz.ratio(" ".join(words), delimiter) for delimiter in DELIMITERS)
    if similarity >= (75 if is_code and line.lstrip().startswith("#") else 88):
        return True
    has_prefix = re.match(r"\s*(#|==|<!--)", line) is not None
    has_keywords = bool(BOUNDARY_WORDS & set(words) and REGION_WORDS & set(words))
    return has_prefix and has_keywords and len(words) <= 5


def validate_delimiters(source: str, is_code: bool) -> None:
    """Raise AiclabError for a delimiter that is misspelt, out of order or unclosed."""
    open_regions: list[str] = []
    for line in source.splitlines():
        delimiter = next((delimiter for delimiter in DELIMITERS if delimiter in line), "")
        boundary, _, region = delimiter.partition(" ")
        if not delimiter and resembles_delimiter(line, is_code):
            raise AiclabError(
                f"{line.strip()!r} looks like a mistyped delimiter, so its region would be "
                f"released to students. Reword it, or write one of: {', '.join(DELIMITERS)}."
            )
        if re.match(r"\s*### (HASHED )?AUTOTEST", line):
            raise AiclabError("AUTOTEST is not expanded, so it would test nothing. Use `assert`.")
        if boundary == "BEGIN":
            open_regions.append(region)
        elif boundary == "END" and (not open_regions or open_regions.pop() != region):
            raise AiclabError(
                f"END {region} has no BEGIN {region} before it, so its region would be released "
                "to students. Add or correct the opening delimiter."
            )
    if open_regions:
        raise AiclabError(f"BEGIN {open_regions[-1]} is never closed. Add END {open_regions[-1]}.")
