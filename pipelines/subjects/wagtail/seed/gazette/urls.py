from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path
from django.views.static import serve

from gazette.models import Post


def search(request: HttpRequest) -> HttpResponse:
    words = request.GET.get("q", "")
    posts = Post.objects.live().order_by("title")
    found = posts.search(words, order_by_relevance=False) if words else []
    return render(request, "gazette/search.html", {"words": words, "posts": found})


urlpatterns = [
    path("admin/", include("wagtail.admin.urls")),
    path("documents/", include("wagtail.documents.urls")),
    path("media/<path:path>", serve, {"document_root": settings.MEDIA_ROOT}),
    path("search/", search),
    path("", include("wagtail.urls")),
]
