# Sourced by the scripts beside it: makes .venv and keeps it in step with a requirements file.
root=$(cd "$(dirname "$0")/.." && pwd)
venv="$root/.venv"
export PYTHONPATH="$root${PYTHONPATH:+:$PYTHONPATH}"

fail() {
    echo "feedsite: $1" >&2
    exit 1
}

make_venv() {
    python=${PYTHON:-python3}
    command -v "$python" >/dev/null || fail "Python 3.11 or newer is needed, and $python was not found."
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "Python 3.11 or newer is needed, but $python is $("$python" -V 2>&1). Set PYTHON to a newer one."
    "$python" -m venv --clear "$venv" >/dev/null 2>&1 ||
        fail "$python could not make $venv. On Debian and Ubuntu, install python3-venv."
}

install_requirements() {
    [ -x "$venv/bin/pip" ] && [ -x "$venv/bin/python" ] || make_venv
    stamp="$venv/$1.installed"
    wanted=$(cat "$root"/requirements*.txt | cksum)
    [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
    echo "Installing Python packages..." >&2
    "$venv/bin/python" -m pip install --disable-pip-version-check -r "$root/$1" >"$venv/pip.log" 2>&1 ||
        fail "could not download the Python packages. Check the network; the details are in $venv/pip.log."
    echo "$wanted" >"$stamp"
}
