"""A front page, with posts and a contact form below it."""

from django.core.paginator import Paginator
from django.db import models
from django.http import HttpRequest
from modelcluster.fields import ParentalKey
from wagtail.contrib.forms.models import AbstractForm, AbstractFormField
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.search.index import SearchField

POSTS_PER_PAGE = 5


class FrontPage(Page):
    max_count = 1

    def get_context(self, request: HttpRequest) -> dict[str, object]:
        newest = Post.objects.child_of(self).live().order_by("-first_published_at")
        posts = Paginator(newest, POSTS_PER_PAGE).get_page(request.GET.get("page"))
        return super().get_context(request) | {"posts": posts}


class Post(Page):
    intro = models.CharField(max_length=200)
    picture = models.ForeignKey(
        "wagtailimages.Image", models.SET_NULL, blank=True, null=True
    )
    story = RichTextField(blank=True, features=["bold", "italic", "link"])

    parent_page_types = (FrontPage,)
    subpage_types = ()
    content_panels = (*Page.content_panels, "intro", "picture", "story")
    search_fields = (*Page.search_fields, SearchField("intro"), SearchField("story"))


class ContactPage(AbstractForm):
    max_count = 1
    subpage_types = ()
    content_panels = (*Page.content_panels, "form_fields")


class Question(AbstractFormField):
    page = ParentalKey(
        ContactPage, on_delete=models.CASCADE, related_name="form_fields"
    )
