# SPDX-License-Identifier: GPL-2.0
"""What gdb makes of the processes in $PIDS: a line of JSON for each, spelled as vmview spells it."""
import json
import os
import re

import gdb

INTEGERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR)


def spell(value):
    kind = value.type.strip_typedefs().code
    # gdb gives no size to an array whose bound was optimised out.
    if value.is_optimized_out or not value.type.sizeof:
        return None
    if kind == gdb.TYPE_CODE_PTR:
        return hex(int(value))
    if kind in INTEGERS:
        return str(int(value))
    return value.format_string().replace("\\000", "")


def variables(frame):
    """Up to the function that the frame is, or is inlined as."""
    block = frame.block()
    while True:
        for symbol in block:
            if (symbol.is_argument or symbol.is_variable) and not symbol.name.startswith("__"):
                value = symbol.value(frame)
                address = None if value.address is None else hex(int(value.address))
                yield {"name": symbol.name, "addr": address, "value": spell(value)}
        if block.function:
            return
        block = block.superblock


def own_frames():
    frame, inlined = gdb.newest_frame(), []
    while frame:
        if frame.type() != gdb.TAILCALL_FRAME and not gdb.solib_name(frame.pc()) and frame.function():
            frame.select()
            inlined += variables(frame)
            if frame.type() != gdb.INLINE_FRAME:
                info = gdb.execute("info frame", to_string=True)
                yield {
                    "pc": hex(frame.pc()),
                    "line": frame.find_sal().line,
                    "cfa": re.search(r"frame at (\w+)", info)[1],
                    "saved": dict(re.findall(r"(\w+) at (0x\w+)", info.split("Saved registers:")[1])),
                    "variables": sorted(inlined, key=lambda variable: variable["name"]),
                }
                inlined = []
        frame = frame.older()


for inferior, pid in enumerate(os.environ["PIDS"].split(), 2):
    gdb.execute("add-inferior -no-connection", to_string=True)
    gdb.execute(f"inferior {inferior}", to_string=True)
    gdb.execute(f"attach {pid}", to_string=True)
    print(json.dumps(list(own_frames())))
    gdb.execute("detach", to_string=True)
