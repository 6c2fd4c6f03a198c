"""Prints what a gazette's database holds and its seed does not, without ids or times.

Usage: writes.py DATABASE SEED
"""

import sqlite3
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

# E-mail addresses are left out, since a recording does not keep them.
QUERIES = {
    "revision": """
        SELECT content ->> 'slug', content ->> 'title', content ->> 'intro', image.title, username
        FROM wagtailcore_revision
        LEFT JOIN wagtailimages_image image ON image.id = content ->> 'picture'
        LEFT JOIN auth_user ON auth_user.id = user_id""",
    "image": """
        SELECT title, username FROM wagtailimages_image
        LEFT JOIN auth_user ON auth_user.id = uploaded_by_user_id""",
    "user": """
        SELECT username, first_name, last_name, group_concat(auth_group.name) FROM auth_user
        LEFT JOIN auth_user_groups ON user_id = auth_user.id
        LEFT JOIN auth_group ON auth_group.id = group_id
        GROUP BY auth_user.id""",
    "message": """
        SELECT form_data ->> 'name', form_data ->> 'subject', form_data ->> 'message'
        FROM wagtailforms_formsubmission""",
    # The log has a page's title at the time, so renaming or deleting it later changes no line.
    "page": """
        SELECT substr(action, length('wagtail.') + 1), label, username,
               nullif(data ->> 'comment', '')
        FROM wagtailcore_pagelogentry LEFT JOIN auth_user ON auth_user.id = user_id""",
}


def lines_of(path: str) -> Counter[str]:
    uri = f"{Path(path).resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True)) as database:
        return Counter(
            f"{kind} " + " | ".join(" ".join((cell or "-").split()) for cell in row)
            for kind, query in QUERIES.items()
            for row in database.execute(query)
        )


if __name__ == "__main__":
    for line in sorted((lines_of(sys.argv[1]) - lines_of(sys.argv[2])).elements()):
        print(line)
