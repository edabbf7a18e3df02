"""Moving, undoing and searching: python -m benchmarks.files"""

import json
import os
import shutil
import time

from benchmarks.harness import bench
from tests.support import pdf

ROUNDS = 3
MOVE = json.dumps({"moves": [{"source": "in/*.txt", "destination": "out/"}]})

with bench() as b:
    for files in (1_000, 10_000):
        (b.folder / "in").mkdir()
        pairs = [(f"{b.folder}/in/{n}.txt", f"{b.folder}/plain/{n}.txt") for n in range(files)]
        (b.folder / "plain").mkdir(exist_ok=True)
        for source, _ in pairs:
            with open(source, "w") as file:
                file.write(source)
        for _ in range(ROUNDS):
            b.deskmate("start-up", "history")
            start = time.perf_counter()
            for source, destination in [*pairs, *(pair[::-1] for pair in pairs)]:
                os.rename(source, destination)
            loop = time.perf_counter() - start
            b.seconds[f"os.rename {files:,} and back"].append(loop)
            b.deskmate("move", "call", "move_files", MOVE, "--yes")
            assert len(os.listdir(b.folder / "out")) == files
            b.deskmate("undo", "undo", "--yes")
            assert len(os.listdir(b.folder / "in")) == files
            b.seconds[f"move {files:,} and undo"].append(b.seconds["move"][-1] + b.seconds["undo"][-1])
            b.seconds[f"20 x that + 2 start-ups, {files:,}"].append(20 * loop + 2 * b.seconds["start-up"][-1])
        shutil.rmtree(b.folder / "in")
    for number in range(200):
        pages = [
            f"Lecture {number}, page {page}: a line of notes about cells and how they divide.\n" * 50
            for page in range(10)
        ]
        (b.folder / f"{number}.pdf").write_bytes(pdf(*pages, "mitosis" if number % 20 == 0 else "The end"))
    for name in ["first search of 200 PDFs", *["second search"] * ROUNDS]:
        b.deskmate(name, "call", "search_files", "query=mitosis")
    b.show("start-up")
    b.show("os.rename 1,000 and back")
    b.show("move 1,000 and undo", "20 x that + 2 start-ups, 1,000")
    b.show("move 10,000 and undo", "move 1,000 and undo")
    b.show("second search")
    b.show("first search of 200 PDFs", "second search")
