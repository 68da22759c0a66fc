"""Downloading and caching the Snotel file, which is not bundled because its licence is unclear."""

import os
from contextlib import suppress
from pathlib import Path
from threading import Thread

import pandas as pd
lazy import pooch

from aiclab.errors import emit_warning

URL = (
    "https://raw.githubusercontent.com/gpeterson406/Greenwood_Book/"
    "ce964866c96e07d38739a4e77ed3785c5fe97afa/snotel_s.csv"
)
SHA256 = "126360fa1bd74d525e7c61b76b5c359dc73ee41b67c351d3dc026e5c1aea38ab"
DOWNLOAD_TIMEOUT_SECONDS = 2.0


def load_published_data() -> pd.DataFrame | None:
    """Load the file from the cache or from `URL`. If it is unavailable, warn and return None."""
    path = Path(os.environ.get("AICLAB_DATA") or pooch.os_cache("aiclab"), "snotel_s.csv")
    is_offline = os.environ.get("AICLAB_OFFLINE", "") not in ("", "0")
    if not is_offline and not _has_expected_checksum(path):
        # A thread, because a socket timeout does not cover a DNS lookup that hangs.
        thread = Thread(target=_download_file, args=[path], daemon=True)
        thread.start()
        thread.join(DOWNLOAD_TIMEOUT_SECONDS)
    if not _has_expected_checksum(path):
        message = "Snotel: a synthetic stand-in, with the same AIC table."
        if path.exists():
            message += f" For the real file, replace the altered or unreadable {path}."
        elif not is_offline:  # the site and the grader set is_offline, and a reader cannot unset it
            message += " For the real file, load it while online."
        emit_warning(message)
        return None
    sites = pd.read_csv(path).drop(columns="ID")
    return sites.set_index(sites.pop("Station").str.strip())


def _has_expected_checksum(path: Path) -> bool:
    try:
        return pooch.file_hash(str(path)) == SHA256
    except OSError:  # missing or unreadable
        return False


def _download_file(path: Path) -> None:
    pooch.get_logger().setLevel("WARNING")
    with suppress(OSError, ValueError):  # a network error, or a checksum mismatch
        pooch.retrieve(
            URL, SHA256, path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=10)
        )
