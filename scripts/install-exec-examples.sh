#!/usr/bin/env bash
# Gets the examples of `--exec` ready to run: redis-py in a virtual environment, and Redisson in a jar.
# It needs Python 3, JDK 17 or later and Maven, and is safe to run again.
set -euo pipefail
cd "$(dirname "$0")/../examples/exec"

for program in python3 mvn; do
  command -v "$program" >/dev/null || { echo "$program is not on PATH. Install it, and run this again." >&2; exit 2; }
done

python3 -m venv redis-py/.venv
redis-py/.venv/bin/pip install --quiet --disable-pip-version-check --requirement redis-py/requirements.txt
mvn --batch-mode --quiet --file redisson/pom.xml package
echo "The examples are ready. docs/exec.md has their commands."
