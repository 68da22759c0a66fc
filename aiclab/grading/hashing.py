"""The digest used for cell IDs, student keys, answers and cache keys."""

from hashlib import sha256


def compute_digest(*parts: str | bytes) -> str:
    """Return 32 hexadecimal digits. Digests are stored, so the algorithm must not change."""
    part_digests = (sha256(p.encode() if isinstance(p, str) else p).digest() for p in parts)
    return sha256(b"".join(part_digests)).hexdigest()[:32]
