"""Find p-values in a program's output, whether saved in a cell or pasted into prose."""

import re

P_VALUE_HEADER = re.compile(r"(?i)(?:p[-_. ]?val(?:ue)?s?|p[-_.]?(?:adj|unc)|sig\.?|(?P<bare>p))")
# The header that R and statsmodels give to tests of terms: "Pr(>|t|)", "P>|z|", "PR(>F)".
TERM_TEST_HEADER = re.compile(
    r"(?i)\b(?:pr?|prob) ?\(? ?> ?\\?\|? ?(?:[tzf]|chi[a-z2]{0,3})\b ?\\?\|?\)?"
)
# A bare "p" can be a parameter count or a proportion, unless one of these is in the same header.
ESTIMATE_HEADER = re.compile(
    r"(?i)\b(?:coef\w*|estimate|est|se|std|t|z|f|b|beta|β|slope|hr|or|rr|irr|ci|ratio)\b"
)
P_VALUE = re.compile(r"[<>]?(?:0?\.\d+|1\.0+|\d(?:\.\d+)?e-\d+)")
LABELLED_P_VALUE = re.compile(
    r"""(?:prob\ \(f-statistic\)|llr\ p-value):?[ |]{1,80}\d
    | \bp[-_ ]?val(?:ue)?s?\W?\ {0,9}[=:<]\ {0,9}(?:[\w.]{5,10}\(\[?)?\d?\.\d
    | <(?:F|Wald)\ test\b.{0,200}\bp=""",
    re.IGNORECASE | re.VERBOSE,
)
MAX_LINE_LENGTH = 400
MAX_ROWS_BELOW_HEADER = 4
TUTOR_FEEDBACK_PREFIXES = ("✓", "✗", "○", "●")


def remove_tutor_feedback(output: str) -> str:
    """Return `output` without the lines that the tutor printed."""
    lines = output.splitlines()
    return "\n".join(line for line in lines if not line.startswith(TUTOR_FEEDBACK_PREFIXES))


def find_p_value_line(output: str) -> str | None:
    """Return the first line of `output` that heads a column of p-values or labels one."""
    output = remove_tutor_feedback(output)
    labelled_lines = filter(LABELLED_P_VALUE.search, output.splitlines())
    return find_p_value_header(output) or next(labelled_lines, None)


def find_p_value_header(text: str) -> str | None:
    """Return the header line of the first table in `text` that has a column of p-values."""
    text = text.replace("\\hline", "").replace("\\\\", "\n")
    lines = [line[:MAX_LINE_LENGTH] for line in text.splitlines()]
    for line_index, line in enumerate(lines[:-1]):
        if not re.search(r"(?i)\b(?:p|pr|pvals?|pvalues?|p_\w+|sig)\b", line):
            continue
        headers = _split_row(line)
        # Columns are indexed from the right, because the row names often have no header.
        column_indices = [
            index - len(headers)
            for index, header in enumerate(headers)
            if (match := P_VALUE_HEADER.fullmatch(header))
            and (not match["bare"] or ESTIMATE_HEADER.search(line))
        ]
        for row in map(_split_row, lines[line_index + 1 : line_index + 1 + MAX_ROWS_BELOW_HEADER]):
            if any(len(row) >= -i and P_VALUE.fullmatch(row[i]) for i in column_indices):
                return line
    return None


def _split_row(line: str) -> list[str]:
    """Return the fields of a table row, without markup or significance codes."""
    line = re.sub(r"(?i)\bp[ −–-]val", "p-val", TERM_TEST_HEADER.sub(" p-value ", line))
    line = re.sub(r"[*$`\\\0]|(?<=<) ", "", line).strip(" |\r").removesuffix(" .")
    separator = r"[|&]" if re.search("[|&]", line) else r"[\s,]+"
    return [field.strip() for field in re.split(separator, line)]
