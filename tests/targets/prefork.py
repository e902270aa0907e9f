# SPDX-License-Identifier: GPL-2.0
"""A pre-forking server whose workers only read. Each reports what it has stopped sharing."""
import os


def private_pages():
    with open("/proc/self/smaps_rollup", "rb") as totals:
        return int(totals.read().split(b"Private_Dirty:")[1].split()[0]) // 4


def serve():
    for index in range(len(cache)):
        cache[index]  # Taking a reference writes to the object's count.


cache = [b"%0200d" % number for number in range(10000)]
print("cache_pages=%d" % len({id(entry) // 4096 for entry in cache}), flush=True)
for worker in range(2):
    if os.fork() == 0:
        before = private_pages()
        serve()
        print("lost_pages=%d" % (private_pages() - before), flush=True)
        os._exit(0)
    os.wait()
os._exit(0)
