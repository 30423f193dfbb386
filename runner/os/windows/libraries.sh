#!/usr/bin/env bash
# Usage: libraries.sh FOLDER COMPILER
# Gathers the runner's libraries for Windows in FOLDER/Library: conda-forge's builds, and jansson,
# which it lacks, built from the source package of this Debian or Ubuntu.
set -euo pipefail

mkdir -p "$(dirname "$1")"
folder=$(realpath "$1")
compiler=$2
if ! command -v micromamba >/dev/null; then
    echo "make windows takes its libraries from conda-forge; install micromamba first" >&2
    exit 1
fi

echo "Fetching libcurl, zstd, libsodium, libyaml and libiconv for Windows from conda-forge"
rm -rf "$folder"
CONDA_OVERRIDE_WIN=10 micromamba create --yes --quiet --prefix "$folder" --platform win-64 \
    --channel conda-forge libcurl zstd libsodium yaml libiconv >/dev/null

echo "Building jansson for Windows"
work=$folder/jansson
mkdir -p "$work/lists/partial"
cd "$work"
# shellcheck disable=SC2016 # these are apt's variables
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Identifier: Packages' |
    sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --download-only jansson >/dev/null
tar --extract --strip-components=1 --file jansson_*.orig.tar.*z*
cmake -S . -B built -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER="$compiler" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$folder/Library" \
    -DJANSSON_BUILD_DOCS=OFF -DJANSSON_WITHOUT_TESTS=ON -DJANSSON_EXAMPLES=OFF >/dev/null
cmake --build built --target install >/dev/null 2>&1
