#!/usr/bin/env bash
# Builds the jars for bin/jetsnake. It says what Maven is doing, and shows Maven's own output only if the build fails.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p target
log=target/build.log

# Adds an empty line every second, so that report() also gets a turn while Maven is silent.
build() {
    local ticker status=0
    while sleep 1 >/dev/null; do echo; done 2>/dev/null &
    ticker=$!
    mvn --batch-mode -DskipTests -Dmaven.test.skip=true package 2>&1 | tee "$log" || status=$?
    kill "$ticker"
    return "$status"
}

report() {
    local line step=starting shown=starting said=$SECONDS
    while IFS= read -r line; do
        case $line in
            *' Downloaded from '*) step='downloading libraries' ;;
            *'--- '*:compile\ * | *' Compiling '*) step='compiling' ;;
            *'--- '*:jar\ *default-jar*) step='packing the jars' ;;
            *'--- '*:shade\ *) step='adding their libraries' ;;
        esac
        if [ "$step" != "$shown" ]; then
            echo "  $step ($SECONDS s)"
        elif [ $((SECONDS - said)) -ge 10 ]; then
            echo "  still $step ($SECONDS s)"
        else
            continue
        fi
        shown=$step said=$SECONDS
    done
}

echo "Building Jetsnake with Maven. The first time, this takes a minute or two."
if ! build | report; then
    # Some builds of Maven print colour codes even in batch mode.
    sed -e $'s/\e\\[[0-9;]*m//g' -e '/^\[INFO\]/d' "$log" | tail -n 30
    echo "The build has failed. All of its output is in $PWD/$log"
    exit 1
fi
echo "Built in $SECONDS s. Starting Jetsnake, which takes a few seconds."
