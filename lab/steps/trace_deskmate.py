"""Run `deskmate --trace REQUEST` against the scripted model, to see a whole turn with no key."""

import os
import sys

from deskmate.cli import main
from deskmate.lab.scripted import ScriptedGemini

request = " ".join(sys.argv[1:]) or "Add 2 hours of chemistry"
print("[This is a scripted model, not Gemini. It only sends its messages in Gemini's format.]", flush=True)
with ScriptedGemini() as scripted:
    os.environ.update(scripted.settings, DESKMATE_PROVIDER="gemini", GEMINI_MODEL="scripted")
    sys.exit(main(arguments=["--trace", "--env-file", ".env", request]))
