#!/usr/bin/env bash
# Builds the jars for bin/jetsnake. It says what Maven is doing, and shows Maven's own output only if the build fails.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p target
log=target/build.log

report() {
    local line step shown='' downloads=0
    while IFS= read -r line; do
        case $line in
            *' Downloaded from '*)
                downloads=$((downloads + 1))
                [ $((downloads % 50)) != 0 ] || echo "  downloaded $downloads files ($SECONDS s)"
                continue
                ;;
            *'--- '*:compile\ *) step='compiling' ;;
            *'--- '*:jar\ *default-jar*) step='packing the jars' ;;
            *'--- '*:shade\ *) step='adding their libraries' ;;
            *) continue ;;
        esac
        [ "$step" = "$shown" ] || echo "  $step ($SECONDS s)"
        shown=$step
    done
}

echo "Building Jetsnake with Maven. The first time, this takes a minute or two."
if ! mvn --batch-mode -DskipTests -Dmaven.test.skip=true -Dmaven.javadoc.skip=true package 2>&1 | tee "$log" | report; then
    # Some builds of Maven print colour codes even in batch mode.
    sed -e $'s/\e\\[[0-9;]*m//g' -e '/^\[INFO\]/d' "$log" | tail -n 30
    echo "The build has failed. All of its output is in $PWD/$log"
    exit 1
fi
echo "Built in $SECONDS s."
