# SPDX-License-Identifier: GPL-2.0
import os

def descend(depth):
    if depth > 1:
        return descend(depth - 1)
    print(f"[checkpoint in pid {os.getpid()}]", flush=True)
    os.read(0, 1)

descend(500)
