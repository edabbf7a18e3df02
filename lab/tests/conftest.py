"""pytest runs this first. These made-up settings win over .env, so no test uses your real server, password or key."""

import os

os.environ.update(API_BASE_URL="http://tasks.test", API_USERNAME="ana", API_PASSWORD="my-password", GEMINI_API_KEY="")
