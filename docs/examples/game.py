"""Blocks and frames from Python. Put libframegate.so on the library path."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

probe = ctypes.CDLL("libframegate.so")


@contextmanager
def block(name: str) -> Iterator[None]:
    probe.fg_begin(name.encode())
    try:
        yield
    finally:
        probe.fg_end()


for _ in range(100):
    with block("update"):
        total = sum(range(10_000))
    probe.fg_counter(b"total", ctypes.c_double(total))
    probe.fg_frame()
