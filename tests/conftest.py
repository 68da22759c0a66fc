import os

from hypothesis import HealthCheck, settings

os.environ["AICLAB_OFFLINE"] = "1"
os.environ.setdefault("MPLBACKEND", "Agg")
# Tests run side by side; BLAS threads on top of that only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that the parallel workers finish together."""
    items.sort(key=lambda item: item.path.parent.name not in ("lessons", "pages"))
