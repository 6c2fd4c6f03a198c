<?php
// Runs before each request, and appends the lines that it ran to the session's LCOV report.
\pcov\start();

// A function that is registered during shutdown runs after the application's own.
register_shutdown_function(fn() => register_shutdown_function(function () {
    \pcov\stop();
    $app = ini_get('pcov.directory');
    $report = '';
    foreach (\pcov\collect(\pcov\inclusive, \pcov\waiting()) as $file => $lines) {
        $report .= 'SF:' . substr($file, strlen($app) + 1) . "\n";
        foreach (array_keys($lines, 1) as $line) {
            $report .= "DA:$line,1\n";
        }
        $report .= "end_of_record\n";
    }
    file_put_contents("$app/../scratch/coverage.lcov", $report, FILE_APPEND);
}));
