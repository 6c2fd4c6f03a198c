# shellcheck shell=bash disable=SC2154,SC2034
# The subject is the console, org.h2.server.web. The engine is its database, and is left out.

web=org/h2/server/web
source_folder=$work/source
# Whatever stands here wins over the jar.
patches=$INSTANCE/app/patches
class_path=$patches:$work/launcher:$INSTANCE/app/h2.jar:$work/debian/usr/share/java/org.jacoco.core.jar
class_path+=:$work/debian/usr/share/java/asm-all.jar

set_up() {
    command -v javac > /dev/null || need_packages default-jdk-headless
    rm -rf source debian launcher
    mkdir source launcher
    unpack_packages libjacoco-java libasm-java libh2-java
    unpack_source h2database --directory source --strip-components 3 --wildcards "*/src/main/$web/*"
    (cd launcher && jar xf ../debian/usr/share/java/org.jacoco.agent.jar jacocoagent.jar)
    javac -d launcher -cp "$class_path:debian/usr/share/java/h2.jar:launcher/jacocoagent.jar" "$here/Launcher.java"
}

server_options() {
    [[ -z ${COVERAGE-} ]] || echo "-javaagent:$work/launcher/jacocoagent.jar=output=none,includes=${web//\//.}.*"
    printf '%s\n' "-Dcontrol=$INSTANCE/scratch/control" -cp "$class_path" Launcher
}

tell_launcher() {
    exec 3<> "/dev/tcp/127.0.0.1/$(< "$INSTANCE/scratch/control")"
    echo "$1" >&3
    cat <&3
}

# A database that is open ignores a state that is put under it.
needs_settling=true
settle() {
    tell_launcher restart
}

write_coverage() {
    tell_launcher coverage
}

compiles() {
    local path
    path=$(< "$1/path")
    rm -rf "$1/patches"
    mkdir -p "$1"/{patches/org/h2/util,"source/${path%/*}"}
    cp "$1/faulty" "$1/source/$path"
    if [[ $path == *.java ]]; then
        javac -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -d "$1/patches" -cp "$work/debian/usr/share/java/h2.jar" "$1/source/$path"
    else
        (cd "$1/patches" && jar xf "$work/debian/usr/share/java/h2.jar" org/h2/util/data.zip)
        jar ufM "$1/patches/org/h2/util/data.zip" -C "$1/source" "$path"
    fi
}

plant() {
    [[ -d $1/patches ]] || compiles "$1"
    cp -r "$1/patches" "$patches"
}

unplant() {
    rm -r "$patches"
}

describe() {
    subject start > /dev/null
    tell_launcher describe
}
