"""Moving, undoing and searching: python -m benchmarks.files"""

import json
import os
import random
import shutil
import time
from itertools import accumulate

from benchmarks.harness import BARE, bench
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
    dice = random.Random(1)
    vocabulary = ["".join(dice.choices("etaoinshrdlucmp", k=dice.randint(2, 9))) for _ in range(20_000)]
    frequencies = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def page() -> str:
        """Return 50 lines of made-up words, some as common and some as rare as in real prose."""
        return "\n".join(" ".join(dice.choices(vocabulary, cum_weights=frequencies, k=12)) for _ in range(50))

    question = f"What is the {vocabulary[5]} of {vocabulary[300]} in mitosis?"
    for files in (200, 2_000):
        for number in range(files):
            if not (path := b.folder / f"{number}.pdf").exists():
                path.write_bytes(pdf(*(page() for _ in range(10)), "mitosis" if number % 20 == 0 else "The end"))
        for _ in range(ROUNDS if files == 200 else 1):
            shutil.rmtree(b.home / "cache", ignore_errors=True)
            b.bare_turn()
            b.deskmate(f"first search of {files:,} PDFs", "search", question)
            b.deskmate(f"later search of {files:,} PDFs", "search", question)
    b.show("start-up")
    b.show("os.rename 1,000 and back")
    b.show("move 1,000 and undo", "20 x that + 2 start-ups, 1,000")
    b.show("move 10,000 and undo", "move 1,000 and undo")
    b.show(BARE)
    for which in ("first", "later"):
        b.show(f"{which} search of 200 PDFs", BARE)
        b.show(f"{which} search of 2,000 PDFs", f"{which} search of 200 PDFs")
