"""Fills a migrated, empty Wagtail with the gazette's staff and first pages."""

import sys
from datetime import UTC, datetime, timedelta

import django

POSTS = {
    "The ferry runs again": "Two crossings a day, weather allowing.",
    "Apples for the taking": "The old orchard is open on Saturdays.",
    "A new roof for the hall": "The work should be done before winter.",
}
QUESTIONS = {
    "Name": "singleline",
    "Email": "email",
    "Subject": "singleline",
    "Message": "multiline",
}
STAFF = {"edith": "Editors", "emil": "Editors", "maud": "Moderators"}
FIRST_ISSUE = datetime(2024, 3, 5, 9, 30, tzinfo=UTC)


def add_staff(password: str) -> None:
    from django.contrib.auth.models import Group, User

    User.objects.create_superuser("arno", "arno@example.org", password)
    for name, group in STAFF.items():
        user = User.objects.create_user(name, f"{name}@example.org", password)
        user.groups.add(Group.objects.get(name=group))


def add_pages() -> None:
    from gazette.models import ContactPage, FrontPage, Post, Question
    from wagtail.models import Page, Site

    # The site goes with Wagtail's own welcome page.
    Page.objects.get(depth=2).delete()
    front = FrontPage(title="Village gazette", slug="gazette")
    Page.get_first_root_node().add_child(instance=front)
    Site.objects.create(hostname="127.0.0.1", root_page=front, is_default_site=True)

    contact = ContactPage(title="Write to us", slug="contact")
    contact.form_fields = [
        Question(label=label, field_type=kind) for label, kind in QUESTIONS.items()
    ]
    front.add_child(instance=contact)
    for week, (title, intro) in enumerate(POSTS.items()):
        post = Post(title=title, intro=intro, story="<p>More next week.</p>")
        post.first_published_at = FIRST_ISSUE + timedelta(weeks=week)
        front.add_child(instance=post).save_revision().publish()


django.setup()
add_staff(sys.argv[1])
add_pages()
