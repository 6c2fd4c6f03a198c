# shellcheck shell=bash
# Packages, ports and processes, for the subjects' scripts.

shopt -s inherit_errexit

fail() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# Interpreters come from the system. Root gets the missing ones installed.
need_packages() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2> /dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || fail "first run: sudo apt-get install ${missing[*]}"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" > /dev/null
}

# Unpacks Debian packages into ./debian without installing them.
unpack_packages() {
    local download=(apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@") archive
    "${download[@]}" 2> /dev/null || { apt-get update -qq && "${download[@]}"; }
    for archive in *.deb; do
        dpkg -x "$archive" debian
        rm "$archive"
    done
}

# Unpacks the makers' archive of a Debian source package, with these arguments for tar.
unpack_source() {
    local package=$1 apt=$PWD/apt uri
    shift
    mkdir -p "$apt/lists/partial"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' \
        'Label: Debian' 'Created-By: Packages' | sort -u > "$apt/sources.list"
    local options=(-qq -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt" -o APT::Sandbox::User="$(id -un)")
    apt-get "${options[@]}" update
    uri=$(apt-get "${options[@]}" source --print-uris "$package" | grep -m 1 -o "[^']*\.orig\.tar[^']*'" | tr -d "'")
    /usr/lib/apt/apt-helper "${options[@]}" download-file "$uri" "$apt/source.tar"
    tar --extract --file "$apt/source.tar" "$@"
    rm -r "$apt"
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# Waits three minutes for process $2 to listen on port $1, and gives up at once if it has ended.
wait_for_port() {
    local deadline=$((SECONDS + 180))
    while ((SECONDS < deadline)) && [[ -n $(identify "$2") ]]; do
        grep -qE ":$(printf %04X "$1") 0+:0000 0A " /proc/net/tcp* && return
        sleep 0.05
    done
    return 1
}

# Prints a live process's id and start time. Unlike the id alone, that is never reused.
identify() {
    local status fields
    { read -r status < "/proc/$1/stat"; } 2> /dev/null || return 0
    read -ra fields <<< "${status##*) }"
    [[ ${fields[0]} == Z ]] || echo "$1 ${fields[19]}"
}

# These two take a file that `identify` wrote.
is_running() {
    local id started
    [[ -s $1 ]] && read -r id started < "$1" && [[ $(identify "$id") == "$id $started" ]]
}

end_process() {
    is_running "$1" || return 0
    local id deadline=$((SECONDS + 30))
    read -r id _ < "$1"
    kill "$id"
    while is_running "$1"; do
        ((SECONDS < deadline)) || kill -KILL "$id"
        sleep 0.05
    done
}
