"""Per-student random streams, and a check of them: NumPy may change its streams in a release."""

import hashlib
import re
import sys
import unicodedata

lazy import numpy as np

REFERENCE_VERSION = "2.6.0"
REFERENCE_FINGERPRINT = "f85fcdf89f58"


def compute_fingerprint() -> str:
    """Digest the common distributions, rounded because the last bits vary by platform."""
    rng = np.random.default_rng(2**255 + 1)
    draws = [
        *(rng.random(50), rng.uniform(-1, 1, 50), rng.normal(size=50), rng.exponential(size=50)),
        *(rng.integers(1000, size=50), rng.permutation(50), rng.choice(50, 20, replace=False)),
        *(rng.poisson([2, 20], (25, 2)), rng.binomial([5, 200], 0.3, (25, 2))),
        rng.gamma([0.5, 2], size=(25, 2)),
    ]
    text = " ".join(f"{value:.6g}" for draw in draws for value in draw.ravel().tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def warn_if_streams_differ() -> None:
    """Print, as a warning could be filtered out: the grader reads this from the saved output."""
    if (fingerprint := compute_fingerprint()) != REFERENCE_FINGERPRINT:
        print(
            f"NumPy {np.__version__} draws other random numbers than NumPy {REFERENCE_VERSION}, so "
            "your data may differ from the grader's. Install the NumPy that your instructor uses, "
            f"or leave this message in the notebook (random stream {fingerprint}).",
            file=sys.stderr,
        )


def parse_fingerprint(output: str) -> str:
    """Return the fingerprint of the NumPy that printed `output`. The reference prints none."""
    match = re.search(r"\(random stream ([0-9a-f]{12})\)", output)
    return match[1] if match else REFERENCE_FINGERPRINT


def normalize_student_id(student_id: object) -> str:
    """Fold the case of `student_id`, and remove its whitespace and unprintable characters."""
    text = unicodedata.normalize("NFKC", "" if student_id is None else str(student_id))
    return "".join(char for char in text.casefold() if char.isprintable() and not char.isspace())


def student_rng(student_id: object, purpose: str) -> np.random.Generator:
    """Create a random number generator that depends only on `student_id` and `purpose`.

    Prints a warning if this NumPy's random streams differ from the reference streams.

    Parameters
    ----------
    student_id : str or int
        The student's ID. Its case and whitespace are ignored.
    purpose : str
        A label, such as the assignment's name. Each label gives an independent stream.

    Returns
    -------
    numpy.random.Generator

    Examples
    --------
    >>> from aiclab.course.homework import student_rng
    >>> student_rng("AB 123", "hw7").random() == student_rng("ab123", "hw7").random()
    True
    """
    warn_if_streams_differ()
    seed = hashlib.sha256(f"{purpose}\n{normalize_student_id(student_id)}".encode()).digest()
    return np.random.default_rng(int.from_bytes(seed))
