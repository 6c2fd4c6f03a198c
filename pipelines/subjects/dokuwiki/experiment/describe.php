<?php
// Prints the `subject` record for the DokuWiki in the given folder.
const CONDITIONS = [T_IF, T_ELSEIF, T_WHILE, T_FOR, T_FOREACH, T_CASE];

$app = $argv[1];
$size = ['classes' => 0, 'methods' => 0, 'conditions' => 0, 'lines' => 0];
foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator($app)) as $path => $_) {
    if (!str_ends_with($path, '.php') || preg_match('~/(vendor|lang)/~', substr($path, strlen($app)))) {
        continue;
    }
    $lines = [];
    $previous = null;
    foreach (PhpToken::tokenize(file_get_contents($path)) as $token) {
        if ($token->isIgnorable()) {
            continue;
        }
        $size['classes'] += (int) ($token->is(T_CLASS) && !$previous?->is(T_DOUBLE_COLON));
        $size['methods'] += (int) $token->is(T_FUNCTION);
        $size['conditions'] += (int) $token->is(CONDITIONS);
        $lines[$token->line] = true;
        $previous = $token;
    }
    $size['lines'] += count($lines);
}
echo json_encode([
    'type' => 'subject',
    'name' => 'DokuWiki',
    'version' => strtok(file_get_contents("$app/VERSION"), " \n"),
    'language' => 'PHP',
    ...$size,
    'counted_by' => "PHP's tokenizer, without vendor/ and translations; lines that hold code",
]), "\n";
