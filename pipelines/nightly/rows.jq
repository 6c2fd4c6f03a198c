# Takes the place of ctx: `jq -nc -f rows.jq`. Here an attribute is a method and the first two
# segments of a path, with its numbers folded. Change `attribute` to suit your application.

def attribute:
  select(.status != 404)
  | (.target | sub("[?#;].*"; "")) as $path
  | select($path | test("\\.(css|js|png|jpe?g|gif|svg|ico|woff2?)$"; "i") | not)
  | "\(.method) \($path | split("/")[:3] | join("/") | gsub("[0-9]+"; "{n}"))";

def with_row:
  ([.requests[] | attribute] | unique) as $attrs
  | select($attrs != [])
  | ., {type: "row", session: .id, attrs: $attrs};

# A store refuses rows with other settings than its own, so raise the number when `attribute` changes.
{type: "open", tool: "sessions-to-context", format: 1, settings: {"rows.jq": 1}},
# Other records must pass, since one may say that log2sess failed.
(inputs | if .type == "session" then with_row else . end),
# A stream without this record is refused, so a run that is cut short feeds nothing.
{type: "close", tool: "sessions-to-context"}
