# shellcheck shell=bash disable=SC2154
# Debian's DokuWiki, put back into one folder that can be copied anywhere.

need_packages php-cli php-xml
unpack_packages dokuwiki php-geshi php-phpseclib libphp-simplepie \
    libjs-jquery libjs-jquery-cookie libjs-jquery-ui

cp -a debian/usr/share/dokuwiki/. app
rm app/{.htaccess,install.php,lib/plugins,lib/tpl}
mv debian/var/lib/dokuwiki/lib/{plugins,tpl} app/lib
mkdir app/vendor/debian
mv debian/usr/share/{php,php-geshi,javascript} app/vendor/debian
mv debian/var/lib/dokuwiki/data state/data
mv debian/etc/dokuwiki state/conf
rm -r debian state/conf/{acl,users}.auth.php

# Debian's absolute paths, in files that are all two folders deep or have DOKU_INC.
sed -i "s#\(\$vendorDir \. \)\?'/usr/share/#__DIR__ . '/../debian/#" app/vendor/composer/autoload_*.php
sed -i "s#'/usr/share/#DOKU_INC . 'vendor/debian/#" app/inc/{load,parserutils}.php app/lib/exe/{js,jquery}.php

# Whatever calls other hosts goes.
rm -r app/lib/plugins/{extension,popularity,authad,authldap}
sed -i '/{{rss>/d; /{{https\?:/d' state/data/pages/wiki/syntax.txt

cp "$here/seed/preload.php" app/inc
cp -r "$here/seed/conf" state
cp -r "$here/seed/pages" state/data
# shellcheck disable=SC2016 # The variable is PHP's.
hash=$(php -r 'echo password_hash($argv[1], PASSWORD_BCRYPT, ["cost" => 4]);' "$(sed -n 's/^password=//p' "$here/secrets")")
for account in admin:admin,user alice:user bob:user carol:user; do
    login=${account%:*}
    echo "$login:$hash:${login^}:$login@example.org:${account#*:}"
done > state/conf/users.auth.php

# Pages show these times, so every installation has the same.
find app state -exec touch -h -d 2024-03-05T09:30:00Z {} +
HTTP_HOST=localhost SERVER_PORT=80 php app/bin/indexer.php --quiet
