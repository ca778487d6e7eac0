"""The process's use of memory."""


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it keeps one batch's memory for the next."""
    bytes(1 << 24)
