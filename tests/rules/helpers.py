import json
from pathlib import Path

CASES_DIRECTORY = Path(__file__).parent / "cases"
SELECT = 'import aiclab\nbest = aiclab.dredge("y ~ a + b + c", data).best'


def load_cases(pattern):
    paths = sorted(CASES_DIRECTORY.glob(pattern))
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]


def get_rules(findings, severity):
    return [finding.rule for finding in findings if finding.severity == severity]


def get_verdict(findings):
    """Return the highest severity other than advice, or "pass"."""
    return next((name for name in ("violation", "review") if get_rules(findings, name)), "pass")
