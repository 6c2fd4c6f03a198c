<?php
// DokuWiki runs this first. Its settings change as it is used, so they are part of the state.
define('DOKU_CONF', dirname(__DIR__, 2) . '/state/conf/');
define('DOKU_MAIN_CONF', DOKU_CONF);

// The real function is disabled. Registering must still work.
if (!function_exists('mail')) {
    function mail(...$message)
    {
        return true;
    }
}
