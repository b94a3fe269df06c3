#!/usr/bin/env bash
# Runs the tests and the main job on a real Windows Python, under Wine. It needs Debian, micromamba and 5 GB.
#
#   scripts/check_windows.sh [PYTEST ARGUMENTS]   everything, or only those tests
#
# All that it installs, but for Debian's packages, is in build/windows. Later, build/windows/python runs that Python.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/build/windows
mkdir -p "$home"

scripts/install_debian_packages.sh wine wine64 gcc-mingw-w64-x86-64-win32 python3-venv
[ -d "$home/py" ] || micromamba create -y -q -p "$home/py" --platform win-64 -c conda-forge python=3.11
python3 -m venv "$home/tools"
"$home/tools/bin/pip" install -q --upgrade uv
# From 6.10, Qt needs Windows' own ICU, which Wine 8 lacks.
"$home/tools/bin/uv" pip install -q --upgrade --python-platform windows --python-version 3.11 \
  --target "$home/py/Lib/site-packages" -r pyproject.toml --extra dev "PySide6-Essentials<6.10" pip

# Wine turns access lists into modes, which root would otherwise ignore.
unprivileged=$([ "$(id -u)" != 0 ] || echo setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
cat >"$home/wine" <<END
#!/usr/bin/env bash
export WINEPREFIX="$home/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b;winedbg.exe=d"
export WINEPATH="Z:$home/py;Z:$home/py/Library/bin" KMP_AFFINITY=disabled
set -o pipefail
$unprivileged /usr/lib/wine/wine64 "\$@" </dev/null 2>&1 | cat
END
printf '#!/usr/bin/env bash\nexec "%s/wine" "%s/py/python.exe" "$@"\n' "$home" "$home" >"$home/python"
chmod +x "$home/wine" "$home/python"

if [ ! -f "$home/prefix/drive_c/windows/system32/bcryptprimitives.dll" ]; then
  "$home/wine" wineboot -i >/dev/null
  "$home/wine" winecfg -v win10
  # Extensions that are written in Rust need this one function, which Wine 8 lacks.
  x86_64-w64-mingw32-gcc -shared -o "$home/prefix/drive_c/windows/system32/bcryptprimitives.dll" -x c - -ladvapi32 <<'END'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return SystemFunction036(data, (ULONG)size); }
END
fi

python=$home/python
"$python" -c "import platform, torch; print(platform.platform(), 'with torch', torch.__version__)"
"$python" -m pytest -rs -p no:cacheprovider "$@"
[ $# = 0 ] || exit 0
"$home/tools/bin/uv" build -q --wheel --clear --out-dir "$home/wheel"
"$python" -m pip install -q --no-deps --force-reinstall --no-index --find-links "Z:$home/wheel" faceval
"$python" -m scripts.check_installed --no-window
