# shellcheck shell=bash disable=SC2154
# Debian's H2, with a small database.

command -v java > /dev/null || need_packages default-jre-headless
unpack_packages libh2-java
cp -L debian/usr/share/java/h2.jar app
rm -r debian

cp "$here/seed/console.properties" state/.h2.server.properties
java -cp app/h2.jar org.h2.tools.RunScript -url jdbc:h2:./state/library -script "$here/seed/library.sql" \
    -user sa -password "$(sed -n 's/^password=//p' "$here/secrets")"
