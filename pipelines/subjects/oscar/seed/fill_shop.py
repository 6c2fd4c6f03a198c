"""Fills a migrated, empty shop with countries, goods and accounts."""

import sys
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import django
from django.apps import apps
from django.db.models import DateTimeField

GOODS = {
    "Books > Travel": {"The Salt Road": "12.50", "Islands Without Ferries": "18.99"},
    "Books > Science": {"What the Moss Knows": "21.50", "Winter Stars": "26.75"},
    "Kitchen": {"Copper Kettle": "48.00", "Bread Knife": "19.95", "Salt Mill": "9.40"},
    "Garden": {"Watering Can": "14.25", "Storm Lantern": "22.00", "Twine": "2.10"},
}
SOLD_OUT = "Storm Lantern"
OPENING_DAY = datetime(2024, 3, 5, 9, 30, tzinfo=UTC)


def create(model: str, **fields: Any) -> Any:
    return apps.get_model(model).objects.create(**fields)


def add_goods() -> None:
    from oscar.apps.catalogue.categories import create_from_breadcrumbs

    kind = create("catalogue.ProductClass", name="Goods")
    partner = create("partner.Partner", name="Warehouse")
    for breadcrumbs, prices in GOODS.items():
        category = create_from_breadcrumbs(breadcrumbs)
        for title, price in prices.items():
            product = create(
                "catalogue.Product",
                title=title,
                description=f"<p>{title}, from our {category.name} shelf.</p>",
                product_class=kind,
            )
            product.categories.add(category)
            create(
                "partner.StockRecord",
                product=product,
                partner=partner,
                partner_sku=product.slug,
                price=Decimal(price),
                num_in_stock=0 if title == SOLD_OUT else 5000,
            )


def add_accounts(password: str) -> None:
    users = apps.get_model("auth.User").objects
    users.create_superuser("admin", "admin@example.org", password)
    for name in ["alice", "bob", "carol"]:
        email = f"{name}@example.org"
        users.create_user(name, email, password, first_name=name.title())


def backdate() -> None:
    """Pages show these times, so every installation has the same."""
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, DateTimeField):
                dated = model._base_manager.filter(**{f"{field.name}__isnull": False})
                dated.update(**{field.name: OPENING_DAY})


def main() -> None:
    django.setup()
    for code, name in [("GB", "United Kingdom"), ("IE", "Ireland")]:
        create(
            "address.Country",
            iso_3166_1_a2=code,
            name=name,
            printable_name=name,
            is_shipping_country=True,
        )
    add_goods()
    add_accounts(password=sys.argv[1])
    backdate()


if __name__ == "__main__":
    main()
