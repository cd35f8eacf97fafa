"""How much work can run at once."""

import os


def usable_cores() -> int:
    """The cores that this process may run on, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def use_one_blas_thread() -> None:
    """Call before NumPy loads. The models are small, so more threads only burn time waiting."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
