#!/usr/bin/env bash
# Installs Closeout into an environment of its own under RUNNER_TEMP. The job's Python and PATH stay as they are.
set -euo pipefail

fail() {
  echo "::error title=Closeout::$1"
  exit 1
}

# The first python3 may be a project's environment that has no pip, as those that uv makes.
python_with_pip() {
  while read -r one; do
    "$one" -I -m pip --version >/dev/null 2>&1 && echo "$one" && return
  done < <(type -aP python3)
  return 1
}

[ "${RUNNER_OS:-}" != Windows ] || fail "Closeout needs a Linux or macOS runner."
action=$(cd "$(dirname "$0")" && pwd)
home="$RUNNER_TEMP/closeout-install-$(cat "$action"/*.txt | cksum | cut -d' ' -f1)"
python="$home/venv/bin/python"

# Settings in the checkout, such as uv.toml or .python-version, are the pull request's.
mkdir -p "$home"
cd "$home"
unset VIRTUAL_ENV UV_PYTHON UV_SYSTEM_PYTHON PIP_USER PIP_REQUIRE_VIRTUALENV
export UV_NO_CONFIG=1 UV_CACHE_DIR="$home/cache" UV_PYTHON_INSTALL_DIR="$home/python"

if [ ! -e installed ]; then
  # uv fetches in parallel, and brings a newer Python where the runner has none.
  with_pip=$(python_with_pip) || fail "Closeout needs python3 with pip; add actions/setup-python."
  "$with_pip" -I -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --only-binary :all: \
    --require-hashes --upgrade --target uv -r "$action/uv.txt" 2>pip.log || { cat pip.log; fail "uv did not install."; }
  cached=$(printf ':%s' "${RUNNER_TOOL_CACHE:-/nonexistent}"/Python/3.1[1-9].*/*/bin)
  PATH="$PATH$cached" uv/bin/uv venv --quiet --clear --python '>=3.11' venv ||
    fail "Closeout needs Python 3.11 or newer, and none could be had; add actions/setup-python."
  uv/bin/uv pip install --quiet --python "$python" --require-hashes --only-binary :all: -r "$action/requirements.txt"
  touch installed
fi

if [ "${WITH_BROWSER:-}" = true ]; then
  uv/bin/uv pip install --quiet --python "$python" --require-hashes --only-binary :all: -r "$action/browser.txt"
fi

# A copy, since with `uses: ./` checking out the head would change the code while it runs.
package=$(echo "$home"/venv/lib/python*/site-packages)/closeout
if ! diff -rq -x __pycache__ "$action/../bot/closeout" "$package" >/dev/null 2>&1; then
  rm -rf "$package"
  cp -R "$action/../bot/closeout" "$package"
fi
echo "python=$python" >>"$GITHUB_OUTPUT"
