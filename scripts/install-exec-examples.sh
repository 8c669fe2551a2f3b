#!/usr/bin/env bash
# Gets the examples of `--exec` ready to run: redis-py in a virtual environment, redislock in a binary, and Redisson in a jar.
# It needs Python 3, Go 1.21 or later, JDK 17 or later and Maven, and is safe to run again.
set -euo pipefail
cd "$(dirname "$0")/../examples/exec"

for program in python3 go mvn; do
  command -v "$program" >/dev/null || { echo "$program is not on PATH. Install it, and run this again." >&2; exit 2; }
done

kits=../../templates/kits
cp $kits/locklab.py redis-py/
cp $kits/locklab.go redislock/
cp $kits/LockLab.java redisson/src/main/java/

python3 -m venv redis-py/.venv
redis-py/.venv/bin/pip install --quiet --disable-pip-version-check --requirement redis-py/requirements.txt
go build -C redislock -buildvcs=false -o lock .
mvn --batch-mode --quiet --file redisson/pom.xml package
echo "The examples are ready. docs/exec.md has their commands."
