"""Adds a range, an offer and a voucher to the shop, so that visitors meet their code."""

from datetime import UTC, datetime
from typing import Any

import django
from django.apps import apps

START = datetime(2024, 3, 5, tzinfo=UTC)
END = datetime(2099, 1, 1, tzinfo=UTC)


def create(model: str, **fields: Any) -> Any:
    return apps.get_model(model).objects.create(**fields)


def add_offer(name: str, goods: Any, items: int, percent: int, kind: str) -> Any:
    return create(
        "offer.ConditionalOffer",
        name=name,
        offer_type=kind,
        condition=create("offer.Condition", range=goods, type="Count", value=items),
        benefit=create("offer.Benefit", range=goods, type="Percentage", value=percent),
    )


def main() -> None:
    django.setup()
    goods = create("offer.Range", name="All goods", includes_all_products=True)
    goods.is_public = True
    goods.save()
    add_offer("Three for less", goods, items=3, percent=10, kind="Site")
    voucher = create(
        "voucher.Voucher",
        name="Spring",
        code="SPRING",
        usage="Multi-use",
        start_datetime=START,
        end_datetime=END,
    )
    voucher.offers.add(add_offer("Spring", goods, items=1, percent=5, kind="Voucher"))
    for model in ["offer.Range", "offer.ConditionalOffer", "voucher.Voucher"]:
        apps.get_model(model).objects.update(date_created=START)


if __name__ == "__main__":
    main()
