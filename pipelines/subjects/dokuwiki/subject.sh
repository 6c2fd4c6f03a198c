# shellcheck shell=bash disable=SC2154

serve() {
    # A planted fault can flip a setting, so PHP itself loses the means to call out.
    local outbound=fsockopen,pfsockopen,stream_socket_client,socket_create,ftp_connect,curl_init,mail
    outbound+=,gethostbyaddr,gethostbyname,gethostbynamel,dns_get_record,checkdnsrr,getmxrr
    exec php -d disable_functions="$outbound" -d allow_url_fopen=0 \
        -d session.save_path="$instance/scratch" -d date.timezone=UTC -d opcache.revalidate_freq=0 \
        "${server_options[@]}" -q -S "127.0.0.1:$1" -t "$instance/app"
}

# The change log names the account, so an edit without the login does not count.
count_edits() {
    local changes=$state/data/meta/garden/roses.changes
    if grep -q 'Prune in late winter' "$state/data/pages/garden/roses.txt"; then
        awk -F '\t' '$5 == "alice" { edits++ } END { print edits + 0 }' "$changes"
    else
        echo 0
    fi
}
